"""What the filters of runs and of calls share. A filter with several values takes any of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, get_args

from auditctl.config.flags import check_choices, require_choice
from auditctl.config.globs import host_matches, matches_any, require_effective
from auditctl.kinds.registry import KINDS
from auditctl.model.errors import UsageError
from auditctl.model.report import Result
from auditctl.model.rules import LOSSES
from auditctl.runs.accounts import Account
from auditctl.runs.model import Request
from auditctl.validators import times


class Window(NamedTuple):
    """A stretch of time, in nanoseconds since 1970. Either end may be open."""

    since: int | None = None
    until: int | None = None

    @classmethod
    def of(cls, since: str | None, until: str | None, now_ms: float) -> Window:
        """Return the window that --since and --until give, or raise UsageError."""
        return cls(_moment(since, "--since", now_ms), _moment(until, "--until", now_ms))

    def overlaps(self, first: str | None, last: str | None) -> bool:
        """Whether anything between two recorded times is in the window. An unknown time rules nothing out."""
        if self.until is not None and first is not None and times.parse_time(first) > self.until:
            return False
        return self.since is None or last is None or times.parse_time(last) >= self.since


def _moment(text: str | None, flag: str, now_ms: float) -> int | None:
    if text is None:
        return None
    if ago := re.fullmatch(r"([0-9]{1,9})([mhd])", text):
        seconds = int(ago[1]) * {"m": 60, "h": 3600, "d": 86400}[ago[2]]
        return int(now_ms) * times.MILLISECOND - seconds * times.SECOND
    try:
        moment = times.parse_moment(text)
        if flag == "--until" and not hasattr(moment, "hour"):
            return times.last_nanosecond(moment)  # a date includes its whole day
        return times.parse_time(text)
    except (ValueError, OverflowError):
        message = f"{flag} takes a date, a time or an age, such as 2027-01-31, 2027-01-31T09:00Z or 12h"
        raise UsageError(message) from None


def check_filters(filters: Any) -> None:
    """Raise UsageError for a value that can match nothing, because an empty answer would look like good news."""
    check_choices(filters)
    runtimes = tuple(runtime for detector in KINDS.values() for runtime in detector.runtimes)
    for name, values in filters._asdict().items():
        flag = get_args(type(filters).__annotations__[name])[1]
        if flag.metavar in ("GLOB", "ID", "WORDS"):
            require_effective(flag.name, values, is_host=flag.name == "--host")
    for runtime in filters.runtimes:
        require_choice("--runtime", runtime, runtimes)


def fits(globs: Sequence[str], names: Iterable[str | None]) -> bool:
    """Whether a filter is not given, or one of the names matches it."""
    return not globs or any(matches_any(name, globs) for name in names if name)


def reaches(globs: Sequence[str], requests: Iterable[Request]) -> bool:
    """Whether a filter of hosts is not given, or the host of one of the requests matches it."""
    return not globs or any(host_matches(request.host, globs) for request in requests if request.host)


def is_run_of(account: Account, agents: Sequence[str], projects: Sequence[str], runtimes: Sequence[str]) -> bool:
    """Whether a run is of one of these agents, in one of these projects, and by one of these runtimes."""
    run, project = account.run, account.project
    last_step = project and re.split(r"[/\\]", project.rstrip("/\\"))[-1]
    return (
        fits(agents, (run.agent, run.agent_id))
        and fits(projects, (project, last_step, run.folder))
        and fits(runtimes, (run.runtime,))
    )


def counts_in_any_answer(result: Result) -> bool:
    """Whether a result says that evidence is gone or is not as it was sealed, which no filter may hide."""
    return any(finding.code in LOSSES or finding.code.startswith("seal/") for finding in result.findings)
