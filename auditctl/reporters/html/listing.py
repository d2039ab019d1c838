"""Draws a listing: its controls, its first rows for a reader without scripts, and all its rows as data.

A browser lays out a hundred rows at once, and parses megabytes of JSON in no time, but takes seconds for thousands of
rows. So the script draws one page of rows at a time from the data, in which each distinct string stands once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count as numbers
from itertools import islice
from typing import Any

import orjson

from auditctl.effects.model import RiskName
from auditctl.model.views import Number
from auditctl.reporters import common, csvout
from auditctl.reporters.html.blocks import Blocks
from auditctl.reporters.html.causes import causes_of_rows, key_of
from auditctl.reporters.html.markup import address_of, badge, prose
from auditctl.reporters.html.results import draw_details, draw_findings
from auditctl.reporters.inert import inert, inert_json
from auditctl.reporters.inert import inert_markup as safe
from auditctl.runs.risk_guide import GUIDES
from auditctl.runs.rows import DRAWN_RUNS, DrawnRun
from auditctl.text.wording import count
from auditctl.views.listing import Listing, ListRow, Moments
from auditctl.views.page import CauseView, Page, Section
from auditctl.views.timeline import MARKS

_PAGE = 100
_LONGEST_WORD = 20  # a column with a longer one may be broken in the middle of a word
_WIDE = ("Summary", "What it did")
_FIELDS = ("agent", "project", "runtime", "model", "branch", "tool", "program", "file", "host", "does", "risk", "is")
_STATUS_TONES = {"completed": "good", "stopped": "faint", "unknown_effects": "doubt", "broken": "bad"}


def draw_listing(page: Page, listing: Listing, blocks: Blocks) -> Iterator[str]:
    """Draw the section that has the rows."""
    yield f'<section id="list"><h2>{listing.noun.capitalize()}s</h2>'
    if listing.note:
        yield f'<p class="quiet">{prose(listing.note)}</p>'
    if not listing.rows:
        yield f"<p>There are no {listing.noun}s to list.</p></section>"
        return
    _drop_empty_columns(listing)
    details = _Details(page, listing, blocks.below())
    styles = [_style(listing, index) for index in range(len(listing.columns))]
    yield from _controls(listing)
    yield from _first_rows(listing, styles, details)
    yield (
        '<p class="controls scripted" id="pager"><button type="button" id="previous">Previous</button>'
        '<button type="button" id="next">Next</button></p>'
    )
    yield '<script type="application/json" id="data">{'
    for number, (name, value) in enumerate(_data(page, listing, styles, details, blocks)):
        yield f'{"," * bool(number)}"{name}":'
        yield from _in_pieces(value) if isinstance(value, Iterator) else [_as_json(value)]
    yield "}</script></section>"


def _as_json(value: object) -> str:
    return inert_json(orjson.dumps(value).decode()).replace("<", "\\u003c")


def _in_pieces(items: Iterator[object]) -> Iterator[str]:
    """Yield a list as JSON, without ever holding all of it."""
    separator = "["
    while piece := list(islice(items, _PAGE)):
        yield separator + _as_json(piece)[1:-1]
        separator = ","
    yield "]" if separator == "," else "[]"


class _Details:
    """The markup that opening a row shows. Many rows can share it, as the calls of one run do."""

    def __init__(self, page: Page, listing: Listing, blocks: Blocks) -> None:
        self._has_findings = listing.prints_details or page.layout.expanded
        self._blocks, self._is_of_results = blocks, page.layout.listing is None
        self._is_expanded = page.layout.expanded
        self._made: dict[tuple[str, int], list[str]] = {}
        self.sections = {section.result.path: section for section in page.sections}
        self._by_row = dict(enumerate(common.worst_first(page.sections))) if self._is_of_results else {}

    def section_of(self, number: int, row: ListRow) -> Section | None:
        """Return the result that a row belongs to."""
        return self._by_row.get(number) or self.sections.get(row.path)

    def of(self, number: int, row: ListRow) -> list[str]:
        """Return a row's markup, in pieces that other rows may have too."""
        section = self.section_of(number, row)
        if section and self._is_of_results:
            return [*draw_details(section, self._blocks), *self._blocks.draw(row.blocks)]
        key = row.path, id(row.blocks)
        if key not in self._made:
            self._made[key] = list(self._blocks.draw(row.blocks))
            if section and self._has_findings:
                self._made[key] += (draw_details if self._is_expanded else draw_findings)(section, self._blocks)
        return [*self._guide(row.guide), *self._made[key]] if row.guide else self._made[key]

    def _guide(self, risk: str) -> Iterator[str]:
        guide = GUIDES[RiskName(risk)]
        yield f"<dl><dt>Why it matters</dt><dd>{prose(guide.why)}</dd>"
        yield f"<dt>To recover</dt><dd>{prose(guide.advice)}</dd></dl>"


def _drop_empty_columns(listing: Listing) -> None:
    """The rows are changed in place, because there may be very many."""
    for index, name in reversed(list(enumerate(listing.columns))):
        if name != listing.link and all(row.cells[index] == "" for row in listing.rows):
            del listing.columns[index]
            for row in listing.rows:
                del row.cells[index]


def _style(listing: Listing, index: int) -> str:
    """Return the class of a column's cells, which also tells the script how to sort and draw them."""
    name, values = listing.columns[index], {row.cells[index] for row in listing.rows}
    if name in (listing.facet, listing.link):
        return "facet" if name == listing.facet else "link"
    if any(isinstance(value, int | Number) for value in values):
        return "number"
    if name.endswith("(UTC)"):
        return "time"
    if name in _WIDE:
        return "wide"
    has_long_words = any(len(word) > _LONGEST_WORD for value in values for word in str(value).split())
    return "long" if has_long_words else "text"


def _controls(listing: Listing) -> Iterator[str]:
    facet = listing.columns.index(listing.facet)
    present = {row.cells[facet] for row in listing.rows}
    options = "".join(f"<option>{value}</option>" for value in listing.facet_values if value in present)
    # A browser that filled these in after a reload could disagree with the address, which has the true state.
    yield (
        '<div class="controls scripted" role="search">'
        '<input id="search" type="search" autocomplete="off" aria-label="Search" list="suggestions" '
        'placeholder="Words, or a field and a value"><datalist id="suggestions"></datalist>'
        '<label>From <input id="since" type="date" autocomplete="off"></label>'
        '<label>to <input id="until" type="date" autocomplete="off"></label>'
        f'<select id="facet" autocomplete="off" aria-label="{listing.facet}">'
        f'<option value="">{listing.facet}: any</option>{options}</select>'
        '<button type="button" id="chosen-cause" class="chip" hidden></button>'
        '<button type="button" id="clear" hidden>Clear the filters</button>'
    )
    if listing.sheet:
        yield '<button type="button" id="save">Save as CSV</button>'
    yield '</div><p id="fields" class="controls scripted"></p><p id="notice" class="notice" role="status" hidden></p>'
    shown = count(len(listing.rows), listing.noun)
    if len(listing.rows) > _PAGE:
        shown = f"The first {_PAGE} of {shown}. To see the others, open this page in a browser that runs its script."
    yield f'<p id="shown" role="status">{shown}</p>'
    yield '<details id="totals" class="scripted" open><summary></summary><div class="charts"></div></details>'


def _first_rows(listing: Listing, styles: Sequence[str], details: _Details) -> Iterator[str]:
    columns = list(zip(map(safe, listing.columns), styles, strict=True))
    # A browser repeats a header on each printed sheet without its buttons, so the words stand a second time.
    headers = (
        f'<th scope="col" class="{style}" data-name="{name}"><button type="button">{name}</button>'
        f'<span class="on-paper">{name}</span></th>'
        for name, style in columns
    )
    yield f'<table id="rows" aria-label="{listing.noun.capitalize()}s">'
    yield f"<thead><tr>{''.join(headers)}</tr></thead><tbody>"
    for number, row in enumerate(listing.rows[:_PAGE]):
        cells = []
        for (name, style), value in zip(columns, map(common.cell, row.cells), strict=True):
            markup = badge(value, row.tone) if style == "facet" else safe(value)
            if style == "link":
                markup = f'<a href="{address_of(row.key)}">{markup or "open"}</a>'
            cells.append(f'<td class="{style}" data-label="{name}">{markup}</td>')
        yield f'<tr class="row">{"".join(cells)}</tr>'
        if listing.prints_details:
            content = "".join(details.of(number, row))
            yield f'<tr class="details" data-row="{number}"><td colspan="{len(columns)}">{content}</td></tr>'
    yield "</tbody></table>"


def _data(
    page: Page, listing: Listing, styles: Sequence[str], details: _Details, blocks: Blocks
) -> Iterator[tuple[str, Any]]:
    """Yield what the script works from, part by part. A row holds positions in `texts` and `markup`, not strings."""
    texts: defaultdict[str, int] = defaultdict(numbers().__next__)
    markup: defaultdict[str, int] = defaultdict(numbers().__next__)

    def positions(strings: Iterable[str]) -> list[int]:
        return list(map(texts.__getitem__, strings))

    def as_data(number: int, row: ListRow, causes: Sequence[CauseView]) -> tuple[object, ...]:
        words = [row.path, *row.run_ids, *row.words]
        if listing.prints_details:
            words += _words_of(details.section_of(number, row), [view.words for view in causes])
        is_drawn = listing.prints_details and number < _PAGE  # the script takes those details from the table
        pieces = None if is_drawn else [markup[piece] for piece in details.of(number, row)]
        strings = (
            map(common.cell, row.cells),
            dict.fromkeys(words),
            (*row.shared_terms, *row.terms),
            map(key_of, causes),
        )
        counted = row.days, row.tokens, row.status.replace("_", " ")
        return inert(row.key), row.tone, inert(row.call), *map(positions, strings), *counted, pieces

    yield "rows", map(as_data, numbers(), listing.rows, causes_of_rows(page, listing.rows))
    yield "records", map(positions, csvout.records(listing.sheet)) if listing.sheet else None
    yield "timeLines", (_time_line(one, positions) for one in blocks.time_lines)
    yield "texts", map(inert, texts)
    yield "markup", iter(markup)
    yield "columns", [{"name": name, "style": style} for name, style in zip(listing.columns, styles, strict=True)]
    yield "tones", {**MARKS, **{status.replace("_", " "): tone for status, tone in _STATUS_TONES.items()}}
    yield from {"noun": listing.noun, "pageSize": _PAGE, "printsDetails": listing.prints_details}.items()
    yield from {"facetValues": list(listing.facet_values), "fields": _FIELDS}.items()
    yield "searchable", _searchable(page)


def _searchable(page: Page) -> Sequence[str]:
    """Return the fields for which the page knows each row's values. A stored report does not keep its runs' calls."""
    runs: Sequence[DrawnRun] = page.report.answers.get(DRAWN_RUNS, ())
    if all(run["story"] for run in runs):
        return _FIELDS if runs else ()
    return "agent", "project", "runtime", "model", "tool", "host"


def _time_line(block: Moments, positions: Callable[[Iterable[str]], list[int]]) -> dict[str, Any]:
    axis, moments = block.draw()
    listed = [
        (round(one.position, 3), one.line, *positions((one.key, one.time, one.label, one.note, *one.marks)))
        for one in moments
    ]
    return {"axis": axis, "moments": listed}


def _words_of(section: Section | None, causes: Sequence[str]) -> list[str]:
    """Return what a result's findings say, so that a search finds it by a cause's wording or its code."""
    words = list(causes)
    for finding in section.result.findings if section else ():
        words += [finding.code, finding.message, finding.waiver.reason if finding.waiver else ""]
    return words
