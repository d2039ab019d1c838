"""Reads one entry of a PolicyEvaluated event: a call that the runtime's policy gate approved or denied."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import orjson

from auditctl.text.masking import mask
from auditctl.validators.pointers import Json, children, containers, dig, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import Permission

# The runtime has no member for who denied a call. It gives these reasons when a person did.
DENIED_BY_A_PERSON = ("terminal approval denied", "denied by operator")
_LONGEST_REASON = 1000
_GRANTS = (
    "command_boundary",
    "filesystem",
    "file_access",
    "execution_transport",
    "delegation_target",
    "network_policy",
)


def approver_of(record: Json) -> str | None:
    """Return who approved a call, if the approval is a yes and is for this very call."""
    approval, fingerprint = record.get("approval"), dig_text(record, "fingerprint")
    if dig(approval, "resolution", "decision", "decision") != "approve":
        return None
    if fingerprint is None or dig(approval, "fingerprint") != fingerprint:
        return None
    return dig_text(approval, "resolution", "approver", "display")


def arguments_of(record: Json, allowed: bool) -> Any:
    """Return the arguments of an approved call, or those that the model gave a denied one."""
    if allowed and record.get("arguments") is not None:
        return record["arguments"]
    text = dig_text(record, "action", "ToolCall", "arguments")
    try:
        return None if text is None else orjson.loads(text)
    except ValueError:  # models cut their arguments short
        return text


def tool_name_of(call: Any) -> str | None:
    """Return the name of the tool, if the action is a call of one."""
    return dig_text(call, "action", "ToolCall", "name")


def action_type_of(call: Any) -> str | None:
    """Return the name of the action, such as ToolCall or Delegate."""
    action = dig(call, "action")
    if type(action) is dict:
        return next(iter(action), None)
    return dig_text(action)


def permission_of(call: Any, sequence: int, line: int, decision: str, reason: str | None) -> Permission:
    """Return the decision as the fact `permissions` gives it."""
    resolved = dig(call, "resolved")
    return {
        "sequence": sequence,
        "line": line,
        "decision": decision,
        "action_type": action_type_of(call),
        "tool_name": tool_name_of(call),
        "target": dig_text(call, "action", "Delegate", "target"),
        "fingerprint": dig_text(call, "fingerprint"),
        "contract": dig(call, "contract"),
        "source_policy": dig(call, "source_policy"),
        "reason": reason,
        "grants": {name: resolved[name] for name in _GRANTS if name in resolved} if type(resolved) is dict else {},
    }


def reason_of(call: Any) -> str | None:
    """Return the reason for a decision. Real denials quote the call's arguments, which are left out."""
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
