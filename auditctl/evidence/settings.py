"""Reads the files that configure a run, such as keys and policies. Any fault in one is a usage error."""

import sys

from auditctl.evidence import limits
from auditctl.evidence.pipes import standard_input
from auditctl.evidence.source import take
from auditctl.evidence.text import to_utf8, wide_encoding
from auditctl.model.errors import Unreadable, UsageError
from auditctl.text.wording import size


def read_setting(path: str, what: str, limit: int = limits.SETTINGS_BYTES) -> bytes:
    """Return the exact bytes of a file, or of standard input. `what` names the file in any error."""
    if path == "-" and sys.stdin is None:
        raise UsageError(f"cannot read {what} from standard input, which is closed")
    try:
        with standard_input().stream(inflate=False) if path == "-" else open(path, "rb") as file:
            data = take(file, limit + 1)
    except (OSError, ValueError, Unreadable) as error:
        reason = error.message if isinstance(error, Unreadable) else getattr(error, "strerror", None)
        raise UsageError(f"cannot read {what} {path}: {reason or 'bad path'}") from None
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
