"""Reads the sessions of GitHub Copilot CLI. A sub-agent's events are in the same file, and count as the run's own."""

import re
from functools import partial
from typing import Any

from auditctl.effects.model import Does
from auditctl.effects.tools import NO_EFFECT, OTHER_LANGUAGE, WEB_SEARCH, Tool
from auditctl.kinds.detector import LocalFolder
from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.open_call import Ending, OpenCall
from auditctl.kinds.transcript.runtime import BySession, Runtime
from auditctl.kinds.transcript.values import parsed, text, tokens, tokens_with_cache_inside
from auditctl.runs.model import Aspect, Rate, Usage
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

_WITHOUT_EFFECT = (
    "report_intent task_complete read_agent list_agents read_bash list_bash stop_bash ask_user task skill update_todo"
)
_TOOLS = {
    **dict.fromkeys(_WITHOUT_EFFECT.split(), NO_EFFECT),
    "bash": Tool(command="command"),
    "powershell": Tool(obstacle=OTHER_LANGUAGE),
    **dict.fromkeys(("write_bash", "write_powershell"), Tool(typed="input")),
    "view": Tool(reads="path"),
    "glob": Tool(lists="path paths", patterns="pattern"),
    **dict.fromkeys(("grep", "rg"), Tool(searches="path paths", patterns="glob")),
    **dict.fromkeys(("create", "edit"), Tool(writes="path")),
    "apply_patch": Tool(patch="input"),
    "web_fetch": Tool(fetches="url", does=Does.FETCH),
    "web_search": WEB_SEARCH,
}
_USAGE = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_FAILURES = {"rejected": Ending.REJECTED, "denied": Ending.DENIED}


def _is_start(event: Json) -> bool:
    return event.get("type") == "session.start" and dig(event, "data", "sessionId") is not None


def _session_of(event: Json) -> str | None:
    return str(event["data"]["sessionId"]) if _is_start(event) else None


class _Session:
    def __init__(self, notes: Notes, start: Json) -> None:
        self._run = RunBuilder("copilot", notes, _TOOLS, tuple(Aspect), dig_text(start, "data", "sessionId"))
        self._seen: set[str] = set()
        self._folder: str | None = None
        self._calls: dict[str | None, OpenCall] = {}
        self._typed: set[str | None] = set()  # the ids of the commands that the user typed
        self._requests: dict[str | None, str | None] = {}  # the call that each request for permission is about
        self._answers: dict[str | None, Json] = {}
        self._succeeded: set[OpenCall] = set()
        self._totals: list[Usage] = []  # from the ends of its processes
        self._since_totals: list[Usage] = []

    def read(self, line: int | None, event: Json) -> None:
        run, kind, identity = self._run, text(event.get("type")) or "", text(event.get("id"))
        if identity in self._seen:
            return
        self._seen.update(filter(None, [identity]))
        run.last_line, time = line, run.note_time(event.get("timestamp"))
        data: Json = event["data"] if type(event.get("data")) is dict else {}
        if kind.startswith("session."):
            self._read_session_event(kind, data, line, time)
        elif kind == "user.message":
            run.stopped_by = None
            run.turn += "agentId" not in event
        elif kind == "assistant.message":
            self._read_response(data, line, time)
        elif kind == "abort":
            run.stopped_by = "an interrupt"
        elif kind == "tool.user_requested":
            self._typed.add(text(data.get("toolCallId")))
        elif kind == "tool.execution_start":
            self._note_call(data.get("toolCallId"), data.get("toolName"), data.get("arguments"), line, time)
        elif kind == "tool.execution_complete":
            self._read_result(data)
        elif kind == "permission.requested":
            self._requests[text(data.get("requestId"))] = dig_text(data, "permissionRequest", "toolCallId")
        elif kind == "permission.completed":
            self._answers[text(data.get("toolCallId")) or self._requests.get(text(data.get("requestId")))] = data
            run.turn += bool(dig(data, "result", "feedback"))
        else:
            run.add_if_a_call(line, time, event)

    def _read_session_event(self, kind: str, data: Json, line: int | None, time: str | None) -> None:
        run = self._run
        if kind in ("session.start", "session.resume", "session.context_changed"):
            context = data if kind == "session.context_changed" else data.get("context")
            self._folder = dig_text(context, "cwd") or self._folder
            run.directory, run.version = run.directory or self._folder, run.version or text(data.get("copilotVersion"))
            run.note_branch(dig(context, "branch"))
        elif kind == "session.mode_changed" and (mode := text(data.get("newMode"))):
            run.modes[mode] = None
        elif kind == "session.permissions_changed":
            run.modes[text(data.get("mode")) or ("allow-all" if data.get("allowAllPermissions") else "manual")] = None
        elif kind == "session.error" or data.get("shutdownType") == "error":
            run.stopped_by = "an error"
        if kind == "session.shutdown" and type(by_model := data.get("modelMetrics")) is dict and by_model:
            totals = [self._usage(dig(metrics, "usage"), model, line, time) for model, metrics in by_model.items()]
            is_cumulative = "eventsFileSizeBytes" in data  # older versions started anew after a resume
            self._totals, self._since_totals = totals if is_cumulative else self._totals + totals, []
        elif kind == "session.compaction_complete" and type(used := data.get("compactionTokensUsed")) is dict:
            run.usage.append(self._usage(used, used.get("model"), line, time))

    def _usage(self, usage: Any, model: object, line: int | None, time: str | None) -> Usage:
        amount = tokens_with_cache_inside(*self._run.counts(usage, *_USAGE))
        return Usage(amount, self._run.note_model(model), time, line, rate=Rate(largest_input=0))

    def _read_response(self, data: Json, line: int | None, time: str | None) -> None:
        run = self._run
        run.stopped_by, model = None, run.note_model(data.get("model"))
        if output := run.count(data.get("outputTokens")):
            self._since_totals.append(Usage(tokens(0, output, 0, 0), model, time, line))
        for request in dig_objects(data, "toolRequests"):
            self._note_call(request.get("toolCallId"), request.get("name"), request.get("arguments"), line, time)

    def _note_call(self, call_id: object, tool: object, arguments: Any, line: int | None, time: str | None) -> None:
        if text(call_id) and call_id in self._calls:
            self._run.revise(self._calls[text(call_id)], parsed(arguments))
        elif not text(call_id) or call_id not in self._typed:
            call = self._run.add_call(line, time, call_id, tool, parsed(arguments), folder=self._folder)
            self._calls[call.id] = call

    def _read_result(self, data: Json) -> None:
        call, output = self._calls.get(text(data.get("toolCallId"))), dig_text(data, "result", "content") or ""
        if call is None:
            return
        if data.get("success") is not True:
            call.end(_FAILURES.get(dig_text(data, "error", "code") or "", Ending.ERROR), output)
            return
        self._succeeded.add(call)
        self._run.turn += call.tool == "ask_user"
        code = dig(data, "shellExecution", "exitCode")  # a command that failed is a success too
        if code is None and (last := re.search(r"exit code (-?[0-9]{1,10})>\s*\Z", output[-100:])):
            code = int(last[1])
        call.has_exit_code = code is not None
        call.end(Ending.ERROR if code and call.tool in ("bash", "powershell") else Ending.OK, output)

    def finish(self) -> RunBuilder:
        for call in self._run.calls:
            answer = self._answers.get(call.id, {}) if call.id else {}
            kind = dig_text(answer, "result", "kind") or ""
            sources = answer.get("decisionSource"), dig(answer, "result", "decisionSource")
            if kind.startswith("approved") and "human_response" in sources:
                call.approver = "user"
            elif kind.startswith("denied") and call not in self._succeeded:
                call.ending = Ending.REJECTED if kind == "denied-interactively-by-user" else Ending.DENIED
            elif kind == "cancelled" and call not in self._succeeded:
                call.ending = Ending.UNKNOWN
        self._run.usage += self._totals + self._since_totals
        return self._run


RUNTIME = Runtime(
    "Copilot CLI",
    _is_start,
    partial(BySession, _session_of, _Session),
    folders=(LocalFolder("COPILOT_HOME", (".copilot",), "session-state/*/events.jsonl"),),
)
