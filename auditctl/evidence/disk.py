"""Evidence on disk. It is opened for reading only, and never locked."""

from __future__ import annotations

import io
import os
import re
import stat
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import IO, Literal, NamedTuple

from auditctl.evidence.paths import portable, real_path
from auditctl.evidence.pipes import Piped, standard_input
from auditctl.evidence.source import Form, Source, refusal
from auditctl.model import rules
from auditctl.model.errors import Unreadable

Likeness = Literal["grown", "line ends"]
_BUFFER = 1 << 16  # most journals then take one read
_JUNCTION = 0xA0000003  # the tag of a link to a directory on Windows, which otherwise looks like the directory itself
_LOCKS = "/proc/locks"
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
# Without O_NONBLOCK, opening a pipe that replaced a file since it was listed would wait for ever.
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def _form(status: os.stat_result) -> Form:
    if stat.S_ISREG(status.st_mode):
        return Form.FILE
    if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", None) == _JUNCTION:
        return Form.LINK
    return Form.DIRECTORY if stat.S_ISDIR(status.st_mode) else Form.OTHER


def _locked_files() -> set[tuple[int, int]] | None:
    """Return the device and inode of each file that a process has locked, or None if the system does not say."""
    if sys.platform != "linux":
        return None
    try:
        with open(_LOCKS) as locks:
            held = "".join(line for line in locks if "->" not in line)  # an arrow marks a process that only waits
    except OSError:
        return None
    places = re.findall(r"\b([0-9a-f]+):([0-9a-f]+):([0-9]+)\b", held)
    return {(os.makedev(int(major, 16), int(minor, 16)), int(inode)) for major, minor, inode in places}


def open_named(path: str, disk: Disk | None = None, *, follow: bool = True) -> Source:
    """Return the source for a path that the user gave. A link is followed, and a pipe is read."""
    if path == "-":
        return standard_input()
    path = portable(path)
    try:
        status = os.stat(path if follow else path.rstrip("/") or path, follow_symlinks=follow)
        if stat.S_ISFIFO(status.st_mode) and follow:
            return Piped(path, open(path, "rb"))
    except OSError as error:
        raise refusal(error) from None
    except ValueError:
        raise Unreadable(rules.MISSING, "no file can have this name") from None
    return (disk or Disk()).source(path, _form(status), follow)


class Reading(NamedTuple):
    """The bytes of one file, as they were stored when it was read."""

    path: str
    size: int
    sha256: str
    # The digests of earlier contents that these bytes begin with, or differ from only in their line ends.
    resembles: Mapping[str, Likeness] = {}


class Disk:
    """The file system as one run sees it. It makes the run's sources, and holds what they share."""

    def __init__(self) -> None:
        # For each directory, its rotated and compressed files. Listing it for every lookup would take quadratic time.
        self.renamed: dict[str, Mapping[str, str]] = {}

    @cached_property
    def locked_at_start(self) -> set[tuple[int, int]]:
        """The files that were locked when this was first asked, by device and inode."""
        return _locked_files() or set()

    def source(self, path: str, form: Form, follow: bool = False) -> OnDisk:
        """Return the source at a path whose form is known."""
        return OnDisk(path, form, self, follow)

    def take_readings(self) -> Sequence[Reading]:
        """Return the digests of what was read since this was last asked. Only a disk for seals notes any."""
        return ()


class OnDisk(Source):
    """A file or directory on disk. A file is read only up to the length that it had when it was first opened."""

    def __init__(self, path: str, form: Form, disk: Disk, follow: bool = False) -> None:
        super().__init__(path, form)
        self._disk, self._follow = disk, follow
        self._opened: os.stat_result | None = None

    @property
    def name(self) -> str:
        name = os.path.basename(self.path)
        return os.path.basename(os.path.realpath(self.path or ".")) if name in ("", ".", "..") else name

    def _open(self) -> IO[bytes]:
        if self.form is not Form.FILE:
            raise Unreadable(rules.ACCESS, f"it is {self.form.value}, not a regular file")
        file = io.FileIO(os.open(self.path, _READ | (0 if self._follow else _NO_FOLLOW)))
        now = os.fstat(file.fileno())
        if not stat.S_ISREG(now.st_mode):
            file.close()
            raise Unreadable(rules.ACCESS, "it is no longer a regular file")
        self._opened = self._opened or now
        return io.BufferedReader(_Bounded(file, self._opened.st_size), _BUFFER)

    def _status(self) -> os.stat_result | None:
        try:
            return os.stat(self.path, follow_symlinks=self._follow)
        except OSError:
            return None

    def stored_size(self) -> int | None:
        status = self._opened or self._status()
        return status.st_size if status else None

    def resolved(self) -> Source:
        if self._follow and os.path.islink(self.path):
            return self._disk.source(real_path(self.path), self.form)
        return self

    def may_be_directory(self) -> bool:
        return os.path.isdir(self.path) if os.path.exists(self.path) else super().may_be_directory()

    def parent(self) -> Source:
        if self.form is Form.FILE:
            return self._disk.source(os.path.dirname(self.resolved().path), Form.DIRECTORY, follow=True)
        folder, name = os.path.split(self.path)
        plain = name not in ("", ".", "..") and not os.path.islink(self.path)
        return self._disk.source(folder if plain else self._inside(".."), Form.DIRECTORY, follow=True)

    def _inside(self, name: str) -> str:
        return self.path + name if self.path.endswith("/") or not self.path else f"{self.path}/{name}"

    def _renamed_files(self) -> Mapping[str, str]:
        if self.path not in self._disk.renamed:
            self._disk.renamed[self.path] = super()._renamed_files()
        return self._disk.renamed[self.path]

    def _names(self) -> list[str]:
        try:
            return os.listdir(self.path or ".")
        except OSError as error:
            raise refusal(error) from None

    def children(self) -> dict[str, Source]:
        try:
            with os.scandir(self.path or ".") as entries:
                return {entry.name: self._disk.source(self._inside(entry.name), _listed(entry)) for entry in entries}
        except OSError as error:
            raise refusal(error) from None

    def child(self, name: str) -> Source | None:
        path = self._inside(name)
        try:
            return self._disk.source(path, _form(os.lstat(path)))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise refusal(error) from None

    def changed(self) -> bool:
        then, now = self._opened, self._status()
        return then is not None and (now is None or (then.st_size, then.st_mtime_ns) != (now.st_size, now.st_mtime_ns))

    def release(self) -> None:
        super().release()
        self._opened = None

    def modified_ms(self) -> float | None:
        status = self._status()
        return status.st_mtime_ns / 1e6 if status else None

    def writable(self) -> bool:
        return os.access(self.path, os.W_OK)

    def is_dormant(self, since_ms: float) -> bool:
        status = self._status()
        if status is None or status.st_mtime * 1000 >= since_ms:
            return False
        return (status.st_dev, status.st_ino) not in self._disk.locked_at_start

    def locked(self) -> bool | None:
        status, held = self._status(), _locked_files()
        return None if held is None else bool(status and (status.st_dev, status.st_ino) in held)

    def exposure(self) -> str | None:
        if sys.platform != "linux":  # elsewhere, an access control list can let others in whatever the mode says
            return "its owner and its permissions could not be checked, because auditctl reads those only on Linux"
        path, owners = os.path.abspath(self.path), set()
        for what, forbidden in (("the file", 0o077), ("its directory", 0o077), ("the directory above", 0o022)):
            try:
                status = os.lstat(path)
            except OSError:
                return f"{what} cannot be examined"
            if stat.S_ISLNK(status.st_mode):
                return f"{what} is a symbolic link"
            if status.st_mode & forbidden:
                return f"{what} has the mode {stat.S_IMODE(status.st_mode):04o}, which lets others in"
            if stat.S_ISREG(status.st_mode) and status.st_nlink != 1:
                return f"the file has {status.st_nlink} hard links"
            owners.add(status.st_uid)
            path = os.path.dirname(path)
        if len(owners) > 1:
            return "the file and its two directories have different owners"
        return None if os.geteuid() in (0, *owners) else "it belongs to another user"


def _listed(entry: os.DirEntry[str]) -> Form:
    if entry.is_file(follow_symlinks=False):
        return Form.FILE
    if entry.is_dir(follow_symlinks=False):
        return _form(entry.stat(follow_symlinks=False)) if sys.platform == "win32" else Form.DIRECTORY
    return Form.LINK if entry.is_symlink() else Form.OTHER


class _Bounded(io.RawIOBase):
    """Only the bytes that a file had when it was first opened, however it grows."""

    def __init__(self, file: io.FileIO, length: int) -> None:
        self._file, self._length, self._position = file, length, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = self._file.seek(offset, whence)
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        left = self._length - self._position
        got = (self._file.readinto(buffer[:left]) or 0) if left > 0 else 0
        self._position += got
        return got

    def close(self) -> None:
        self._file.close()
        super().close()
