"""Reads Claude Code's session files, and its stream of events with or without the GitHub action's array around it."""

import re
from typing import Any

from auditctl.kinds.detector import LocalFolder
from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.open_call import Ending, OpenCall
from auditctl.kinds.transcript.runtime import Runtime
from auditctl.kinds.transcript.runtimes.claude_code_calls import STARTING_TOOLS, TASK_ENDINGS, TOOLS, Result, result_of
from auditctl.kinds.transcript.runtimes.claude_code_usage import UsageReader
from auditctl.kinds.transcript.values import text, text_of_blocks
from auditctl.runs.accounts import digest_of
from auditctl.runs.model import Aspect, Child
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

_STREAM_EVENTS = ("system", "assistant", "user", "result", "stream_event")
_INTERRUPT = "[Request interrupted by user"
_NOT_FROM_THE_USER = (_INTERRUPT, "<task-notification>", "<system-reminder>", "<local-command-", "<teammate-message")
_NOTIFICATION = re.compile(r"(?s)<task-id>([^<]{1,200})</task-id>.{0,4000}?<status>(\w{1,40})</status>")
_WORKFLOW_FOLDER = re.compile(r"(?:^|/)workflows/([^/]+)/[^/]+$")
_IN_THE_CLOUD = "(in the cloud)"  # the id of a sub-agent whose records are in no local file
_LIMITS = ("max_turns", "budget_exhausted", "blocking_limit", "prompt_too_long")
_NO_DETAILS: Json = {}


def _recognises(record: Json) -> bool:
    if "parentUuid" in record:
        return "sessionId" in record
    return "session_id" in record and record.get("type") in _STREAM_EVENTS


class _Reader:
    """A session file is one run, whatever ids its lines have. In a stream, each id is a run of its own."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._session = self._current = _Run(notes, is_stream=False)
        self._streams: dict[str | None, _Run] = {}

    def read(self, line: int | None, record: Json) -> None:
        if "sessionId" in record:
            self._current = self._session
        elif "session_id" in record and (session := text(record["session_id"])):
            if session not in self._streams:
                self._streams[session] = _Run(self._notes, is_stream=True)
            self._current = self._streams[session]
        self._current.read(line, record)

    def finish(self) -> list[RunBuilder]:
        # A hook's event can come under an id of its own, before a resumed session takes its old one.
        runs = [self._session, *self._streams.values()]
        return [run.finish() for run in [run for run in runs if run.has_begun] or runs[-1:]]


class _Run:
    """Calls and results are kept by id until the end, because lines are repeated and can come out of order."""

    def __init__(self, notes: Notes, is_stream: bool) -> None:
        recorded = (Aspect.MODELS, Aspect.MODES) if is_stream else (Aspect.MODELS, Aspect.MODES, Aspect.BRANCHES)
        self._run = RunBuilder("claude-code", notes, TOOLS, recorded, has_global_ids=True)
        self._usage = UsageReader(self._run)
        self._is_stream, self._id_member = is_stream, "session_id" if is_stream else "sessionId"
        self._session: str | None = None
        self._agent_id: str | None = None
        self.has_begun = self._has_setting = self._has_result = False
        self._calls: dict[str | None, OpenCall] = {}
        self._results: dict[str, Result] = {}
        self._tasks: dict[str | None, Ending] = {}  # how each command that was left running has ended
        self._started: dict[OpenCall, Child] = {}  # the calls that start sub-agents
        self._early_details: dict[str, Json] = {}  # of the results that came before their calls
        self._inline_children = 0  # the sub-agents whose records are in this file, without the id of their call
        self._shown_children: set[str | None] = set()  # the calls whose sub-agent's events are in this stream
        self._refused: set[str | None] = set()

    def read(self, line: int | None, record: Json) -> None:
        run, get = self._run, record.get
        run.last_line = line
        time = run.note_time(get("timestamp")) if "timestamp" in record else None
        self._session = text(get(self._id_member)) or self._session
        if "permissionMode" in record and (mode := text(record["permissionMode"])):
            run.modes[mode] = None
        if not self._has_setting:
            self._read_setting(record)
        kind = get("type")
        if kind == "assistant" or kind == "user":
            self.has_begun = True
            self._read_message(record, kind == "assistant", line, time)
        elif kind == "result":
            self.has_begun = True
            self._read_end_of_turn(record, line, time)
        else:
            self._read_other(record, line, time)

    def _read_setting(self, record: Json) -> None:
        run = self._run
        run.directory = run.directory or text(record.get("cwd"))
        run.version = run.version or text(record.get("version")) or text(record.get("claude_code_version"))
        if "parentUuid" in record and self._agent_id is None:
            self.has_begun = True
            self._agent_id = (record.get("isSidechain") is True and text(record.get("agentId"))) or ""
            if (name := text(record.get("agentName"))) and (team := text(record.get("teamName"))):
                run.agent = name
                run.aliases.append(f"{name}@{team}")
        self._has_setting = run.directory is not None and (self._is_stream or self._agent_id is not None)

    def _read_other(self, record: Json, line: int | None, time: str | None) -> None:
        run, kind, subtype = self._run, record.get("type"), record.get("subtype")
        if kind == "system" and subtype == "init":
            self.has_begun, self._has_result = True, False
            run.turn += 1
            if folder := text(record.get("cwd")):
                run.move_shell(folder)
        elif kind == "system" and subtype == "task_notification":
            self._tasks[text(record.get("task_id"))] = TASK_ENDINGS.get(
                text(record.get("status")) or "", Ending.UNKNOWN
            )
        elif kind == "conversation_reset":
            self._has_result = True
        elif kind == "pr-link" and type(record.get("prNumber")) is int:
            run.pull_requests[record["prNumber"]] = None
        elif kind == "queue-operation":
            self._read_notifications(text(record.get("content")) or "")
        elif kind == "attachment" and dig(record, "attachment", "type") == "queued_command":
            self._read_prompt(text_of_blocks(dig(record, "attachment", "prompt")))
        elif run.add_if_a_call(line, time, record):
            self.has_begun = True

    def _read_message(self, record: Json, is_answer: bool, line: int | None, time: str | None) -> None:
        run, message = self._run, record.get("message")
        if type(message) is not dict:
            return
        run.note_branch(record.get("gitBranch"))
        content, is_own = message.get("content"), False
        if started_by := text(record.get("parent_tool_use_id")):
            self._shown_children.add(started_by)
        elif record.get("isSidechain") is True and not self._agent_id:
            self._inline_children += record.get("parentUuid") is None
        else:
            self._has_result, is_own = False, True
        if is_answer:
            self._usage.read_response(message, line, time)
        if is_own and is_answer:
            run.stopped_by = "a limit" if message.get("stop_reason") == "max_tokens" else None
            if record.get("isApiErrorMessage") is True:
                run.stopped_by = "an error"
        elif is_own and "toolUseResult" not in record and (said := text_of_blocks(content)):
            self._read_prompt(said, is_typed=not record.get("isMeta") and not record.get("isCompactSummary"))
        for block in content if type(content) is list else ():
            if type(block) is not dict:
                continue
            kind = block.get("type")
            if kind == "tool_use" or (kind == "server_tool_use" and block.get("name") == "advisor"):
                self._read_call(block, record, line, time, is_own)
            elif call_id := text(block.get("tool_use_id")):
                self._read_result(call_id, block, record)
            elif call := run.add_if_a_call(line, time, block):
                self._calls.setdefault(call.id, call)

    def _read_prompt(self, said: str, is_typed: bool = True) -> None:
        if said.startswith(_INTERRUPT):
            self._run.stopped_by = "an interrupt"
        self._read_notifications(said)
        self._run.turn += is_typed and not said.lstrip().startswith(_NOT_FROM_THE_USER)

    def _read_notifications(self, said: str) -> None:
        for task, status in _NOTIFICATION.findall(said) if "<task-notification>" in said else ():
            self._tasks[task] = TASK_ENDINGS.get(status, Ending.UNKNOWN)

    def _read_call(self, block: Json, record: Json, line: int | None, time: str | None, is_own: bool) -> OpenCall:
        tool, arguments = block.get("name"), block.get("input")
        known = self._calls.get(text(block.get("id")))
        # A repeated line is one call. Another call under a known id is not, and must not be hidden by it.
        if known and known.id and known.tool == tool and digest_of(known.arguments) == digest_of(arguments):
            return known
        folder = record.get("cwd")
        follows_shell = is_own and folder is None  # a stream has only the first directory
        call = self._run.add_call(
            line, time, block.get("id"), tool, arguments, folder=folder, follows_shell=follows_shell
        )
        if known and known.id:
            call.may_have_run = known.may_have_run = True  # the one result cannot speak for both
        self._calls[call.id] = call
        call.keeps_folder = dig(arguments, "run_in_background") is not True
        if tool in STARTING_TOOLS or tool == "Workflow":
            self._started[call] = Child(None, dig_text(arguments, "subagent_type"), line)
        if call.id in self._early_details:
            self._note_child(call, self._early_details.pop(call.id), record)
        return call

    def _read_result(self, call_id: str, block: Json, record: Json) -> None:
        details = record.get("toolUseResult") or record.get("tool_use_result")
        details = details if type(details) is dict else _NO_DETAILS
        said, call, known = text_of_blocks(block.get("content")), self._calls.get(call_id), self._results.get(call_id)
        result = result_of(block, said, record, details)
        if known is None or not result.ending.is_refusal:  # a later refusal does not undo a call that ran
            self._results[call_id] = result
        is_answered = (
            call is not None and call.tool in ("AskUserQuestion", "ExitPlanMode") and result.ending is Ending.OK
        )
        self._run.turn += is_answered or (result.ending is Ending.REJECTED and "the user said:" in said)
        if call is None:
            self._early_details[call_id] = {"agentId": details.get("agentId")}
            return
        call.end(result.ending, said)
        if self._is_stream:
            self._follow_shell(call, result, said, details)
        if details and call.tool not in ("Bash", "Read", "Edit", "Write"):
            self._note_child(call, details, record)
            self._read_task_output(call, details, said)

    def _follow_shell(self, call: OpenCall, result: Result, said: str, details: Json) -> None:
        if result.task:
            call.keeps_folder = False
        elif reset := re.search(r"Shell cwd was reset to ([^\n]+)\s*\Z", said[-4200:]):
            self._run.move_shell(reset[1])
        elif call.tool in ("EnterWorktree", "ExitWorktree") and result.ending is Ending.OK:
            self._run.move_shell(text(details.get("worktreePath")) if call.tool == "EnterWorktree" else None)

    def _read_task_output(self, call: OpenCall, details: Json, said: str) -> None:
        """The agent may ask after a command that was left running, and so learn of its end without a notification."""
        task: Any = details.get("task") if call.tool == "TaskOutput" else details
        task_id = dig_text(task, "task_id") or dig_text(task, "shellId")
        ending = TASK_ENDINGS.get(dig_text(task, "status") or "")
        if call.tool in ("TaskOutput", "BashOutput") and task_id and ending:
            self._tasks[task_id] = Ending.ERROR if task.get("exitCode") else ending
            for call_id, result in self._results.items():
                if result.task == task_id and call_id in self._calls:
                    self._calls[call_id].read_output(said)

    def _note_child(self, call: OpenCall, details: Json, record: Json) -> None:
        child, status = self._started.get(call, Child(None, None, call.line)), details.get("status")
        if status == "remote_launched" or (call.tool == "RemoteTrigger" and "sessionUrl" in details):
            self._started[call] = child._replace(id=_IN_THE_CLOUD)
        elif (agent_id := text(details.get("agentId"))) and call.tool in (*STARTING_TOOLS, "Skill"):
            session = dig_text(record, "forkedFrom", "sessionId") or self._session
            self._started[call] = child._replace(
                id=f"{session}/{agent_id}", agent=child.agent or text(details.get("commandName"))
            )
        elif status == "teammate_spawned":
            self._started[call] = child._replace(alias=text(details.get("agent_id")))
        elif call.tool == "Workflow" and details.get("error"):
            self._started.pop(call, None)
        elif call.tool == "Workflow" and (run_id := text(details.get("runId"))):
            self._started[call] = child._replace(agent="workflow", alias=f"workflow {run_id}")

    def _read_end_of_turn(self, record: Json, line: int | None, time: str | None) -> None:
        run, subtype, reason = self._run, text(record.get("subtype")) or "success", text(record.get("terminal_reason"))
        self._has_result = True
        run.turn += 1
        if subtype.startswith("error_max_") or reason in _LIMITS:
            run.stopped_by = "a limit"
        elif reason and reason.startswith("aborted"):
            run.stopped_by = "an interrupt"
        elif reason in ("hook_stopped", "stop_hook_prevented", "tool_deferred"):
            run.stopped_by = "a hook"
        else:
            has_failed = record.get("is_error") is True or subtype != "success" or reason not in (None, "completed")
            run.stopped_by = "an error" if has_failed else None
        self._usage.read_totals(record, line, time)
        for denial in dig_objects(record, "permission_denials"):
            call_id = text(denial.get("tool_use_id"))
            if call_id is None or call_id not in self._calls:
                block = {"id": call_id, "name": denial.get("tool_name"), "input": denial.get("tool_input")}
                self._read_call(block, {}, line, time, is_own=False).ending = Ending.DENIED
            if call_id:
                self._refused.add(call_id)

    def finish(self) -> RunBuilder:
        run = self._run
        run.id = f"{self._session}/{self._agent_id}" if self._agent_id else self._session
        run.parent = self._session if self._agent_id else None
        if self._agent_id and (workflow := _WORKFLOW_FOLDER.search(run.notes.path)):
            run.aliases.append(f"workflow {workflow[1]}")
        run.lacks_end = self._is_stream and not self._has_result
        run.usage = self._usage.all()
        for call in run.calls:
            result = self._results.get(call.id or "")
            if call.id in self._refused and (result is None or result.ending is Ending.ERROR):
                call.ending = Ending.DENIED
            elif result:
                call.ending = self._tasks.get(result.task, Ending.UNKNOWN) if result.task else result.ending
                # A server can answer with any text, also after it has acted.
                is_hearsay = result.rests_on_text and call.id not in self._refused
                call.may_have_run |= is_hearsay and call.tool.startswith("mcp__")
        for call, child in self._started.items():
            result = self._results.get(call.id or "")
            if call.ending.is_refusal or (result and result.never_started) or call.id in self._shown_children:
                continue
            if self._inline_children:
                self._inline_children -= 1
            else:
                run.children.append(child)
        return run


RUNTIME = Runtime(
    "Claude Code",
    _recognises,
    _Reader,
    folders=(LocalFolder("CLAUDE_CONFIG_DIR", (".claude", ".config/claude"), "projects"),),
)
