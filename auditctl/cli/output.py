"""Writes what a command has made: to standard output, or to a file that is whole or not there."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress

from auditctl.model.errors import Failure, UsageError
from auditctl.reporters.inert import inert
from auditctl.validators.secrets import mask


def complain(message: str, hint: str = "") -> None:
    """Print a diagnostic on standard error, with secrets masked and control characters spelt out."""
    with suppress(OSError):
        print(f"auditctl: {inert(mask(message))}", *filter(None, [inert(hint)]), sep="\n", file=sys.stderr)


def write(data: bytes, path: str | None = None) -> None:
    """Write to a file or to standard output.

    A reader that has gone away is no fault, and never changes the exit code.
    """
    if path is not None and path != "-":
        write_atomically(data, path)
        return
    if sys.stdout is None:
        return
    try:
        rest = memoryview(data)
        while rest:  # an unbuffered stream may take only a part
            rest = rest[sys.stdout.buffer.write(rest) or 0 :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        pass
    except OSError as error:
        raise Failure(f"cannot write to standard output: {error.strerror}") from None


def write_atomically(data: bytes, path: str, mode: int = 0o666) -> None:
    """Replace a file in one step, so that it is never half written. `mode` applies only to a new file."""
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".auditctl-{os.urandom(6).hex()}.tmp")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # such as /dev/null or a pipe
            with suppress(BrokenPipeError), open(path, "wb") as file:
                file.write(data)
            return
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            with suppress(FileNotFoundError):
                os.chmod(partial, stat.S_IMODE(os.stat(target).st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, target)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            os.unlink(partial)
