"""Collects what a reader finds about one run, and turns that into the model of a run."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import Any

from auditctl.config.globs import host_of
from auditctl.kinds.transcript.actions import UNRECORDED, Action, Place
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.runs.accounts import digest_of
from auditctl.runs.model import Access, Call, Child, Request, Run, Tokens, Usage, add_up
from auditctl.validators.pointers import Json

_MOST_CALLS = 200_000
_MOST_TOKENS = 2**53
Records = Iterable[tuple[int | None, Json]]  # each with its line, if the file has one on each line


class Ending(Enum):
    """What came of a call."""

    OK = "ok"
    ERROR = "error"
    REJECTED = "user"
    DENIED = "policy"
    UNKNOWN = "unknown"  # it was interrupted, or has no result

    @property
    def is_refusal(self) -> bool:
        """Whether a person or a rule kept the call from running."""
        return self in (Ending.REJECTED, Ending.DENIED)


@dataclass(slots=True, eq=False)
class OpenCall:
    """A call whose ending may still be to come."""

    line: int | None
    time: str | None
    id: str | None
    tool: str
    action: Action
    arguments: Any
    ending: Ending = Ending.UNKNOWN
    may_have_run: bool = False

    def as_call(self) -> Call:
        """Return the call as the model has it."""
        action, ending = self.action, self.ending
        access: Access = "read" if action.only_reads else "unknown"
        is_denied = ending is Ending.REJECTED or ending is Ending.DENIED
        return Call(
            self.line,
            self.time,
            self.id,
            self.tool,
            access=None if is_denied else ("write" if action.writes else access),
            outcome="denied" if is_denied else ("unknown" if ending is Ending.UNKNOWN else "recorded"),
            denied_by=("user" if ending is Ending.REJECTED else "policy") if is_denied else None,
            error=ending is Ending.ERROR,
            ran_as=None if is_denied else self.tool,
            requests=[Request(self.line, url, host_of(url)) for url in action.urls] if action.urls else (),
            reads=action.reads,
            writes=action.writes,
            script=action.script,
            arguments=self.arguments,
            is_unrecorded=action.is_unrecorded,
            may_have_run=is_denied and self.may_have_run,
        )


@dataclass(slots=True)
class Notes:
    """What the readers of one file share: how much is wanted of each call, and what they found wrong."""

    counts_only: bool = False
    keeps_arguments: bool = False
    nameless_calls: list[int | None] = field(default_factory=list)  # their lines
    calls: int = 0


@dataclass(slots=True)
class RunBuilder:
    """One run while it is read. The dictionaries without values are sets that keep their order."""

    runtime: str
    notes: Notes
    id: str | None = None
    parent: str | None = None
    agent: str | None = None
    project: str | None = None  # if it is not the working directory
    directory: str | None = None
    branch: str | None = None
    version: str | None = None
    models: dict[str, None] = field(default_factory=dict)
    modes: dict[str, None] = field(default_factory=dict)
    usage: list[Usage] = field(default_factory=list)
    calls: list[OpenCall] = field(default_factory=list)
    children: list[Child] = field(default_factory=list)
    last_line: int | None = None
    lacks_end: bool = False
    stopped_by: str | None = None  # "an error", "a limit" or "an interrupt", if that ended the last turn
    has_global_ids: bool = False
    first: tuple[datetime, str] | None = None
    last: tuple[datetime, str] | None = None

    def note_time(self, time: Any) -> str | None:
        """Widen the run's span to hold a recorded time, and return that if it is one."""
        try:
            moment = datetime.fromisoformat(time)
        except (TypeError, ValueError):
            return None
        if moment.tzinfo is None or time[7] != "-":
            return None
        if self.last is None or moment > self.last[0]:
            self.last = moment, time
        if self.first is None or moment < self.first[0]:
            self.first = moment, time
        return str(time)

    def place(self, folder: object = None) -> Place:
        """Return the place of a call in this folder, or else in the run's working directory."""
        place = Place(self.directory, None, self.notes.counts_only)
        return place if folder == self.directory else place.within(folder)

    def add_call(
        self, line: int | None, time: str | None, call_id: object, tool: object, action: Action, arguments: Any
    ) -> OpenCall:
        """Add a call. One without a name is noted as a fault, and is not listed."""
        kept = arguments if self.notes.keeps_arguments else digest_of(arguments)
        call = OpenCall(line, time, text(call_id), text(tool) or "", action, kept)
        self.notes.calls += 1
        if self.notes.calls > _MOST_CALLS:
            raise Unreadable(general.LIMIT, f"it has more than the limit of {_MOST_CALLS:,} calls", line=line)
        if call.tool:
            self.calls.append(call)
        else:
            self.notes.nameless_calls.append(line)
        return call

    def add_if_a_call(self, line: int | None, time: str | None, record: Json) -> OpenCall | None:
        """Add a record of an unknown type as a call, if its type says that it is one. No new sort may slip past."""
        kind = record.get("type")
        if type(kind) is str and kind.endswith(("_call", "tool_use")):
            return self.add_call(line, time, record.get("call_id") or record.get("id"), kind, UNRECORDED, None)
        return None

    def build(self, fallback_key: str, is_cut: bool, has_gaps: bool) -> Run:
        """Return the run. `fallback_key` tells it from others if it has no id."""
        calls = [call.as_call() for call in self.calls]
        if is_cut or self.lacks_end:
            status = "incomplete"
        elif any(call.outcome == "unknown" and call.access != "read" for call in calls):
            status = "unknown_effects"
        else:
            status = "stopped" if self.stopped_by else "completed"
        return Run(
            self.runtime,
            self.id,
            key=self.id or fallback_key,
            status=status,
            started=self.first[1] if self.first else None,
            ended=self.last[1] if self.last else None,
            has_ended=status != "incomplete",
            has_gaps=has_gaps,
            last_line=self.last_line,
            records=self.last_line or 0,
            agent=self.agent,
            project=self.project or self.directory,
            directory=self.directory,
            branch=self.branch,
            modes=list(self.modes),
            is_child=self.parent is not None,
            parent=self.parent,
            children=self.children,
            models=sorted(self.models),
            total=add_up(usage.tokens for usage in self.usage) if self.usage else None,
            usage=self.usage or None,
            calls=calls,
            has_global_ids=self.has_global_ids,
            denials=[(call.line, 1) for call in calls if call.denied_by],
        )


def text(value: object) -> str | None:
    """Return a value if it is a string that is not empty."""
    return value if type(value) is str and value else None


def text_of_blocks(content: Any) -> str:
    """Return a result or a message that is either a string or a list of blocks of text."""
    if type(content) is not list:
        return text(content) or ""
    return "\n".join(block["text"] for block in content if type(block) is dict and type(block.get("text")) is str)


def amount(value: object) -> int:
    """Return a recorded number of tokens. Anything else counts as none."""
    return value if type(value) is int and 0 <= value < _MOST_TOKENS else 0


def tokens(uncached: int, output: int, cache_read: int, cache_write: int) -> Tokens:
    """Return an amount from its four parts, which must not overlap."""
    return Tokens(uncached + output + cache_read + cache_write, 0, uncached, output, cache_read, cache_write)


def tokens_with_cache_inside(total_input: int, output: int, cache_read: int, cache_write: int) -> Tokens:
    """Return an amount whose input includes the cached tokens, unless there are more of those than of input."""
    uncached = total_input - cache_read - cache_write
    return tokens(total_input if uncached < 0 else uncached, output, cache_read, cache_write)


def parsed(arguments: Any) -> Any:
    """Return the value of a string of JSON. Anything else is left as it is."""
    if type(arguments) is str and arguments.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(arguments)
    return arguments
