"""The filters of runs and of calls. A filter with several values takes any of them."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args

from auditctl.config.flags import FILTERS, Flag, check_choices, require_choice
from auditctl.config.globs import require_effective
from auditctl.config.options import Text, Texts
from auditctl.effects.model import RiskName
from auditctl.kinds.registry import KINDS
from auditctl.model.errors import UsageError
from auditctl.runs.effect_names import require_effect_names
from auditctl.validators import times

Statuses = Sequence[Literal["completed", "stopped", "unknown_effects", "incomplete"]]
_TIMES = "It is in UTC unless it has an offset. It may also be a time before now, such as 30m, 12h or 7d."
_WHOLE_DAY = "A date includes its whole day."
_EFFECTS = "such as write, push or delete:home"


def _filter(name: str, metavar: str | None, help: str) -> Flag:
    return Flag(name, metavar, help, FILTERS)


class RunFilters(NamedTuple):
    """The filters of `runs` and `show`."""

    since: Annotated[Text, _filter("--since", "TIME", f"Keep runs that began at this time or later. {_TIMES}")] = None
    until: Annotated[Text, _filter("--until", "TIME", f"Keep runs that began by this time. {_WHOLE_DAY}")] = None
    run: Annotated[Text, _filter("--run", "PREFIX", "Keep the run whose id starts so, and its descendants.")] = None
    last: Annotated[bool, _filter("--last", None, "Keep the latest run without a parent, and its descendants.")] = False
    agents: Annotated[Texts, _filter("--agent", "GLOB", "Keep runs whose agent has a matching name or id.")] = ()
    projects: Annotated[Texts, _filter("--project", "GLOB", "Keep runs in a project with this name or folder.")] = ()
    runtimes: Annotated[Texts, _filter("--runtime", "NAME", "Keep the runs of this runtime.")] = ()
    branches: Annotated[Texts, _filter("--branch", "GLOB", "Keep runs that worked on a matching Git branch.")] = ()
    pull_requests: Annotated[Texts, _filter("--pr", "NUMBER", "Keep the runs behind this pull request.")] = ()
    models: Annotated[Texts, _filter("--model", "GLOB", "Keep runs that called a matching model.")] = ()
    tools: Annotated[Texts, _filter("--tool", "GLOB", "Keep runs that asked for a matching tool.")] = ()
    does: Annotated[Texts, _filter("--does", "NAME[:PLACE]", f"Keep runs with this effect, {_EFFECTS}.")] = ()
    files: Annotated[Texts, _filter("--file", "GLOB", "Keep runs that read, wrote or deleted a matching file.")] = ()
    hosts: Annotated[Texts, _filter("--host", "GLOB", "Keep runs that sent a request to a matching host.")] = ()
    risks: Annotated[Texts, _filter("--risk", "NAME", "Keep runs with this risk, such as discard-work.")] = ()
    statuses: Annotated[
        Statuses,
        _filter("--status", "STATUS", "Keep runs with this status: completed, stopped, unknown_effects or incomplete."),
    ] = ()
    invocations: Annotated[Texts, _filter("--invocation", "ID", "Keep the run of this invocation.")] = ()
    causes: Annotated[Texts, _filter("--cause", "CODE", "Keep runs that have a finding with this code.")] = ()


class CallFilters(NamedTuple):
    """The filters of `calls` and `risks`."""

    since: Annotated[Text, _filter("--since", "TIME", f"Keep calls that were made at this time or later. {_TIMES}")] = (
        None
    )
    until: Annotated[Text, _filter("--until", "TIME", f"Keep calls that were made by this time. {_WHOLE_DAY}")] = None
    run: Annotated[Text, _filter("--run", "PREFIX", "Keep the run whose id starts so, and its descendants.")] = None
    last: Annotated[bool, _filter("--last", None, "Keep the latest run without a parent, and its descendants.")] = False
    agents: Annotated[Texts, _filter("--agent", "GLOB", "Keep the calls of agents with a matching name or id.")] = ()
    projects: Annotated[Texts, _filter("--project", "GLOB", "Keep calls in a project with this name or folder.")] = ()
    runtimes: Annotated[Texts, _filter("--runtime", "NAME", "Keep the calls that this runtime recorded.")] = ()
    branches: Annotated[Texts, _filter("--branch", "GLOB", "Keep calls that were made on a matching Git branch.")] = ()
    pull_requests: Annotated[Texts, _filter("--pr", "NUMBER", "Keep the runs behind this pull request.")] = ()
    models: Annotated[Texts, _filter("--model", "GLOB", "Keep the calls of runs that called a matching model.")] = ()
    tools: Annotated[Texts, _filter("--tool", "GLOB", "Keep calls of a matching tool.")] = ()
    does: Annotated[Texts, _filter("--does", "NAME[:PLACE]", f"Keep calls with this effect, {_EFFECTS}.")] = ()
    files: Annotated[Texts, _filter("--file", "GLOB", "Keep calls that read, wrote or deleted a matching file.")] = ()
    hosts: Annotated[Texts, _filter("--host", "GLOB", "Keep calls with a request to a matching host.")] = ()
    commands: Annotated[
        Texts, _filter("--command", "WORDS", "Keep commands with these words, such as 'git push'.")
    ] = ()
    risks: Annotated[Texts, _filter("--risk", "NAME", "Keep calls with this risk, such as discard-work.")] = ()
    approvers: Annotated[Texts, _filter("--approver", "GLOB", "Keep calls that a matching person approved.")] = ()
    writes: Annotated[bool, _filter("--writes", None, "Keep allowed calls that wrote, or that may have.")] = False
    denied: Annotated[bool, _filter("--denied", None, "Keep calls that were denied.")] = False
    unapproved: Annotated[bool, _filter("--unapproved", None, "Keep allowed calls with no recorded approver.")] = False


def check_filters(filters: RunFilters | CallFilters) -> None:
    """Raise UsageError for a value that can match nothing, because an empty answer would look like good news."""
    check_choices(filters)
    values: Any
    for name, values in filters._asdict().items():
        flag = get_args(type(filters).__annotations__[name])[1]
        if flag.metavar in ("GLOB", "ID", "WORDS"):
            require_effective(flag.name, values, is_host=flag.name == "--host")
    require_effect_names("--does", filters.does)
    for runtime in filters.runtimes:
        require_choice("--runtime", runtime, tuple(name for detector in KINDS.values() for name in detector.runtimes))
    for risk in filters.risks:
        require_choice("--risk", risk, tuple(RiskName))
    if not all(re.fullmatch("#?[1-9][0-9]{0,8}", number) for number in filters.pull_requests):
        raise UsageError("--pr takes the number of a pull request, such as 212")


class Window(NamedTuple):
    """A stretch of time, in nanoseconds since 1970. Either end may be open."""

    since: int | None = None
    until: int | None = None

    @classmethod
    def of(cls, since: str | None, until: str | None, now_ms: float) -> "Window":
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
