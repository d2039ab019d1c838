"""Tar files, read strictly. `tarfile` stops without a word at damage, which would hide the members after it."""

from __future__ import annotations

import re
import tarfile
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from auditctl.evidence import limits
from auditctl.evidence.source import Form, take
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.wording import size

_BLOCK = 512
_EXTENSIONS = (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK, tarfile.XHDTYPE, tarfile.XGLTYPE)
_LONGEST_EXTENSION = 1 << 16
_PAX_LENGTH = re.compile(rb"([0-9]{1,6}) ")


class Member(NamedTuple):
    """One member of a tar, with its content."""

    name: str
    form: Form
    content: bytes
    same_as: str | None = None  # a hard link's target


class _Reader:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.position = stream, 0

    def advance(self, length: int) -> None:
        self.position += length
        if self.position > limits.ARCHIVE_BYTES:
            raise Unreadable(rules.LIMIT, f"the tar is larger than the limit of {size(limits.ARCHIVE_BYTES)}")

    def exactly(self, length: int) -> bytes:
        self.advance(length)
        data = take(self._stream, length)
        if len(data) < length:
            raise Unreadable(rules.SYNTAX, "the tar ends before its end blocks, so it was cut short")
        return data

    def padded(self, length: int) -> bytes:
        data = self.exactly(length)
        self.exactly(-length % _BLOCK)
        return data

    def expect_end(self) -> None:
        rest = self.exactly(_BLOCK)
        while rest:
            if rest.count(0) != len(rest):
                raise Unreadable(rules.SYNTAX, "data follows the tar's end blocks, where it would go unchecked")
            rest = self._stream.read(limits.MIB)
            self.advance(len(rest))


def members(stream: IO[bytes], keep: Callable[[str], bool]) -> Iterator[Member]:
    """Each member in order. The content is dropped unless `keep` wants its name."""
    reader = _Reader(stream)
    overrides: dict[bytes, bytes] = {}
    extensions = 0
    while (block := reader.exactly(_BLOCK)).count(0) != _BLOCK:
        try:
            header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
            length = header.size if header.type in _EXTENSIONS else int(overrides.get(b"size", header.size))
            if length < 0:
                raise ValueError
            if header.type in _EXTENSIONS:
                extensions += 1
                if length > _LONGEST_EXTENSION or extensions > 8:
                    raise ValueError
                overrides |= _extension(header.type, reader.padded(length))
                continue
        except (tarfile.TarError, ValueError):
            raise Unreadable(rules.SYNTAX, f"the tar has a bad header before byte {reader.position:,}") from None
        if header.type == tarfile.GNUTYPE_SPARSE or any(key.startswith(b"GNU.sparse") for key in overrides):
            raise Unreadable(rules.SYNTAX, "the tar has a sparse member", advice="Make it again without --sparse.")
        name, target = (
            overrides[key].decode("utf-8", "surrogateescape") if key in overrides else default
            for key, default in ((b"path", header.name), (b"linkpath", header.linkname))
        )
        overrides, extensions = {}, 0
        if header.isreg() or header.type not in tarfile.SUPPORTED_TYPES:
            content = reader.padded(length)
            yield Member(name, Form.FILE, content if keep(name) else b"")
        elif header.islnk():
            yield Member(name, Form.FILE, b"", target)
        else:
            yield Member(name, Form.DIRECTORY if header.isdir() else Form.LINK if header.issym() else Form.OTHER, b"")
    reader.expect_end()


def _extension(kind: bytes, body: bytes) -> dict[bytes, bytes]:
    if kind in (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK):
        return {b"path" if kind == tarfile.GNUTYPE_LONGNAME else b"linkpath": body.partition(b"\0")[0]}
    fields, position = {}, 0
    while position < len(body) and body[position]:
        length = _PAX_LENGTH.match(body, position)
        if not length or not length.end() < position + int(length[1]) <= len(body):
            raise ValueError
        position += int(length[1])
        key, _, value = body[length.end() : position - 1].partition(b"=")
        fields[key] = value
    if kind == tarfile.XGLTYPE and fields.keys() & {b"path", b"linkpath", b"size"}:
        raise ValueError  # tools disagree on what these mean for every later member
    return fields
