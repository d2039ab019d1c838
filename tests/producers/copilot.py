"""Simulates the `events.jsonl` of a session of GitHub Copilot CLI."""

from tests.producers.transcripts import PROJECT, Clock, as_lines, made_up_id

MODEL = "gpt-example-1"
USAGE = {"inputTokens": 950, "outputTokens": 50, "cacheReadTokens": 900, "cacheWriteTokens": 0}


class Session:
    """Each call is a response of 1,000 tokens, which only the session's last event adds up."""

    def __init__(self, seed=0, directory=PROJECT, branch="main"):
        self.id, self.clock, self.directory = made_up_id("copilot", seed), Clock(seed), directory
        self.events, self.responses = [], 0
        context = {"cwd": directory, "branch": branch}
        self.add("session.start", sessionId=self.id, copilotVersion="1.0.0", context=context)
        self.add("user.message", content="Please mend the failing test.")

    def add(self, kind, **data):
        identity = made_up_id(self.id, len(self.events))
        self.events.append({"type": kind, "data": data, "id": identity, "timestamp": self.clock.tick()})
        return self

    def call(self, tool, arguments, answer=None, **ending):
        """`answer` is what came of asking for permission, if the runtime asked."""
        self.responses += 1
        call = {"toolCallId": f"call_{len(self.events)}"}
        requests = [call | {"name": tool, "arguments": arguments}]
        self.add("assistant.message", model=MODEL, outputTokens=USAGE["outputTokens"], toolRequests=requests)
        self.add("tool.execution_start", **call, toolName=tool, arguments=arguments)
        if answer:
            self.add("permission.requested", requestId=call["toolCallId"], permissionRequest=call)
            self.add("permission.completed", requestId=call["toolCallId"], **answer)
        return self.add("tool.execution_complete", **call, **ending)

    def bash(self, command, output="done", code=0, approved_by=None):
        answer = approved_by and {"result": {"kind": "approved"}, "decisionSource": approved_by}
        result = {"content": f"{output}\n<exited with exit code {code}>"}
        return self.call("bash", {"command": command}, answer, success=True, result=result)

    def failing(self, command, output="failed"):
        return self.bash(command, output, 1)

    def write(self, path):
        return self.call("edit", {"path": f"{self.directory}/{path}"}, success=True, result={"content": "done"})

    def refused(self, command):
        answer = {"result": {"kind": "denied-interactively-by-user"}}
        return self.call("bash", {"command": command}, answer, success=False, error={"code": "rejected"})

    @property
    def records(self):
        metrics = {MODEL: {"usage": {name: number * self.responses for name, number in USAGE.items()}}}
        data = {"shutdownType": "routine", "modelMetrics": metrics}
        return [*self.events, self.events[-1] | {"type": "session.shutdown", "data": data, "id": "last"}]

    def data(self):
        return as_lines(self.records)
