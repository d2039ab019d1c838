"""Reads OpenTelemetry traces with GenAI spans, as OTLP/JSON. Each trace is one run."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from auditctl.kinds.transcript import claude_code
from auditctl.kinds.transcript.actions import PATH_ARGUMENTS, UNRECORDED, Action, Place, joined, urls_in
from auditctl.kinds.transcript.builder import (
    Ending,
    Notes,
    OpenCall,
    Records,
    RunBuilder,
    amount,
    parsed,
    text,
    tokens,
    tokens_with_cache_inside,
)
from auditctl.runs.accounts import digest_of
from auditctl.runs.model import Tokens, Usage
from auditctl.validators import times
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

# The names of each part of a usage. Producers write old and new names together, so only the first that is there counts.
_USAGE_NAMES = (
    "input_tokens prompt_tokens",
    "output_tokens completion_tokens",
    "cache_read.input_tokens cache_read_input_tokens",
    "cache_creation.input_tokens cache_write.input_tokens cache_write_input_tokens cache_creation_input_tokens",
)
_CLAUDE_USAGE = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_creation_tokens")
_WRITING_NAME = re.compile(r"(?i)write|edit|create|delete|remove|move|rename|replace|patch|append|insert|save|mkdir")
_DEEPEST_VALUE = 20


@dataclass(slots=True)
class _Trace:
    """A run, and what is kept of its spans until all have been read. Children are usually written before parents."""

    run: RunBuilder
    is_agents: bool = False
    parents: dict[str, str | None] = field(default_factory=dict)  # by span
    usage: dict[str, Usage] = field(default_factory=dict)
    calls: dict[str, OpenCall] = field(default_factory=dict)
    by_call_id: dict[tuple[str, str | None], OpenCall] = field(default_factory=dict)
    verdicts: dict[str | None, Ending] = field(default_factory=dict)  # that a child span gives on its parent's call
    agents: list[tuple[int, str | None, bool]] = field(default_factory=list)  # the start, the name, and if it failed


def read_spans(records: Records, notes: Notes) -> list[RunBuilder]:
    """Return a run for each trace that has a GenAI span."""
    traces: dict[str | None, _Trace] = {}
    for line, record in records:
        for resource in dig_objects(record, "resourceSpans"):
            service = _attributes(resource.get("resource"))
            for scope in dig_objects(resource, "scopeSpans"):
                for span in dig_objects(scope, "spans"):
                    trace_id = _hex_id(span.get("traceId"))
                    trace = traces.get(trace_id) or traces.setdefault(
                        trace_id, _Trace(RunBuilder("otlp", notes, trace_id))
                    )
                    if _read_span(span, line, trace):
                        trace.run.project = trace.run.project or text(service.get("service.name"))
                        version = text(service.get("service.version")) or dig_text(scope, "scope", "version")
                        trace.run.version = trace.run.version or version
    finished = [_finish(trace) for trace in traces.values() if trace.is_agents]
    return sorted(finished, key=lambda run: (run.first is None, run.first))


def _hex_id(value: object) -> str | None:
    """Return an id in hex, as OTLP/JSON has it. A generic protobuf encoder writes base64."""
    written = text(value)
    if written and written.endswith("="):
        with suppress(ValueError):
            return base64.b64decode(written, validate=True).hex()
    return written and written.lower()


def _attributes(holder: Any, member: str = "attributes", depth: int = 0) -> Json:
    pairs = dig_objects(holder, member)
    return {pair["key"]: _value(pair.get("value"), depth) for pair in pairs if type(pair.get("key")) is str}


def _value(value: Any, depth: int) -> Any:
    if type(value) is not dict or not value or depth > _DEEPEST_VALUE:
        return None
    kind, inner = next(iter(value.items()))
    if kind == "arrayValue":
        return [_value(item, depth + 1) for item in dig_objects(inner, "values")]
    if kind == "kvlistValue":
        return _attributes(inner, "values", depth + 1)
    return _integer(inner) if kind == "intValue" else inner


def _integer(value: object) -> int | None:
    """A 64-bit number is written as a string, because a float would lose its last digits."""
    if type(value) is str and re.fullmatch(r"-?[0-9]{1,20}", value):
        return int(value)
    if type(value) is float and value.is_integer():
        return int(value)
    return value if type(value) is int else None


def _time(nanoseconds: object) -> str | None:
    moment = _integer(nanoseconds)
    if moment is None or not 0 < moment < 2**64:
        return None
    return f"{times.iso(moment - moment % times.SECOND)[:19]}.{moment % times.SECOND:09}Z"


def _read_span(span: Json, line: int | None, trace: _Trace) -> bool:
    """Note what a span says, and return True if it is one of an agent's."""
    span_id, parent = _hex_id(span.get("spanId")), _hex_id(span.get("parentSpanId"))
    if span_id is None:
        span_id = f"without an id, {len(trace.parents)}"
    is_repeat, trace.parents[span_id] = span_id in trace.parents, parent  # an exporter's retry repeats spans
    attributes, name, run = _attributes(span), text(span.get("name")) or "", trace.run
    is_gen_ai = any(key.startswith("gen_ai.") for key in attributes)
    if not is_gen_ai and not name.startswith("claude_code."):
        return False
    trace.is_agents = True
    run.last_line = line
    time = run.note_time(_time(span.get("startTimeUnixNano")))
    run.note_time(_time(span.get("endTimeUnixNano")))
    operation = attributes.get("gen_ai.operation.name")
    has_failed = dig(span, "status", "code") in (2, "STATUS_CODE_ERROR") or "error.type" in attributes
    model = text(attributes.get("gen_ai.response.model")) or text(attributes.get("gen_ai.request.model"))
    if model:
        run.models[model] = None
    if (spent := _tokens(name, attributes)) is not None:
        trace.usage[span_id] = Usage(spent, model, time, line, None, f"{run.id}/{span_id}")
    run.agent = run.agent or text(attributes.get("gen_ai.agent.name"))
    if operation in ("invoke_agent", "invoke_workflow"):
        start = _integer(span.get("startTimeUnixNano")) or 0
        trace.agents.append((start, text(attributes.get("gen_ai.agent.name")), has_failed))
    if operation == "execute_tool" or name == "claude_code.tool":
        call = _read_call(span, span_id, attributes, line, time, trace)
        if call and call.ending is not Ending.ERROR:
            call.ending = Ending.ERROR if has_failed else Ending.OK
    elif name == "claude_code.tool.blocked_on_user" and attributes.get("decision") == "reject":
        trace.verdicts[parent] = Ending.DENIED if attributes.get("source") in ("config", "hook") else Ending.REJECTED
    elif name == "claude_code.tool.execution" and (has_failed or attributes.get("success") in (False, "false")):
        trace.verdicts.setdefault(parent, Ending.ERROR)
    if not is_repeat:
        _read_rejections(span, line, run)
    return True


def _tokens(name: str, attributes: Json) -> Tokens | None:
    if name == "claude_code.llm_request" and "input_tokens" in attributes:
        return tokens(*(amount(_integer(attributes.get(key))) for key in _CLAUDE_USAGE))
    parts = []
    for names in _USAGE_NAMES:
        values = (_integer(attributes.get(f"gen_ai.usage.{name}")) for name in names.split())
        parts.append(next((value for value in values if value is not None), None))
    return tokens_with_cache_inside(*map(amount, parts)) if any(part is not None for part in parts) else None


def _events(span: Json, name: str) -> Iterator[tuple[Json, Json]]:
    return ((event, _attributes(event)) for event in dig_objects(span, "events") if event.get("name") == name)


def _read_rejections(span: Json, line: int | None, run: RunBuilder) -> None:
    """pydantic-ai writes no span for a call that a person rejected, but an event on a later one."""
    for event, said in _events(span, "pydantic_ai.approval.decision"):
        if said.get("pydantic_ai.approval.approved") is False:
            time, tool = _time(event.get("timeUnixNano")), said.get("gen_ai.tool.name")
            run.add_call(line, time, said.get("gen_ai.tool.call.id"), tool, UNRECORDED, None).ending = Ending.REJECTED


def _read_call(
    span: Json, span_id: str, attributes: Json, line: int | None, time: str | None, trace: _Trace
) -> OpenCall | None:
    run, call_id = trace.run, text(attributes.get("gen_ai.tool.call.id"))
    tool = text(attributes.get("gen_ai.tool.name")) or text(attributes.get("tool_name"))
    if tool == "(merged tools)":  # ADK's wrapper around parallel calls, which have spans of their own
        return None
    if call_id in (None, "<not specified>"):
        call_id = span_id
    if span.get("name") == "claude_code.tool":
        recorded = {"command": attributes.get("full_command"), "file_path": attributes.get("file_path")}
        arguments = {name: value for name, value in recorded.items() if value is not None} or None
        action = claude_code.action_of(tool, arguments, run.place())
    else:
        arguments = _arguments(span, attributes)
        action = _guess_action(tool or "", arguments, run.place())
    # A client and a server each write a span for one call, and only one of them may have its arguments.
    call = trace.by_call_id.get((call_id or "", tool))
    if call and call.action.is_unrecorded and arguments is not None:
        call.action, call.arguments = action, arguments if run.notes.keeps_arguments else digest_of(arguments)
    elif call is None or (arguments is not None and digest_of(call.arguments) != digest_of(arguments)):
        call = trace.by_call_id[call_id or "", tool] = run.add_call(line, time, call_id, tool, action, arguments)
    trace.calls[span_id] = call
    return call


def _arguments(span: Json, attributes: Json) -> Any:
    places = attributes.get("gen_ai.tool.call.arguments"), attributes.get("gcp.vertex.agent.tool_call_args")
    in_events = (said.get("content") for _, said in _events(span, "gen_ai.tool.message"))
    return parsed(next((value for value in (*places, *in_events) if value is not None), None))


def _guess_action(tool: str, arguments: Any, place: Place) -> Action:
    """Nothing in a span marks a command or a path, so the names of the arguments and of the tool must do."""
    if type(arguments) is not dict:  # also arguments that were cut short, or replaced with a placeholder
        patch = place.patch(text(arguments) or "")
        return patch if patch.writes else UNRECORDED
    named = place.plain(map(arguments.get, PATH_ARGUMENTS))
    files = Action(writes=named) if _WRITING_NAME.search(tool) else Action(reads=named)
    patches = [place.patch(value) for value in arguments.values() if type(value) is str and "*** " in value]
    found = [Action(urls=urls_in(arguments)), files, *patches]
    for command in filter(None, map(arguments.get, ("command", "cmd"))):
        # A list may be the words of one command, or several commands.
        is_several = type(command) is list and any(type(one) is not str or " " in one for one in command[:1])
        found += [place.command(dig(one, "command") or one) for one in (command if is_several else [command])]
    return joined(found)


def _finish(trace: _Trace) -> RunBuilder:
    run = trace.run
    # A span may repeat or add up the usage of those below it, so only the lowest count.
    above: set[str | None] = set()
    for span_id in trace.usage:
        parent = trace.parents.get(span_id)
        while parent is not None and parent != span_id and parent not in above:
            above.add(parent)
            parent = trace.parents.get(parent)
    run.usage = [usage for span_id, usage in trace.usage.items() if span_id not in above]
    for span_id, call in trace.calls.items():
        call.ending = trace.verdicts.get(span_id, call.ending)
    run.calls.sort(key=lambda call: (call.time is None, call.time or ""))
    if trace.agents:
        _, name, has_failed = min(trace.agents, key=lambda agent: agent[0])
        run.agent, run.stopped_by = name or run.agent, "an error" if has_failed else None
    return run
