"""Draws the blocks of a view as HTML."""

import re
from collections.abc import Iterator, Sequence
from copy import copy

from auditctl.model.views import Agenda, Fields, Number, Table, Timeline, Tree
from auditctl.reporters import common
from auditctl.reporters.html.markup import address_of, command_line, mixed, with_whole_ids
from auditctl.reporters.inert import inert_markup as safe
from auditctl.text.wording import count, duration
from auditctl.views.listing import Listing, Moments, PageBlock

_MOST_ROWS = 2000  # of one block, to keep the file small enough to attach
_OPEN_ROWS = 25  # the further rows of a table start folded
_OPEN_BARS = 14
_OPEN_ENTRIES = 10
_MAYBE_AN_ID = re.compile(r"(?<![\w/&.-])[\w/-]{8,}")


class Blocks:
    """Draws blocks under headings of one level, and links the runs that they name to the rows of a listing."""

    def __init__(self, listing: Listing | None = None) -> None:
        self._level = 2
        self.time_lines: list[Moments] = []  # which the script draws, by their numbers
        self._keys: dict[str, str] = {}
        for row in listing.rows if listing else ():
            for run_id in row.run_ids:
                self._keys.setdefault(run_id, row.key)

    def below(self) -> "Blocks":
        """Return the same for a part of the page that is one level further down."""
        deeper = copy(self)
        deeper._level += 1
        return deeper

    def heading(self, markup: str) -> str:
        """Return a heading of this level."""
        return f"<h{self._level}>{markup}</h{self._level}>"

    def overview(self, blocks: Sequence[PageBlock]) -> Iterator[str]:
        """Draw charts side by side where there is room, and then the other blocks."""
        charts = [block for block in blocks if isinstance(block, Table) and block.bars and block.rows]
        if charts:
            yield '<div class="charts">'
            for chart in charts:
                yield from ("<div>", *self.draw([chart]), "</div>")
            yield "</div>"
        yield from self.draw([block for block in blocks if block not in charts])

    def draw(self, blocks: Sequence[PageBlock]) -> Iterator[str]:
        """Draw each block that has something to show, under its title."""
        for block in blocks:
            if isinstance(block, Moments):
                place = f'<div class="moments" data-number="{len(self.time_lines)}"></div>'
                self.time_lines.append(block)
                yield f'<div class="scripted">{self.heading(safe(block.title))}{place}</div>'
                continue
            for filled in common.filled([block]):
                title = filled.title or (filled.caption if isinstance(filled, Table) else "")
                heading = self.heading(mixed(title)) if title else ""
                if isinstance(filled, Fields):
                    yield heading + self._fields(filled)
                elif isinstance(filled, Table):
                    yield heading + self._table(filled, title)
                elif isinstance(filled, Timeline):
                    yield heading + _timeline(filled)
                elif isinstance(filled, Agenda):
                    yield heading + self._agenda(filled)
                else:
                    yield heading + self._tree(filled)

    def _link(self, markup: str, run_id: str | None) -> str:
        key = self._keys.get(run_id or "")
        return markup if key is None else f'<a href="{address_of(key)}">{markup}</a>'

    def _text(self, text: str) -> str:
        markup = mixed(text)
        if self._keys:
            markup = _MAYBE_AN_ID.sub(lambda match: self._link(match[0], match[0]), markup)
        return with_whole_ids(markup)

    def _fields(self, block: Fields) -> str:
        rows = (f"<dt>{safe(label)}</dt><dd>{self._text(str(text))}</dd>" for label, text in block.rows)
        return f"<dl>{''.join(rows)}</dl>"

    def _table(self, block: Table, title: str) -> str:
        if block.by_time:
            block = block._replace(rows=block.rows[::-1])
        classes = [' class="number"' if isinstance(value, int | Number) else "" for value in block.rows[0]]
        rows = []
        for row, parts in zip(block.rows[:_MOST_ROWS], common.bar_parts(block), strict=False):
            cells = [
                f"<td{kind}>{self._text(common.cell(value))}</td>" for kind, value in zip(classes, row, strict=True)
            ]
            if block.bars:
                bar = "".join(f'<span class="{tone}" style="width:{share:.1%}"></span>' for share, tone in parts)
                cells.insert(1, f'<td class="chart"><span class="meter">{bar}</span></td>')
            rows.append(f"<tr>{''.join(cells)}</tr>")
        # A table that is wider than the screen scrolls, which a keyboard can do only if it takes the focus.
        opening = '<div class="scroll">' if block.bars else '<div class="scroll" tabindex="0">'
        start = f'{opening}<table aria-label="{safe(title.replace("`", ""))}">{_header(block, classes)}<tbody>'
        end = "</tbody></table></div>"
        shown = _OPEN_BARS if block.bars else _OPEN_ROWS
        markup = start + "".join(rows[:shown]) + end
        if rows[shown:]:
            summary = count(len(rows) - shown, "earlier row" if block.by_time else "more row")
            markup += f"<details><summary>{summary}</summary>{start}{''.join(rows[shown:])}{end}</details>"
        return markup + _rest(len(block.rows))

    def _agenda(self, block: Agenda) -> str:
        items = []
        for entry in block.entries[:_MOST_ROWS]:
            label = f"<b>{self._link(safe(entry.label), entry.run_id)}</b> " if entry.label else ""
            command = command_line(entry.command) if entry.command else ""
            items.append(f"<li><p>{label}{mixed(entry.text)}</p>{command}</li>")
        start = f'<ul class="cards {block.tone}">'
        markup = f"{start}{''.join(items[:_OPEN_ENTRIES])}</ul>"
        if rest := items[_OPEN_ENTRIES:]:
            markup += f"<details><summary>{len(rest):,} more</summary>{start}{''.join(rest)}</ul></details>"
        return markup + _rest(len(block.entries))

    def _tree(self, block: Tree) -> str:
        parts, depth = [], -1
        for node in block.nodes[:_MOST_ROWS]:
            opening = '<ul class="tree">' if node.depth > depth else "</li></ul>" * (depth - node.depth) + "</li>"
            parts.append(f'{opening}<li><span class="{node.tone}">{self._link(safe(node.text), node.run_id)}</span>')
            depth = node.depth
        return "".join(parts) + "</li></ul>" * (depth + 1) + _rest(len(block.nodes))


def _header(block: Table, classes: Sequence[str]) -> str:
    pairs = zip(block.columns, classes, strict=True)
    cells = [f'<th scope="col"{kind}>{safe(name)}</th>' if name else "<td></td>" for name, kind in pairs]
    if block.bars:
        cells.insert(1, "<td></td>")
    return f"<thead><tr>{''.join(cells)}</tr></thead>"


def _rest(total: int) -> str:
    if total <= _MOST_ROWS:
        return ""
    return f'<p class="quiet">These are {_MOST_ROWS:,} of {total:,}. <code>--format json</code> has all.</p>'


def _axis(start: str, end: str) -> str:
    return f'<i></i><div class="axis quiet"><span>{safe(start)}</span><span>{safe(end)}</span></div><i></i>'


def _timeline(block: Timeline) -> str:
    rows = []
    for span in block.spans[:_MOST_ROWS]:
        start, end = common.extent(span, block.length)
        position = f"left:{start:.2%};width:{end - start:.2%}"
        bar = f'<div class="bar {span.tone}{" open" * (span.end is None)}" style="{position}"></div>'
        rows.append(
            f'<div>{safe(span.label)}</div><div class="track">{bar}</div><div>{safe(common.span_text(span))}</div>'
        )
    return f'<div class="timeline">{_axis("0", duration(block.length))}{"".join(rows)}</div>{_rest(len(block.spans))}'
