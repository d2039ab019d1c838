"""Replaces a user's file in one step, and lets one editor at a time work on it."""

import errno
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from auditctl.evidence import paths
from auditctl.model.errors import UsageError

_LOCK_SECONDS = 30
_PATIENCE = (0.05, 0.2, 0.75)  # the seconds to wait before each further try at a file that is in use


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Keep other editors waiting, so that one edit cannot undo another.

    The lock is a file that exists only during the edit, because not every file system has locks of its own.
    """
    from filelock import SoftFileLock, Timeout

    real = os.path.realpath(path)
    marker = f"{real}.editing"
    with ExitStack() as stack:
        try:
            os.makedirs(os.path.dirname(real), mode=0o700, exist_ok=True)
            stack.enter_context(SoftFileLock(marker, timeout=_LOCK_SECONDS))
        except Timeout:
            raise UsageError(f"another auditctl is changing {path}; if none is running, delete {marker}") from None
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from None
        yield


def write_atomically(pieces: Iterable[bytes], path: str, mode: int = 0o666, *, replace: bool = True) -> None:
    """Replace a file in one step, so that it is never half written.

    The file keeps its mode and its owner. A new one gets `mode`.
    """
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".auditctl-{os.urandom(6).hex()}.tmp")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # such as /dev/null or a pipe
            with suppress(BrokenPipeError), open(path, "wb") as file:
                file.writelines(pieces)
            return
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            _copy_access(target, partial)
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            open(target, "xb").close()  # it takes the name, or fails if another process has taken it meanwhile
        _replace(partial, target)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            os.unlink(partial)


def _replace(new: str, old: str) -> None:
    """Windows replaces no file that a program has open, and a virus scanner opens each new file for a moment."""
    if not paths.IS_WINDOWS:
        os.replace(new, old)
        return
    for seconds in (0, *_PATIENCE):
        time.sleep(seconds)
        with suppress(PermissionError):
            os.replace(new, old)
            return
    raise PermissionError(errno.EACCES, "it is read-only, or another program has it open; it was left as it was")


def _copy_access(old: str, new: str) -> None:
    try:
        status = os.stat(old)
    except FileNotFoundError:
        return
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # only root may give a file away
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    os.chmod(new, stat.S_IMODE(status.st_mode))
