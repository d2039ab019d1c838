"""Reads Claude Code's session files, and its stream of events with or without the GitHub action's array around it."""

import re
from typing import Any, NamedTuple

from auditctl.kinds.transcript.actions import PATH_ARGUMENTS, UNRECORDED, Action, Place, unreadable, urls_in
from auditctl.kinds.transcript.builder import (
    Ending,
    Notes,
    OpenCall,
    Records,
    RunBuilder,
    amount,
    text,
    text_of_blocks,
    tokens,
)
from auditctl.runs.accounts import digest_of
from auditctl.runs.model import Child, Tokens, Usage
from auditctl.validators.pointers import Json, dig_objects, dig_text

_READING_TOOLS = frozenset(("Read", "NotebookRead", "Glob", "Grep", "LS"))
_WRITING_TOOLS = frozenset(("Write", "Edit", "MultiEdit", "NotebookEdit"))
# These only search, fetch, ask or keep notes.
_HARMLESS_TOOLS = frozenset(
    (
        *("WebFetch", "WebSearch", "ToolSearch", "ListMcpResourcesTool", "ReadMcpResourceTool", "AskUserQuestion"),
        *("TodoRead", "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "BashOutput"),
        *("EnterPlanMode", "ExitPlanMode"),
    )
)
_STARTING_TOOLS = ("Task", "Agent")
_DENIAL_KINDS = {
    "user-rejected": Ending.REJECTED,
    **dict.fromkeys(("interrupted", "cancelled"), Ending.UNKNOWN),
    **dict.fromkeys(
        ("permission-rule", "automode-blocked", "automode-unavailable", "automode-parsing-error"), Ending.DENIED
    ),
}
_INTERRUPT = "[Request interrupted by user"
# How the text of a failed result starts. A command's output can quote any of these, so nothing later counts.
_STARTS = (
    (Ending.REJECTED, r"The user doesn't want to (?:proceed|take this action)|User rejected"),
    (
        Ending.UNKNOWN,
        r"Permission prompt was aborted|\[Tool call interrupted|(?:Exit code \d+\n)?\[Request interrupted",
    ),
    (Ending.DENIED, r"Permission to use (?s:.*?)denied|Permission for this action (?:was|has been) denied"),
    (Ending.DENIED, r"Claude requested permissions to|File is in a directory that is denied"),
    (Ending.DENIED, r"PreToolUse:\S+ hook|Hook [^\n]{1,200}? (?:denied|blocked)|Execution stopped by PreToolUse hook"),
)
_USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_MODEL_USAGE = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def action_of(tool: object, arguments: Any, place: Place) -> Action:
    """Return what a call of one of Claude Code's tools touches."""
    if type(tool) is not str or type(arguments) is not dict:
        return UNRECORDED._replace(only_reads=type(tool) is str and tool in _READING_TOOLS | _HARMLESS_TOOLS)
    if tool in _READING_TOOLS:
        return Action(only_reads=True, reads=place.plain(map(arguments.get, PATH_ARGUMENTS)))
    if tool in _WRITING_TOOLS:
        written = place.plain(map(arguments.get, PATH_ARGUMENTS))
        return Action(writes=written) if written else UNRECORDED
    if tool in _HARMLESS_TOOLS:
        return Action(only_reads=True, urls=urls_in(arguments.get("url")))
    if tool == "PowerShell":
        return unreadable("it is in the language of another shell")
    if tool == "Bash" or (tool == "Monitor" and "command" in arguments):
        return place.command(arguments.get("command"))
    return Action() if tool in _STARTING_TOOLS else place.other_tool(arguments)


class _Result(NamedTuple):
    ending: Ending
    rests_on_text: bool = False
    never_started: bool = False
    child: str | None = None  # the id of the sub-agent that the call started


def read_claude_code(records: Records, notes: Notes, is_stream: bool) -> list[RunBuilder]:
    """Return the one run that a file records."""
    reader = _Reader(notes)
    reader.read(records, "session_id" if is_stream else "sessionId")
    return [reader.finish(is_stream)]


class _Reader:
    """Calls, results and usage are kept by id until the end, because lines are repeated and can come out of order."""

    def __init__(self, notes: Notes) -> None:
        self._run = RunBuilder("claude-code", notes, has_global_ids=True)
        self._session: str | None = None
        self._agent_id: str | None = None
        self._has_message = self._has_result = False
        self._calls: dict[str | None, OpenCall] = {}
        self._results: dict[str, _Result] = {}
        self._responses: dict[object, Usage] = {}
        self._started: dict[OpenCall, str | None] = {}  # the calls that start a sub-agent, with its type
        self._inline_children = 0  # the sub-agents whose records are in this file, without the id of their call
        self._shown_children: set[str | None] = set()  # the calls whose sub-agent's events are in this stream
        self._refused: set[str | None] = set()
        self._turns: list[Usage] = []
        self._by_model: list[Usage] = []

    def read(self, records: Records, session_member: str) -> None:
        run, line = self._run, None
        for line, record in records:
            get = record.get
            time = run.note_time(get("timestamp")) if "timestamp" in record else None
            self._session = text(get(session_member)) or self._session
            if "permissionMode" in record and (mode := text(record["permissionMode"])):
                run.modes[mode] = None
            if not self._has_message:
                self._read_setting(record)
            kind = get("type")
            if kind == "assistant" or kind == "user":
                self._read_message(record, kind == "assistant", line, time)
            elif kind == "result":
                self._read_result(record, line, time)
            elif kind == "system" and get("subtype") == "init":
                self._has_result = False
            else:
                run.add_if_a_call(line, time, record)
        run.last_line = line

    def _read_setting(self, record: Json) -> None:
        run = self._run
        run.directory = run.directory or text(record.get("cwd"))
        run.version = run.version or text(record.get("version")) or text(record.get("claude_code_version"))
        if "parentUuid" in record and self._agent_id is None:
            self._agent_id = (record.get("isSidechain") is True and text(record.get("agentId"))) or ""
        self._has_message = run.directory is not None and self._agent_id is not None

    def _read_message(self, record: Json, is_answer: bool, line: int | None, time: str | None) -> None:
        run, message = self._run, record.get("message")
        if type(message) is not dict:
            return
        run.branch = text(record.get("gitBranch")) or run.branch
        started_by = text(record.get("parent_tool_use_id"))
        is_inline = record.get("isSidechain") is True and not self._agent_id
        if started_by:
            self._shown_children.add(started_by)
        elif is_inline:
            self._inline_children += record.get("parentUuid") is None
        else:
            self._has_result = False
            self._note_turn(record, message, is_answer)
        if is_answer:
            self._read_usage(message, line, time)
        content = message.get("content")
        for block in content if type(content) is list else ():
            if type(block) is not dict:
                continue
            if block.get("type") == "tool_use":
                self._read_call(block, record, line, time)
            elif call_id := text(block.get("tool_use_id")):
                self._keep_result(call_id, self._result_of(block, record))
            elif call := run.add_if_a_call(line, time, block):
                self._calls.setdefault(call.id, call)

    def _note_turn(self, record: Json, message: Json, is_answer: bool) -> None:
        """Keep track of how the latest turn of the run itself has ended."""
        if is_answer:
            self._run.stopped_by = "a limit" if message.get("stop_reason") == "max_tokens" else None
            if record.get("isApiErrorMessage") is True:
                self._run.stopped_by = "an error"
        elif "toolUseResult" not in record and text_of_blocks(message.get("content")).startswith(_INTERRUPT):
            self._run.stopped_by = "an interrupt"

    def _read_usage(self, message: Json, line: int | None, time: str | None) -> None:
        model, usage = text(message.get("model")), message.get("usage")
        if model == "<synthetic>":  # the runtime's own line about a failure
            return
        if model:
            self._run.models[model] = None
        if type(usage) is not dict:
            return
        # One response is written as a line for each of its blocks, and only the fullest has its true output.
        identity = text(message.get("id"))
        known = self._responses.get(identity) if identity else None
        if known is None or amount(usage.get("output_tokens")) > known.tokens.output:
            self._responses[identity or object()] = Usage(_tokens(usage, _USAGE), model, time, line, None, identity)

    def _read_call(self, block: Json, record: Json, line: int | None, time: str | None) -> None:
        tool, arguments = block.get("name"), block.get("input")
        known = self._calls.get(text(block.get("id")))
        # A repeated line is one call. Another call under a known id is not, and must not be hidden by it.
        if known and known.id and known.tool == tool and digest_of(known.arguments) == digest_of(arguments):
            return
        action = action_of(tool, arguments, self._run.place(record.get("cwd")))
        call = self._run.add_call(line, time, block.get("id"), tool, action, arguments)
        call.may_have_run = known is not None and call.id is not None
        if known:
            known.may_have_run = True  # the one result cannot speak for both
        self._calls[call.id] = call
        if tool in _STARTING_TOOLS:
            self._started[call] = dig_text(arguments, "subagent_type")

    def _keep_result(self, call_id: str, result: _Result) -> None:
        known = self._results.get(call_id)
        if known is None or not result.ending.is_refusal:  # a later refusal does not undo a call that ran
            self._results[call_id] = result

    def _result_of(self, block: Json, record: Json) -> _Result:
        details = record.get("toolUseResult") or record.get("tool_use_result")
        child = None
        if type(details) is dict and (agent_id := text(details.get("agentId"))):
            child = f"{dig_text(record, 'forkedFrom', 'sessionId') or self._session}/{agent_id}"
        if "toolDenialKind" in record and (ending := _DENIAL_KINDS.get(text(record["toolDenialKind"]) or "")):
            return _Result(ending, child=child)
        if type(details) is dict and details.get("interrupted") is True:
            return _Result(Ending.UNKNOWN, child=child)
        if not block.get("is_error"):
            return _Result(Ending.OK, child=child)
        said = text_of_blocks(block.get("content"))
        start = said.removeprefix("<tool_use_error>").removeprefix("Error: ")
        ending = next((ending for ending, pattern in _STARTS if re.match(pattern, start)), Ending.ERROR)
        return _Result(ending, True, said.startswith("<tool_use_error>"), child)

    def _read_result(self, record: Json, line: int | None, time: str | None) -> None:
        """Read the event that ends a turn of a stream."""
        run, subtype = self._run, text(record.get("subtype")) or "success"
        self._has_result = True
        run.stopped_by = "an error" if record.get("is_error") is True or subtype != "success" else None
        if subtype.startswith("error_max_"):
            run.stopped_by = "a limit"
        if type(record.get("usage")) is dict:
            self._turns.append(Usage(_tokens(record["usage"], _USAGE), None, time, line))
        by_model = record["modelUsage"] if type(record.get("modelUsage")) is dict else {}
        run.models.update(dict.fromkeys(filter(None, by_model)))
        self._by_model = [Usage(_tokens(usage, _MODEL_USAGE), model, time, line) for model, usage in by_model.items()]
        for denial in dig_objects(record, "permission_denials"):
            call_id = text(denial.get("tool_use_id"))
            if call_id is None or call_id not in self._calls:
                self._read_call(
                    {"id": call_id, "name": denial.get("tool_name"), "input": denial.get("tool_input")}, {}, line, time
                )
                self._calls[call_id].ending = Ending.DENIED
            if call_id:
                self._refused.add(call_id)

    def finish(self, is_stream: bool) -> RunBuilder:
        run = self._run
        run.id = f"{self._session}/{self._agent_id}" if self._agent_id else self._session
        run.parent = self._session if self._agent_id else None
        run.lacks_end = is_stream and not self._has_result
        # In a stream, the events of a response have only a placeholder for its output.
        totals = (usage for usage in (self._by_model, self._turns) if any(one.tokens.used for one in usage))
        run.usage = next(totals, list(self._responses.values()))
        for call in run.calls:
            result = self._results.get(call.id or "")
            if call.id in self._refused and (result is None or result.ending is Ending.ERROR):
                call.ending = Ending.DENIED
            elif result:
                call.ending = result.ending
                # A server can answer with any text, also after it has acted.
                is_hearsay = result.rests_on_text and call.id not in self._refused
                call.may_have_run |= is_hearsay and call.tool.startswith("mcp__")
        for call, agent in self._started.items():
            self._note_child(call, agent, self._results.get(call.id or "", _Result(Ending.UNKNOWN)))
        return run

    def _note_child(self, call: OpenCall, agent: str | None, result: _Result) -> None:
        if call.ending.is_refusal or result.never_started or call.id in self._shown_children:
            return
        if self._inline_children:
            self._inline_children -= 1
        else:
            self._run.children.append(Child(result.child, agent, call.line))


def _tokens(usage: Any, names: tuple[str, str, str, str]) -> Tokens:
    return tokens(*map(amount, map(usage.get, names))) if type(usage) is dict else Tokens()
