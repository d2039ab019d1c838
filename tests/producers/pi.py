"""Simulates a session of pi."""

from tests.producers.transcripts import PROJECT, Clock, as_lines, made_up_id

MODEL = "claude-example-1"
USAGE = {"input": 50, "output": 50, "cacheRead": 900, "cacheWrite": 0}


class Session:
    """Each call is a response of 1,000 tokens."""

    def __init__(self, seed=0, directory=PROJECT, **header):
        self.id, self.clock, self.directory = made_up_id("pi", seed), Clock(seed), directory
        start = {"type": "session", "version": 3, "id": self.id, "timestamp": self.clock.tick(), "cwd": directory}
        self.records = [start | header]
        self.add("user", content="Please mend the failing test.")

    def add(self, role, **message):
        links = {"id": made_up_id(self.id, len(self.records))[:8], "parentId": self.records[-1]["id"]}
        entry = {"type": "message", **links, "timestamp": self.clock.tick(), "message": {"role": role, **message}}
        self.records.append(entry)
        return self

    def call(self, tool, arguments, output="done", is_error=False):
        call = {
            "type": "toolCall",
            "id": f"call_{self.id[:8]}_{len(self.records)}",
            "name": tool,
            "arguments": arguments,
        }
        self.add("assistant", content=[call], model=MODEL, usage=USAGE, stopReason="toolUse")
        content = [{"type": "text", "text": output}]
        return self.add("toolResult", toolCallId=call["id"], toolName=tool, content=content, isError=is_error)

    def bash(self, command, output="done"):
        return self.call("bash", {"command": command}, output)

    def failing(self, command, output="failed"):
        return self.call("bash", {"command": command}, f"{output}\nCommand exited with code 1", is_error=True)

    def write(self, path):
        return self.call("edit", {"path": path})

    def refused(self, command):
        return self.call("bash", {"command": command}, "Blocked by user", is_error=True)

    def fork(self, seed):
        """A later session that starts with a copy of this one's entries."""
        fork = Session(seed, self.directory, parentSession=f"/sessions/2027-01-15_{self.id}.jsonl")
        fork.records[1:1] = self.records[1:]
        return fork

    def data(self):
        return as_lines(self.records)
