"""Takes the digest of each file as it is read, so that a seal is about the very bytes that were inspected."""

import hashlib
import io
import os
from collections.abc import Mapping, Sequence
from typing import IO

from auditctl.evidence import limits
from auditctl.evidence.disk import Disk, Likeness, OnDisk, Reading
from auditctl.evidence.names import split_name
from auditctl.evidence.source import Form, Source
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.text.wording import size
from auditctl.validators.digests import sha256_hex


class WitnessedDisk(Disk):
    """A disk that notes every reading. `earlier` gives the sizes and digests that a path is expected to have."""

    def __init__(self, earlier: Mapping[str, Sequence[tuple[int, str]]] | None = None) -> None:
        super().__init__()
        self.earlier = earlier or {}
        # Each directory is listed once, so that the search and the seal see the same files.
        self.listings: dict[str, dict[str, Form]] = {}
        self._readings: list[Reading] = []

    def source(self, path: str, form: Form, follow: bool = False) -> OnDisk:
        return _Witnessed(path, form, self, follow)

    def take_readings(self) -> list[Reading]:
        readings, self._readings = self._readings, []
        return readings

    def note(self, path: str, data: bytes) -> None:
        digest = sha256_hex(data)
        resembles: dict[str, Likeness] = {}
        for length, expected in self.earlier.get(os.path.normpath(path), ()):
            if expected != digest and (likeness := _likeness(data, length, expected)):
                resembles[expected] = likeness
        self._readings.append(Reading(path, len(data), digest, resembles))

    def note_reading(self, reading: Reading) -> None:
        self._readings.append(reading)


def _likeness(data: bytes, length: int, expected: str) -> Likeness | None:
    if length < len(data) and sha256_hex(data[:length]) == expected:
        return "grown"
    plain = data.replace(b"\r\n", b"\n")
    if length == len(plain) + plain.count(b"\n"):
        plain = plain.replace(b"\n", b"\r\n")
    return "line ends" if length == len(plain) and sha256_hex(plain) == expected else None


class _Witnessed(OnDisk):
    """A file that is read from the disk once, whole, and from memory after that, unless it is too large to hold."""

    def __init__(self, path: str, form: Form, disk: WitnessedDisk, follow: bool) -> None:
        super().__init__(path, form, disk, follow)
        self._witness = disk
        self._stored: bytes | None = None

    def _open(self) -> IO[bytes]:
        if self._stored is not None:
            return io.BytesIO(self._stored)
        file, length = super()._open(), self.stored_size() or 0
        is_archive = split_name(self.name).is_archive  # its reader jumps about, so it must be held whole
        if length <= (limits.ARCHIVE_BYTES if is_archive else limits.MEMBER_BYTES):
            with file:
                self._stored = file.read(length)
            self._witness.note(self.path, self._stored)
            return io.BytesIO(self._stored)
        stream = _Digesting(file, self.path, self._witness)
        if is_archive:
            stream.close()
            raise Unreadable(rules.LIMIT, f"the file is larger than the limit of {size(limits.ARCHIVE_BYTES)}")
        return io.BufferedReader(stream)

    def children(self) -> dict[str, Source]:
        listing = self._witness.listings.get(self.path)
        if listing is not None:
            return {name: self._witness.source(self._inside(name), form) for name, form in listing.items()}
        children = super().children()
        self._witness.listings[self.path] = {name: child.form for name, child in children.items()}
        return children

    def unwitnessed(self) -> Source:
        return OnDisk(self.path, self.form, self._witness)

    def release(self) -> None:
        super().release()
        self._stored = None


class _Digesting(io.RawIOBase):
    """A large file, whose digest is taken from the very bytes that are read. It is noted when the file is closed."""

    def __init__(self, file: IO[bytes], path: str, disk: WitnessedDisk) -> None:
        self._file, self._path, self._disk = file, path, disk
        self._earlier = disk.earlier.get(os.path.normpath(path), ())
        self.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        if offset or whence:
            raise Unreadable(rules.LIMIT, f"the file is larger than the limit of {size(limits.MEMBER_BYTES)}")
        self._digest, self._position = hashlib.sha256(), self._file.seek(0)
        self._resembles: dict[str, Likeness] = {}
        return 0

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        # A reading stops at each earlier length, to see whether the file still begins with what it had then.
        ahead = (length - self._position for length, _ in self._earlier if length > self._position)
        piece = self._file.read(min((len(buffer), *ahead)))
        if piece and (self._position, self._digest.hexdigest()) in self._earlier:
            self._resembles[self._digest.hexdigest()] = "grown"
        self._digest.update(piece)
        self._position += len(piece)
        buffer[: len(piece)] = piece
        return len(piece)

    def close(self) -> None:
        if not self.closed:
            with self._file:
                while self.readinto(memoryview(bytearray(limits.MIB))):
                    pass
            self._disk.note_reading(Reading(self._path, self._position, self._digest.hexdigest(), self._resembles))
        super().close()
