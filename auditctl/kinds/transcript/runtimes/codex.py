"""Reads Codex's rollouts, old and new, and the events of `codex exec --json`."""

from auditctl.kinds.detector import LocalFolder
from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.open_call import OpenCall
from auditctl.kinds.transcript.runtime import Runtime
from auditctl.kinds.transcript.runtimes.codex_calls import TOOLS, ending_of, read_item, started_threads, tokens_of
from auditctl.kinds.transcript.runtimes.codex_rollout import Rollout, is_old_header
from auditctl.kinds.transcript.values import text
from auditctl.runs.accounts import digest_of
from auditctl.runs.model import Child, Rate, Usage
from auditctl.validators.pointers import Json

_ROLLOUT_RECORDS = ("session_meta", "turn_context", "response_item", "event_msg")
_ITEM_EVENTS = ("item.started", "item.updated", "item.completed")
_STREAM_EVENTS = ("thread.started", "turn.started", "turn.completed", "turn.failed", *_ITEM_EVENTS)


def _recognises(record: Json) -> bool:
    kind = record.get("type")
    if kind in _ROLLOUT_RECORDS:
        return "payload" in record
    if kind in _STREAM_EVENTS:
        return "thread_id" in record or "item" in record or "usage" in record
    return is_old_header(record)


class _Reader:
    """Several rollouts or streams may have been appended to one file."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._rollouts: list[Rollout] = []
        self._streams: dict[str | None, _Stream] = {}
        self._current: Rollout | _Stream | None = None

    def read(self, line: int | None, record: Json) -> None:
        kind, current = record.get("type"), self._current
        if kind == "thread.started" or (kind in _STREAM_EVENTS and not isinstance(current, _Stream)):
            thread = text(record.get("thread_id")) if kind == "thread.started" else next(reversed(self._streams), None)
            if thread not in self._streams:
                self._streams[thread] = _Stream(self._notes, thread)
            self._current = self._streams[thread]
        elif kind in _ROLLOUT_RECORDS or is_old_header(record):
            if not self._rollouts or self._rollouts[-1].is_followed_by(record):
                self._rollouts.append(Rollout(self._notes))
            self._current = self._rollouts[-1]
        if self._current:
            self._current.read(line, record)

    def finish(self) -> list[RunBuilder]:
        return [rollout.finish() for rollout in self._rollouts] + [stream.finish() for stream in self._streams.values()]


class _Stream:
    """One thread in the output of `codex exec --json`, which records no time, model, directory or mode."""

    def __init__(self, notes: Notes, thread: str | None) -> None:
        self._run = RunBuilder("codex", notes, TOOLS, id=thread, lacks_end=True)
        self._items: dict[str | None, OpenCall] = {}  # those that have not completed
        self._first_wait: Child | None = None

    def read(self, line: int | None, event: Json) -> None:
        run, kind = self._run, event.get("type")
        run.last_line = line
        if kind == "thread.started":
            run.lacks_end, self._items = True, {}  # the ids of items start anew
        elif kind == "turn.started":
            run.lacks_end = True
            run.turn += 1
        elif kind in ("turn.completed", "turn.failed"):
            run.lacks_end, run.stopped_by = False, "an error" if kind == "turn.failed" else None
            self._read_total(event, line)
        elif kind in _ITEM_EVENTS and type(event.get("item")) is dict:
            self._read_item(event["item"], kind == "item.completed", line)
        else:
            run.add_if_a_call(line, None, event)

    def _read_total(self, event: Json, line: int | None) -> None:
        """The usage is the thread's running total. One that goes down has been started anew."""
        usage = self._run.usage
        if type(event.get("usage")) is dict:
            total = Usage(tokens_of(event["usage"], self._run), line=line, rate=Rate(largest_input=0))
            if usage and total.tokens.used >= usage[-1].tokens.used:
                usage.pop()
            usage.append(total)

    def _read_item(self, item: Json, is_complete: bool, line: int | None) -> None:
        """An item is reported again each time that it changes, and its last state stands."""
        run, item_id, found = self._run, text(item.get("id")), read_item(item)
        call = self._items.pop(item_id, None) if item_id else None
        is_another_command = (
            call and found and item.get("command") and digest_of(call.arguments) != digest_of(found.arguments)
        )
        if found and (call is None or is_another_command):
            call = run.add_call(line, None, item_id, found.name, found.arguments, describe=found.describe)
        elif found and call and not found.describe(call.site).is_unrecorded:
            run.revise(call, found.arguments, found.describe)
        call = call or run.add_if_a_call(line, None, item)
        if call is None:
            return
        call.end(ending_of(item, is_complete), text(item.get("aggregated_output")) or "")
        if is_complete:
            run.children += [Child(thread, None, line) for thread in started_threads(item)]
        else:
            self._items[item_id] = call
        if item.get("type") == "collab_tool_call" and item.get("tool") in ("wait", "wait_agent"):
            self._first_wait = self._first_wait or Child(None, None, line)

    def finish(self) -> RunBuilder:
        # With some tools a stream does not show that a sub-agent was started, but only that it was waited for.
        if self._first_wait and not self._run.children:
            self._run.children.append(self._first_wait)
        return self._run


RUNTIME = Runtime(
    "Codex",
    _recognises,
    _Reader,
    folders=tuple(LocalFolder("CODEX_HOME", (".codex",), name) for name in ("sessions", "archived_sessions")),
)
