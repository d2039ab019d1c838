"""Reads a file of JSON lines as a stream, so that memory does not grow with its size."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import orjson

from auditctl.evidence import limits
from auditctl.evidence.jsontext import parse_json
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.text.wording import size
from auditctl.validators.pointers import Json

_MOST_LINES = 10_000_000
_MOST_BAD_LINES = 10_000
_FAST_LINE_BYTES = 4 * limits.MIB  # orjson reserves twelve times its input


def as_utf8(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield a text as UTF-8 without a byte-order mark. Only a mark says that it is UTF-16."""
    rest = iter(pieces)
    first = next(rest, b"")
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return map(str.encode, codecs.iterdecode(chain([first], rest), "utf-16", "replace"))
    return chain([first.removeprefix(codecs.BOM_UTF8)], rest)


class JsonLines:
    """The objects on the lines of a text. `watch` is shown each block of whole lines, and the number of its first."""

    def __init__(self, pieces: Iterable[bytes], watch: Callable[[bytes, int], None] | None = None) -> None:
        self._pieces, self._watch = pieces, watch
        self.bad_lines: list[int] = []  # the complete lines that are not JSON objects
        self.cut_line: int | None = None  # the last line, if it has no end and is not an object

    def __iter__(self) -> Iterator[tuple[int, Json]]:
        loads, number = orjson.loads, 0
        for block in self._blocks():
            if self._watch:
                self._watch(block, number + 1)
            first = number + 1
            for number, line in enumerate(io.BytesIO(block), first):
                try:
                    value = loads(line) if len(line) < _FAST_LINE_BYTES else _carefully(line, number)
                except ValueError:
                    if not line.strip():
                        continue
                    value = _carefully(line, number)
                if type(value) is dict:
                    yield number, value
                elif line.endswith(b"\n"):
                    self._note_bad(number)
                else:
                    self.cut_line = number
            if number > _MOST_LINES:
                raise Unreadable(rules.LIMIT, f"it has more than the limit of {_MOST_LINES:,} lines")

    def _blocks(self) -> Iterator[bytes]:
        """Yield runs of whole lines, and then whatever follows the last line end."""
        unfinished: list[bytes] = []
        for piece in as_utf8(self._pieces):
            end = piece.rfind(b"\n") + 1
            if end:
                yield b"".join((*unfinished, piece[:end]))
                unfinished = []
            if end < len(piece):
                unfinished.append(piece[end:])
            if sum(map(len, unfinished)) > limits.FILE_BYTES:
                raise Unreadable(rules.LIMIT, f"a line is longer than the limit of {size(limits.FILE_BYTES)}")
        yield b"".join(unfinished)

    def _note_bad(self, number: int) -> None:
        self.bad_lines.append(number)
        if len(self.bad_lines) > _MOST_BAD_LINES:
            message = f"more than {_MOST_BAD_LINES:,} lines are not JSON objects"
            raise Unreadable(rules.SYNTAX, message, line=self.bad_lines[0])


def _carefully(line: bytes, number: int) -> object:
    """Parse what orjson refuses or would need much memory for, such as a string that was cut inside an emoji."""
    try:
        return parse_json(line).value
    except Unreadable as refusal:
        if refusal.rule is rules.LIMIT:
            raise Unreadable(rules.LIMIT, refusal.message, line=number) from None
        return None
