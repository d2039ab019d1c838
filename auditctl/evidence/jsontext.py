"""Reads JSON once, leniently, and notes its quirks for each kind to judge.

orjson is the fast path. It keeps the last of two members, rounds long integers and refuses what some producers write,
so its answer is used only where it provably lost nothing. Otherwise the standard `json` reads the text.
"""

from __future__ import annotations

import io
import math
import re
from collections.abc import Iterator
from typing import Any

import orjson

from auditctl.evidence import limits
from auditctl.evidence.text import to_utf8, wide_encoding
from auditctl.evidence.transit import stand_in
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.validators.pointers import Path, containers
from auditctl.validators.shapes import ABSENT

_LONGEST_INTEGER = 4300
_NUMBER_CLASSES = bytes.maketrans(b"123456789,[]} \t\r\n-", b"0" * 9 + b":" * 9)
_LONG_INTEGER = re.compile(b":0000000000000000000+(?::|$)")
# orjson reserves twelve times its input before it starts, so the standard reader is the leaner one for large texts.
_FAST_BYTES = 8 * limits.MIB
# Roughly the bytes of memory that each of these marks stands for once it is parsed.
_MEMORY_OF = {b"{": 200, b"[": 90, b",": 60, b":": 60}
_NO_MARK = bytes(range(256)).translate(None, b"".join(_MEMORY_OF))
_MEMORY_PER_BYTE = 9
_STRING = rb'"(?:[^"\\]++|\\.)*+"?'


class Parsed:
    """A JSON value, and the quirks of its text. Where an object repeats a name, the last member stands."""

    def __init__(self, value: Any = None, mark: str | None = None) -> None:
        self.value = value
        self.mark = mark
        self.constant: str | None = None  # NaN or Infinity, which are not JSON
        self.huge_integer = False  # past 4,300 digits; it is read as an infinity
        self._repeats: dict[int, tuple[object, tuple[str, ...]]] = {}

    def duplicates(self) -> Iterator[Path]:
        """The path of each member whose name its object repeats."""
        for path, container in containers(self.value) if self._repeats else ():
            if id(container) in self._repeats:
                seen: dict[str, int] = {}
                for name in self._repeats[id(container)][1]:
                    seen[name] = seen.get(name, 0) + 1
                    if seen[name] == 2:
                        yield (*path, name)

    def strict(self) -> Parsed:
        """Return this document, or raise Unreadable if it has a value that RFC 8259 does not allow."""
        if self.constant:
            raise Unreadable(rules.SYNTAX, f"not JSON: it has the value {self.constant}")
        return self

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            names = next(zip(*pairs, strict=True))
            self._repeats[id(members)] = members, names  # held, so that no other object gets its id
        return members

    def _constant(self, name: str) -> float:
        self.constant = name
        return float(name)

    def _integer(self, digits: str) -> float:
        if len(digits.lstrip("-")) <= _LONGEST_INTEGER:
            return int(digits)
        self.huge_integer = True
        return -math.inf if digits[0] == "-" else math.inf


def parse_json(data: bytes, limit: int = limits.FILE_BYTES) -> Parsed:
    """Parse JSON in any encoding that a byte-order mark names. Raise Unreadable if it is not JSON.

    `limit` is the largest size that such a file may have. It also bounds how many values the text may hold.
    """
    if wide := wide_encoding(data):
        raise Unreadable(rules.SYNTAX, f"not JSON: it is saved as {wide}", advice="Save it as UTF-8.")
    try:
        data, mark = to_utf8(data)
        _bound_values(data, _MEMORY_PER_BYTE * max(limit, limits.FILE_BYTES))
        if exact := _parse_exactly(data):
            return Parsed(exact[0], mark)
        text = data.decode()
    except UnicodeDecodeError as error:
        message = f"not JSON: byte {error.start:,} is not valid {error.encoding.upper()}"
        advice = "It is a binary file, or was saved in another encoding. Get the original, or save it as UTF-8."
        raise Unreadable(rules.SYNTAX, message, advice=advice) from None
    parsed = _parse_leniently(text)
    parsed.mark = mark
    return parsed


def _bound_values(data: bytes, most_memory: int) -> None:
    """Refuse a text of so many tiny values that parsing it would exhaust memory, before any is parsed."""

    def fits(text: bytes) -> bool:
        marks = text.translate(None, _NO_MARK)
        return sum(marks.count(mark) * memory for mark, memory in _MEMORY_OF.items()) <= most_memory

    if len(data) * max(_MEMORY_OF.values()) <= most_memory or fits(data):
        return
    # The marks may be inside strings. Taking those out is itself costly, unless there are few.
    if data.count(b'"') < 4_000_000 and fits(re.sub(_STRING, b"", data)):
        return
    raise Unreadable(rules.LIMIT, "the JSON has more values than the limit of some millions")


def parse_commented(data: bytes) -> Any:
    """Return the value of JSON with comments or trailing commas, as editors' settings have it, or else ABSENT."""
    for extra in (rb"//[^\n]*+|/\*.*?(?:\*/|\Z)", rb",(?=\s*+[\]}])"):
        data = re.sub(b"(?s)(%b)|%b" % (_STRING, extra), rb"\1", data)
    try:
        return parse_json(data).value
    except Unreadable:
        return ABSENT


def _parse_exactly(data: bytes) -> tuple[Any] | None:
    try:
        value = orjson.loads(data) if len(data) <= _FAST_BYTES else _parse_large(data)
        dump = orjson.dumps(value)  # refuses 255 levels, so what passes is within our limit
    except (ValueError, TypeError, RecursionError):
        return None
    if dump == data:
        return (value,)
    # A member that was dropped takes its colon with it, and only an escape could make up for that.
    if dump.count(b":") != data.count(b":") or b"\\u003a" in data or b"\\u003A" in data:
        return None
    rounded = len(data) <= _FAST_BYTES and _LONG_INTEGER.search(b":" + data.translate(_NUMBER_CLASSES))
    return None if rounded else (value,)


def _parse_large(data: bytes) -> Any:
    import json

    return json.loads(data.decode(), parse_constant=int)  # int refuses NaN and Infinity


def _parse_leniently(text: str) -> Parsed:
    import json

    parsed = Parsed()
    try:
        parsed.value = json.loads(
            text, object_pairs_hook=parsed._object, parse_constant=parsed._constant, parse_int=parsed._integer
        )
    except json.JSONDecodeError as error:
        raise Unreadable(
            rules.SYNTAX, f"not JSON: {_diagnose(text, error.msg, error.pos)}", line=error.lineno
        ) from None
    except RecursionError:
        raise _too_deep() from None
    level = [parsed.value] if type(parsed.value) in (dict, list) else []
    for _ in range(limits.NESTING):
        level = [
            item
            for container in level
            for item in (container.values() if type(container) is dict else container)
            if type(item) is dict or type(item) is list
        ]
        if not level:
            return parsed
    raise _too_deep()


def _too_deep() -> Unreadable:
    return Unreadable(rules.LIMIT, f"the JSON is nested more than {limits.NESTING} levels deep")


def _diagnose(text: str, problem: str, position: int) -> str:
    if what := stand_in(text):
        return f"it is {what}"
    if text.startswith(("```", "//", "/*", "#"), position):
        return "it has a comment or a Markdown fence, which an editor or a chat added"
    if "trailing comma" in problem or (
        text.startswith(("}", "]"), position) and text[:position].rstrip().endswith(",")
    ):
        return "a comma has no value after it"
    if problem.startswith("Unterminated") or not text[position:].strip():
        return "it ends in the middle of a value, so it was cut short"
    column = position - text.rfind("\n", 0, position)
    if problem == "Extra data":
        return f"more text follows the first value, at column {column:,}"
    return f"{problem.removesuffix(' at').lower()} at column {column:,}"


def first_value(text: str) -> Any:
    """The JSON value that the text starts with, or an array's first item. None if there is none."""
    import json

    try:
        return json.JSONDecoder().raw_decode(text.lstrip().removeprefix("[").lstrip())[0]
    except (ValueError, RecursionError):
        return None


def first_line_value(head: bytes) -> Any:
    """Return the JSON value on the first line of UTF-8 text that is not blank, or ABSENT if there is none."""
    line = next(filter(None, map(bytes.strip, io.BytesIO(head))), b"")
    if line in (b"{", b"["):  # the start of an indented document, which is common and need not be parsed
        return ABSENT
    try:
        return parse_json(line).value
    except Unreadable:
        return ABSENT
