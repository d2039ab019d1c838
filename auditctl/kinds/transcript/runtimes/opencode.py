"""Reads OpenCode's exports, its stream of events and its database, in the layouts of versions 1 and 2."""

from collections.abc import Iterable, Iterator
from typing import Any

from auditctl.effects.model import Does
from auditctl.effects.tools import NO_EFFECT, WEB_SEARCH, Tool
from auditctl.kinds.detector import LocalFolder
from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.open_call import Ending, OpenCall
from auditctl.kinds.transcript.runtime import Database, Runtime
from auditctl.kinds.transcript.values import parsed, text, text_of_blocks, time_of_milliseconds, tokens
from auditctl.runs.model import Aspect, Child, Usage
from auditctl.validators.pointers import Json, dig, dig_text

_STARTING_TOOLS = ("task", "subagent")
_TOOLS = {
    **dict.fromkeys(("todowrite", "todoread", "question", "skill", *_STARTING_TOOLS), NO_EFFECT),
    **dict.fromkeys(("bash", "shell"), Tool(command="command", folder="workdir")),
    "read": Tool(reads="filePath path"),
    **dict.fromkeys(("write", "edit", "multiedit"), Tool(writes="filePath path")),
    "grep": Tool(searches="path", patterns="include"),
    "glob": Tool(lists="path", patterns="pattern"),
    "list": Tool(lists="path"),
    **dict.fromkeys(("apply_patch", "patch"), Tool(patch="patchText")),
    "webfetch": Tool(fetches="url", does=Does.FETCH),
    "websearch": WEB_SEARCH,
}
_FROM_A_DATABASE = "from a database"
_REJECTIONS = ("The user rejected permission", "The user declined this tool call")


def _is_export(record: Json) -> bool:
    session = dig_text(record, "info", "id") if "messages" in record else None
    return session is not None and (session.startswith("ses_") or _FROM_A_DATABASE in record)


def _recognises(record: Json) -> bool:
    is_event = "sessionID" in record and "timestamp" in record and ("part" in record or "error" in record)
    return is_event or _is_export(record)


def _ending(state: Json, metadata: Any, is_command: bool) -> Ending:
    status, error = state.get("status"), state.get("error")
    if status == "completed":
        return Ending.ERROR if is_command and dig(metadata, "exit") else Ending.OK
    said = text(error) or dig_text(error, "message") or ""
    if status != "error" or said.startswith(("Tool execution aborted", "Tool execution interrupted")):
        return Ending.UNKNOWN
    is_refused = dig(error, "type") == "permission.rejected"
    if said.startswith("The user has specified a rule which prevents") or (
        is_refused and said.startswith("Permission denied: ")
    ):
        return Ending.DENIED
    return Ending.REJECTED if is_refused or said.startswith(_REJECTIONS) else Ending.ERROR


class _Reader:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._exports: list[_Session] = []
        self._streams: dict[str | None, _Session] = {}

    def read(self, line: int | None, record: Json) -> None:
        if _is_export(record):
            self._exports.append(_Session(self._notes, record["info"]["id"], is_stream=False))
            self._exports[-1].read_export(record)
        elif session := text(record.get("sessionID")):
            if session not in self._streams:
                self._streams[session] = _Session(self._notes, session, is_stream=True)
            self._streams[session].read_event(record, line)

    def finish(self) -> list[RunBuilder]:
        return [session.finish() for session in (*self._exports, *self._streams.values())]


class _Session:
    def __init__(self, notes: Notes, session: str, is_stream: bool) -> None:
        self._run = RunBuilder("opencode", notes, _TOOLS, () if is_stream else (Aspect.MODELS,), session)
        self._is_stream = is_stream
        self._calls: dict[tuple[object, str | None], OpenCall] = {}  # by message and id
        self._children: dict[OpenCall, Child] = {}
        self._usage: dict[object, Usage] = {}

    def read_export(self, export: Json) -> None:
        run, info = self._run, export["info"]
        run.parent, run.agent, run.version = (text(info.get(name)) for name in ("parentID", "agent", "version"))
        run.directory = text(info.get("directory")) or dig_text(info, "location", "directory")
        began = self._note_time(dig(info, "time", "created"))
        for number, message in enumerate(export["messages"] if type(export["messages"]) is list else [None]):
            if type(message) is not dict:
                run.notes.gaps.append((None, "a message is not an object"))
                continue
            head = message["info"] if type(message.get("info")) is dict else message
            created = time_of_milliseconds(dig(head, "time", "created"))
            if not (began and created and created < began):  # a fork's copies keep their old times
                self._read_message(number, head, message.get("parts", message.get("content")))

    def _note_time(self, milliseconds: object) -> str | None:
        return self._run.note_time(time_of_milliseconds(milliseconds))

    def _read_message(self, number: int, head: Json, parts: Any) -> None:
        run, role, time = self._run, head.get("role") or head.get("type"), self._note_time(dig(head, "time", "created"))
        run.turn += role == "user"
        if role != "assistant":
            return
        model = run.note_model(head.get("modelID") or dig(head, "model", "id"))
        run.stopped_by = "a limit" if head.get("finish") == "length" else None
        if head.get("error"):
            run.stopped_by = "an interrupt" if "abort" in str(dig(head, "error", "name")).lower() else "an error"
        counted = len(self._usage)
        for part in parts if type(parts) is list else ():
            if type(part) is dict:
                self._read_part(part, number, model, None, time)
            else:
                run.notes.gaps.append((None, "a part of a message is not an object"))
        if len(self._usage) == counted:
            self._count(object(), head.get("tokens"), model, None, time)

    def read_event(self, event: Json, line: int | None) -> None:
        run, kind, time = self._run, event.get("type"), self._note_time(event.get("timestamp"))
        run.last_line, part = line, event["part"] if type(event.get("part")) is dict else {}
        self._read_part(part, part.get("messageID") if type(part.get("messageID")) is str else None, None, line, time)
        wants_more = kind == "step_finish" and part.get("reason") == "tool-calls"
        was_denied = wants_more and bool(run.calls) and run.calls[-1].ending.is_refusal
        run.stopped_by = "an error" if kind == "error" else None
        if was_denied:
            run.stopped_by = "a denial"
        run.lacks_end = kind not in ("error", "text", "step_finish") or (wants_more and not was_denied)

    def _read_part(self, part: Json, message: object, model: str | None, line: int | None, time: str | None) -> None:
        if part.get("type") == "tool":
            self._read_call(part, message, line, time)
        elif part.get("type") == "step-finish":
            self._count(text(part.get("id")) or object(), part.get("tokens"), model, line, time)
        else:
            self._run.add_if_a_call(line, time, part)

    def _read_call(self, part: Json, message: object, line: int | None, time: str | None) -> None:
        run, call_id, tool = (
            self._run,
            text(part.get("callID")) or text(part.get("id")),
            part.get("tool") or part.get("name"),
        )
        state: Json = part["state"] if type(part.get("state")) is dict else {}
        arguments = state.get("input")
        if type(arguments) is not dict or arguments.keys() == {"redacted"}:
            arguments = None
        if call_id and (message, call_id) in self._calls:
            call = self._calls[message, call_id]
            run.revise(call, arguments)
        else:
            time = time_of_milliseconds(dig(state, "time", "start") or dig(part, "time", "created")) or time
            call = self._calls[message, call_id] = run.add_call(line, time, call_id, tool, arguments)
        metadata = dig(state, "metadata", "metadata") or state.get("metadata")
        ending = _ending(state, metadata, tool in ("bash", "shell"))
        if self._is_stream and ending is Ending.REJECTED:  # `run` refuses every prompt itself
            ending = Ending.DENIED
        call.end(ending, text(state.get("output")) or text_of_blocks(state.get("content")))
        run.turn += tool == "question" or (ending is Ending.REJECTED and "feedback" in str(state.get("error")))
        if tool in _STARTING_TOOLS:
            child = dig_text(metadata, "sessionId") or dig_text(metadata, "sessionID")
            self._children[call] = Child(child, dig_text(arguments, "subagent_type"), line)

    def _count(self, key: object, counted: Any, model: str | None, line: int | None, time: str | None) -> None:
        names = "input", "output", "cache.read", "cache.write", "reasoning", "total"
        given, output, read, written, reasoning, total = self._run.counts(counted, *names)
        if total != given + output + read + written:  # in older versions, the output had the reasoning in it
            output += reasoning
        self._usage[key] = Usage(tokens(given, output, read, written), model, time, line)

    def finish(self) -> RunBuilder:
        self._run.usage = [usage for usage in self._usage.values() if usage.tokens.used]
        self._run.children = [child for call, child in self._children.items() if child.id or not call.ending.is_refusal]
        return self._run


def _from_database(database: Database) -> Iterable[Json] | None:
    """Return each session as its export would be. No other table is read, because some hold credentials."""
    tables = database.tables()
    has_first, has_second = tables >= {"session", "message", "part"}, tables >= {"session_v2", "session_message"}
    return _exports(database, has_first, has_second) if has_first or has_second else None


def _exports(database: Database, has_first: bool, has_second: bool) -> Iterator[Json]:
    migrated = set()
    for session in database.rows("session_v2") if has_second else ():
        migrated.add(session.get("id"))
        rows = sorted(
            database.rows("session_message", session_id=session.get("id")), key=lambda row: _number(row, "seq")
        )
        yield _export(session, [_with(row, type=row.get("type")) for row in rows])
    for session in database.rows("session") if has_first else ():
        if session.get("id") not in migrated:
            rows = list(database.rows("message", session_id=session.get("id")))
            rows.sort(key=lambda row: (_number(row, "time_created"), str(row.get("id"))))
            yield _export(session, [_message(database, row) for row in rows])


def _number(row: Json, column: str) -> int:
    return row[column] if type(row.get(column)) is int else 0


def _with(row: Json, **members: Any) -> Any:
    data = parsed(row.get("data"))
    return {**data, **members} if type(data) is dict else None


def _message(database: Database, row: Json) -> Json | None:
    parts = sorted(database.rows("part", message_id=row.get("id")), key=lambda part: str(part.get("id")))
    info = _with(row)
    return None if info is None else {"info": info, "parts": [_with(part, id=part.get("id")) for part in parts]}


def _export(session: Json, messages: list[Any]) -> Json:
    info = {**session, "parentID": session.get("parent_id"), "time": {"created": session.get("time_created")}}
    return {"info": {**info, "id": str(session.get("id"))}, "messages": messages, _FROM_A_DATABASE: True}


RUNTIME = Runtime(
    "OpenCode",
    _recognises,
    _Reader,
    folders=(
        LocalFolder("XDG_DATA_HOME", (".local/share",), "opencode/opencode*.db"),
        LocalFolder("OPENCODE_DB", (), ""),
    ),
    from_database=_from_database,
)
