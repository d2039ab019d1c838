"""Draws blocks as lines for a terminal. All text is made inert on the way in, and is never read as markup."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from auditctl.model.views import Block, Fields, Table, Timeline, Tree
from auditctl.reporters.common import cell, extent, filled, span_text
from auditctl.reporters.inert import inert, inert_line
from auditctl.wording import duration

STYLES = {"good": "bold green", "doubt": "bold yellow", "bad": "bold red", "plain": "bold"}
_GAP = 2
_RICH_ROWS = 200  # rich lays out about a thousand rows a second, so further rows are padded directly


class Terminal(NamedTuple):
    width: int = 80
    colour: bool = False
    unicode: bool = True


def fold(text: str, width: int, longest: int = 0) -> list[str]:
    """Breaks at spaces. A URL, or a word longer than a line, is broken after slashes, and only then anywhere.

    A piece of up to `longest` cells is kept whole on a line of its own, so that a name or digest can be copied.
    """
    if cell_len(text) <= width:
        return [text]
    lines, used = [""], 0
    for word in text.split():
        gap = " "
        for piece in [word] if cell_len(word) <= width and "://" not in word else re.findall(r"[^/]*/+|[^/]+", word):
            length = cell_len(piece)
            if used and used + len(gap) + length <= width:
                lines[-1] += gap + piece
            else:
                lines[len(lines) - (not used) :] = (
                    chop_cells(piece, max(width, 2)) if length > max(width, longest) else [piece]
                )
            used, gap = cell_len(lines[-1]), ""
    return lines


def fit(rows: Iterable[Sequence[str]], room: int) -> list[int]:
    """Column widths. What must give way is taken from the widest."""
    widths = [max(1, *map(cell_len, column)) for column in zip(*rows, strict=True)]
    left = room - _GAP * (len(widths) - 1)
    for done, index in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        widths[index] = min(widths[index], max(4, left // (len(widths) - done)))
        left -= widths[index]
    return widths


class Canvas:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._segments: list[Segment] = []
        self._table_rows = 0
        self._console = Console(
            file=io.StringIO(),
            width=terminal.width,
            height=25,
            color_system="standard" if terminal.colour else None,
            force_terminal=terminal.colour,
            force_jupyter=False,
            legacy_windows=False,
        )

    @property
    def width(self) -> int:
        return self._terminal.width

    def text(self) -> str:
        if self._terminal.colour:
            with self._console.capture() as capture:
                self._console.print(Segments(self._segments), crop=False)
            drawn = capture.get()
        else:
            drawn = "".join(segment.text for segment in self._segments)
        return "".join(inert_line(line.rstrip()) + "\n" for line in drawn.strip("\n").split("\n"))

    def line(self, *parts: tuple[str, str]) -> None:
        """(text, style) pairs, on one line however long."""
        self._segments += [Segment(inert(text), Style.parse(style) if style else None) for text, style in parts]
        self._segments.append(Segment("\n"))

    def paragraph(self, text: str, lead: str = "", style: str = "") -> None:
        """`lead` is drawn in `style`, and the text hangs after it."""
        room = max(self.width - len(lead), 10)
        lines = fold(inert(text), room, self.width)
        for index, line in enumerate(["", *lines] if cell_len(lines[0]) > room else lines):
            indent = " " * min(len(lead), self.width - cell_len(line))
            self.line((indent, "") if index else (lead, style), (line, ""))

    def row(
        self, cells: Sequence[str], widths: Sequence[int], styles: Sequence[str] = (), right: Sequence[int] = ()
    ) -> None:
        """For cells that are already inert."""
        columns = [fold(text, width) for text, width in zip(cells, widths, strict=True)]
        for depth in range(max(map(len, columns))):
            parts = []
            for index, lines in enumerate(columns):
                text = lines[depth] if depth < len(lines) else ""
                padding = " " * (widths[index] - cell_len(text))
                text = padding + text if index in right else text + padding
                parts.append((text + " " * _GAP, styles[index] if index < len(styles) else ""))
            self.line(*parts)

    def blocks(self, blocks: Sequence[Block]) -> None:
        for block in filled(blocks):
            self.line()
            if isinstance(block, Timeline):
                self._timeline(block)
                continue
            for line in fold(inert(block.title), self.width) if block.title else ():
                self.line((line, "bold"))
            if isinstance(block, Fields):
                self._fields(block)
            elif isinstance(block, Table):
                self._table(block)
            else:
                self._tree(block)

    def _fields(self, block: Fields) -> None:
        indent = max(len(label) for label, _ in block.rows) + _GAP
        for label, text in block.rows:
            self.paragraph(str(text), label.ljust(indent), "bold")

    def _table(self, block: Table) -> None:
        rows = [[inert(cell(value)) for value in row] for row in block.rows]
        widths = fit([block.columns, *rows], self.width)
        right = [index for index, value in enumerate(block.rows[0]) if isinstance(value, int)]
        self._table_rows += len(rows)
        if self._table_rows > _RICH_ROWS:
            self.row(block.columns, widths, ["bold"] * len(widths), right)
            for row in rows:
                self.row(row, widths, right=right)
            return
        columns = [
            Column(Text(name), justify="right" if index in right else "left", max_width=width, overflow="fold")
            for index, (name, width) in enumerate(zip(block.columns, widths, strict=True))
        ]
        table = RichTable(*columns, box=None, pad_edge=False, header_style="bold")
        for row in rows:
            table.add_row(*(Text("\n".join(fold(text, width))) for text, width in zip(row, widths, strict=True)))
        self._segments += self._console.render(table)

    def _timeline(self, block: Timeline) -> None:
        solid, open_ended, empty = "█░·" if self._terminal.unicode else "#?."
        cells = max(self.width // 4, 10)
        rows = [(inert(span.label), inert(span_text(span))) for span in block.spans]
        label_width, note_width = fit(rows, self.width - cells - _GAP)
        widths = label_width, cells, note_width
        self.row((inert(block.title), "0" + duration(block.length).rjust(cells - 1), ""), widths, ("bold", "bold"))
        for span, (label, note) in zip(block.spans, rows, strict=True):
            start, end = extent(span, block.length)
            first = min(int(start * cells), cells - 1)
            bar = (open_ended if span.end is None else solid) * max(round(end * cells) - first, 1)
            style = "" if span.tone == "plain" else STYLES[span.tone]
            self.row((label, (empty * first + bar).ljust(cells, empty), note), widths, ("", style, style))

    def _tree(self, block: Tree) -> None:
        tee, elbow, pipe = ("├─ ", "└─ ", "│  ") if self._terminal.unicode else ("|- ", "`- ", "|  ")
        continues: list[bool] = []  # for each depth, whether a sibling is still to come
        leads = []
        for node in reversed(block.nodes):
            continues = (continues + [False] * node.depth)[: node.depth]
            stem = "".join(pipe if more else "   " for more in continues[:-1][-10:])
            more = bool(continues) and continues[-1]
            leads.append(
                (stem + (tee if more else elbow), stem + (pipe if more else "   ")) if node.depth else ("", "")
            )
            continues[-1:] = [True] if node.depth else []
        for node, (first, later) in zip(block.nodes, reversed(leads), strict=True):
            style = "" if node.tone in ("plain", "good") else STYLES[node.tone]
            for index, line in enumerate(fold(inert(node.text), max(self.width - len(first) - _GAP, 10))):
                self.line((later + " " * _GAP if index else first, ""), (line, style))
