"""What a kind shows to people, in blocks that any reporter can draw. All text in them is still untrusted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from auditctl.model.report import Level, Report, Result, Verdict
from auditctl.model.rules import Rule
from auditctl.wording import count, listing

Tone = Literal["plain", "good", "doubt", "bad"]


class Fields(NamedTuple):
    """Labelled lines. A row without text is left out."""

    rows: Sequence[tuple[str, str | None]]
    title: str = ""


class Table(NamedTuple):
    """An int is drawn as a number, aligned right. A table without rows is left out."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int]]


class Span(NamedTuple):
    """Seconds from the timeline's start. Without an end, it was never seen to finish."""

    label: str
    start: float
    end: float | None
    note: str = ""
    tone: Tone = "plain"


class Timeline(NamedTuple):
    title: str
    length: float
    spans: Sequence[Span]


class Node(NamedTuple):
    depth: int
    text: str
    tone: Tone = "plain"


class Tree(NamedTuple):
    """Nodes in depth-first order."""

    title: str
    nodes: Sequence[Node]


Block = Fields | Table | Timeline | Tree


MOST_ROWS = 20


def first_rows(title: str, columns: Sequence[str], rows: Sequence[Sequence[str | int]]) -> Table:
    """For rows that are sorted with the most urgent first."""
    cut = f" (the first {MOST_ROWS} of {len(rows):,}; --format json has all)" if len(rows) > MOST_ROWS else ""
    return Table(title + cut, columns, rows[:MOST_ROWS])


def faults(result: Result) -> str:
    """How many errors a result has, and of which codes."""
    codes = Counter(finding.code for finding in result.findings if finding.level is Level.ERROR)
    number = sum(listed + result.omitted.get(code, 0) for code, listed in codes.items())
    return f"{count(number, 'fault')} ({listing(codes, 3)})"


def unexplained(result: Result, strict: bool = True) -> list[str]:
    """For a headline whose facts all look good: the findings that say otherwise. `strict` counts warnings too."""
    deciding = (finding.code for finding in result.findings if finding.verdict(strict) is not Verdict.PASS)
    codes = dict.fromkeys(code for code in deciding if not code.startswith(("policy/", "trust/")))
    return [f"see {listing(codes, 3)}"] if codes else []


class View(NamedTuple):
    """`headline` follows the verdict. `troubled` keeps a sound record of a failure from looking like good news."""

    headline: str
    blocks: Sequence[Block] = ()
    troubled: bool = False
    subject: str | None = None  # tells the file from others in a list, where its name does not


def is_drawable(view: View) -> bool:
    """Whether each part has the type that it is declared with, for a view made from facts that nobody checked."""
    texts: list[object] = [view.headline, view.subject or ""]
    for block in view.blocks:
        texts.append(block.title)
        if isinstance(block, Fields):
            texts += [text or "" for _, text in block.rows]
        elif isinstance(block, Table):
            texts += [value for row in block.rows for value in row if type(value) is not int]
        elif isinstance(block, Timeline):
            texts += [text for span in block.spans for text in (span.label, span.note)]
    return all(isinstance(text, str) for text in texts)


class Section(NamedTuple):
    result: Result
    view: View


class Page(NamedTuple):
    """A report made ready for people. A command's own `overview` takes the place of the list of files."""

    report: Report
    sections: Sequence[Section]
    rules: Mapping[str, Rule]  # of every code that occurs
    overview: Sequence[Block] = ()
    expanded: bool = False  # draw every file's blocks, not just those of a lone file
