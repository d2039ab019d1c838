"""Pairs each call that the runtime's policy gate decided with its dispatch and its effects."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from auditctl.config.context import Context
from auditctl.config.needs import Keep
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.read.records import Break
from auditctl.kinds.journal.replay import decisions
from auditctl.kinds.journal.replay.effects import Effect
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.runs.model import Access, Role
from auditctl.validators.pointers import Json, dig, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import Permission

_MOST_CALLS = 200_000
READING_METHODS = ("GET", "HEAD", "OPTIONS")
_ROLES = {"ToolCall": Role.TOOL, "Delegate": Role.DELEGATION}


@dataclass(slots=True, eq=False, repr=False)
class Attempt:
    """A call while it is replayed. `sequence` is that of its decision, or of its start if it had no decision."""

    sequence: int
    role: Role
    tool: str | None
    id: str | None = None
    is_decided: bool = True
    is_allowed: bool = True
    reason: str | None = None  # for a denial
    approver: str | None = None
    arguments: Any = None
    is_http: bool = False  # it can do nothing but send requests
    # What the runtime resolved it to: a command's words, a request's method and URL, or a source file to read.
    argv: Any = None
    request: tuple[str, str] | None = None
    source_path: str | None = None
    writes: bool = False
    start: Effect | None = None  # its dispatch, its delegation or its delivery
    effects: list[Effect] = field(default_factory=list)

    @property
    def access(self) -> Access | None:
        """What the call could change. A command or a child can do anything, so its access is unknown."""
        if not self.is_allowed:
            return None
        if self.writes:
            return "write"
        return "read" if self.is_http else "unknown"

    @property
    def is_recorded(self) -> bool:
        """Whether it was started, and it and all its effects have a recorded result."""
        return self.start is not None and self.start.recorded and all(effect.recorded for effect in self.effects)


def _note_resolution(call: Attempt, record: Json) -> None:
    resolved = record.get("resolved")
    if type(resolved) is not dict or call.role is not Role.TOOL:
        return
    call.argv = resolved.get("argv")
    if type(url := resolved.get("http_url")) is str:
        call.request = str(resolved.get("http_method") or "GET"), url
    if resolved.get("execution_transport") == "fixed_source_broker":
        call.source_path = dig_text(record, "arguments", "path") or "."


class Calls:
    """The calls of one run, in the order of their records."""

    def __init__(self, context: Context) -> None:
        self.all: list[Attempt] = []
        # These count and list actions of every sort, also those that are no calls.
        self.allowed = self.denied = 0
        self.denials: dict[tuple[str | None, str | None, str | None], list[int]] = {}  # action, tool, reason: lines
        self.denied_at: list[tuple[int, int]] = []  # (line, how many), also where the calls themselves are not listed
        self.unlisted: list[int] = []  # the lines that allow actions without saying which
        self.permissions: list[Permission] = []
        self._details = context.options.details
        self._keeps_arguments = context.options.show_arguments or context.needs.keep is not Keep.NOTHING
        # The approved calls that have not started: a tool's by iteration and fingerprint, a delegation by its id.
        self._waiting: dict[tuple[int, str] | str | None, deque[Attempt]] = {}
        self._open: dict[str, list[Attempt]] = {}  # those whose dispatch has not finished, by fingerprint

    def evaluated(self, event: Json, entry: Json, line: int) -> None:
        """Record the approved and the denied calls of a PolicyEvaluated event."""
        approved, denied = event.get("approved_calls", ()), event.get("denied_calls", ())
        sequence = entry["sequence"]
        self.allowed += len(approved)
        self.denied += len(denied)
        if self.allowed + self.denied > _MOST_CALLS:
            raise Unreadable(general.LIMIT, f"it has more than {_MOST_CALLS:,} approved and denied calls", line=line)
        for record in approved:
            self._approve(record, entry)
            if self._details:
                reason = decisions.reason_of(record)
                self.permissions.append(decisions.permission_of(record, sequence, line, "allowed", reason))
        if not approved and event["action_count"] > event["denied_count"]:
            self.unlisted.append(line)
        if denied or event["denied_count"]:
            self.denied_at.append((line, max(len(denied), event["denied_count"])))
        for record in denied:
            action, name = decisions.action_type_of(record), decisions.tool_name_of(record)
            reason = decisions.reason_of(record)
            if action in _ROLES or name is not None:
                call = self._add(record, sequence, "ToolCall" if name is not None else str(action), is_allowed=False)
                call.reason = dig_text(record, "reason")
            self.denials.setdefault((action, name, reason), []).append(line)
            if self._details:
                self.permissions.append(decisions.permission_of(record, sequence, line, "denied", reason))

    def _add(self, record: Json, sequence: int, action: str, is_allowed: bool) -> Attempt:
        body = dig(record, "action", action)
        name = dig_text(body, "name" if action == "ToolCall" else "target")
        call = Attempt(sequence, _ROLES[action], name, dig_text(body, "call_id"), is_allowed=is_allowed)
        self.all.append(call)
        if is_allowed and record.get("approval"):
            call.approver = decisions.approver_of(record)
        if is_allowed and type(resolved := record.get("resolved")) is dict:
            method = resolved.get("http_method")
            call.writes = method is not None and str(method).upper() not in READING_METHODS
            call.is_http = action == "ToolCall" and resolved.get("execution_transport") == "native_http_broker"
        _note_resolution(call, record)
        if self._keeps_arguments:
            call.arguments = decisions.arguments_of(record, is_allowed)
        return call

    def _approve(self, record: Any, entry: Json) -> None:
        action = dig(record, "action")
        if type(action) is not dict:
            return
        if "ToolCall" in action:
            fingerprint = record.get("fingerprint")
            if type(fingerprint) is not str:
                message = "an approved ToolCall has no fingerprint, so no dispatch can be matched to it"
                raise Break(rules.APPROVAL, message)
            call = self._add(record, entry["sequence"], "ToolCall", is_allowed=True)
            self._waiting.setdefault((entry["iteration"], fingerprint), deque()).append(call)
        elif "Delegate" in action:
            call = self._add(record, entry["sequence"], "Delegate", is_allowed=True)
            self._waiting.setdefault(call.id, deque()).append(call)

    def _start(self, start: Effect, role: Role, call_id: str, approval: tuple[int, str] | str) -> Attempt:
        """Use up the approval of a call that starts. If there is none, the call is an undecided one."""
        if waiting := self._waiting.get(approval):
            call = waiting.popleft()
            if not waiting:
                del self._waiting[approval]
        else:
            call = Attempt(start.start, role, start.label, call_id, is_decided=False)
            self.all.append(call)
        call.start = start
        return call

    def dispatched(self, dispatch: Effect, call_id: str, iteration: int, fingerprint: str) -> None:
        """Record that a tool was run."""
        call = self._start(dispatch, Role.TOOL, call_id, (iteration, fingerprint))
        self._open.setdefault(fingerprint, []).append(call)

    def delegated(self, delegation: Effect, call_id: str) -> None:
        """Record that a child was started."""
        self._start(delegation, Role.DELEGATION, call_id, call_id)

    def delivered(self, delivery: Effect) -> None:
        """Record that the run began to deliver its answer."""
        call = Attempt(delivery.start, Role.RESPONSE, "(response)", is_decided=False, writes=True, start=delivery)
        self.all.append(call)

    def attribute(self, effect: Effect, fingerprint: str) -> None:
        """Give a request or a publication to the latest call of this fingerprint whose dispatch is still open."""
        calls = self._open.get(fingerprint, [])
        while calls and calls[-1].start and calls[-1].start.finish is not None:
            calls.pop()
        if calls:
            call = calls[-1]
        else:
            call = Attempt(effect.start, Role.EFFECT, "(no call)", is_decided=False, start=effect)
            self.all.append(call)
        call.effects.append(effect)
        call.writes |= (effect.method or "").upper() not in READING_METHODS

    def untracked(self) -> list[Attempt]:
        """Return the calls of tools that were approved, and whose approval no dispatch has used."""
        left = (call for waiting in self._waiting.values() for call in waiting if call.role is Role.TOOL)
        return sorted(left, key=lambda call: call.sequence)
