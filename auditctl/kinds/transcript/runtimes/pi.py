"""Reads pi's sessions. Their entries form a tree, but what ran on a branch that was left still ran."""

import re
from functools import partial
from typing import Any

from auditctl.effects.tools import OTHER_LANGUAGE, Tool
from auditctl.kinds.detector import LocalFolder
from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.open_call import Ending, OpenCall
from auditctl.kinds.transcript.runtime import BySession, Runtime
from auditctl.kinds.transcript.values import text, text_of_blocks, tokens
from auditctl.runs.model import Aspect, Rate, Usage
from auditctl.validators import times
from auditctl.validators.pointers import Json, dig, dig_objects

_TOOLS = {
    "bash": Tool(command="command", folder="cwd"),
    "powershell": Tool(obstacle=OTHER_LANGUAGE),
    "codemode": Tool(obstacle="it is a script, which can compute any command"),
    "read": Tool(reads="path"),
    "grep": Tool(searches="path", patterns="glob"),
    "find": Tool(lists="path", patterns="pattern"),
    "ls": Tool(lists="path"),
    **dict.fromkeys(("write", "edit"), Tool(writes="path")),
}
_WHOLE_TEXTS = {
    "Tool execution was blocked": Ending.DENIED,
    "Dangerous command blocked (no UI for confirmation)": Ending.DENIED,
    "Blocked by user": Ending.REJECTED,
    "Operation aborted": Ending.UNKNOWN,
}
_NESTED_ENDINGS = {"ok": Ending.OK, "error": Ending.ERROR}
_EVENTS = ("agent_start", "agent_end", "turn_start", "turn_end", "message_start", "message_end", "tool_execution_start")


def _is_header(record: Json) -> bool:
    return record.get("type") == "session" and record.keys() >= {"id", "timestamp", "cwd"}


def _session_of(record: Json) -> str | None:
    return str(record["id"]) if _is_header(record) else None


class _Session:
    def __init__(self, notes: Notes, header: Json) -> None:
        self._run = run = RunBuilder("pi", notes, _TOOLS, (Aspect.MODELS,), text(header["id"]))
        run.directory, self._began = text(header["cwd"]), run.note_time(header["timestamp"])
        if parent_file := text(header.get("parentSession")):  # it is a path, and is never opened
            run.parent = re.split(r"[/\\]", parent_file)[-1].partition("_")[2].removesuffix(".jsonl") or None
        self._is_fork, self._has_events = parent_file is not None, False
        self._seen: set[str] = set()
        self._calls: dict[str | None, OpenCall] = {}

    def read(self, line: int | None, entry: Json) -> None:
        run, kind, identity = self._run, entry.get("type"), text(entry.get("id"))
        run.last_line = line
        if kind in _EVENTS and not self._has_events:
            self._has_events = True
            run.notes.gaps.append(
                (line, "this is an event of `pi --mode json`, which is not read; give the session's file")
            )
        if identity in self._seen or self._is_copied(text(entry.get("timestamp"))):
            return
        self._seen.update(filter(None, [identity]))
        time, message = run.note_time(entry.get("timestamp")), entry.get("message")
        if kind == "message" and type(message) is dict:
            self._read_message(message, line, time)
        elif kind in ("usage", "compaction", "branch_summary"):
            self._add_usage(entry.get("usage"), run.note_model(entry.get("model")), line, time)
        else:
            run.add_if_a_call(line, time, entry)

    def _is_copied(self, time: str | None) -> bool:
        """A fork starts with its parent's entries, which keep their old times."""
        if not (self._is_fork and self._began and time and times.is_time(time)):
            return False
        return times.parse_time(time) < times.parse_time(self._began)

    def _read_message(self, message: Json, line: int | None, time: str | None) -> None:
        run, role = self._run, message.get("role")
        if role == "user":
            run.turn += 1
        elif role == "toolResult":
            self._read_result(message, line, time)
            self._add_usage(message.get("usage"), None, line, time)
        elif role == "assistant":
            self._add_usage(message.get("usage"), run.note_model(message.get("model")), line, time)
            reason = message.get("stopReason")
            run.stopped_by = "a limit" if reason == "length" else None
            if reason in ("error", "aborted"):
                run.stopped_by = "an error" if reason == "error" else "an interrupt"
            for block in dig_objects(message, "content"):
                if block.get("type") == "toolCall":
                    call = run.add_call(line, time, block.get("id"), block.get("name"), block.get("arguments"))
                    self._calls[call.id] = call
                else:
                    run.add_if_a_call(line, time, block)

    def _read_result(self, message: Json, line: int | None, time: str | None) -> None:
        run, said = self._run, text_of_blocks(message.get("content"))
        if call := self._calls.pop(text(message.get("toolCallId")), None):
            ending = Ending.UNKNOWN if said.rpartition("\n")[2] == "Command aborted" else Ending.ERROR
            call.end(_WHOLE_TEXTS.get(said, ending) if message.get("isError") else Ending.OK, said)
        for nested in dig_objects(message, "nestedCalls", "calls"):
            inner = run.add_call(line, time, nested.get("id"), nested.get("name"), nested.get("arguments"))
            inner.end(_NESTED_ENDINGS.get(text(nested.get("status")) or "", Ending.UNKNOWN))
        if dig(message, "nestedCalls", "complete") is False:
            run.unlisted.append(line or 1)

    def _add_usage(self, usage: Any, model: str | None, line: int | None, time: str | None) -> None:
        *parts, for_an_hour = self._run.counts(usage, "input", "output", "cacheRead", "cacheWrite", "cacheWrite1h")
        if any(parts):
            self._run.usage.append(
                Usage(tokens(*parts), model, time, line, rate=Rate(for_an_hour) if for_an_hour else None)
            )

    def finish(self) -> RunBuilder:
        return self._run


RUNTIME = Runtime(
    "pi",
    _is_header,
    partial(BySession, _session_of, _Session),
    folders=(
        LocalFolder("PI_CODING_AGENT_DIR", (".pi/agent",), "sessions"),
        LocalFolder("PI_CODING_AGENT_SESSION_DIR", (), ""),
    ),
)
