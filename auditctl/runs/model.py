"""A run and its calls, as every kind that records runs describes them.

The values are true: nothing here is masked or cut. Times are ISO 8601 with a zone, as the evidence wrote them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, TypeVar

from auditctl.effects.model import OPEN_ENDED, Action, Does, Effect
from auditctl.model.report import UNSOUND, Result
from auditctl.validators import times

STATUSES = ("completed", "stopped", "unknown_effects", "incomplete")
RECENT_SECONDS = 300  # a run without an end is taken to be running for this long after its last record

Item = TypeVar("Item")
Key = TypeVar("Key")
Access = Literal["read", "write", "unknown"]
Activity = Literal["running", "stuck", "interrupted"]
TestResult = Literal["passed", "failed", "unknown", "stale"]


class Aspect(Enum):
    """Something that only some formats record. Where it is not recorded, no question about it is answered "none"."""

    APPROVERS = auto()
    BRANCHES = auto()
    MODELS = auto()
    MODES = auto()


class Tokens(NamedTuple):
    """An amount of tokens. `input` is what was not cached, and `uncertain` was reserved for calls with no usage."""

    used: int = 0
    uncertain: int = 0
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    def less(self, other: "Tokens") -> "Tokens":
        """Return what is left without the other amount. No part goes below zero."""
        return Tokens(*(max(own - theirs, 0) for own, theirs in zip(self, other, strict=True)))


def add_up(amounts: Iterable[Tokens]) -> Tokens:
    """Return the sum of some amounts, part by part."""
    return Tokens(*map(sum, zip(*amounts, strict=True)))


class Rate(NamedTuple):
    """What a usage shows that makes it dearer or cheaper than its model's usual prices."""

    hour_cache_write: int = 0  # the part of the cache writes that is kept for an hour
    surcharges: Sequence[str] = ()  # such as "fast", for a faster mode, or "us", for a region
    tier: str | None = None  # "priority" or "flex"
    searches: int = 0
    # The usage adds up several requests. This is the largest input among them, or 0 if that is not known.
    largest_input: int | None = None


class Usage(NamedTuple):
    """The tokens of one call to a model."""

    tokens: Tokens
    model: str | None = None
    time: str | None = None
    line: int | None = None
    # The run that spent them, if that is not the one whose file records them.
    spender: str | None = None
    # Usage with one id is counted once, however many files have it.
    id: str | None = None
    rate: Rate | None = None


class Request(NamedTuple):
    """An HTTP request that a call sent, or a URL that it named."""

    line: int | None
    url: str
    host: str | None
    method: str | None = None
    http_status: int | None = None


class Role(Enum):
    """What a call is a call of. A policy's lists of tools apply to the first alone."""

    TOOL = "tool"
    DELEGATION = "delegation"  # its tool is the name of another agent
    RESPONSE = "response"  # the delivery of the run's answer
    EFFECT = "effect"  # a request or a file that belongs to no call


class Call(NamedTuple):
    """One thing that a run asked to do, with the decision about it and what came of it."""

    line: int | None
    time: str | None
    id: str | None
    tool: str | None
    access: Access | None = None
    outcome: Literal["denied", "recorded", "unknown"] = "denied"
    denied_by: Literal["user", "policy"] | None = None
    approver: str | None = None
    error: bool = False
    role: Role = Role.TOOL
    is_decided: bool = True  # False if it ran although no decision about it was recorded
    ran_as: str | None = None  # the name under which it was started, if it was
    requests: Sequence[Request] = ()
    action: Action = Action()  # what it asked for, whether or not that took effect
    arguments: Any = None
    may_have_run: bool = False  # although it is recorded as denied
    branch: str | None = None
    turn: int = 0  # how many messages the user had sent before it
    test_result: TestResult | None = None
    pull_request: int | None = None  # that it opened

    @property
    def is_allowed(self) -> bool:
        """Whether nothing kept it from running."""
        return self.denied_by is None

    @property
    def is_gated(self) -> bool:
        """Whether a policy's demands on what a run does apply to it."""
        return self.denied_by is None or self.may_have_run

    @property
    def may_have_acted(self) -> bool:
        """Whether nothing shows that it did nothing. A command that failed may have done part of its work."""
        return self.is_gated and not (self.error and self.action.is_file_tool)

    @property
    def took_effect(self) -> bool:
        """Whether it counts as done. Of the denied calls, only a script does whose earlier calls may have run."""
        return self.may_have_acted and (self.denied_by is None or len(self.action.nested_tools) > 1)

    @property
    def effects_taken(self) -> Sequence[Effect]:
        """The effects that a policy holds it to."""
        return self.action.effects if self.may_have_acted else ()

    @property
    def written(self) -> list[str]:
        """The files that it asked to write or delete."""
        return self.action.targets(Does.WRITE, Does.DELETE)

    @property
    def tool_names(self) -> set[str]:
        """The tools that it is a call of: the one that was asked for, the one that was started, and a script's."""
        if self.role is not Role.TOOL:
            return set()
        return {name for name in (self.tool, self.ran_as, *self.action.nested_tools) if name is not None}


class Child(NamedTuple):
    """A run that another one started, as its parent recorded it."""

    id: str | None
    agent: str | None
    line: int | None
    alias: str | None = None  # by which its records are known, if the parent does not have its id


class Run(NamedTuple):
    """One run of one agent, as one file records it."""

    runtime: str
    id: str | None
    # What all copies of the run have in common. It is the id, if there is one.
    key: str
    # One of STATUSES, or None if the record is broken.
    status: str | None
    started: str | None = None
    ended: str | None = None
    # When its file was last written, if that holds no record and so no time of its own.
    left_empty: str | None = None
    has_ended: bool = True
    is_held: bool = False  # the runtime still claims to be working on it
    has_gaps: bool = False  # a call may be missing from the record
    last_line: int | None = None
    records: int = 0
    recorded: Collection[Aspect] = ()
    # Tells this part of a run that goes on over several files from the others. Copies have the same.
    part: str = ""
    aliases: Sequence[str] = ()  # by which a parent may know it

    agent: str | None = None
    agent_id: str | None = None
    invocation: str | None = None
    # A project is known by its name, or else by a folder of which it takes as much as tells it from others.
    project: str | None = None
    folder: str | None = None
    # Where it worked. The paths of its calls are written ./NAME if they are inside.
    directory: str | None = None
    branches: Sequence[str] = ()
    branch: str | None = None  # the last that it was on
    pull_requests: Sequence[int] = ()
    modes: Sequence[str] = ()
    is_child: bool = False
    parent: str | None = None
    children: Sequence[Child] = ()

    models: Sequence[str] = ()
    # All that the file counts for the run, with its descendants if it counts those. None means unrecorded.
    total: Tokens | None = None
    # The same call by call, if the file has that, and otherwise the run whose file has.
    usage: Sequence[Usage] | None = None
    usage_kept_by: str | None = None
    # In a trace, the parent of each span. A span's usage repeats that of those below it, which may be in other files.
    span_parents: Mapping[str, str] = {}

    calls: Sequence[Call] = ()
    is_telemetry: bool = False  # its calls are known from log events, and another file may have them in full
    has_global_ids: bool = False  # a call with the same id in another run is the same call
    # The lines that allow actions without saying which.
    unlisted: Sequence[int] = ()
    # Each line that denies actions, and how many. These need not be calls.
    denials: Sequence[tuple[int | None, int]] = ()

    @property
    def requests(self) -> list[Request]:
        """The requests of the calls that may have run, in the order of their lines."""
        found = (request for call in self.calls if call.is_gated for request in call.requests)
        return sorted(found, key=lambda request: request.line or 0)

    @property
    def is_whole(self) -> bool:
        """Whether the record has every call that the run has made."""
        return self.status != "incomplete" and not self.has_gaps

    @property
    def latest(self) -> str | None:
        """The last time at which it can have done anything, unless that is unknown or the runtime still holds it."""
        return None if self.is_held else self.ended or self.left_empty

    def activity(self, now_ms: float) -> Activity | None:
        """Say what has become of a run that has not ended."""
        if self.has_ended:
            return None
        if self.ended is not None and abs(seconds_since(self.ended, now_ms)) < RECENT_SECONDS:
            return "running"
        return "stuck" if self.is_held else "interrupted"


def seconds_since(time: str, now_ms: float) -> float:
    """Return how long ago a recorded time was."""
    return now_ms / 1000 - times.parse_time(time) / times.SECOND


def access_of(effects: Iterable[Effect]) -> Access:
    """Say what some effects could change."""
    access: Access = "read"
    for effect in effects:
        if effect.is_write:
            return "write"
        if effect.does in OPEN_ENDED:
            access = "unknown"
    return access


class Outline(NamedTuple):
    """What the facts of a result keep of a run: no calls, but the names of the tools and hosts in them."""

    run: Run
    tools: Collection[str] = ()
    hosts: Collection[str] = ()


class Recorded(NamedTuple):
    """A run, with the result of the file that records it."""

    run: Run
    result: Result

    @property
    def is_sound(self) -> bool:
        """Whether an answer may rest on the file."""
        return self.result.verdict not in UNSOUND


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Return the items by their key, with the keys in the order in which they first occur."""
    groups: defaultdict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
