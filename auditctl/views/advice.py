"""What to do about a finding, and the commands in that advice made ready to paste."""

import re
import shlex

from auditctl.model.report import Finding

_TAKES_EVIDENCE = re.compile(r"(auditctl (?:[a-z ]+(?= FILE)|calls|catalog list|projection reduce))(?: FILE)?( --.*)?")


def next_step(finding: Finding) -> tuple[str, str]:
    """Return a label and the text that follows a finding: why it is waived, or else what to do."""
    if finding.waiver is None:
        return "Next", finding.advice
    reason, expires, by, date = finding.waiver
    notes = ", ".join(filter(None, (by, date, expires and f"until {expires}")))
    return "Reason", f"{reason} ({notes})" if notes else reason


def as_argument(path: str) -> str | None:
    """Return a result's path as a shell takes it, or that of its archive. What came through a pipe has none."""
    path = path.partition("!/")[0]
    return None if path == "-" else shlex.quote("./" * path.startswith("-") + path)


def completed(command: str, path: str) -> str | None:
    """Return a command that advice names, for one file and ready to be pasted, if all that it lacks is the file."""
    match, argument = _TAKES_EVIDENCE.fullmatch(command), as_argument(path)
    return f"{match[1]} {argument}{match[2] or ''}" if match and argument else None
