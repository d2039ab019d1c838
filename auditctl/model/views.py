"""The blocks in which a kind describes evidence for people. Any reporter can draw them, and must escape their text."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from auditctl.model.report import Level, Result, Verdict
from auditctl.model.stories import Story
from auditctl.text.wording import count, listing

Tone = Literal["plain", "good", "doubt", "bad", "faint"]


class Number(str):
    """A cell that is a number with a unit or a mark. Like an int, it is aligned right."""


class Fields(NamedTuple):
    """A block of labelled lines. A row without text is left out."""

    rows: Sequence[tuple[str, str | None]]
    title: str = ""


class Table(NamedTuple):
    """A block of rows and columns. An int is aligned right, and a table without rows is left out."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int]]
    # The columns whose numbers are also drawn, end to end, as a bar in each row, and the tone of each part.
    bars: Sequence[tuple[int, Tone]] = ()
    # In a terminal, only this many of the last rows are drawn.
    latest: int | None = None
    caption: str = ""  # on a page, what to call a table that needs no title in a terminal
    by_time: bool = False  # the rows are in order of time, and a page shows the latest first


class Span(NamedTuple):
    """One bar of a timeline, in seconds from its start. A span without an end was never seen to finish."""

    label: str
    start: float
    end: float | None
    note: str = ""
    tone: Tone = "plain"


class Timeline(NamedTuple):
    """A block of bars on one time axis, which is `length` seconds long."""

    title: str
    length: float
    spans: Sequence[Span]


class Node(NamedTuple):
    """One line of a tree."""

    depth: int
    text: str
    tone: Tone = "plain"
    run_id: str | None = None  # of the run that it stands for, which a page links to


class Tree(NamedTuple):
    """A block of nodes, in depth-first order."""

    title: str
    nodes: Sequence[Node]


class Entry(NamedTuple):
    """One item of a list of things to see to, with a command that can be pasted."""

    label: str
    text: str
    command: str = ""
    run_id: str | None = None  # of the run that it is about, which a page links to


class Agenda(NamedTuple):
    """A block of such items. A screen that has no room for all shows the first ones, and counts the rest."""

    title: str
    entries: Sequence[Entry]
    tone: Tone = "plain"
    most: int | None = None  # of the entries, on such a screen, however much room it has


Block = Fields | Table | Timeline | Tree | Agenda


MOST_ROWS = 20
MOST_IN_FULL = 500  # of more results or runs than this, only so many keep their tables and time lines
PROJECT = "Project"  # in a view's identity, the heading of a folder that is shown by the end of its path


def first_rows(title: str, columns: Sequence[str], rows: Sequence[Sequence[str | int]], caption: str = "") -> Table:
    """Return a table of only the first rows, for rows that are sorted with the most urgent first."""
    if len(rows) > MOST_ROWS:
        title += f" (the first {MOST_ROWS} of {len(rows):,}; --format json has all)"
    return Table(title, columns, rows[:MOST_ROWS], caption=caption)


def without_empty_columns(table: Table) -> Table:
    """Return a table without the columns in which no row has anything."""
    filled = [index for index in range(len(table.columns)) if any(row[index] != "" for row in table.rows)]
    rows = [[row[index] for index in filled] for row in table.rows]
    return table._replace(columns=[table.columns[index] for index in filled], rows=rows)


def faults(result: Result) -> str:
    """Say how many errors a result has, and with which codes."""
    codes = Counter(finding.code for finding in result.findings if finding.level is Level.ERROR)
    number = sum(listed + result.omitted.get(code, 0) for code, listed in codes.items())
    return f"{count(number, 'fault')} ({listing(codes, 3)})"


def unexplained(result: Result, strict: bool = True) -> list[str]:
    """Name the findings behind a verdict that the facts alone do not explain. With `strict`, warnings count too."""
    deciding = (finding.code for finding in result.findings if finding.verdict(strict) is not Verdict.PASS)
    codes = dict.fromkeys(code for code in deciding if not code.startswith(("policy/", "trust/")))
    return [f"see {listing(codes, 3)}"] if codes else []


class Summary(NamedTuple):
    """What a list of many results shows of one beside its headline, and the further words that find it."""

    time: str | None = None  # to the minute, in UTC
    status: str | None = None
    tokens: int | None = None
    run_ids: Sequence[str] = ()
    keywords: Sequence[str] = ()


class View(NamedTuple):
    """What a kind has to say about one result.

    The headline follows the verdict, and `troubled` keeps a sound record of a failure from looking like good news.
    """

    headline: str
    blocks: Sequence[Block] = ()
    troubled: bool = False
    # Headings and values that tell it from others in a list, where its file's name does not. They replace the name.
    identity: Sequence[tuple[str, str]] = ()
    signer: str | None = None  # what to call its key, if the trust file has no name for that
    # The findings that explain others. The core adds a story for each finding that is in none.
    stories: Sequence[Story] = ()
    # A reply to the person who sent the file, as headings with their paragraphs.
    reply: Sequence[tuple[str, Sequence[str]]] = ()
    hand_off: Sequence[tuple[str, str | None]] = ()  # what an engineer needs to take that over
    summary: Summary = Summary()
    trouble: str = "with a failure"  # under which words a troubled result is counted
    only_consistent: bool = False  # the core sets this for a sound file of an unsigned kind
    is_abridged: bool = False  # the core sets this if it has dropped the blocks, among very many results


def is_drawable(view: View) -> bool:
    """Whether every part of a view has its declared type. This is for facts from a stored report."""
    texts: list[object] = [view.headline, view.signer or "", *(value for _, value in view.identity)]
    texts += [text for _, paragraphs in view.reply for text in paragraphs]
    texts += [text or "" for _, text in view.hand_off]
    texts += [view.summary.time or "", view.summary.status or "", *view.summary.run_ids, *view.summary.keywords]
    for block in view.blocks:
        texts.append(block.title)
        if isinstance(block, Fields):
            texts += [text or "" for _, text in block.rows]
        elif isinstance(block, Table):
            texts += [value for row in block.rows for value in row if type(value) is not int]
        elif isinstance(block, Timeline):
            texts += [text for span in block.spans for text in (span.label, span.note)]
    return all(isinstance(text, str) for text in texts) and type(view.summary.tokens or 0) is int
