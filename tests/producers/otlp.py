"""Simulates a traced service that exports GenAI spans as OTLP/JSON."""

import json

from tests.producers.transcripts import MORNING, as_lines, made_up_id

MODEL = "example-model"
USAGE = {"gen_ai.usage.input_tokens": 950, "gen_ai.usage.output_tokens": 50}


def attributes(values):
    return [
        {"key": key, "value": {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}}
        for key, value in values.items()
    ]


class Trace:
    """Each call follows a response of 1,000 tokens. The agent's span comes last, and repeats their sum."""

    def __init__(self, seed=0, agent="support-bot"):
        self.id, self.agent, self.spans, self.responses = made_up_id("trace", seed).replace("-", ""), agent, [], 0
        self.start = int(MORNING.timestamp() + 600 * seed) * 10**9

    def span(self, operation, values, number):
        return {
            "traceId": self.id,
            "spanId": f"{number + 1:016x}",
            "parentSpanId": f"{1:016x}" if number else "",
            "name": operation,
            "startTimeUnixNano": str(self.start + number * 10**9),
            "endTimeUnixNano": str(self.start + (len(self.spans) + 2) * 10**9),
            "attributes": attributes({"gen_ai.operation.name": operation, **values}),
        }

    def call(self, tool, arguments):
        """With arguments of None, their capture is off."""
        self.responses += 1
        self.spans.append(self.span("chat", {"gen_ai.request.model": MODEL, **USAGE}, len(self.spans) + 1))
        values = {"gen_ai.tool.name": tool, "gen_ai.tool.call.id": f"call_{len(self.spans)}"}
        if arguments is not None:
            values["gen_ai.tool.call.arguments"] = json.dumps(arguments)
        self.spans.append(self.span("execute_tool", values, len(self.spans) + 1))
        return self

    def bash(self, command):
        return self.call("run_shell", {"command": command})

    def document(self):
        total = {name: number * self.responses for name, number in USAGE.items()}
        spans = [*self.spans, self.span("invoke_agent", {"gen_ai.agent.name": self.agent, **total}, 0)]
        resource = {"attributes": attributes({"service.name": "helpdesk"})}
        return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}

    def data(self):
        return as_lines([self.document()])


def open_inference(command):
    """One tool's span in the convention of OpenInference, in the layout that Tempo returns."""
    trace = Trace()
    values = {"openinference.span.kind": "TOOL", "tool.name": "bash", "input.value": json.dumps({"command": command})}
    span = trace.span("bash", {}, 0) | {"attributes": attributes(values)}
    return {"batches": [{"resource": {}, "scopeSpans": [{"spans": [span]}]}]}


def decisions(*calls):
    """Claude Code's log events for calls, each of which is its id, its command, the decision and who made it."""
    records = []
    for number, (call_id, command, decision, source) in enumerate(calls):
        said = {"session.id": "logged", "tool_name": "Bash", "tool_use_id": call_id}
        events = [{"event.name": "tool_decision", "decision": decision, "source": source}]
        if decision == "accept":
            parameters = json.dumps({"full_command": command})
            events.append({"event.name": "tool_result", "success": "true", "tool_parameters": parameters})
        time = str(int(MORNING.timestamp() + number) * 10**9)
        for event in events:
            body = {"stringValue": f"claude_code.{event['event.name']}"}
            records.append({"timeUnixNano": time, "body": body, "attributes": attributes(said | event)})
    return {"resourceLogs": [{"resource": {}, "scopeLogs": [{"logRecords": records}]}]}


def answering(seed=3):
    return Trace(seed).call("get_order", {"url": "https://shop.example.com/orders/1001"}).call("reply", {"to": "A"})


def two_runs():
    """One file with two traces. Both call `reply`, and each calls one tool of its own."""
    return b"".join(
        Trace(seed).call(tool, {}).call("reply", {}).data() for seed, tool in enumerate(("refund", "search"))
    )
