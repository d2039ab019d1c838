"""Reads Codex's rollouts, old and new, and the events of `codex exec --json`."""

import re
from datetime import timedelta
from typing import Any

from auditctl.kinds.transcript.builder import Ending, Notes, OpenCall, Records, RunBuilder, parsed, text, text_of_blocks
from auditctl.kinds.transcript.codex_calls import action_of, ending_of, read_item, read_output, tokens_of
from auditctl.runs.model import Child, Tokens, Usage
from auditctl.validators.pointers import Json, dig, dig_text

_END_EVENTS = ("exec_command_end", "patch_apply_end", "mcp_tool_call_end")
_UUID_7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
_TIME_DIGITS = 13  # the characters of a UUID of version 7 that are its time


def read_rollout(records: Records, notes: Notes) -> list[RunBuilder]:
    """Return the one run that a rollout records."""
    reader = _Rollout(notes)
    for line, record in records:
        reader.read(line, record)
    return [reader.finish()]


class _Rollout:
    """A fork starts with a copy of its parent's history, whose calls and tokens are the parent's and are left out."""

    def __init__(self, notes: Notes) -> None:
        self._run = RunBuilder("codex", notes)
        self._records = 0
        self._has_meta = self._is_copy = False
        self._own_ordinal: int | None = None  # of the first line that is not a copy
        self._folder: str | None = None
        self._model: str | None = None
        self._total: Tokens | None = None
        self._compaction: tuple[str | None, Usage] | None = None  # the latest usage record, with its response's id
        self._calls: dict[str | None, OpenCall] = {}
        self._handles: dict[OpenCall, str] = {}  # of each call that asks after a running one
        self._running: dict[str, OpenCall] = {}
        self._end_events: dict[str | None, Ending] = {}
        self._started: dict[OpenCall, Child] = {}

    def read(self, line: int | None, record: Json) -> None:
        run, kind = self._run, record.get("type")
        self._records += 1
        run.last_line = line
        payload = record["payload"] if type(record.get("payload")) is dict else record  # the old layout has bare items
        if kind == "session_meta" or (kind is None and self._records == 1):
            self._read_meta(payload, record)
            return
        time = run.note_time(record.get("timestamp"))
        event = payload.get("type")
        if self._is_copy and self._is_own(record, payload):
            self._is_copy = False
        if event == "token_count":
            self._count_tokens(payload.get("info"), line, time)
        elif self._is_copy:
            return
        elif kind == "turn_context":
            self._read_context(payload)
        elif kind == "event_msg":
            self._read_event(payload, line, time)
        elif kind == "token_usage_record":
            self._compaction = (
                text(payload.get("response_id")),
                Usage(tokens_of(payload.get("usage")), self._model, time, line),
            )
        elif kind == "compacted":
            # The running total leaves out the response that made the summary.
            if (
                self._compaction
                and self._compaction[0]
                and self._compaction[0] == payload.get("compaction_response_id")
            ):
                run.usage.append(self._compaction[1])
                self._compaction = None
        elif kind == "response_item" or payload is record:
            self._read_item(payload, line, time)
        else:
            run.add_if_a_call(line, time, record)

    def _read_meta(self, meta: Json, record: Json) -> None:
        run = self._run
        if self._has_meta:
            self._is_copy |= self._records == 2 and self._own_ordinal is None and meta.get("id") != run.id
            return
        self._has_meta = True
        spawn = dig(meta, "source", "subagent", "thread_spawn")
        run.id, run.directory, run.version = text(meta.get("id")), text(meta.get("cwd")), text(meta.get("cli_version"))
        run.parent = text(meta.get("forked_from_id")) or dig_text(spawn, "parent_thread_id")
        run.agent = dig_text(spawn, "agent_role") or text(meta.get("agent_role"))
        run.branch = dig_text(meta, "git", "branch")
        run.note_time(meta.get("timestamp"))
        run.note_time(record.get("timestamp"))
        if type(meta.get("subagent_history_start_ordinal")) is int:
            self._own_ordinal = meta["subagent_history_start_ordinal"]
        self._is_copy = self._own_ordinal is not None or text(meta.get("forked_from_id")) is not None

    def _is_own(self, record: Json, payload: Json) -> bool:
        """Whether a record of a fork is the first that was not copied from its parent."""
        run = self._run
        if self._own_ordinal is not None:
            return type(record.get("ordinal")) is not int or record["ordinal"] >= self._own_ordinal
        if record.get("type") != "turn_context" and payload.get("type") != "task_started":
            return False
        turn = text(payload.get("turn_id")) or ""
        if _UUID_7.match(turn) and run.id and _UUID_7.match(run.id):
            return turn[:_TIME_DIGITS] >= run.id[:_TIME_DIGITS]
        # The copies are all written at once, when the fork is made.
        return not run.first or not run.last or run.last[0] - run.first[0] >= timedelta(seconds=1)

    def _count_tokens(self, info: Any, line: int | None, time: str | None) -> None:
        if type(info) is not dict:
            return
        before, total = self._total, info.get("total_token_usage")
        if type(total) is dict:
            self._total = tokens_of(total)
        if self._is_copy or (type(total) is dict and self._total == before):
            return
        if type(info.get("last_token_usage")) is dict:
            self._run.usage.append(Usage(tokens_of(info["last_token_usage"]), self._model, time, line))
        elif self._total and type(total) is dict:
            self._run.usage.append(Usage(self._total.less(before or Tokens()), self._model, time, line))

    def _read_context(self, context: Json) -> None:
        run, approval, sandbox = self._run, context.get("approval_policy"), context.get("sandbox_policy")
        self._folder = text(context.get("cwd")) or self._folder
        self._model = text(context.get("model")) or self._model
        run.directory = run.directory or self._folder
        if self._model:
            run.models[self._model] = None
        if type(approval) is dict:
            approval = next(iter(approval), None)
        modes = text(approval), text(sandbox) or dig_text(sandbox, "type") or dig_text(sandbox, "mode")
        run.modes.update(dict.fromkeys(filter(None, modes)))

    def _read_event(self, event: Json, line: int | None, time: str | None) -> None:
        run, kind = self._run, event.get("type")
        if kind == "task_started":
            run.stopped_by = None
        elif kind == "task_complete":
            run.stopped_by = "an error" if event.get("error") else None
        elif kind == "turn_aborted":
            run.stopped_by = "an interrupt"
        elif kind in _END_EVENTS:
            self._end_events[text(event.get("call_id"))] = ending_of(event)
        elif kind == "collab_agent_spawn_end":
            self._note_child(self._calls.get(text(event.get("call_id"))), text(event.get("new_thread_id")))
        elif kind == "item_completed" and type(item := event.get("item")) is dict:
            item_id = text(item.get("id")) or ""
            if not item_id.startswith("exec-"):
                self._end_events[item_id] = ending_of(item)
            elif found := read_item(item, run.place(self._folder)):  # a script in code mode made this call
                run.add_call(line, time, item_id, *found).ending = ending_of(item)
            else:
                run.add_if_a_call(line, time, item)
        else:
            run.add_if_a_call(line, time, event)

    def _read_item(self, item: Json, line: int | None, time: str | None) -> None:
        kind = text(item.get("type")) or ""
        if kind in ("function_call", "custom_tool_call"):
            name, space = text(item.get("name")), text(item.get("namespace")) or ""
            if name and space.startswith("mcp__"):
                name = f"{space.rstrip('_')}__{name.lstrip('_')}"
            arguments = parsed(item.get("arguments")) if kind == "function_call" else item.get("input")
            self._add_call(item, name, arguments, line, time)
        elif kind in ("local_shell_call", "tool_search_call"):
            self._add_call(item, kind, item.get("action") or item.get("arguments"), line, time)
        elif kind == "web_search_call":
            self._add_call(item, "web_search", item.get("action"), line, time).ending = ending_of(item)
        elif kind.endswith("_output"):
            self._read_output(item)
        elif kind == "message":
            self._read_environment(item)
        elif call := self._run.add_if_a_call(line, time, item):
            self._calls[call.id] = call

    def _add_call(self, item: Json, tool: str | None, arguments: Any, line: int | None, time: str | None) -> OpenCall:
        action = action_of(tool or "", arguments, self._run.place(self._folder))
        call = self._run.add_call(line, time, item.get("call_id") or item.get("id"), tool, action, arguments)
        self._calls[call.id] = call
        if tool in ("write_stdin", "wait"):
            self._handles[call] = str(dig(arguments, "session_id" if tool == "write_stdin" else "cell_id"))
        elif tool == "spawn_agent":
            self._started[call] = Child(None, dig_text(arguments, "agent_type"), line)
        return call

    def _read_output(self, item: Json) -> None:
        call = self._calls.get(text(item.get("call_id")))
        if call is None or call.id is None:
            return
        said = text_of_blocks(dig(item, "output", "content") or item.get("output"))
        ending, handle = read_output(call.tool, said)
        if ending.is_refusal and call.ending in (Ending.OK, Ending.ERROR):  # a later refusal does not undo a call
            return
        asked_after = self._handles.pop(call, None)
        call.ending = Ending.OK if handle and asked_after else ending
        # A script may have done anything before it was refused, and a server can answer with any text.
        call.may_have_run = call.tool == "exec" or call.tool.startswith("mcp__")
        if handle and not asked_after:
            self._running[handle] = call
        elif asked_after in self._running and ending in (Ending.OK, Ending.ERROR):
            self._running.pop(asked_after).ending = ending
        if call in self._started:
            self._note_child(call, dig_text(parsed(said), "agent_id"))

    def _note_child(self, call: OpenCall | None, child_id: str | None) -> None:
        if child_id and call in self._started:
            self._started[call] = self._started[call]._replace(id=child_id)

    def _read_environment(self, message: Json) -> None:
        """The old layout has the working directory and the modes only inside a message."""
        said = "" if self._model or message.get("role") != "user" else text_of_blocks(message.get("content"))
        if said.startswith("<environment_context>"):
            values = dict(re.findall(r"<(cwd|approval_policy|sandbox_mode)>([^<]{1,4096})<", said))
            self._read_context({**values, "sandbox_policy": values.get("sandbox_mode")})

    def finish(self) -> RunBuilder:
        for call in self._run.calls:
            reported = self._end_events.get(call.id, Ending.UNKNOWN) if call.id else Ending.UNKNOWN
            if reported is Ending.UNKNOWN or self._calls.get(call.id) is not call:
                continue
            if call.ending.is_refusal:
                call.may_have_run |= reported is Ending.OK
            else:
                call.ending = reported
        for call, child in self._started.items():
            if child.id or call.ending in (Ending.OK, Ending.UNKNOWN):
                self._run.children.append(child)
        return self._run


def read_exec_events(records: Records, notes: Notes) -> list[RunBuilder]:
    """Return a run for each thread in the output of `codex exec --json`."""
    runs: dict[str | None, RunBuilder] = {}
    run: RunBuilder | None = None
    items: dict[object, OpenCall] = {}
    for line, event in records:
        kind = event.get("type")
        if kind == "thread.started" or run is None:
            thread = text(event.get("thread_id"))
            run = runs.setdefault(thread, RunBuilder("codex", notes, thread))
            run.lacks_end, items = True, {}  # the ids of items start anew
        run.last_line = line
        if kind in ("turn.completed", "turn.failed"):
            run.lacks_end, run.stopped_by = False, "an error" if kind == "turn.failed" else None
            if type(event.get("usage")) is dict:  # it is the thread's running total
                run.usage = [Usage(tokens_of(event["usage"]), line=line)]
        elif kind == "turn.started":
            run.lacks_end = True
        elif kind in ("item.started", "item.updated", "item.completed") and type(event.get("item")) is dict:
            _read_exec_item(event["item"], kind == "item.completed", line, run, items)
        else:
            run.add_if_a_call(line, None, event)
    return list(runs.values())


def _read_exec_item(
    item: Json, is_complete: bool, line: int | None, run: RunBuilder, items: dict[object, OpenCall]
) -> None:
    """An item is reported again each time that it changes, and its last state stands."""
    item_id, found = text(item.get("id")), read_item(item, run.place())
    call = items.get(item_id) if item_id else None
    is_another_command = call and found and call.action.script and call.action.script != found.action.script
    if found and (call is None or is_another_command):
        call = run.add_call(line, None, item_id, *found)
    elif found and call:
        call.action = call.action if found.action.is_unrecorded else found.action
    elif call is None:
        call = run.add_if_a_call(line, None, item)
    if call is None:
        return
    call.ending = ending_of(item, is_complete)
    if is_complete:
        items.pop(item_id, None)
    else:
        items[item_id] = call
    if is_complete and item.get("tool") == "spawn_agent" and call.ending is Ending.OK:
        started = item.get("receiver_thread_ids")
        run.children += [
            Child(text(child), None, line) for child in (started if type(started) is list else None) or [None]
        ]
