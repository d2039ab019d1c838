"""Reads one of Codex's rollouts."""

import re
from datetime import timedelta
from functools import partial
from typing import Any

from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.open_call import Ending, OpenCall
from auditctl.kinds.transcript.runtimes import codex_calls as calls
from auditctl.kinds.transcript.values import parsed, text, text_of_blocks
from auditctl.runs.model import Aspect, Child, Rate, Tokens, Usage
from auditctl.validators.pointers import Json, dig, dig_text

_END_EVENTS = ("exec_command_end", "patch_apply_end", "mcp_tool_call_end", "web_search_end")
_UUID_7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
_TIME_DIGITS = 13  # the characters of a UUID of version 7 that are its time


def is_old_header(record: Json) -> bool:
    """Whether a record is the first of a rollout in the layout from before September 2025."""
    return "instructions" in record and "id" in record and "timestamp" in record and "type" not in record


class Rollout:
    """A fork starts with a copy of its parent's history, whose calls and tokens are the parent's and are left out."""

    def __init__(self, notes: Notes) -> None:
        self._run = RunBuilder("codex", notes, calls.TOOLS, (Aspect.BRANCHES, Aspect.MODELS, Aspect.MODES))
        self._records = 0
        self._has_meta = self._is_copy = False
        self._own_ordinal: int | None = None  # of the first line that is not a copy
        self._folder: str | None = None
        self._model: str | None = None
        self._rate: Rate | None = None
        self._total: Tokens | None = None
        self._compaction: tuple[str | None, Tokens] | None = None  # the latest usage record, with its response's id
        self._calls: dict[str | None, OpenCall] = {}
        self._only_ended: dict[str | None, OpenCall] = {}  # the calls that so far have no record but their end
        self._handles: dict[OpenCall, str] = {}  # of each call that asks after a running one
        self._running: dict[str, OpenCall] = {}
        self._end_events: dict[str | None, Ending] = {}
        self._started: dict[OpenCall, Child] = {}

    def is_followed_by(self, record: Json) -> bool:
        """Whether a record starts another rollout that was appended to this one, and is no part of a fork's copy."""
        if record.get("type") != "session_meta" and not is_old_header(record):
            return False
        thread = dig(record, "payload", "id") or record.get("id")
        is_copied = self._records < 2 or (self._is_copy and self._records < 20 and not self._total)
        return self._has_meta and not is_copied and thread not in (self._run.id, self._run.parent)

    def read(self, line: int | None, record: Json) -> None:
        """Take in the next record."""
        run, kind = self._run, record.get("type")
        self._records += 1
        run.last_line = line
        payload = record["payload"] if type(record.get("payload")) is dict else record  # the old layout has bare items
        if kind == "session_meta" or (kind is None and self._records == 1):
            self._read_meta(payload, record)
            return
        time = run.note_time(record.get("timestamp"))
        if self._is_copy and self._is_own(record, payload):
            self._is_copy = False
        if payload.get("type") == "token_count":
            self._count_tokens(payload.get("info"), line, time)
        elif self._is_copy:
            return
        elif kind == "turn_context":
            self._read_context(payload)
        elif kind == "event_msg":
            self._read_event(payload, line, time)
        elif kind == "token_usage_record":
            self._compaction = text(payload.get("response_id")), calls.tokens_of(payload.get("usage"), run)
        elif kind == "compacted":
            self._count_compaction(text(payload.get("compaction_response_id")), line, time)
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
        forked_from = text(meta.get("forked_from_id"))
        run.parent = forked_from or dig_text(spawn, "parent_thread_id") or text(meta.get("parent_thread_id"))
        run.agent = dig_text(spawn, "agent_role") or text(meta.get("agent_role"))
        run.note_branch(dig(meta, "git", "branch"))
        run.note_time(meta.get("timestamp"))
        written = run.note_time(record.get("timestamp"))
        if meta.get("history_base") or re.search(r"[0-9a-f]{12}_[0-9a-f-]{36}\.jsonl", run.notes.path):
            run.part = written or str(record.get("ordinal"))  # the thread goes on from another file
        if type(meta.get("subagent_history_start_ordinal")) is int:
            self._own_ordinal = meta["subagent_history_start_ordinal"]
        self._is_copy = self._own_ordinal is not None or forked_from is not None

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

    def _add_usage(self, amount: Tokens, line: int | None, time: str | None) -> None:
        """Its id is the same in a copy of this file, and another in each further part of the thread."""
        run = self._run
        identity = f"{run.id}/{run.part}/{len(run.usage)}" if run.id else None
        run.usage.append(Usage(amount, self._model, time, line, None, identity, self._rate))

    def _count_tokens(self, info: Any, line: int | None, time: str | None) -> None:
        if type(info) is not dict:
            return
        before, total = self._total, info.get("total_token_usage")
        if type(total) is dict:
            self._total = calls.tokens_of(total, self._run)
        if self._is_copy or (type(total) is dict and self._total == before):
            return
        if type(info.get("last_token_usage")) is dict:
            self._add_usage(calls.tokens_of(info["last_token_usage"], self._run), line, time)
        elif self._total and type(total) is dict:
            self._add_usage(self._total.less(before or Tokens()), line, time)

    def _count_compaction(self, response: str | None, line: int | None, time: str | None) -> None:
        """The running total leaves out the response that made the summary."""
        if response and self._compaction and self._compaction[0] == response:
            self._add_usage(self._compaction[1], line, time)
            self._compaction = None

    def _read_context(self, context: Json) -> None:
        run, approval, sandbox = self._run, context.get("approval_policy"), context.get("sandbox_policy")
        self._folder = text(context.get("cwd")) or self._folder
        self._model = run.note_model(context.get("model")) or self._model
        run.directory = run.directory or self._folder
        if type(approval) is dict:
            approval = next(iter(approval), None)
        modes = text(approval), text(sandbox) or dig_text(sandbox, "type") or dig_text(sandbox, "mode")
        run.modes.update(dict.fromkeys(filter(None, modes)))

    def _read_event(self, event: Json, line: int | None, time: str | None) -> None:
        run, kind = self._run, event.get("type")
        if kind == "task_started":
            run.stopped_by = None
            run.turn += 1
        elif kind == "user_message":
            run.turn += 1
        elif kind == "task_complete":
            run.stopped_by = "an error" if event.get("error") else None
        elif kind == "turn_aborted":
            run.stopped_by = "an interrupt"
        elif kind == "thread_settings_applied":
            tier = dig(event, "thread_settings", "service_tier")
            self._rate = (
                Rate(tier="flex" if tier == "flex" else "priority") if tier in ("priority", "fast", "flex") else None
            )
        elif kind in _END_EVENTS:
            self._read_end(text(event.get("call_id")), event, line, time)
        elif kind == "collab_agent_spawn_end":
            self._note_child(event.get("call_id"), event.get("new_thread_id"), line)
        elif kind == "sub_agent_activity" and event.get("kind") == "started":
            self._note_child(event.get("event_id"), event.get("agent_thread_id"), line)
        elif kind == "item_completed" and type(item := event.get("item")) is dict:
            self._read_completed(item, line, time)
        else:
            run.add_if_a_call(line, time, event)

    def _read_completed(self, item: Json, line: int | None, time: str | None) -> None:
        if item.get("type") == "SubAgentActivity":
            if item.get("kind") == "started":
                self._note_child(item.get("id"), item.get("agent_thread_id"), line)
            return
        self._read_end(text(item.get("id")), item, line, time)
        for thread in calls.started_threads(item):
            self._note_child(item.get("id"), thread, line)

    def _read_end(self, call_id: str | None, end: Json, line: int | None, time: str | None) -> None:
        """Read an end event or a completed item. If no call has its id, as for a script's calls, it is the call."""
        run, output = self._run, text(end.get("aggregated_output")) or ""
        if call_id and call_id in self._calls:
            self._end_events[call_id] = calls.ending_of(end)
            self._calls[call_id].read_output(output)
            return
        if found := calls.read_item(end):
            call = run.add_call(
                line, time, call_id, found.name, found.arguments, folder=self._folder, describe=found.describe
            )
        elif unknown := run.add_if_a_call(line, time, end):
            call = unknown
        else:
            return
        call.end(calls.ending_of(end), output)
        self._only_ended[call_id] = call

    def _read_item(self, item: Json, line: int | None, time: str | None) -> None:
        kind = text(item.get("type")) or ""
        if kind in ("function_call", "custom_tool_call"):
            arguments = parsed(item.get("arguments")) if kind == "function_call" else item.get("input")
            self._add_call(item, calls.full_name(item.get("name"), item.get("namespace")), arguments, line, time)
        elif kind in ("local_shell_call", "tool_search_call"):
            self._add_call(item, kind, item.get("action") or item.get("arguments"), line, time)
        elif kind == "web_search_call":
            self._add_call(item, "web_search", item.get("action"), line, time).ending = calls.ending_of(item)
        elif kind.endswith("_output"):
            self._read_output(item)
        elif kind == "message" and item.get("role") == "user":
            self._read_prompt(text_of_blocks(item.get("content")))
        elif call := self._run.add_if_a_call(line, time, item):
            self._calls[call.id] = call

    def _add_call(self, item: Json, tool: str | None, arguments: Any, line: int | None, time: str | None) -> OpenCall:
        run, call_id = self._run, text(item.get("call_id")) or text(item.get("id"))
        self._drop_end_of(call_id, tool)
        describe = partial(calls.describe, tool or "", arguments)
        call = run.add_call(line, time, call_id, tool, arguments, folder=self._folder, describe=describe)
        self._calls[call.id] = call
        if tool in ("write_stdin", "wait"):
            self._handles[call] = str(dig(arguments, "session_id" if tool == "write_stdin" else "cell_id"))
        elif tool == "spawn_agent":
            self._started[call] = Child(None, dig_text(arguments, "agent_type"), line)
        return call

    def _drop_end_of(self, call_id: str | None, tool: str | None) -> None:
        """A call's own record may follow its end event, which then is no second call. A search's has no id."""
        listed = self._run.calls
        if call_id is None and tool == "web_search" and listed and listed[-1].tool in ("web_search", "WebSearch"):
            call_id = listed[-1].id
        if call_id and (earlier := self._only_ended.pop(call_id, None)) and earlier in listed[-100:]:
            self._end_events[call_id] = earlier.ending
            del listed[len(listed) - 1 - listed[:-101:-1].index(earlier)]

    def _read_output(self, item: Json) -> None:
        call = self._calls.get(text(item.get("call_id")))
        if call is None or call.id is None:
            return
        said = text_of_blocks(dig(item, "output", "content") or item.get("output"))
        ending, handle = calls.read_output(call.tool, said)
        if ending.is_refusal and call.ending in (Ending.OK, Ending.ERROR):  # a later refusal does not undo a call
            return
        asked_after, output = self._handles.pop(call, None), dig_text(parsed(said), "output") or said
        call.end(Ending.OK if handle and asked_after else ending, output)
        # A script may have done anything before it was refused, and a server can answer with any text.
        call.may_have_run = call.tool == "exec" or call.tool.startswith("mcp__")
        if handle and not asked_after:
            self._running[handle] = call
        elif asked_after in self._running and ending in (Ending.OK, Ending.ERROR):
            self._running.pop(asked_after).end(ending, output)
        elif asked_after in self._running:
            self._running[asked_after].read_output(output)
        if call in self._started:
            self._note_child(call.id, dig(parsed(said), "agent_id"), call.line)

    def _note_child(self, call_id: object, thread: object, line: int | None) -> None:
        call, children = self._calls.get(text(call_id)), self._run.children
        if call in self._started:
            self._started[call] = self._started[call]._replace(id=text(thread) or self._started[call].id)
        elif all(child.id is None or child.id != thread for child in children):  # a script started it
            children.append(Child(text(thread), None, line))

    def _read_prompt(self, said: str) -> None:
        """The old layout has the working directory and the modes only inside a message."""
        self._run.turn += not said.startswith("<")
        if said.startswith("<environment_context>") and not self._model:
            values = dict(re.findall(r"<(cwd|approval_policy|sandbox_mode)>([^<]{1,4096})<", said))
            self._read_context({**values, "sandbox_policy": values.get("sandbox_mode")})

    def finish(self) -> RunBuilder:
        """Return the run."""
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
