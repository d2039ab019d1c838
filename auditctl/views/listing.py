"""What an HTML page and a spreadsheet list, row by row."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from auditctl.model.report import Finding
from auditctl.model.views import Block, Tone


class Moment(NamedTuple):
    """One call on a time line. `position` is from 0 to 1, and the marks are words that make it stand out."""

    key: str
    line: int | None
    label: str
    position: float
    time: str
    note: str
    marks: Sequence[str]


class Moments(NamedTuple):
    """A time line, which only a page draws. `draw` gives the words at the two ends of its axis, and its points."""

    title: str
    draw: Callable[[], tuple[tuple[str, str], Sequence[Moment]]]


PageBlock = Block | Moments


class ListRow(NamedTuple):
    """One row of a listing. `key` names it in a link, and must be the same in a later report."""

    key: str
    cells: list[str | int]
    tone: Tone
    path: str  # of the result that it belongs to
    words: Sequence[str] = ()  # by which a search finds it, beyond its cells
    run_ids: Sequence[str] = ()  # a link to one of these runs leads here
    blocks: Sequence[PageBlock] = ()  # what opening the row shows, before the findings of its result
    # The values of the search's fields, as `runs/terms.py` writes them. Many rows have the very same shared ones.
    terms: Sequence[str] = ()
    shared_terms: Sequence[str] = ()
    days: tuple[str | None, str | None] = (None, None)  # its first and its last, if they are known
    tokens: Sequence[tuple[str, int]] = ()  # by day
    status: str = ""  # under which the charts count it, if that is not its facet
    call: str = ""  # the key of the call that opening it marks
    guide: str = ""  # the name of the risk that opening it explains
    is_about: Callable[[Finding], bool] | None = None  # if only some of its file's findings concern it


def with_own_keys(rows: Sequence[ListRow]) -> list[ListRow]:
    """Number the keys that several rows have, as the copies of a run do. The first row keeps its key."""
    seen: Counter[str] = Counter()
    unique = []
    for row in rows:
        seen[row.key] += 1
        unique.append(row._replace(key=f"{row.key}~{seen[row.key]}") if seen[row.key] > 1 else row)
    return unique


class Sheet(NamedTuple):
    """The rows that `--format csv` prints. A column is the name of a member, or of a member and a part of it."""

    columns: Sequence[tuple[str, ...]]
    rows: Sequence[Mapping[str, Any]]


class Listing(NamedTuple):
    """The rows that a page lets people search, sort and save."""

    noun: str  # for one row
    columns: list[str]
    rows: Sequence[ListRow]
    facet: str  # the column whose values are offered as a filter
    facet_values: Sequence[str]  # the most urgent first, which is also how that column sorts
    link: str  # the column that opens a row
    overview: Sequence[PageBlock] = ()
    sheet: Sheet | None = None  # with a row for each of the rows
    note: str = ""  # such as what the listing leaves out
    shows_causes: bool = True
    prints_details: bool = True  # of every row, and not only of those that are open
