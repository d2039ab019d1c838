"""Writes what a command has made: to standard output, or to a file that is whole or not there."""

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

from auditctl.config.options import Options
from auditctl.evidence import paths
from auditctl.kinds.detector import Detector
from auditctl.model.errors import Failure, UsageError
from auditctl.reporters.inert import inert
from auditctl.text.masking import mask

_PATIENCE = (0.05, 0.2, 0.75)  # the seconds to wait before each further try at a file that is in use


def complain(message: str, hint: str = "") -> None:
    """Print a diagnostic on standard error, with secrets masked and control characters spelt out."""
    tell(f"auditctl: {inert(mask(message))}\n" + (f"{inert(hint)}\n" if hint else ""))


def tell(text: str) -> None:
    """Write text that is safe to show to standard error. If nobody can read it, that changes nothing."""
    if sys.stderr is not None:
        with suppress(OSError):
            sys.stderr.flush()
            _send(sys.stderr.buffer, [text.encode(sys.stderr.encoding, "backslashreplace")])


def descriptor_of(path: str | None) -> int | None:
    """Return the open descriptor that a path stands for, if it is one. No path means standard output."""
    if path is None or path in ("-", "/dev/stdout"):
        return 1
    match = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,6})", path)
    return 2 if path == "/dev/stderr" else int(match[1]) if match else None


def require_new(path: str | None) -> None:
    """Raise UsageError if a file is at the path already. A device or a pipe can be written to."""
    if (
        path
        and descriptor_of(path) is None
        and (os.path.isfile(path) or (os.path.islink(path) and not os.path.exists(path)))
    ):
        raise UsageError(f"{path} is there already, and this command replaces no file; give --output another name")


def write(data: bytes | Iterable[bytes], path: str | None = None, *, replace: bool = True) -> None:
    """Write to a file or to standard output. Without `replace`, a file that is there already is a usage error.

    A reader that is slow or has gone away is no fault, and never changes the exit code.
    """
    pieces = [data] if isinstance(data, bytes) else data
    descriptor = descriptor_of(path)
    if descriptor is None:
        write_atomically(pieces, path or "", replace=replace)
        return
    try:
        if descriptor != 1:
            # Opening its name anew would truncate a log that the caller's shell is appending to.
            with open(descriptor, "wb", buffering=0, closefd=False) as stream:
                _send(stream, pieces)
        elif sys.stdout is not None:
            _send(sys.stdout.buffer, pieces)
    except BrokenPipeError:
        pass
    except OSError as error:
        if paths.IS_WINDOWS and error.errno == errno.EINVAL:  # its word for a pipe that is closed
            return
        raise Failure(f"cannot write to {path or 'standard output'}: {error.strerror}") from None


def _send(stream: IO[bytes], pieces: Iterable[bytes]) -> None:
    raw = getattr(stream, "raw", stream)  # a buffer would raise an error where the stream itself only asks to wait
    for piece in pieces:
        rest = memoryview(piece)
        while rest:
            written = raw.write(rest)
            if written is None:
                import select

                select.select([], [raw], [])
            rest = rest[written or 0 :]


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


def note_idle_flags(options: Options, detector: Detector) -> None:
    """Say which of the given flags have nothing to act on in a question about this kind."""
    if not detector.signed and (
        options.public_keys or options.hmac_key_files or options.fingerprints or options.trust or options.signers
    ):
        complain(f"a {detector.name} is not signed, so the keys that were given verified nothing")
    if options.show_text:
        complain("--show-text adds nothing to this command's answer")
