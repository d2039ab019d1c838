"""Reads OpenTelemetry traces of agents, as OTLP/JSON. Each trace is one run."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from auditctl.effects.model import Action
from auditctl.effects.places import Site
from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.open_call import Ending, OpenCall
from auditctl.kinds.transcript.runtime import Runtime
from auditctl.kinds.transcript.runtimes import otlp_values as values
from auditctl.kinds.transcript.runtimes.otlp_logs import Logs
from auditctl.kinds.transcript.runtimes.otlp_values import attributes_of, first_of, hex_id, time_of
from auditctl.kinds.transcript.values import parsed, text, tokens, tokens_with_cache_inside
from auditctl.runs.accounts import digest_of
from auditctl.runs.model import Aspect, Rate, Tokens, Usage
from auditctl.runs.sums import spans_above
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

# The names of each part of a usage. Producers write old and new names together, so only the first that is there counts.
_USAGE_NAMES = (
    ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    (
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
        "llm.token_count.prompt_details.cache_read",
    ),
    (
        *("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_write.input_tokens"),
        *("gen_ai.usage.cache_write_input_tokens", "gen_ai.usage.cache_creation_input_tokens"),
        "llm.token_count.prompt_details.cache_write",
    ),
)
_CLAUDE_USAGE = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_creation_tokens")
_AGENT_ATTRIBUTES = ("gen_ai.", "openinference.span.kind", "ai.toolCall.", "traceloop.span.kind")
_NAMES = ("gen_ai.tool.name", "tool_name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_IDS = ("gen_ai.tool.call.id", "tool.id", "ai.toolCall.id")
_ARGUMENTS = (
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "input.value",
    "traceloop.entity.input",
)
_RESULTS = ("gen_ai.tool.call.result", "output.value", "ai.toolCall.result")
_REQUESTED_NAME = re.compile(r"(llm\.output_messages\.\d+\.message\.tool_calls\.\d+\.tool_call)\.function\.name")
_ASKS_FOR_A_TOOL = ("tool_call", "tool_calls", "tool-calls", "tool_use", "function_call")


def _resources(record: Json) -> list[Json]:
    """Trace stores give the same spans in wrappers of their own."""
    places = ("resourceSpans",), ("batches",), ("trace", "resourceSpans"), ("result", "resourceSpans")
    return [resource for place in places for resource in dig_objects(record, *place)]


def _recognises(record: Json) -> bool:
    if "resourceSpans" in record or "resourceLogs" in record or "resourceMetrics" in record:
        return True
    return ("batches" in record or "trace" in record or "result" in record) and bool(_resources(record))


class _Asked(NamedTuple):
    """A call that a model asked for. It is listed if no span records it."""

    id: str | None
    tool: str | None
    arguments: Any
    line: int | None
    time: str | None


@dataclass(slots=True)
class _Trace:
    """A run, and what is kept of its spans until all have been read. Children are usually written before parents."""

    run: RunBuilder
    is_agents: bool = False
    spans: set[str] = field(default_factory=set)
    usage: dict[str, Usage] = field(default_factory=dict)
    calls: dict[str, OpenCall] = field(default_factory=dict)  # by span
    by_call_id: dict[tuple[str | None, str | None], OpenCall] = field(default_factory=dict)
    verdicts: dict[str, Ending] = field(default_factory=dict)  # that a child span gives on its parent's call
    approved: set[str] = field(default_factory=set)  # the spans whose call a person approved
    agents: list[tuple[int, str | None, bool]] = field(default_factory=list)  # the start, the name, and if it failed
    asked: dict[object, _Asked] = field(default_factory=dict)
    hints: list[_Asked] = field(default_factory=list)  # the responses that only say that they asked for some tool


class _Reader:
    def __init__(self, notes: Notes) -> None:
        self._notes, self._logs = notes, Logs(notes)
        self._traces: dict[str | None, _Trace] = {}
        self._answered: set[str | None] = set()  # the ids of the calls whose response a model was given

    def read(self, line: int | None, record: Json) -> None:
        if record.get("status") == "PARTIAL":
            self._notes.gaps.append((line, "the trace store says that it left spans out"))
        for resource in _resources(record):
            service = attributes_of(resource.get("resource"))
            for scope in dig_objects(resource, "scopeSpans") + dig_objects(resource, "instrumentationLibrarySpans"):
                version = text(service.get("service.version")) or dig_text(scope, "scope", "version")
                for span in dig_objects(scope, "spans"):
                    trace = self._trace_of(span)
                    if self._read_span(span, line, trace):
                        trace.run.project = trace.run.project or text(service.get("service.name"))
                        trace.run.version = trace.run.version or version
        for resource in dig_objects(record, "resourceLogs"):
            service = attributes_of(resource.get("resource"))
            for scope in dig_objects(resource, "scopeLogs"):
                for event in dig_objects(scope, "logRecords"):
                    self._logs.read(event, service, line)

    def _trace_of(self, span: Json) -> _Trace:
        trace_id = hex_id(span.get("traceId"))
        if trace_id not in self._traces:
            part = hex_id(span.get("spanId")) or ""  # a trace may be split over several files
            self._traces[trace_id] = _Trace(RunBuilder("otlp", self._notes, {}, (Aspect.MODELS,), trace_id, part=part))
        return self._traces[trace_id]

    def _read_span(self, span: Json, line: int | None, trace: _Trace) -> bool:
        """Note what a span says, and return True if it is one of an agent's."""
        run, own_id = trace.run, hex_id(span.get("spanId")) or f"without an id, {len(trace.spans)}"
        key, parent = f"{run.id}/{own_id}", f"{run.id}/{hex_id(span.get('parentSpanId')) or ''}"
        is_repeat = key in trace.spans  # an exporter's retry repeats spans
        trace.spans.add(key)
        run.span_parents[key] = parent
        attributes, name = attributes_of(span), text(span.get("name")) or ""
        has_calls = not is_repeat and _read_events(span, line, run)
        if not (
            has_calls or name.startswith("claude_code.") or any(one.startswith(_AGENT_ATTRIBUTES) for one in attributes)
        ):
            return False
        trace.is_agents, run.last_line = True, line
        time = run.note_time(time_of(span.get("startTimeUnixNano")))
        run.note_time(time_of(span.get("endTimeUnixNano")))
        has_failed = dig(span, "status", "code") in (2, "STATUS_CODE_ERROR") or "error.type" in attributes
        sort = _sort_of(name, attributes)
        model = run.note_model(first_of(attributes, "gen_ai.response.model", "gen_ai.request.model", "llm.model_name"))
        if (spent := _tokens(name, attributes, run)) is not None:
            rate = Rate(surcharges=("fast",)) if attributes.get("speed") == "fast" else None
            trace.usage[key] = Usage(
                spent, model, time, line, None, key, Rate(largest_input=0) if sort == "agent" else rate
            )
        agent = text(first_of(attributes, "gen_ai.agent.name", "agent.name"))
        run.agent = run.agent or agent
        if sort == "agent":
            trace.agents.append((values.integer(span.get("startTimeUnixNano")) or 0, agent, has_failed))
        elif sort == "tool" and (call := _read_call(span, own_id, attributes, line, time, trace)):
            trace.calls[key] = call
            ending = Ending.ERROR if has_failed or call.ending is Ending.ERROR else Ending.OK
            call.end(ending, text(first_of(attributes, *_RESULTS)) or "")
        elif name.startswith("claude_code.tool."):
            _read_verdict(name, attributes, has_failed, parent, trace)
        if sort != "tool" and not is_repeat:
            self._read_messages(attributes, line, time, trace)
        return True

    def _read_messages(self, attributes: Json, line: int | None, time: str | None, trace: _Trace) -> None:
        asked = [
            _Asked(
                text(part.get("id")),
                text(part.get("name")),
                parsed(part.get("arguments") or part.get("server_tool_call")),
                line,
                time,
            )
            for part in _parts(attributes.get("gen_ai.output.messages"))
            if part.get("type") in ("tool_call", "server_tool_call")
        ]
        for prefix in (match[1] for match in map(_REQUESTED_NAME.fullmatch, attributes) if match):
            names = (attributes.get(f"{prefix}.{member}") for member in ("id", "function.name", "function.arguments"))
            call_id, tool, arguments = names
            asked.append(_Asked(text(call_id), text(tool), parsed(arguments), line, time))
        trace.asked.update({one.id or (one.tool, digest_of(one.arguments)): one for one in asked})
        messages = (attributes.get(f"gen_ai.{side}.messages") for side in ("input", "output"))
        responses = (
            part for one in messages for part in _parts(one) if str(part.get("type")).endswith("call_response")
        )
        self._answered.update(text(part.get("id")) for part in responses)
        self._answered.update(text(value) for key, value in attributes.items() if key.endswith("message.tool_call_id"))
        reasons = parsed(attributes.get("gen_ai.response.finish_reasons"))
        if any(reason in _ASKS_FOR_A_TOOL for reason in (reasons if type(reasons) is list else [reasons])):
            trace.hints.append(_Asked(None, "tool_call", None, line, time))

    def finish(self) -> list[RunBuilder]:
        traces = [trace for trace in self._traces.values() if trace.is_agents]
        # A call that had to wait for its approval is asked for in one trace, and runs or is rejected in the next.
        spanned = {call.id: call for trace in traces for call in trace.run.calls}
        for trace in traces:
            self._add_unspanned_calls(trace, spanned)
            _finish(trace)
        runs = [trace.run for trace in traces]
        for run in self._logs.runs.values():
            for logged in (call for call in run.calls if call.id and call.id in spanned):
                spanned[logged.id].approver = logged.approver
            only_logged = [call for call in run.calls if not call.id or call.id not in spanned]
            if only_logged or not traces:
                runs.append(run)
            if len(only_logged) < len(run.calls):
                for trace in traces:
                    trace.run.recorded = (Aspect.MODELS, Aspect.APPROVERS)
            run.calls = only_logged
        return sorted(runs, key=lambda run: (run.first is None, run.first))

    def _add_unspanned_calls(self, trace: _Trace, spanned: dict[str | None, OpenCall]) -> None:
        """Some producers give a tool's span another id than the model gave its call, so a name is a match too."""
        run = trace.run
        unclaimed = Counter(call.tool for call in run.calls if call.id not in trace.asked)
        for asked in trace.asked.values():
            if asked.id and asked.id in spanned:
                continue
            if unclaimed[asked.tool or ""]:
                unclaimed[asked.tool or ""] -= 1
                continue
            describe = partial(values.guess_action, asked.tool or "", asked.arguments)
            call = run.add_call(asked.line, asked.time, asked.id, asked.tool, asked.arguments, describe=describe)
            call.ending = Ending.OK if asked.id and asked.id in self._answered else Ending.UNKNOWN
        for hint in trace.hints if not run.calls and not trace.asked and not self._logs.runs else ():
            run.add_call(hint.line, hint.time, None, hint.tool, None)
            run.unlisted.append(hint.line or 1)


def _sort_of(name: str, attributes: Json) -> str | None:
    """Say whether a span is a tool's or an agent's, in whichever convention it is written."""
    marks = (attributes.get(key) for key in ("gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind"))
    sorts = {mark.lower() for mark in marks if type(mark) is str}
    if sorts & {"execute_tool", "tool"} or name == "claude_code.tool" or "ai.toolCall.name" in attributes:
        return "tool"
    return "agent" if sorts & {"invoke_agent", "invoke_workflow", "agent"} else None


def _tokens(name: str, attributes: Json, run: RunBuilder) -> Tokens | None:
    if name == "claude_code.llm_request" and "input_tokens" in attributes:
        return tokens(*run.counts(attributes, *_CLAUDE_USAGE))
    parts = [first_of(attributes, *names) for names in _USAGE_NAMES]
    return tokens_with_cache_inside(*map(run.count, parts)) if any(part is not None for part in parts) else None


def _parts(messages: Any) -> Iterator[Json]:
    for message in dig_objects({"messages": parsed(messages)}, "messages"):
        yield from dig_objects(message, "parts")


def _read_events(span: Json, line: int | None, run: RunBuilder) -> bool:
    """Add the calls that are only an event on some span, and return True if there are any."""
    listed = len(run.calls)
    for event in dig_objects(span, "events"):
        said, time = attributes_of(event), time_of(event.get("timeUnixNano"))
        if said.get("pydantic_ai.approval.approved") is False:  # a call that a person rejected has no span
            run.add_call(line, time, said.get("gen_ai.tool.call.id"), said.get("gen_ai.tool.name"), None).end(
                Ending.REJECTED
            )
        elif "codex.tool_result" in (said.get("event.name"), event.get("name")):
            tool, arguments = text(said.get("tool_name")) or "", parsed(said.get("arguments"))
            describe = partial(values.describe_for_codex, tool, arguments)
            call = run.add_call(line, time, said.get("call_id"), tool, arguments, describe=describe)
            call.end(Ending.ERROR if said.get("success") in (False, "false") else Ending.OK)
    return len(run.calls) > listed


def _read_verdict(name: str, attributes: Json, has_failed: bool, parent: str, trace: _Trace) -> None:
    """Claude Code says what came of a call in the spans below the call's own."""
    source = text(attributes.get("source")) or ""
    if name == "claude_code.tool.blocked_on_user" and attributes.get("decision") == "reject":
        trace.verdicts[parent] = Ending.DENIED if source in ("config", "hook") else Ending.REJECTED
    elif (
        name == "claude_code.tool.blocked_on_user"
        and attributes.get("decision") == "accept"
        and source.startswith("user_")
    ):
        trace.approved.add(parent)
    elif name == "claude_code.tool.execution" and (has_failed or attributes.get("success") in (False, "false")):
        trace.verdicts.setdefault(parent, Ending.ERROR)


def _read_call(
    span: Json, span_id: str, attributes: Json, line: int | None, time: str | None, trace: _Trace
) -> OpenCall | None:
    run, call_id, tool = trace.run, text(first_of(attributes, *_IDS)), text(first_of(attributes, *_NAMES))
    if tool is None and "openinference.span.kind" in attributes:
        tool = text(span.get("name"))
    if tool == "(merged tools)":  # ADK's wrapper around parallel calls, which have spans of their own
        return None
    if call_id in (None, "<not specified>"):
        call_id = span_id
    read: Callable[[str, Any, Site], Action] = values.guess_action
    if span.get("name") == "claude_code.tool":
        recorded = {"command": attributes.get("full_command"), "file_path": attributes.get("file_path")}
        arguments = {name: value for name, value in recorded.items() if value is not None} or None
        read = values.describe_for_claude
    else:
        arguments = _arguments(span, attributes)
    describe = partial(read, tool or "", arguments)
    # A client and a server each write a span for one call, and only one of them may have its arguments.
    call = trace.by_call_id.get((call_id, tool))
    if call and digest_of(call.arguments) == digest_of(None):
        run.revise(call, arguments, describe)
    elif call is None or (arguments is not None and digest_of(call.arguments) != digest_of(arguments)):
        call = trace.by_call_id[call_id, tool] = run.add_call(line, time, call_id, tool, arguments, describe=describe)
    return call


def _arguments(span: Json, attributes: Json) -> Any:
    events = (
        attributes_of(event) for event in dig_objects(span, "events") if event.get("name") == "gen_ai.tool.message"
    )
    given = first_of(attributes, *_ARGUMENTS)
    arguments = parsed(next((said.get("content") for said in events), None) if given is None else given)
    # Some producers record a call of a Python function, with the tool's own arguments inside.
    inner = dig(arguments, "kwargs") or dig(arguments, "inputs")
    is_wrapped = type(arguments) is dict and "kwargs" in arguments
    if is_wrapped and arguments.get("args"):
        return (
            arguments["args"][0]
            if type(arguments["args"]) is list and len(arguments["args"]) == 1 and not inner
            else None
        )
    return inner if is_wrapped and type(inner) is dict else arguments


def _finish(trace: _Trace) -> None:
    run = trace.run
    above = spans_above(trace.usage, run.span_parents)
    run.usage = [usage for span, usage in trace.usage.items() if span not in above]
    for span, call in trace.calls.items():
        call.ending = trace.verdicts.get(span, call.ending)
        call.approver = "user" if span in trace.approved else None
    run.calls.sort(key=lambda call: (call.time is None, call.time or ""))
    if trace.agents:
        _, name, has_failed = min(trace.agents, key=lambda agent: agent[0])
        run.agent, run.stopped_by = name or run.agent, "an error" if has_failed else None


_OF_SPANS = (b'"spans"', b'tool_decision"', b'tool_result"')
_OF_AN_AGENT = (
    b'"claude_code.',
    b'tool_decision"',
    b'tool_result"',
    *(f'"{name}'.encode() for name in _AGENT_ATTRIBUTES),
)
RUNTIME = Runtime("OpenTelemetry", _recognises, _Reader, marks=(_OF_SPANS, _OF_AN_AGENT))
