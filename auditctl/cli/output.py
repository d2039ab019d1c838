"""Writes what a command has made: to standard output, or to a file that is whole or not there."""

import errno
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

from auditctl.config.files import write_atomically
from auditctl.evidence import paths
from auditctl.model.errors import UsageError
from auditctl.reporters.inert import inert
from auditctl.text.masking import mask


def complain(message: str, hint: str = "") -> None:
    """Print a diagnostic on standard error, with secrets masked and control characters spelt out."""
    tell(f"auditctl: {inert(mask(message))}\n" + "".join(f"{inert(line)}\n" for line in hint.splitlines()))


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
        raise UsageError(f"cannot write to {path or 'standard output'}: {error.strerror}") from None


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
