"""Zip files, read in memory. No entry is inflated past the size that the directory declares.

`zipfile` reads the directory. It does not read the entries, because it cuts one short at its declared size without a
word, and so would hide what follows.
"""

import io
import struct
import zipfile
import zlib
from typing import NamedTuple

from auditctl.model import rules
from auditctl.model.errors import Unreadable

_LOCAL_HEADER = struct.Struct("<4s2xH18xHH")
_UTF8_NAME = 0x800
_METHODS = {9: "Deflate64", 12: "bzip2 inside a zip", 14: "LZMA", 93: "zstd", 95: "xz inside a zip", 98: "PPMd"}


class Damaged(ValueError):
    """An entry does not inflate to what the directory says."""


class Entry(NamedTuple):
    """One entry of a zip's directory."""

    name: str  # as stored: `zipfile` would cut it at a NUL
    size: int
    compressed_size: int
    method: int
    encrypted: bool
    link: bool
    crc: int
    offset: int

    @property
    def supported(self) -> bool:
        """Whether its compression method is one that is read."""
        return self.method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)

    @property
    def unread_wrapping(self) -> str | None:
        """The name of the encryption or compression that keeps this entry from being read, if there is one."""
        if self.encrypted:
            return "a password"
        return None if self.supported else _METHODS.get(self.method, f"the zip method {self.method}")


class Zip:
    """A zip file in memory. `entries` has every entry of its directory, even those that share a name."""

    def __init__(self, data: bytes, most_entries: int) -> None:
        self._data = data
        # `zipfile` builds an object for each entry, so their number is bounded before it starts.
        if _entries_at_least(data, most_entries + 1):
            raise Unreadable(rules.LIMIT, f"the zip has more than {most_entries:,} entries")
        try:
            directory = zipfile.ZipFile(io.BytesIO(data))
            listed = directory.infolist()
        except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError, struct.error, OverflowError):
            raise Unreadable(rules.SYNTAX, "the zip's directory cannot be read: it is cut short or damaged") from None
        if len(listed) > most_entries:
            raise Unreadable(rules.LIMIT, f"the zip has more than {most_entries:,} entries")
        self._directory_start = directory.start_dir
        if before := max(min((info.header_offset for info in listed), default=directory.start_dir), 0):
            message = f"{before:,} bytes come before the zip's first entry, where they would go unchecked"
            raise Unreadable(rules.SYNTAX, message, advice="Two files were probably joined. Ask for the original.")
        self.entries = [
            Entry(
                info.orig_filename,
                info.file_size,
                info.compress_size,
                info.compress_type,
                bool(info.flag_bits & 1),
                info.external_attr >> 28 == 0xA,
                info.CRC,
                info.header_offset,
            )
            for info in listed
        ]

    def require_no_gaps(self) -> None:
        """Raise Unreadable if there is room between the entries for one that the directory does not list."""
        entries = sorted(self.entries, key=lambda entry: entry.offset)
        ends = [*(entry.offset for entry in entries[1:]), self._directory_start]
        for entry, end in zip(entries, ends, strict=False):
            if not 0 <= entry.offset <= len(self._data) - _LOCAL_HEADER.size:
                continue  # this is reported when the entry is read
            _, _, name_length, extra_length = _LOCAL_HEADER.unpack_from(self._data, entry.offset)
            unused = end - entry.offset - _LOCAL_HEADER.size - name_length - extra_length - entry.compressed_size
            if unused >= _LOCAL_HEADER.size:
                raise Unreadable(rules.SYNTAX, f"the zip has {unused:,} bytes that belong to none of its entries")

    def inflate(self, entry: Entry) -> bytes:
        """Return an entry's content, or raise Damaged if that is not what the directory declares."""
        if entry.encrypted or not entry.supported:
            raise Damaged(
                "it is encrypted" if entry.encrypted else f"its compression method {entry.method} is not read"
            )
        stored = self._stored(entry)
        if entry.method == zipfile.ZIP_STORED:
            content = bytes(stored[: entry.size + 1])
        else:
            try:
                content = zlib.decompressobj(-zlib.MAX_WBITS).decompress(stored, entry.size + 1)
            except zlib.error:
                raise Damaged("its compressed data is damaged") from None
        if len(content) != entry.size:
            raise Damaged(f"it does not inflate to the {entry.size:,} bytes that the directory declares")
        if zlib.crc32(content) != entry.crc:
            raise Damaged("its CRC does not match its content")
        return content

    def _stored(self, entry: Entry) -> memoryview:
        if not 0 <= entry.offset <= len(self._data) - _LOCAL_HEADER.size:
            raise Damaged("its local header lies outside the file")
        magic, flags, name_length, extra_length = _LOCAL_HEADER.unpack_from(self._data, entry.offset)
        start = entry.offset + _LOCAL_HEADER.size
        name = self._data[start : start + name_length].decode("utf-8" if flags & _UTF8_NAME else "cp437", "replace")
        if magic != b"PK\x03\x04" or name != entry.name:
            raise Damaged("its local header is missing, or has another name")
        start += name_length + extra_length
        # Deflate never grows data by this much. The bound keeps entries that overlap from costing quadratic time.
        return memoryview(self._data)[start : start + min(entry.compressed_size, 2 * entry.size + 65536)]


def _entries_at_least(data: bytes, number: int) -> bool:
    """Whether so many directory headers follow one another. A zip stored inside this one has fewer, or is a bomb."""
    if data.count(b"PK\x01\x02") < number:
        return False
    position = data.find(b"PK\x01\x02")
    while position >= 0:
        run = 0
        while data.startswith(b"PK\x01\x02", position) and position + 46 <= len(data) and run < number:
            position += 46 + sum(struct.unpack_from("<HHH", data, position + 28))
            run += 1
        if run >= number:
            return True
        position = data.find(b"PK\x01\x02", position + (not run))
    return False
