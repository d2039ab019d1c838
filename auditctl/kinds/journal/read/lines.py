"""Restores a copy of a journal, or of a companion, to the lines that the runtime wrote."""

import io
from collections.abc import Callable, Sequence
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from auditctl.evidence.limits import MIB
from auditctl.evidence.text import to_utf8
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.validators.digests import sha256_hex

STORED_BYTES = 160 * MIB
_STORED_LINES = 1_000_000
_RESTORED_BYTES = 64 * MIB
_LINE_BYTES = MIB
_PADDING = b" \t\r\n"


class Restored(NamedTuple):
    """A file's lines as the runtime wrote them, each with its line end.

    `numbers` gives each line's number in the file as stored, and `changes` names what had to be undone.
    """

    lines: list[bytes]
    numbers: Sequence[int]
    fragment: bytes
    fragment_line: int
    changes: list[str]

    def sha256(self) -> str:
        """Return the digest that the file had before it was changed in transit."""
        return sha256_hex(b"".join(self.lines) + self.fragment)


def restore(data: bytes, is_whole: Callable[[bytes], bool]) -> Restored:
    """Undo changes of encoding, line ends and spacing.

    `is_whole` says whether the text after the last line end is a complete line.
    """
    data, mark = to_utf8(data, "replace")
    lines = list(islice(io.BytesIO(data), _STORED_LINES + 1))
    if len(lines) > _STORED_LINES and lines[-1].endswith(b"\n"):
        raise Unreadable(rules.LIMIT, f"it has more than the limit of {_STORED_LINES:,} lines")
    tail = lines.pop() if lines and not data.endswith(b"\n") else b""
    tail_line = len(lines) + 1
    numbers: Sequence[int] = range(1, tail_line)
    changes = [f"a {mark} byte-order mark"] if mark else []
    if _has_padding(lines):
        changes += _spacing(lines)
        numbers = [number for number, line in enumerate(lines, 1) if line.strip(_PADDING)]
        lines = [lines[number - 1].strip(_PADDING) + b"\n" for number in numbers]
    bare = tail.strip(_PADDING)
    if tail and not bare:
        changes.append("white space after the last line")
        tail = b""
    elif bare and len(bare) <= _LINE_BYTES and is_whole(bare + b"\n"):
        changes.append("no line end after the last record")
        lines, numbers, tail = [*lines, bare + b"\n"], [*numbers, tail_line], b""
    restored = Restored(lines, numbers, tail, tail_line, changes)
    if len(data) >= _LINE_BYTES:
        _enforce_limits(restored)
    return restored


def _has_padding(lines: list[bytes]) -> bool:
    """Whether a line starts with white space, which an empty one does, or has some before its line end."""
    padding = set(_PADDING)
    return not (padding.isdisjoint(map(itemgetter(0), lines)) and padding.isdisjoint(map(itemgetter(-2), lines)))


def _spacing(lines: list[bytes]) -> list[str]:
    bodies = (line[:-1].removesuffix(b"\r") for line in lines)
    found = {
        "CRLF line ends": any(line.endswith(b"\r\n") for line in lines),
        "blank lines": not all(line.strip(_PADDING) for line in lines),
        "white space around records": any(body.strip(_PADDING) not in (body, b"") for body in bodies),
    }
    return [change for change, present in found.items() if present]


def _enforce_limits(restored: Restored) -> None:
    lengths = [*map(len, restored.lines), len(restored.fragment)]
    longest = max(lengths)
    if longest > _LINE_BYTES:
        line = [*restored.numbers, restored.fragment_line][lengths.index(longest)]
        raise Unreadable(rules.LIMIT, f"a line has {longest:,} bytes; the runtime's limit is 1 MiB", line=line)
    if sum(lengths) > _RESTORED_BYTES:
        raise Unreadable(rules.LIMIT, f"it has {sum(lengths):,} bytes; the runtime's limit is 64 MiB")
