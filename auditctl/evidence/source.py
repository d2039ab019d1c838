"""What a kind reads from: a file, a directory, a pipe, an archive's member or plain bytes."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import Enum
from hashlib import sha256
from typing import IO

from auditctl.evidence import limits
from auditctl.evidence.compression import SIGNATURE_BYTES, inflating, wrapping_of
from auditctl.evidence.jsontext import Parsed, parse_json
from auditctl.evidence.names import has_suffixes, split_name
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.text.wording import size

_INVALID_NAME = 123  # Windows answers so for a name with a wildcard in it


class Form(Enum):
    """What sort of thing is at a path. Each value is the phrase that messages use for it."""

    FILE = "a regular file"
    DIRECTORY = "a directory"
    LINK = "a symbolic link"
    OTHER = "a pipe, socket or device"
    ABSENT = "absent"


class Source(ABC):
    """Something to read evidence from.

    `path` is what the report calls it. A gzip, bzip2, xz or zstd file is read as its content.
    """

    archived = False  # a member of an archive

    def __init__(self, path: str, form: Form) -> None:
        self.path = path
        self.form = form
        self._content: bytes | None = None
        self._parsed: Parsed | None = None
        self._sha256: str | None = None

    @property
    def name(self) -> str:
        """The last step of the path."""
        return self.path.rpartition("/")[2]

    @abstractmethod
    def _open(self) -> IO[bytes]:
        """The stored bytes, from the start."""

    def stored_size(self) -> int | None:
        """Return the size in bytes before any decompression, or None if it is not known."""
        return None

    def parent(self) -> Source | None:
        """Return the directory that holds this, or None if there is none."""
        return None

    def resolved(self) -> Source:
        """Return the file that this one leads to, if the caller named a link. Any other source is itself."""
        return self

    def unwitnessed(self) -> Source:
        """Return this file for a glance on which no result will rest, so that a seal takes no notice of it."""
        return self

    def may_be_directory(self) -> bool:
        """For a link, whether it may lead to a directory. Where its target is out of reach, its name decides."""
        return "." not in self.name.lstrip(".")

    def folder_name(self) -> str:
        """Return the name of the directory that holds this file, in lower case, or an empty string."""
        folder = self.parent()
        return folder.name.lower() if folder else ""

    def children(self) -> dict[str, Source]:
        """Return a directory's entries by name, or raise Unreadable if it cannot be listed."""
        return {}

    def child(self, name: str) -> Source | None:
        """Return one entry of a directory. A link is returned as a link, and never followed."""
        return self.children().get(name)

    def changed(self) -> bool:
        """Whether the file is no longer as it was when it was opened."""
        return False

    def modified_ms(self) -> float | None:
        """Return when the file was last modified, if that is known."""
        return None

    def is_dormant(self, since_ms: float) -> bool:
        """Whether the file is known to have been last written before a time, and no process holds a lock on it."""
        return False

    def writable(self) -> bool:
        """Whether the user who runs auditctl could write to it."""
        return False

    def locked(self) -> bool | None:
        """Whether a running process holds a lock on it, or None if the system does not say. No lock is taken."""
        return False

    def exposure(self) -> str | None:
        """Why this is not a private file in a private directory, or None."""
        return "it is a copy, not a file on disk"

    def related(self, *steps: str) -> Source | None:
        """The regular file at these steps from this file's directory. No link is followed."""
        folder = self.related_folder(*steps[:-1])
        return folder.file(steps[-1]) if folder else None

    def related_folder(self, *steps: str) -> Source | None:
        """Return the directory at these steps from this file's directory. No link is followed."""
        folder = self.parent()
        for step in steps:
            if folder is None:
                return None
            folder = folder.parent() if step == ".." else folder.child(step)
            if folder is None or folder.form is not Form.DIRECTORY:
                return None
        return folder

    def file(self, name: str) -> Source | None:
        """Return the regular file of this name in this directory, even if it was compressed or rotated since."""
        found = self.child(name)
        if found is None or found.form is not Form.FILE:
            found = self.child(self._renamed_files().get(name, name + ".gz"))
        return found if found and found.form is Form.FILE else None

    def _renamed_files(self) -> Mapping[str, str]:
        """Map the name that each rotated or compressed file was written under to the name that it has now."""
        renamed: dict[str, str] = {}
        with suppress(Unreadable):
            for name in sorted(filter(has_suffixes, self._names())):
                entry = self.child(name)
                if entry and entry.form is Form.FILE:
                    renamed.setdefault(split_name(name).bare, name)
        return renamed

    def _names(self) -> Iterable[str]:
        return self.children()

    @contextmanager
    def stream(self, *, inflate: bool = True) -> Iterator[IO[bytes]]:
        """Open the file for reading. Any error while it is read becomes Unreadable."""
        try:
            with self._open() as stored:
                wrapping = wrapping_of(stored.read(SIGNATURE_BYTES)) if inflate else None
                stored.seek(0)
                yield inflating(stored, wrapping, self.stored_size() or 0) if wrapping else stored
        except OSError as error:
            raise refusal(error) from None

    def survey(self, most: int, kept: int) -> tuple[int, bytes]:
        """Return the content's length and its first `kept` bytes, reading no further than `most` or any damage."""
        length, start = 0, bytearray()
        with suppress(Unreadable), self.stream() as stream:
            while length <= most and (piece := stream.read(512 if length < kept else limits.MIB // 16)):
                if length < kept:
                    start += piece
                length += len(piece)
        return length, bytes(start[:kept])

    def head(self) -> bytes:
        """Return the start of the content, which is enough to recognise the file by."""
        if self._content is None:
            with self.stream() as stream:
                data = stream.read(min(self.stored_size() or 0, limits.HEAD_BYTES) + 1)
                data += take(stream, limits.HEAD_BYTES + 1 - len(data))
            if len(data) > limits.HEAD_BYTES:
                return data[:-1]
            self._content = data
        return self._content[: limits.HEAD_BYTES]

    def read(self, limit: int) -> bytes:
        """Return the whole content, or raise Unreadable if it has more than `limit` bytes."""
        if self._content is None:
            self._content = self._read(limit, inflate=True)
        if len(self._content) > limit:
            raise _too_large(limit)
        return self._content

    def pieces(self, limit: int, *, is_last: bool = True) -> Iterator[bytes]:
        """Yield the content in pieces, and take its digest. `is_last` says that it will not be read again."""
        if self._content is not None:
            yield self.read(limit)
            return
        digest, length = sha256(), 0
        with self.stream() as stream:
            if (self.stored_size() or 0) > limit:
                raise _too_large(limit)
            while piece := stream.read(limits.MIB):
                length += len(piece)
                if length > limit:
                    raise _too_large(limit)
                digest.update(piece)
                yield piece
        self._sha256 = digest.hexdigest()

    def read_stored(self, limit: int) -> bytes:
        """Return the exact bytes, even if they look compressed."""
        return self._read(limit, inflate=False)

    def _read(self, limit: int, inflate: bool) -> bytes:
        with self.stream(inflate=inflate) as stream:
            if (stored := self.stored_size() or 0) > limit:
                raise _too_large(limit)
            data = stream.read(stored)  # all of a plain file, without gathering pieces
            if more := take(stream, limit + 1 - len(data)):
                data += more
        if len(data) > limit:
            raise _too_large(limit)
        return data

    def json(self, limit: int = limits.FILE_BYTES) -> Parsed:
        """Return the content as JSON. It is parsed only once."""
        data = self.read(limit)
        if self._parsed is None:
            self._parsed = parse_json(data, limit)
        return self._parsed

    def sha256(self) -> str | None:
        """Return the digest of the content, or None if that was never read whole."""
        if self._sha256 is None and self._content is not None:
            self._sha256 = sha256(self._content).hexdigest()
        return self._sha256

    def cover(self, other: Source) -> None:
        """Make the digest cover a further file that is part of the content, such as a database's log."""
        self._sha256 = sha256(f"{self.sha256()}{other.sha256()}".encode()).hexdigest()

    def release(self) -> None:
        """Forget the content, so that a search holds one file at a time."""
        self._content = self._parsed = None


def take(stream: IO[bytes], most: int) -> bytes:
    """Up to `most` bytes. It reads in pieces, because `read(n)` reserves n bytes however few there are."""
    gathered, piece = io.BytesIO(), 1 << 16
    while data := stream.read(min(piece, most - gathered.tell())):
        gathered.write(data)
        piece = min(piece * 4, limits.MIB)
    return gathered.getvalue()


def refusal(error: OSError) -> Unreadable:
    """Turn an error of the operating system into the reason why a file was not inspected."""
    if isinstance(error, FileNotFoundError | NotADirectoryError) or getattr(error, "winerror", None) == _INVALID_NAME:
        return Unreadable(rules.MISSING, "there is no such file or directory")
    return Unreadable(rules.ACCESS, f"it cannot be read: {(error.strerror or 'input/output error').lower()}")


def _too_large(limit: int) -> Unreadable:
    return Unreadable(rules.LIMIT, f"the content is larger than the limit of {size(limit)}")
