"""The format `csv`, as RFC 4180 defines it. No cell can act as a formula in a spreadsheet."""

import csv
import io
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from auditctl.reporters.inert import inert
from auditctl.reporters.jsonout import dump
from auditctl.validators.pointers import dig
from auditctl.views.listing import Sheet

_ROWS_A_PIECE = 1000
# Spreadsheets in some languages also take the full-width forms of these signs.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def as_csv(sheet: Sheet) -> Iterator[str]:
    """Yield the header and the rows, in pieces, so that a long ledger is never held whole."""
    pending = records(sheet)
    while piece := list(islice(pending, _ROWS_A_PIECE)):
        yield _lines(piece)


def records(sheet: Sheet) -> Iterator[list[str]]:
    """Yield the cells of the header, and then those of each row."""
    yield ["_".join(column) for column in sheet.columns]
    columns = [(name, parts) for name, *parts in sheet.columns]
    for row in sheet.rows:
        yield [_cell(name, dig(row.get(name), *parts) if parts else row.get(name)) for name, parts in columns]


def _lines(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _cell(name: str, value: Any) -> str:
    if value is None:
        return ""
    if type(value) is list and name != "arguments":
        return _text("; ".join(map(_item, value))) if value else ""
    if type(value) is bool:
        return "true" if value else "false"
    return _text(value if isinstance(value, str) else dump(value, indent=False).rstrip("\n"))


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    # A CI runner takes a line that starts with two colons for a command, and the same mark prevents that.
    is_active = text.lstrip().startswith((*_FORMULA_STARTS, "::")) or text.startswith(("\t", "\r"))
    return "'" * is_active + inert(text)


def _item(item: Any) -> str:
    parts = item.values() if isinstance(item, dict) else [item]
    return " ".join(str(part) for part in parts if part is not None)
