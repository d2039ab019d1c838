"""Reads Gemini CLI's sessions, as JSON lines or as one document, and its stream of events."""

import re
from functools import partial
from typing import Any

from auditctl.effects.model import Does
from auditctl.effects.tools import NO_EFFECT, WEB_SEARCH, Tool
from auditctl.kinds.detector import LocalFolder
from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.open_call import Ending, OpenCall
from auditctl.kinds.transcript.runtime import BySession, Runtime
from auditctl.kinds.transcript.values import text, text_of_blocks, tokens
from auditctl.runs.model import Aspect, Child, Rate, Usage
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

_WITHOUT_EFFECT = (
    "write_todos update_topic ask_user complete_task invoke_agent save_memory enter_plan_mode exit_plan_mode"
)
_TOOLS = {
    **dict.fromkeys(_WITHOUT_EFFECT.split(), NO_EFFECT),
    "run_shell_command": Tool(command="command", folder="dir_path directory"),
    "read_file": Tool(reads="file_path absolute_path"),
    "read_many_files": Tool(reads="include paths"),
    "list_directory": Tool(lists="dir_path path"),
    "glob": Tool(lists="dir_path path", patterns="pattern"),
    **dict.fromkeys(
        ("grep_search", "search_file_content"), Tool(searches="dir_path path", patterns="include include_pattern")
    ),
    **dict.fromkeys(("write_file", "replace"), Tool(writes="file_path")),
    "web_fetch": Tool(fetches="url prompt", does=Does.FETCH),
    "google_web_search": WEB_SEARCH,
}
_REJECTIONS = tuple(f"[Operation Cancelled] Reason: User {words}" for words in ("denied execution", "did not allow"))
_DENIALS = ("Tool execution denied by policy", 'Tool execution for "', "Tool execution blocked: ")
_AFTER_THE_EXIT_CODE = ("</untrusted_context>", "Process Group PGID:", "Background PIDs:", "Signal:")
_WORKSPACE = re.compile(r"\*\*Workspace Directories:\*\*[^\n]*\n\s*- ([^\r\n]+)")
_FOLDER_OF_A_PARENT = re.compile(r"(?:^|/)([^/]+)/[^/]+$")


def _is_header(record: Json) -> bool:
    return "projectHash" in record and "sessionId" in record


def _is_init(record: Json) -> bool:
    return record.get("type") == "init" and "session_id" in record


def _ending(status: object, error: str, output: str) -> Ending:
    if status == "cancelled":
        return Ending.REJECTED if error.startswith(_REJECTIONS) else Ending.UNKNOWN
    if status == "error":
        return Ending.DENIED if error.startswith(_DENIALS) else Ending.ERROR
    if status != "success":
        return Ending.UNKNOWN
    lines = output[-2000:].splitlines()  # a command that failed is a success too
    while lines and lines[-1].startswith(_AFTER_THE_EXIT_CODE):
        lines.pop()
    return Ending.ERROR if lines and re.fullmatch(r"Exit Code: -?0*[1-9][0-9]*", lines[-1]) else Ending.OK


def _session_of(record: Json) -> tuple[bool, str | None] | None:
    is_start = _is_header(record) or _is_init(record)
    return (_is_init(record), text(record.get("sessionId") or record.get("session_id"))) if is_start else None


def _start(notes: Notes, record: Json) -> "_Session | _Stream":
    run = RunBuilder(
        "gemini", notes, _TOOLS, (Aspect.MODELS,), text(record.get("sessionId") or record.get("session_id"))
    )
    return _Stream(run) if _is_init(record) else _Session(run)


class _Session:
    """A message is written again when it gains tokens or calls. A rewind drops nothing that ran or was paid for."""

    def __init__(self, run: RunBuilder) -> None:
        self.run = run
        self._seen: set[str | None] = set()
        self._usage: dict[object, Usage] = {}
        self._calls: dict[str | None, OpenCall] = {}
        self._children: dict[OpenCall, Child] = {}
        self._has_workspace = False

    def read(self, line: int | None, record: Json) -> None:
        run, self.run.last_line = self.run, line
        if _is_header(record):
            run.note_time(record.get("startTime"))
            directories = record.get("directories")
            run.directory = run.directory or (
                text(directories[0]) if type(directories) is list and directories else None
            )
            if record.get("kind") == "subagent" and (folder := _FOLDER_OF_A_PARENT.search(run.notes.path)):
                run.parent = folder[1] if folder[1] not in ("chats", ".") else None
        elif "type" in record:
            self._read_message(record, line)
        for message in dig_objects(record, "messages") + dig_objects(record, "$set", "messages"):
            self._read_message(message, line)

    def _read_message(self, message: Json, line: int | None) -> None:
        run, kind, identity = self.run, message.get("type"), text(message.get("id"))
        time, said = run.note_time(message.get("timestamp")), text_of_blocks(message.get("content"))
        is_new = identity is None or identity not in self._seen
        self._seen.add(identity)
        if kind == "user" and said.startswith("<session_context>"):
            if not self._has_workspace and (workspace := _WORKSPACE.search(said)):
                run.directory, self._has_workspace = workspace[1], True
        elif kind == "user" and is_new and said:
            run.turn += 1
        if is_new and kind in ("user", "gemini"):
            run.stopped_by = None
        elif is_new and (kind == "error" or (kind == "info" and said == "Request cancelled.")):
            run.stopped_by = "an error" if kind == "error" else "an interrupt"
        model = run.note_model(message.get("model"))
        if type(counted := message.get("tokens")) is dict:
            given, cached, tool, output, thoughts = run.counts(counted, "input", "cached", "tool", "output", "thoughts")
            amount = tokens(max(given - cached, 0) + tool, output + thoughts, cached, 0)
            self._usage[identity or object()] = Usage(
                amount, model, time, line, None, identity and f"{run.id}/{identity}"
            )
        for call in dig_objects(message, "toolCalls"):
            self._read_call(call, line, time)
        if is_new:
            run.add_if_a_call(line, time, message)

    def _read_call(self, record: Json, line: int | None, time: str | None) -> None:
        run, call_id = self.run, text(record.get("id"))
        call = self._calls.get(call_id) if call_id else None
        if call is None:
            time = run.note_time(record.get("timestamp")) or time
            call = self._calls[call_id] = run.add_call(line, time, call_id, record.get("name"), record.get("args"))
        else:
            run.revise(call, record.get("args"))
        answers = (dig(part, "functionResponse") for part in dig_objects(record, "result"))
        response = next((dig(answer, "response") for answer in answers if dig(answer, "id") == call_id), None)
        output = dig_text(response, "output") or ""
        exit_text = output if call.tool == "run_shell_command" else ""
        call.end(
            _ending(record.get("status"), dig_text(response, "error") or "", exit_text),
            output.replace("Output: ", "", 1),
        )
        if call.tool == "invoke_agent" or "agentId" in record:
            self._children[call] = Child(text(record.get("agentId")), dig_text(record, "args", "agent_name"), line)

    def finish(self) -> RunBuilder:
        self.run.usage = list(self._usage.values())
        self.run.children = [child for call, child in self._children.items() if child.id or not call.ending.is_refusal]
        return self.run


class _Stream:
    def __init__(self, run: RunBuilder) -> None:
        self.run = run
        self._calls: dict[str | None, OpenCall] = {}
        self._asked_model: Any = None
        self._earlier: list[Usage] = []  # of the processes before a resume

    def read(self, line: int | None, event: Json) -> None:
        run, kind = self.run, event.get("type")
        run.last_line, time = line, run.note_time(event.get("timestamp"))
        if kind == "init":
            run.lacks_end, self._asked_model, self._earlier = True, event.get("model"), list(run.usage)
        elif kind == "message":
            run.turn += event.get("role") == "user"
        elif kind == "tool_use":
            call = run.add_call(line, time, event.get("tool_id"), event.get("tool_name"), event.get("parameters"))
            run.lacks_end, self._calls[call.id] = True, call
        elif kind == "tool_result" and (answered := self._calls.get(text(event.get("tool_id")))):
            ending = _ending(event.get("status"), dig_text(event, "error", "message") or "", "")
            answered.end(ending, text(event.get("output")) or "")
            answered.has_exit_code = False
        elif kind == "result":
            run.lacks_end, run.stopped_by = False, "an error" if event.get("status") == "error" else None
            self._read_stats(event.get("stats"), line, time)
        else:
            run.add_if_a_call(line, time, event)

    def _read_stats(self, stats: Any, line: int | None, time: str | None) -> None:
        """The output that a stream gives leaves out the model's thoughts, which its total includes."""
        run, by_model = self.run, dig(stats, "models")
        given, cached, output, total = run.counts(stats, "input_tokens", "cached", "output_tokens", "total_tokens")
        models = [run.note_model(model) for model in by_model] if type(by_model) is dict else []
        amount = tokens(max(given - cached, 0), max(output, total - given), cached, 0)
        if amount.used:
            model = models[0] if len(models) == 1 else None
            run.usage = [*self._earlier, Usage(amount, model, time, line, rate=Rate(largest_input=0))]

    def finish(self) -> RunBuilder:
        run = self.run
        if not run.models:
            run.note_model(self._asked_model)
        run.children = [
            Child(None, None, one.line) for one in run.calls if one.tool == "invoke_agent" and not one.ending.is_refusal
        ]
        return run


RUNTIME = Runtime(
    "Gemini CLI",
    lambda record: _is_header(record) or _is_init(record),
    partial(BySession, _session_of, _start),
    folders=(LocalFolder("GEMINI_CLI_HOME", ("",), ".gemini/tmp/*/chats"),),
)
