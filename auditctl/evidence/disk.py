"""Evidence on disk. It is opened for reading only, and never locked."""

from __future__ import annotations

import io
import os
import stat
import sys
from typing import IO

from auditctl.evidence import limits
from auditctl.evidence.source import Form, Piped, Source, refusal, take
from auditctl.evidence.text import to_utf8, wide_encoding
from auditctl.model import rules
from auditctl.model.errors import Unreadable, UsageError
from auditctl.wording import size

_BUFFER = 1 << 16  # most journals then take one read
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
# Without O_NONBLOCK, opening a pipe that replaced a file since it was listed would wait for ever.
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def _form(mode: int) -> Form:
    if stat.S_ISREG(mode):
        return Form.FILE
    if stat.S_ISDIR(mode):
        return Form.DIRECTORY
    return Form.LINK if stat.S_ISLNK(mode) else Form.OTHER


def open_named(path: str, *, follow: bool = True) -> Source:
    """Return the source for a path that the user gave. A link is followed, and a pipe is read."""
    if path == "-":
        return Piped(path, sys.stdin.buffer if sys.stdin else io.BytesIO())
    try:
        mode = os.stat(path if follow else path.rstrip("/") or path, follow_symlinks=follow).st_mode
        if stat.S_ISFIFO(mode) and follow:
            return Piped(path, open(path, "rb"))
    except OSError as error:
        raise refusal(error) from None
    except ValueError:
        raise Unreadable(rules.MISSING, "no file can have this name") from None
    return OnDisk(path, _form(mode), follow=follow)


class OnDisk(Source):
    """A file or directory on disk. A file is read only up to the length that it had when it was first opened."""

    def __init__(self, path: str, form: Form, *, follow: bool = False) -> None:
        super().__init__(path, form)
        self._follow = follow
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

    def parent(self) -> Source:
        if self.form is Form.FILE:
            return OnDisk(os.path.dirname(self.path), Form.DIRECTORY, follow=True)
        folder, name = os.path.split(self.path)
        plain = name not in ("", ".", "..") and not os.path.islink(self.path)
        return OnDisk(folder if plain else os.path.join(self.path, ".."), Form.DIRECTORY, follow=True)

    def children(self) -> dict[str, Source]:
        try:
            with os.scandir(self.path or ".") as entries:
                return {entry.name: OnDisk(os.path.join(self.path, entry.name), _listed(entry)) for entry in entries}
        except OSError as error:
            raise refusal(error) from None

    def child(self, name: str) -> Source | None:
        path = os.path.join(self.path, name)
        try:
            return OnDisk(path, _form(os.lstat(path).st_mode))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise refusal(error) from None

    def changed(self) -> bool:
        then, now = self._opened, self._status()
        return then is not None and (now is None or (then.st_size, then.st_mtime_ns) != (now.st_size, now.st_mtime_ns))

    def modified_ms(self) -> float | None:
        status = self._status()
        return status.st_mtime_ns / 1e6 if status else None

    def writable(self) -> bool:
        return os.access(self.path, os.W_OK)

    def locked(self) -> bool:
        status = self._status()
        try:
            with open("/proc/locks") as locks:
                held = {word for line in locks if "->" not in line for word in line.split()}
        except OSError:
            return False
        return bool(status and f"{os.major(status.st_dev):02x}:{os.minor(status.st_dev):02x}:{status.st_ino}" in held)

    def exposure(self) -> str | None:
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
        return Form.DIRECTORY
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


def read_setting(path: str, what: str, limit: int = limits.SETTINGS_BYTES) -> bytes:
    """The exact bytes of a file that configures the run. Any fault is a usage error."""
    try:
        if path == "-":
            data = take(sys.stdin.buffer, limit + 1)
        else:
            with open(path, "rb") as file:
                data = take(file, limit + 1)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {what} {path}: {getattr(error, 'strerror', None) or 'bad path'}") from None
    if len(data) > limit:
        raise UsageError(f"{what} {path} is larger than {size(limit)}")
    return data


def setting_text(data: bytes, what: str, errors: str = "strict") -> str:
    """Decode a file that configures the run. `what` names the file in any error."""
    if wide := wide_encoding(data):
        raise UsageError(f"{what} is saved as {wide}; save it as UTF-8")
    try:
        return to_utf8(data)[0].decode("utf-8", errors)
    except UnicodeDecodeError:
        raise UsageError(f"{what} is not UTF-8 text; save it as UTF-8") from None
