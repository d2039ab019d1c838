"""Reads the log events in which Claude Code and Codex say who approved a call, and that it ran."""

from functools import partial
from typing import Any

from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.open_call import Ending, OpenCall
from auditctl.kinds.transcript.runtimes.otlp_values import (
    attributes_of,
    describe_for_claude,
    describe_for_codex,
    first_of,
    time_of,
)
from auditctl.kinds.transcript.values import parsed, text
from auditctl.runs.model import Aspect
from auditctl.validators.pointers import Json, dig, dig_text

_PEOPLE = ("usertemporary", "userpermanent", "userreject", "userabort", "user")
_APPROVALS = ("accept", "approved", "approvedforsession", "approvedexecpolicyamendment")
_REFUSALS = ("reject", "denied", "abort", "timedout")
_MODES = ("from_mode", "to_mode", "approval_policy", "sandbox_policy")
_CUT_AT = 512  # characters of a value in `tool_input`


def _plain(value: object) -> str:
    return (text(value) or "").replace("_", "").lower()


class Logs:
    """The runs of a file's log events, one for each session."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self.runs: dict[str | None, RunBuilder] = {}
        self._calls: dict[tuple[str | None, str], OpenCall] = {}

    def read(self, record: Json, resource: Json, line: int | None) -> None:
        """Take in one log record, with the attributes of its resource."""
        said = {**resource, **attributes_of(record)}
        name = text(said.get("event.name")) or text(record.get("eventName")) or dig_text(record, "body", "stringValue")
        is_codex, event = (name or "").startswith("codex."), (name or "").rpartition(".")[2]
        if event not in (
            "tool_decision",
            "tool_result",
            "permission_mode_changed",
            "conversation_starts",
            "user_prompt",
        ):
            return
        session = text(first_of(said, "session.id", "conversation.id"))
        if session not in self.runs:
            recorded = Aspect.APPROVERS, Aspect.MODES
            self.runs[session] = RunBuilder("otlp", self._notes, {}, recorded, session, is_telemetry=True)
        run = self.runs[session]
        run.project, run.last_line = run.project or text(said.get("service.name")), line
        time = run.note_time(
            time_of(first_of(record, "timeUnixNano", "observedTimeUnixNano")) or said.get("event.timestamp")
        )
        run.note_model(said.get("model"))
        run.modes.update(dict.fromkeys(filter(None, (text(said.get(key)) for key in _MODES))))
        run.turn += event == "user_prompt"
        if event == "tool_decision":
            self._decide(self._call(run, said, is_codex, line, time), said)
        elif event == "tool_result":
            call = self._call(run, said, is_codex, line, time)
            ending = Ending.ERROR if said.get("success") in (False, "false") else Ending.OK
            if ending is Ending.OK or not call.ending.is_refusal:  # Codex reports a refusal as a failure too
                call.end(ending, text(said.get("output")) or "")

    def _call(self, run: RunBuilder, said: Json, is_codex: bool, line: int | None, time: str | None) -> OpenCall:
        call_id, details = text(first_of(said, "tool_use_id", "call_id")), parsed(said.get("tool_parameters"))
        tool = text(said.get("tool_name")) or ""
        if tool == "mcp_tool" and (real_name := dig_text(details, "mcp_tool_name")):
            tool = f"mcp__{dig(details, 'mcp_server_name')}__{real_name}"
        arguments = parsed(said.get("arguments")) if is_codex else _claude_arguments(said, details)
        describe = partial(describe_for_codex if is_codex else describe_for_claude, tool, arguments)
        call = self._calls.get((run.id, call_id or ""))
        if call is None:
            call = run.add_call(line, time, call_id, tool, arguments, describe=describe)
        else:
            call.tool = tool if call.tool == "mcp_tool" and tool else call.tool
            run.revise(call, arguments, describe)
        if call_id:
            self._calls[run.id, call_id] = call
        return call

    def _decide(self, call: OpenCall, said: Json) -> None:
        decision, is_a_person = _plain(said.get("decision")), _plain(said.get("source")) in _PEOPLE
        # Without a terminal, Claude Code also names the user when a saved rule decided.
        is_headless = said.get("terminal.type") == "non-interactive" or _plain(said.get("app.entrypoint")).startswith(
            "sdk"
        )
        if decision in _APPROVALS:
            call.approver = "user" if is_a_person and not is_headless else None
            call.ending = Ending.UNKNOWN if call.ending.is_refusal else call.ending
        elif decision in _REFUSALS and call.ending is Ending.UNKNOWN:
            call.ending = Ending.REJECTED if is_a_person and decision != "timedout" else Ending.DENIED


def _claude_arguments(said: Json, details: Any) -> Json | None:
    """A command is whole only in the tool's parameters. One that was cut short must not be taken for all of it."""
    given = parsed(said.get("tool_input"))
    arguments = dict(given) if type(given) is dict else {}
    if command := dig_text(details, "full_command"):
        arguments["command"] = command
    elif len(dig_text(arguments, "command") or "") >= _CUT_AT:
        return None
    return arguments or None
