"""Draws a listing: its controls, its first rows for a reader without scripts, and all its rows as data.

A browser lays out a hundred rows at once, and parses megabytes of JSON in no time, but takes seconds for thousands of
rows. So the script draws one page of rows at a time from the data, in which each distinct string stands once.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count as numbers
from typing import Any

import orjson

from auditctl.model.views import Number
from auditctl.reporters import common, csvout
from auditctl.reporters.html.blocks import Blocks
from auditctl.reporters.html.causes import causes_by_path, key_of
from auditctl.reporters.html.markup import address_of, badge, prose
from auditctl.reporters.html.results import draw_details, draw_findings
from auditctl.reporters.inert import inert, inert_json
from auditctl.reporters.inert import inert_markup as safe
from auditctl.text.wording import count
from auditctl.views.listing import Listing, ListRow
from auditctl.views.page import Page, Section

_PAGE = 100
_LONGEST_WORD = 20  # a column with a longer one may be broken in the middle of a word
_WIDE = ("Summary", "What it named")


def draw_listing(page: Page, listing: Listing, blocks: Blocks) -> Iterator[str]:
    """Draw the section that has the rows."""
    yield f'<section id="list"><h2>{listing.noun.capitalize()}s</h2>'
    if listing.note:
        yield f'<p class="quiet">{prose(listing.note)}</p>'
    if not listing.rows:
        yield f"<p>There are no {listing.noun}s to list.</p></section>"
        return
    listing = _without_empty_columns(listing)
    details = _Details(page, blocks.below())
    styles = [_style(listing, index) for index in range(len(listing.columns))]
    yield from _controls(listing)
    yield from _first_rows(listing, styles, details)
    yield (
        '<p class="controls scripted" id="pager"><button type="button" id="previous">Previous</button>'
        '<button type="button" id="next">Next</button></p>'
    )
    data = inert_json(orjson.dumps(_data(page, listing, styles, details)).decode()).replace("<", "\\u003c")
    yield f'<script type="application/json" id="data">{data}</script></section>'


class _Details:
    """The markup that opening a row shows. Many rows can share it, as the calls of one run do."""

    def __init__(self, page: Page, blocks: Blocks) -> None:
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
            return list(draw_details(section, self._blocks))
        key = row.path, id(row.blocks)
        if key not in self._made:
            self._made[key] = list(self._blocks.draw(row.blocks))
            if section:
                self._made[key] += (draw_details if self._is_expanded else draw_findings)(section, self._blocks)
        return self._made[key]


def _without_empty_columns(listing: Listing) -> Listing:
    kept = [
        index
        for index, name in enumerate(listing.columns)
        if name == listing.link or any(row.cells[index] != "" for row in listing.rows)
    ]
    rows = [row._replace(cells=[row.cells[index] for index in kept]) for row in listing.rows]
    return listing._replace(columns=[listing.columns[index] for index in kept], rows=rows)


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
        '<input id="search" type="search" autocomplete="off" aria-label="Search" '
        'placeholder="Search by name, tool, host, model, date or cause">'
        f'<select id="facet" autocomplete="off" aria-label="{listing.facet}">'
        f'<option value="">{listing.facet}: any</option>{options}</select>'
        '<button type="button" id="chosen-cause" class="chip" hidden></button>'
        '<button type="button" id="clear" hidden>Clear the filters</button>'
    )
    if listing.sheet:
        yield '<button type="button" id="save">Save as CSV</button>'
    yield '</div><p id="notice" class="notice" role="status" hidden></p>'
    shown = count(len(listing.rows), listing.noun)
    if len(listing.rows) > _PAGE:
        shown = f"The first {_PAGE} of {shown}. To see the others, open this page in a browser that runs its script."
    yield f'<p id="shown" role="status">{shown}</p>'


def _first_rows(listing: Listing, styles: Sequence[str], details: _Details) -> Iterator[str]:
    columns = list(zip(map(safe, listing.columns), styles, strict=True))
    headers = (f'<th scope="col" class="{style}"><button type="button">{name}</button></th>' for name, style in columns)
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


def _data(page: Page, listing: Listing, styles: Sequence[str], details: _Details) -> dict[str, Any]:
    """Return what the script works from. A row holds positions in `texts` and `markup`, and not the strings."""
    texts: defaultdict[str, int] = defaultdict(numbers().__next__)
    markup: defaultdict[str, int] = defaultdict(numbers().__next__)

    def positions(strings: Iterable[str]) -> list[int]:
        return [texts[string] for string in strings]

    causes, rows = causes_by_path(page), []
    for number, row in enumerate(listing.rows):
        own = causes.get(row.path, [])
        words = [row.path, *row.run_ids, *row.words]
        if listing.prints_details:
            words += _words_of(details.section_of(number, row), [view.words for view in own])
        is_drawn = listing.prints_details and number < _PAGE  # the script takes those details from the table
        pieces = None if is_drawn else [markup[piece] for piece in details.of(number, row)]
        cells = positions(map(common.cell, row.cells))
        rows.append(
            [inert(row.key), row.tone, cells, positions(dict.fromkeys(words)), positions(map(key_of, own)), pieces]
        )
    records = [positions(record) for record in csvout.records(listing.sheet)] if listing.sheet else None
    return {
        "noun": listing.noun,
        "pageSize": _PAGE,
        "printsDetails": listing.prints_details,
        "columns": [{"name": name, "style": style} for name, style in zip(listing.columns, styles, strict=True)],
        "facetValues": list(listing.facet_values),
        "rows": rows,
        "records": records,
        "texts": list(map(inert, texts)),
        "markup": list(markup),
    }


def _words_of(section: Section | None, causes: Sequence[str]) -> list[str]:
    """Return what a result's findings say, so that a search finds it by a cause's wording or its code."""
    words = list(causes)
    for finding in section.result.findings if section else ():
        words += [finding.code, finding.message, finding.waiver.reason if finding.waiver else ""]
    return words
