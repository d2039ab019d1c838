"""Takes the digest of each file as it is read, so that a seal is about the very bytes that were inspected."""

import hashlib
import io
import os
from collections.abc import Mapping, Sequence
from typing import IO, Literal, NamedTuple

from auditctl.evidence import limits
from auditctl.evidence.disk import Disk, OnDisk
from auditctl.evidence.source import Form, Source
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.text.wording import size
from auditctl.validators.digests import sha256_hex

Likeness = Literal["grown", "line ends"]


class Reading(NamedTuple):
    """The bytes of one file, as they were stored when it was read."""

    path: str
    size: int
    sha256: str
    # The digests of earlier contents that these bytes begin with, or differ from only in their line ends.
    resembles: Mapping[str, Likeness] = {}


class WitnessedDisk(Disk):
    """A disk that notes every reading. `earlier` gives the sizes and digests that a path is expected to have."""

    def __init__(self, earlier: Mapping[str, Sequence[tuple[int, str]]] | None = None) -> None:
        super().__init__()
        self.earlier = earlier or {}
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

    def note_stream(self, path: str, stream: IO[bytes]) -> None:
        digest, length = hashlib.sha256(), 0
        while piece := stream.read(limits.MIB):
            digest.update(piece)
            length += len(piece)
        self._readings.append(Reading(path, length, digest.hexdigest()))


def _likeness(data: bytes, length: int, expected: str) -> Likeness | None:
    if length < len(data) and sha256_hex(data[:length]) == expected:
        return "grown"
    plain = data.replace(b"\r\n", b"\n")
    if length == len(plain) + plain.count(b"\n"):
        plain = plain.replace(b"\n", b"\r\n")
    return "line ends" if length == len(plain) and sha256_hex(plain) == expected else None


class _Witnessed(OnDisk):
    """A file that is read from the disk once, whole, and from memory after that."""

    def __init__(self, path: str, form: Form, disk: WitnessedDisk, follow: bool) -> None:
        super().__init__(path, form, disk, follow)
        self._witness = disk
        self._stored: bytes | None = None
        self._is_too_large = False

    def _open(self) -> IO[bytes]:
        if self._stored is None and not self._is_too_large:
            with super()._open() as file:
                self._is_too_large = (self.stored_size() or 0) > limits.ARCHIVE_BYTES
                if self._is_too_large:
                    self._witness.note_stream(self.path, file)
                else:
                    self._stored = file.read(self.stored_size() or 0)
                    self._witness.note(self.path, self._stored)
        if self._stored is None:  # no kind reads so much
            raise Unreadable(rules.LIMIT, f"the file is larger than the limit of {size(limits.ARCHIVE_BYTES)}")
        return io.BytesIO(self._stored)

    def unwitnessed(self) -> Source:
        return OnDisk(self.path, self.form, self._witness)

    def release(self) -> None:
        super().release()
        self._stored = None
