"""Tar files, read strictly. `tarfile` stops without a word at damage, which would hide the members after it."""

import io
import re
import tarfile
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from auditctl.evidence import limits
from auditctl.evidence.source import Form, take
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.text.wording import size

_BLOCK = 512
_EXTENSIONS = (
    tarfile.GNUTYPE_LONGNAME,
    tarfile.GNUTYPE_LONGLINK,
    tarfile.XHDTYPE,
    tarfile.XGLTYPE,
    tarfile.SOLARIS_XHDTYPE,
)
_MOST_EXTENSION_BYTES = 32 * limits.MIB
_LONGEST_EXTENSION = limits.MIB
_VOLUME_LABEL, _DIRECTORY_LISTING, _CONTINUATION = b"V", b"D", b"M"  # GNU's own types
_GNU_MAGIC = b"ustar  \0"
_MOST_PIECES = 100_000  # of one sparse member
_PAX_LENGTH = re.compile(rb"([0-9]{1,7}) ")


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
    """Yield each member in order. The content is dropped unless `keep` wants its name."""
    reader = _Reader(stream)
    overrides: dict[bytes, bytes] = {}
    extensions = extension_bytes = 0
    while (block := reader.exactly(_BLOCK)).count(0) != _BLOCK:
        try:
            header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
            if header.type not in (*_EXTENSIONS, _VOLUME_LABEL):
                member = _member(header, block, overrides, reader)
                overrides, extensions = {}, 0
                yield member if keep(member.name) else member._replace(content=b"")
                continue
            extensions += 1
            extension_bytes += header.size
            if not 0 <= header.size <= _LONGEST_EXTENSION or extensions > 8:
                raise ValueError
            if extension_bytes > _MOST_EXTENSION_BYTES:
                raise Unreadable(rules.LIMIT, f"the tar has over {size(_MOST_EXTENSION_BYTES)} of extended headers")
            body = reader.padded(header.size)
            if header.type != _VOLUME_LABEL:
                overrides |= _extension(header.type, body)
        except (tarfile.TarError, ValueError, KeyError):
            raise Unreadable(rules.SYNTAX, f"the tar has a bad header before byte {reader.position:,}") from None
    reader.expect_end()


def _member(header: tarfile.TarInfo, block: bytes, overrides: dict[bytes, bytes], reader: _Reader) -> Member:
    """Read the member that a header announces. Raise ValueError or KeyError if the header makes no sense."""
    name = header.name
    if block[257:265] == _GNU_MAGIC:  # where other dialects keep the start of a long name, GNU keeps times
        name = _text(block[:100].partition(b"\0")[0])
    if stated := overrides.get(b"GNU.sparse.name") or overrides.get(b"path"):
        name = _text(stated)
    length = int(overrides.get(b"size", header.size))
    if length < 0:
        raise ValueError
    if header.type == _CONTINUATION:
        raise Unreadable(rules.SYNTAX, "the tar is a later volume of several", advice="Unpack all the volumes.")
    if header.type == _DIRECTORY_LISTING:
        reader.padded(length)
        return Member(name, Form.DIRECTORY, b"")
    if header.type == tarfile.GNUTYPE_SPARSE:
        return Member(name, Form.FILE, _gnu_sparse(block, length, reader))
    if any(key.startswith(b"GNU.sparse.") for key in overrides):
        return Member(name, Form.FILE, _pax_sparse(overrides, length, reader))
    if header.isreg() or header.type not in tarfile.SUPPORTED_TYPES:
        return Member(name, Form.FILE, reader.padded(length))
    if header.islnk():
        target = _text(overrides[b"linkpath"]) if b"linkpath" in overrides else header.linkname
        return Member(name, Form.FILE, b"", target)
    return Member(name, Form.DIRECTORY if header.isdir() else Form.LINK if header.issym() else Form.OTHER, b"")


def _text(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")


def _gnu_sparse(block: bytes, length: int, reader: _Reader) -> bytes:
    """Read a sparse member whose map of pieces is in its header, and in as many further blocks as it takes."""
    fields, goes_on = block[386:482], block[482]
    while goes_on:
        more = reader.exactly(_BLOCK)
        fields, goes_on = fields + more[:504], more[504]
        if len(fields) > _LONGEST_EXTENSION:
            raise ValueError
    numbers = [_octal(fields[start : start + 12]) for start in range(0, len(fields), 12)]
    return _filled(numbers, reader.padded(length), _octal(block[483:495]), reader)


def _octal(digits: bytes) -> int:
    return int(digits.strip(b" \0") or b"0", 8)


def _pax_sparse(overrides: dict[bytes, bytes], length: int, reader: _Reader) -> bytes:
    """Read a sparse member whose map is in its extended header, or in lines at the start of its data."""
    data = reader.padded(length)
    whole = int(overrides.get(b"GNU.sparse.realsize") or overrides[b"GNU.sparse.size"])
    if b"GNU.sparse.map" in overrides:
        return _filled([int(number) for number in overrides[b"GNU.sparse.map"].split(b",")], data, whole, reader)
    lines = io.BytesIO(data)
    pieces = int(lines.readline(30))
    if pieces > _MOST_PIECES:
        raise ValueError
    numbers = [int(lines.readline(30)) for _ in range(2 * pieces)]
    return _filled(numbers, data[lines.tell() + -lines.tell() % _BLOCK :], whole, reader)


def _filled(numbers: list[int], data: bytes, whole: int, reader: _Reader) -> bytes:
    """Put a sparse member's pieces in their places. `numbers` has the offset and then the length of each piece."""
    if whole > limits.MEMBER_BYTES:
        raise Unreadable(rules.LIMIT, f"a sparse member is larger than the limit of {size(limits.MEMBER_BYTES)}")
    # The holes count toward the limit, and so does the work of reading the map.
    reader.advance(max(whole - len(data), 0) + len(numbers) * 128)
    content, used = bytearray(whole), 0
    for offset, length in zip(numbers[::2], numbers[1::2], strict=True):
        if min(offset, length) < 0 or offset + length > whole or used + length > len(data):
            raise ValueError
        content[offset : offset + length] = data[used : used + length]
        used += length
    return bytes(content)


def _extension(kind: bytes, body: bytes) -> dict[bytes, bytes]:
    if kind in (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK):
        return {b"path" if kind == tarfile.GNUTYPE_LONGNAME else b"linkpath": body.partition(b"\0")[0]}
    fields, position = {}, 0
    sparse_map = []  # the oldest sparse format repeats two keys for each piece
    while position < len(body) and body[position]:
        length = _PAX_LENGTH.match(body, position)
        if not length or not length.end() < position + int(length[1]) <= len(body):
            raise ValueError
        position += int(length[1])
        key, _, value = body[length.end() : position - 1].partition(b"=")
        fields[key] = value
        if key in (b"GNU.sparse.offset", b"GNU.sparse.numbytes"):
            sparse_map.append(value)
    if sparse_map:
        fields[b"GNU.sparse.map"] = b",".join(sparse_map)
    if kind == tarfile.XGLTYPE and fields.keys() & {b"path", b"linkpath", b"size"}:
        raise ValueError  # tools disagree on what these mean for every later member
    return fields
