"""What the runtime's policy gate allowed and denied, and which approvals were used."""

from __future__ import annotations

import re
from collections import deque
from typing import TYPE_CHECKING, Any

import orjson

from auditctl.kinds.journal import rules
from auditctl.kinds.journal.records import Break
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.validators.masking import mask
from auditctl.validators.pointers import Json, children, containers, dig, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import Permission


_MOST_CALLS = 200_000
_LONGEST_REASON = 1000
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


class Calls:
    """The decisions of the runtime's policy in one run, and the approvals that still wait for their dispatch."""

    def __init__(self, details: bool) -> None:
        self.allowed = self.denied = 0
        self.tools: dict[str | None, Tool] = {}  # None stands for a call that names no tool
        self.denials: dict[tuple[str | None, str | None, str | None], list[int]] = {}  # action, tool, reason: lines
        self.denied_at: list[tuple[int, int]] = []  # (line, how many), also where the calls themselves are not listed
        self.unapproved: list[tuple[int, str]] = []
        self.unlisted: list[int] = []  # the lines that allow actions without saying which
        self.permissions: list[Permission] = []
        self._details = details
        self._approvals: dict[tuple[int, str], deque[tuple[int, str | None]]] = {}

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
                self.permissions.append(_permission(call, entry["sequence"], "allowed", _reason(call)))
        if not approved and event["action_count"] > event["denied_count"]:
            self.unlisted.append(line)
        if denied or event["denied_count"]:
            self.denied_at.append((line, max(len(denied), event["denied_count"])))
        for call in denied:
            name, reason = _tool_name(call), _reason(call)
            if name is not None:
                self._tool(name).denied += 1
            self.denials.setdefault((_action_type(call), name, reason), []).append(line)
            if self._details:
                self.permissions.append(_permission(call, entry["sequence"], "denied", reason))

    def _approve(self, call: Any, iteration: int, line: int) -> None:
        action = call.get("action") if type(call) is dict else None
        if type(action) is not dict or "ToolCall" not in action:
            return
        fingerprint, name = call.get("fingerprint"), dig_text(action, "ToolCall", "name")
        if type(fingerprint) is not str:
            raise Break(rules.APPROVAL, "an approved ToolCall has no fingerprint, so no dispatch can be matched to it")
        tool = self._tool(name)
        tool.allowed += 1
        tool.line = tool.line or line
        self._approvals.setdefault((iteration, fingerprint), deque()).append((line, name))

    def dispatched(self, name: str, iteration: int, fingerprint: str, line: int) -> None:
        """Record that a tool was run, and use up the approval of that call."""
        tool = self._tool(name)
        tool.dispatched += 1
        tool.line = tool.line or line
        waiting = self._approvals.get((iteration, fingerprint))
        if not waiting:
            self.unapproved.append((line, name))
            return
        waiting.popleft()
        if not waiting:
            del self._approvals[iteration, fingerprint]

    def untracked(self) -> list[tuple[int, str | None]]:
        """Return the line and tool of each approval that no dispatch has used."""
        return sorted((left for waiting in self._approvals.values() for left in waiting), key=lambda left: left[0])


def _tool_name(call: Any) -> str | None:
    return dig_text(call, "action", "ToolCall", "name")


def _action_type(call: Any) -> str | None:
    action = dig(call, "action")
    if type(action) is dict:
        return next(iter(action), None)
    return dig_text(action)


def _permission(call: Any, sequence: int, decision: str, reason: str | None) -> Permission:
    resolved = dig(call, "resolved")
    return {
        "sequence": sequence,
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
