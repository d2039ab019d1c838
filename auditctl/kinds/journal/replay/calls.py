"""What the runtime's policy gate allowed and denied, and which approvals were used."""

from __future__ import annotations

import re
from collections import deque
from typing import TYPE_CHECKING, Any, Literal

import orjson

from auditctl.config.options import Options
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.read.records import Break
from auditctl.kinds.journal.replay.effects import Effect
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.text.masking import mask
from auditctl.validators.pointers import Json, children, containers, dig, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import Permission


_MOST_CALLS = 200_000
_LONGEST_REASON = 1000
READING_METHODS = ("GET", "HEAD", "OPTIONS")
_GRANTS = (
    "command_boundary",
    "filesystem",
    "file_access",
    "execution_transport",
    "delegation_target",
    "network_policy",
)


class Tool:
    """The counts of one tool's calls. `line` is where it was first allowed or dispatched."""

    __slots__ = ("allowed", "denied", "dispatched", "line")

    def __init__(self) -> None:
        self.allowed = self.denied = self.dispatched = 0
        self.line: int | None = None


class Call:
    """One call of a tool or of another agent, with what came of it. A dispatch without an approval has no line."""

    __slots__ = ("allowed", "approver", "arguments", "effects", "is_http", "line", "start", "tool", "writes")

    def __init__(self, line: int | None, tool: str | None, allowed: bool = True) -> None:
        self.line, self.tool, self.allowed = line, tool, allowed
        self.approver: str | None = None
        self.arguments: Any = None
        self.is_http = False  # it can do nothing but send requests
        self.writes = False
        self.start: Effect | None = None  # its dispatch or its delegation
        self.effects: list[Effect] = []

    @property
    def access(self) -> Literal["read", "write", "unknown"] | None:
        """What the call could change. A command or a child can do anything, so its access is unknown."""
        if not self.allowed:
            return None
        if self.line is None:
            return "unknown"
        return "write" if self.writes else "read" if self.is_http else "unknown"

    @property
    def outcome(self) -> Literal["denied", "recorded", "unknown"]:
        """Whether the call and all its effects have a recorded result."""
        if not self.allowed:
            return "denied"
        is_recorded = self.start and self.start.recorded and all(effect.recorded for effect in self.effects)
        return "recorded" if is_recorded else "unknown"


class Calls:
    """The decisions of the runtime's policy in one run, and the approvals that still wait for their dispatch."""

    def __init__(self, options: Options) -> None:
        self.all: list[Call] = []
        self.strays: list[Call] = []  # the dispatches and effects that belong to no call
        self.allowed = self.denied = 0
        self.tools: dict[str | None, Tool] = {}  # None stands for a call that names no tool
        self.denials: dict[tuple[str | None, str | None, str | None], list[int]] = {}  # action, tool, reason: lines
        self.denied_at: list[tuple[int, int]] = []  # (line, how many), also where the calls themselves are not listed
        self.unapproved: list[tuple[int, str]] = []
        self.unlisted: list[int] = []  # the lines that allow actions without saying which
        self.permissions: list[Permission] = []
        self._details, self._keeps_arguments = options.details, options.show_arguments
        self._approvals: dict[tuple[int, str], deque[Call]] = {}
        self._delegations: dict[str | None, deque[Call]] = {}  # those approved and not started, by call id
        self._open: dict[str, list[Call]] = {}  # those whose dispatch has not finished, by fingerprint

    def _tool(self, name: str | None) -> Tool:
        return self.tools.get(name) or self.tools.setdefault(name, Tool())

    def evaluated(self, event: Json, entry: Json, line: int) -> None:
        """Record the approved and the denied calls of a PolicyEvaluated event."""
        approved, denied = event.get("approved_calls", ()), event.get("denied_calls", ())
        self.allowed += len(approved)
        self.denied += len(denied)
        if self.allowed + self.denied > _MOST_CALLS:
            raise Unreadable(general.LIMIT, f"it has more than {_MOST_CALLS:,} approved and denied calls", line=line)
        for call in approved:
            self._approve(call, entry["iteration"], line)
            if self._details:
                self.permissions.append(_permission(call, entry["sequence"], line, "allowed", _reason(call)))
        if not approved and event["action_count"] > event["denied_count"]:
            self.unlisted.append(line)
        if denied or event["denied_count"]:
            self.denied_at.append((line, max(len(denied), event["denied_count"])))
        for call in denied:
            name, reason = _tool_name(call), _reason(call)
            if name is not None:
                self._tool(name).denied += 1
            if _action_type(call) in ("ToolCall", "Delegate"):
                self._add(call, line, name or dig_text(call, "action", "Delegate", "target"), allowed=False)
            self.denials.setdefault((_action_type(call), name, reason), []).append(line)
            if self._details:
                self.permissions.append(_permission(call, entry["sequence"], line, "denied", reason))

    def _add(self, record: Json, line: int, name: str | None, allowed: bool) -> Call:
        call = Call(line, name, allowed)
        self.all.append(call)
        if allowed and record.get("approval"):
            call.approver = _approver(record)
        if allowed and type(resolved := record.get("resolved")) is dict:
            method = resolved.get("http_method")
            call.writes = method is not None and str(method).upper() not in READING_METHODS
            call.is_http = resolved.get("execution_transport") == "native_http_broker"
        if self._keeps_arguments:
            call.arguments = _arguments(record, allowed)
        return call

    def _approve(self, record: Any, iteration: int, line: int) -> None:
        action = record.get("action") if type(record) is dict else None
        if type(action) is not dict:
            return
        if "ToolCall" in action:
            fingerprint, name = record.get("fingerprint"), dig_text(action, "ToolCall", "name")
            if type(fingerprint) is not str:
                raise Break(
                    rules.APPROVAL, "an approved ToolCall has no fingerprint, so no dispatch can be matched to it"
                )
            tool = self._tool(name)
            tool.allowed += 1
            tool.line = tool.line or line
            self._approvals.setdefault((iteration, fingerprint), deque()).append(self._add(record, line, name, True))
        elif "Delegate" in action:
            call = self._add(record, line, dig_text(action, "Delegate", "target"), True)
            call.is_http = False
            self._delegations.setdefault(dig_text(action, "Delegate", "call_id"), deque()).append(call)

    def _stray(self, name: str | None) -> Call:
        self.strays.append(Call(None, name))
        return self.strays[-1]

    def dispatched(self, dispatch: Effect, name: str, iteration: int, fingerprint: str, line: int) -> None:
        """Record that a tool was run, and use up the approval of that call."""
        tool = self._tool(name)
        tool.dispatched += 1
        tool.line = tool.line or line
        if waiting := self._approvals.get((iteration, fingerprint)):
            call = waiting.popleft()
            if not waiting:
                del self._approvals[iteration, fingerprint]
        else:
            self.unapproved.append((line, name))
            call = self._stray(name)
        call.start = dispatch
        self._open.setdefault(fingerprint, []).append(call)

    def delegated(self, delegation: Effect, call_id: str) -> None:
        """Record that a child was started."""
        waiting = self._delegations.get(call_id)
        (waiting.popleft() if waiting else self._stray(delegation.label)).start = delegation

    def attribute(self, effect: Effect, fingerprint: str) -> None:
        """Give a request or a publication to the latest call of this fingerprint whose dispatch is still open."""
        calls = self._open.get(fingerprint, [])
        while calls and calls[-1].start and calls[-1].start.finish is not None:
            calls.pop()
        if not calls:
            self._stray(effect.label).start = effect
            return
        calls[-1].effects.append(effect)
        calls[-1].writes |= (effect.method or "").upper() not in READING_METHODS

    def untracked(self) -> list[tuple[int, str | None]]:
        """Return the line and tool of each approval that no dispatch has used."""
        left = [(call.line or 0, call.tool) for waiting in self._approvals.values() for call in waiting]
        return sorted(left, key=lambda call: call[0])


def _approver(record: Json) -> str | None:
    """Return who approved a call, if the approval is a yes and is for this very call."""
    approval, fingerprint = record["approval"], dig_text(record, "fingerprint")
    if dig(approval, "resolution", "decision", "decision") != "approve":
        return None
    if fingerprint is None or dig(approval, "fingerprint") != fingerprint:
        return None
    return dig_text(approval, "resolution", "approver", "display")


def _arguments(record: Json, allowed: bool) -> Any:
    if allowed and record.get("arguments") is not None:
        return record["arguments"]
    text = dig_text(record, "action", "ToolCall", "arguments")
    try:
        return None if text is None else orjson.loads(text)
    except ValueError:  # models cut their arguments short
        return text


def _tool_name(call: Any) -> str | None:
    return dig_text(call, "action", "ToolCall", "name")


def _action_type(call: Any) -> str | None:
    action = dig(call, "action")
    if type(action) is dict:
        return next(iter(action), None)
    return dig_text(action)


def _permission(call: Any, sequence: int, line: int, decision: str, reason: str | None) -> Permission:
    resolved = dig(call, "resolved")
    return {
        "sequence": sequence,
        "line": line,
        "decision": decision,
        "action_type": _action_type(call),
        "tool_name": _tool_name(call),
        "target": dig_text(call, "action", "Delegate", "target"),
        "fingerprint": dig_text(call, "fingerprint"),
        "contract": dig(call, "contract"),
        "source_policy": dig(call, "source_policy"),
        "reason": reason,
        "grants": {name: resolved[name] for name in _GRANTS if name in resolved} if type(resolved) is dict else {},
    }


def _reason(call: Any) -> str | None:
    """Real denials quote the call's arguments, so those are masked as secrets are."""
    reason = dig_text(call, "reason")
    if reason is None:
        return None
    strings = {string for string in _argument_strings(call) if len(string) >= 4}
    escaped = {orjson.dumps(string).decode()[1:-1] for string in strings}
    return mask(reason, also=strings | escaped, most=_LONGEST_REASON)


def _argument_strings(call: Json) -> list[str]:
    free_text = (("Delegate", "message"), ("Respond", "content"), ("Terminate", "output"))
    values = [dig(call, "action", *names) for names in free_text]
    for arguments in (dig(call, "action", "ToolCall", "arguments"), call.get("arguments")):
        values.append(arguments)
        if type(arguments) is str:
            try:
                values.append(orjson.loads(arguments))
            except ValueError:  # models cut their arguments short; take each quoted run that is no member name
                quoted = re.findall(r'(?s)"((?:[^"\\]|\\.?)*+)"?(\s*+:)?', arguments)
                values += [text for text, colon in quoted if not colon]
    return [value for _, container in containers(values) for _, value in children(container) if type(value) is str]
