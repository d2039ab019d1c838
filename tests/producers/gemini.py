"""Simulates Gemini CLI: a session as JSON lines, and the stream of `--output-format stream-json`."""

from tests.producers.transcripts import PROJECT, Clock, as_lines, made_up_id

MODEL = "gemini-example-1"
TOKENS = {"input": 950, "cached": 900, "output": 40, "thoughts": 10, "tool": 0, "total": 1000}


class Session:
    """Each call is a response of 1,000 tokens, which is written again once it has its call."""

    def __init__(self, seed=0, directory=PROJECT):
        self.id, self.clock, self.directory = made_up_id("gemini", seed), Clock(seed), directory
        self.records = [{"sessionId": self.id, "projectHash": "0" * 64, "startTime": self.clock.tick()}]
        self.add("user", content=[{"text": f"<session_context>\n**Workspace Directories:**\n  - {directory}\n"}])
        self.add("user", content=[{"text": "Please mend the failing test."}])

    def add(self, kind, **members):
        identity = made_up_id(self.id, len(self.records))
        self.records.append({"id": identity, "timestamp": self.clock.tick(), "type": kind, **members})
        return self

    def call(self, tool, arguments, response, status="success"):
        call_id = f"{tool}-{len(self.records)}"
        result = [{"functionResponse": {"id": call_id, "name": tool, "response": response}}]
        call = {"id": call_id, "name": tool, "args": arguments, "result": result, "status": status}
        self.add("gemini", content="", model=MODEL, tokens=TOKENS)
        self.records.append(self.records[-1] | {"toolCalls": [call]})
        return self

    def bash(self, command, output="done"):
        return self.call("run_shell_command", {"command": command}, {"output": f"Output: {output}"})

    def failing(self, command, output="failed"):
        return self.bash(command, f"{output}\nExit Code: 1\nProcess Group PGID: 7")

    def write(self, path):
        return self.call("write_file", {"file_path": f"{self.directory}/{path}", "content": "a"}, {"output": "done"})

    def refused(self, command):
        response = {"error": "[Operation Cancelled] Reason: User denied execution."}
        return self.call("run_shell_command", {"command": command}, response, "cancelled")

    def data(self):
        return as_lines(self.records)


def stream_events(command, has_end=True):
    events = [
        {"type": "init", "session_id": made_up_id("gemini stream"), "model": MODEL},
        {"type": "tool_use", "tool_name": "run_shell_command", "tool_id": "a", "parameters": {"command": command}},
        {"type": "tool_result", "tool_id": "a", "status": "success", "output": ""},
    ]
    stats = {"total_tokens": 1000, "input_tokens": 950, "cached": 900, "output_tokens": 40, "models": {MODEL: {}}}
    events += [{"type": "result", "status": "success", "stats": stats}] * has_end
    clock = Clock()
    return [event | {"timestamp": clock.tick()} for event in events]
