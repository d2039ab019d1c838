"""Draws blocks as lines for a terminal. All text is made inert on the way in, and is never read as markup."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from auditctl.model.views import Agenda, Block, Fields, Number, Table, Timeline, Tree
from auditctl.reporters.common import bar_parts, cell, extent, filled, span_text
from auditctl.reporters.inert import inert, inert_line
from auditctl.text.wording import duration

STYLES = {"good": "bold green", "doubt": "bold yellow", "bad": "bold red", "plain": "bold", "faint": "dim"}
_LONGEST_BAR = 20
_GAP = 2  # spaces between columns
_NUMBER = re.compile(r"[($]?[0-9][0-9,.]{0,30}[+%),;:]*")
_LONGEST_WORD = 12  # a longer one may be broken to make a table fit
_DEEPEST_DRAWN = 10  # levels of a tree; deeper nodes are indented no further


class Terminal(NamedTuple):
    """What the output device can show."""

    width: int = 80
    colour: bool = False
    unicode: bool = True


def fold(text: str, width: int, longest: int = 0) -> list[str]:
    """Break text into lines at spaces. A URL or an overlong word is broken after slashes, and only then anywhere.

    A piece of up to `longest` cells is kept whole on a line of its own, so that a name or digest can be copied.
    So is a number of any length, because a part of it would read as another number.
    """
    if cell_len(text) <= width:
        return [text]
    lines, used = [""], 0
    for word in text.split():
        gap = " "
        stays_whole = cell_len(word) <= width and "://" not in word
        for piece in [word] if stays_whole else re.findall(r"[^/]*/+|[^/]+", word):
            length = cell_len(piece)
            if used and used + len(gap) + length <= width:
                lines[-1] += gap + piece
            else:
                if not used:
                    lines.pop()
                is_too_long = length > max(width, longest) and not _NUMBER.fullmatch(piece)
                lines += chop_cells(piece, max(width, 2)) if is_too_long else [piece]
            used, gap = cell_len(lines[-1]), ""
    return lines


def fit(rows: Iterable[Sequence[str]], room: int, least: Sequence[int] = ()) -> list[int]:
    """Return the width of each column. If the table is too wide, the widest columns give way, down to their `least`."""
    widths = [min(max(1, *map(cell_len, column)), room) for column in zip(*rows, strict=True)]
    least = [min(pair) for pair in zip(widths, least or [4] * len(widths), strict=True)]
    for _ in range(sum(widths) + _GAP * (len(widths) - 1) - room):
        yielding = [index for index, width in enumerate(widths) if width > least[index]]
        if yielding:
            widths[max(reversed(yielding), key=widths.__getitem__)] -= 1
    return widths


def _least_width(column: Sequence[str]) -> int:
    """Return the width at which no number in a column, and no word of a usual length, has to be broken."""
    words = {word for text in set(column) for word in text.split()}
    return max((len(word) if _NUMBER.fullmatch(word) else min(len(word), _LONGEST_WORD) for word in words), default=1)


class Canvas:
    """Collects lines of text for one terminal."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._lines: list[str] = []

    @property
    def width(self) -> int:
        """The terminal's width, in cells."""
        return self._terminal.width

    @property
    def height(self) -> int:
        """How many lines have been drawn."""
        return len(self._lines)

    def scratch(self) -> Canvas:
        """Return an empty canvas for the same terminal, on which to find out how much room something takes."""
        return Canvas(self._terminal)

    def extend(self, other: Canvas) -> None:
        """Add all that was drawn on another canvas."""
        self._lines += other._lines

    def text(self) -> str:
        """Return all that was drawn, without blank lines at either end."""
        return "\n".join(self._lines).strip("\n") + "\n"

    def line(self, *parts: tuple[str, str]) -> None:
        """Draw pairs of text and style on one line, however long it is."""
        drawn = "".join(self._styled(inert(text), style) for text, style in parts)
        self._lines.append(inert_line(drawn.rstrip()))

    def _styled(self, text: str, style: str) -> str:
        if not style or not self._terminal.colour:
            return text
        from rich.style import Style  # slow to import, and plain text does without it

        words = text.rstrip()
        return Style.parse(style).render(words) + text[len(words) :]

    def paragraph(self, text: str, lead: str = "", style: str = "") -> None:
        """Draw folded text that hangs after `lead`, which is drawn in `style`."""
        room = max(self.width - len(lead), 10)
        lines = fold(inert(text), room, self.width)
        for index, line in enumerate(["", *lines] if cell_len(lines[0]) > room else lines):
            indent = " " * min(len(lead), self.width - cell_len(line))
            self.line((indent, "") if index else (lead, style), (line, ""))

    def row(
        self, cells: Sequence[str], widths: Sequence[int], styles: Sequence[str] = (), right: Sequence[int] = ()
    ) -> None:
        """Draw one row of cells that are already inert, folding each within its column."""
        columns = [fold(text, width) for text, width in zip(cells, widths, strict=True)]
        for depth in range(max(map(len, columns))):
            parts = []
            for index, lines in enumerate(columns):
                text = lines[depth] if depth < len(lines) else ""
                padding = " " * (widths[index] - cell_len(text))
                text = padding + text if index in right else text + padding
                parts.append((text + " " * _GAP, styles[index] if index < len(styles) else ""))
            self.line(*parts)

    def blocks(self, blocks: Sequence[Block], most_entries: int | None = None) -> None:
        """Draw each block that has content, with a blank line before it."""
        for block in filled(blocks):
            self.line()
            if isinstance(block, Timeline):
                self._timeline(block)
                continue
            for line in fold(inert(block.title), self.width) if block.title else ():
                self.line((line, "bold"))
            if isinstance(block, Fields):
                self.fields(block.rows)
            elif isinstance(block, Agenda):
                self._agenda(block, most_entries)
            elif isinstance(block, Table):
                self._latest_rows(block)
            else:
                self._tree(block)

    def fields(self, rows: Sequence[tuple[str, str | None]]) -> None:
        """Draw labelled lines."""
        indent = max((len(label) for label, _ in rows), default=0) + _GAP
        for label, text in rows:
            self.paragraph(str(text), label.ljust(indent), "bold")

    def _agenda(self, block: Agenda, most: int | None) -> None:
        shown = block.entries if most is None else block.entries[: min(most, block.most or most)]
        style = "" if block.tone == "plain" else STYLES[block.tone]
        for entry in shown:
            label = f"  {inert(entry.label)}  " if entry.label else "  "
            if cell_len(label + inert(entry.text)) <= self.width or len(label) <= self.width // 4:
                self.paragraph(entry.text, label, style)
            else:
                for line in fold(inert(entry.label), self.width - 2):
                    self.line((f"  {line}", style))
                self.paragraph(entry.text, "    ")
            if entry.command:  # it is never folded, so that it can be pasted
                self.line((f"    {entry.command}", ""))
        if rest := len(block.entries) - len(shown):
            self.paragraph(f"... and {rest:,} more, which --details and --format html show", "  ")

    def _latest_rows(self, block: Table) -> None:
        most = block.latest or len(block.rows)
        self.table(block._replace(rows=block.rows[-most:]))
        if len(block.rows) > most:
            self.paragraph(
                f"These are the latest {most} of {len(block.rows):,}. Narrow the list with filters such as --since, "
                "or see it all with --format csv."
            )

    def table(self, block: Table, first_styles: Sequence[str] = ()) -> None:
        """Draw a table within the terminal's width. `first_styles` has a style for the first cell of each row.

        The layout is our own because rich's takes a second for each thousand rows, and cannot fold a path at slashes.
        """
        rows = [[inert(cell(value)) for value in row] for row in block.rows]
        columns = list(block.columns)
        least = list(map(_least_width, zip(columns, *rows, strict=True)))
        if sum(least) + _GAP * (len(least) - 1) > self.width:
            self._stacked(columns, rows)
            return
        if block.bars and self.width - sum(least) - _GAP * len(least) >= _LONGEST_BAR // 2:
            longest = min(_LONGEST_BAR, self.width - sum(least) - _GAP * len(least))
            columns.append("")
            least.append(longest)
            solid = "█" if self._terminal.unicode else "#"
            for row, parts in zip(rows, bar_parts(block), strict=True):
                row.append(solid * math.ceil(longest * min(sum(share for share, _ in parts), 1)))
        widths = fit([columns, *rows], self.width, least)
        right = [index for index, value in enumerate(block.rows[0]) if isinstance(value, int | Number)]
        self.row(columns, widths, ["bold"] * len(widths), right)
        for number, row in enumerate(rows):
            self.row(row, widths, first_styles[number : number + 1], right)

    def _stacked(self, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """Draw each row as labelled lines, for a terminal that is too narrow for the columns."""
        for number, row in enumerate(rows):
            if number:
                self.line()
            self.fields([pair for pair in zip(columns, row, strict=True) if pair[1]])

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
        for node, (first, later) in zip(block.nodes, self._branches(block), strict=True):
            style = "" if node.tone in ("plain", "good") else STYLES[node.tone]
            for index, line in enumerate(fold(inert(node.text), max(self.width - len(first) - _GAP, 10))):
                self.line((later + " " * _GAP if index else first, ""), (line, style))

    def _branches(self, block: Tree) -> list[tuple[str, str]]:
        """For each node, the branch lines to draw before its first line of text and before its later ones."""
        tee, elbow, pipe = ("├─ ", "└─ ", "│  ") if self._terminal.unicode else ("|- ", "`- ", "|  ")
        has_sibling: list[bool] = []  # for each depth, whether a later node is at that depth under the same parent
        branches = []
        for node in reversed(block.nodes):
            has_sibling = (has_sibling + [False] * node.depth)[: node.depth]
            if not node.depth:
                branches.append(("", ""))
                continue
            stem = "".join(pipe if more else "   " for more in has_sibling[:-1][-_DEEPEST_DRAWN:])
            branches.append((stem + tee, stem + pipe) if has_sibling[-1] else (stem + elbow, stem + "   "))
            has_sibling[-1] = True
        return branches[::-1]
