"""Reads gzip, bzip2, xz and zstd as their content.

The standard library's file classes pass over whatever follows a stream, and bound neither the input that they consume
nor their memory. This reader drives the same decompressors, and does both.
"""

import io
import sys
import zlib
from typing import IO, Protocol

from auditctl.evidence import limits
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.text.wording import size

_READ = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bzip2",
    b"\xfd7zXZ\0": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",  # the frame of metadata with which pzstd starts
}
_UNREAD = {
    b"\x04\x22\x4d\x18": "LZ4",
    b"LZIP": "lzip",
    b"\x1f\x9d": "Unix compress",
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"Rar!\x1a\x07": "RAR",
}
_SIGNATURES = (*_READ, *_UNREAD)
SIGNATURE_BYTES = max(map(len, _SIGNATURES))
_PIECE = 1 << 14
_MOST_STREAMS = 200_000
# Compression never makes data much larger, so input beyond this is padding or empty blocks.
_SLACK = 8 * limits.MIB


def wrapping_of(start: bytes) -> str | None:
    """Name the compression that a file's first bytes show, whether or not it is read."""
    if not start.startswith(_SIGNATURES):
        return None
    return next(name for signature, name in (_READ | _UNREAD).items() if start.startswith(signature))


def not_read(wrapping: str) -> Unreadable:
    """Return the refusal of a file in a wrapping that is not read."""
    return Unreadable(rules.COMPRESSION, f"it is packed with {wrapping}, which auditctl does not read")


def inflating(stored: IO[bytes], wrapping: str, length: int) -> IO[bytes]:
    """Return the content of a compressed stream, whose length is 0 if unknown. Reading raises Unreadable at damage."""
    if wrapping not in _READ.values():
        raise not_read(wrapping)
    return io.BufferedReader(_Inflater(stored, wrapping, length), 1 << 16)


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, /, max_length: int) -> bytes: ...


def _new_decompressor(wrapping: str) -> tuple[_Decompressor, type[Exception]]:
    """Return a decompressor for one stream, and the error that it raises at damage."""
    if wrapping == "gzip":
        return zlib.decompressobj(16 + zlib.MAX_WBITS), zlib.error
    if wrapping == "bzip2":
        import bz2

        return bz2.BZ2Decompressor(), OSError
    if wrapping == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        return zstd.ZstdDecompressor(), zstd.ZstdError
    import lzma

    return lzma.LZMADecompressor(lzma.FORMAT_XZ, memlimit=256 * limits.MIB), lzma.LZMAError


class _Inflater(io.RawIOBase):
    """The content of one or more compressed streams, which zeros may separate."""

    def __init__(self, stored: IO[bytes], wrapping: str, length: int) -> None:
        self._stored, self._wrapping = stored, wrapping
        self._length = length
        self._decompressor, self._damage = _new_decompressor(wrapping)
        self._pending = b""
        self._consumed = self._produced = self._streams = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        while not self._decompressor.eof or self._start_next_stream():
            try:
                data = self._decompressor.decompress(self._pending, len(buffer))
            except self._damage:
                raise Unreadable(rules.SYNTAX, f"the {self._wrapping} stream is damaged") from None
            # zlib hands back the input that it has not used. The others keep it themselves.
            self._pending = getattr(self._decompressor, "unconsumed_tail", b"")
            if data:
                self._produced += len(data)
                buffer[: len(data)] = data
                return len(data)
            if not self._decompressor.eof:
                self._pending = self._fetch()
                if not self._pending:
                    raise Unreadable(rules.SYNTAX, f"the {self._wrapping} stream ends early")
        return 0

    def _fetch(self) -> bytes:
        data = self._stored.read(_PIECE)
        self._consumed += len(data)
        if self._consumed > self._produced * 1.1 + _SLACK:
            raise Unreadable(rules.LIMIT, f"the {self._wrapping} file has over {size(_SLACK)} that unpack to nothing")
        # The start of a file that is too large is still read, because that says whether it is evidence.
        is_too_large = max(self._length, self._consumed) > limits.SLOW_COMPRESSED_BYTES
        if self._wrapping in ("bzip2", "xz") and is_too_large and self._consumed > 2 * limits.HEAD_BYTES:
            most = size(limits.SLOW_COMPRESSED_BYTES)
            raise Unreadable(rules.LIMIT, f"the {self._wrapping} file is larger than the limit of {most}")
        return data

    def _start_next_stream(self) -> bool:
        rest = self._decompressor.unused_data.lstrip(b"\0")
        while not rest:
            data = self._fetch()
            if not data:
                return False
            rest = data.lstrip(b"\0")
        self._streams += 1
        if self._streams > _MOST_STREAMS:
            raise Unreadable(rules.LIMIT, f"the file has more than {_MOST_STREAMS:,} {self._wrapping} streams")
        self._decompressor, self._damage = _new_decompressor(self._wrapping)
        self._pending = rest
        return True
