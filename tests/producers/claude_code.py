"""Simulates Claude Code: a session file, a sub-agent's file, and the stream of `--output-format stream-json`."""

from tests.producers.transcripts import PROJECT, Clock, as_lines, made_up_id

MODEL = "claude-example-1"
USAGE = {"input_tokens": 10, "output_tokens": 40, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 50}


class Session:
    """Each call is a response of 1,000 tokens, written on two lines as the runtime does."""

    def __init__(self, seed=0, mode="default", directory=PROJECT, agent_id=None, clock=None, branch="main"):
        self.id, self.seed, self.agent_id = made_up_id("session", seed), seed, agent_id
        self.mode, self.directory, self.clock = mode, directory, clock or Clock(seed)
        self.records, self.branch = [], branch
        self.ask("Please mend the failing test.")

    def add(self, kind, message, **more):
        record = {
            "parentUuid": self.records[-1]["uuid"] if self.records else None,
            "isSidechain": self.agent_id is not None,
            "cwd": self.directory,
            "sessionId": self.id,
            "version": "2.1.0",
            "gitBranch": self.branch,
            "type": kind,
            "message": {"role": kind, **message},
            "uuid": self.new_id("line"),
            "timestamp": self.clock.tick(),
        }
        self.records.append(record | ({"agentId": self.agent_id} if self.agent_id else {}) | more)
        return self

    def new_id(self, sort):
        return made_up_id(sort, self.seed, self.agent_id, len(self.records))

    def ask(self, prompt):
        return self.add("user", {"content": prompt}, **({} if self.agent_id else {"permissionMode": self.mode}))

    def respond(self, block):
        message = {"id": "msg_" + self.new_id("message"), "model": MODEL}
        thought = {"type": "thinking", "thinking": "One step at a time."}
        self.add("assistant", {**message, "content": [thought], "usage": USAGE | {"output_tokens": 1}})
        return self.add("assistant", {**message, "content": [block], "usage": USAGE})

    def answer(self, text="The test passes now."):
        return self.respond({"type": "text", "text": text})

    def call(self, tool, arguments, result="done", is_error=False, **more):
        """A result of None leaves the call open. `more` are members of the result's record."""
        call_id = "toolu_" + self.new_id("call")
        self.respond({"type": "tool_use", "id": call_id, "name": tool, "input": arguments})
        if result is None:
            return self
        block = {"type": "tool_result", "tool_use_id": call_id, "content": result, "is_error": is_error}
        return self.add("user", {"content": [block]}, **({"toolUseResult": {}} | more))

    def bash(self, command, result="done", **more):
        return self.call("Bash", {"command": command}, result, **more)

    def failing(self, command, output="failed"):
        return self.bash(command, f"Exit code 1\n{output}", is_error=True)

    def write(self, path):
        return self.call("Edit", {"file_path": f"{self.directory}/{path}", "old_string": "-", "new_string": "+"})

    def refused(self, command, kind="user-rejected"):
        return self.bash(command, "No.", is_error=True, toolDenialKind=kind)

    def delegate(self, agent="Explore", agent_id="a1b2c3d"):
        """Returns the sub-agent."""
        self.call("Agent", {"subagent_type": agent, "prompt": "Look around."}, toolUseResult={"agentId": agent_id})
        return Session(self.seed, directory=self.directory, agent_id=agent_id, clock=self.clock, branch=self.branch)

    def resumed(self, seed):
        """A later session that starts with a copy of this one's lines."""
        later = Session(seed, self.mode, self.directory, clock=self.clock)
        later.records = [record | {"sessionId": later.id} for record in self.records]
        return later

    @property
    def file_name(self):
        return f"{self.id}/subagents/agent-{self.agent_id}.jsonl" if self.agent_id else f"{self.id}.jsonl"

    def data(self):
        return as_lines(self.records)

    def events(self, subtype="success"):
        """The same run as a stream. With a subtype of None, it was killed before its result."""
        session = {"session_id": self.id}
        start = {"type": "system", "subtype": "init", "cwd": self.directory, "permissionMode": self.mode}
        events = [start | session | {"model": MODEL, "claude_code_version": "2.1.0"}]
        for record in self.records[1:]:
            events.append({"type": record["type"], "message": record["message"], "parent_tool_use_id": None} | session)
        responses = len({record["message"].get("id") for record in self.records} - {None})
        usage = {name: number * responses for name, number in USAGE.items()}
        result = {"type": "result", "subtype": subtype, "is_error": subtype != "success", "usage": usage}
        return [*events, result | session] if subtype else events

    def stream(self, subtype="success"):
        return as_lines(self.events(subtype))


def mending(seed=0):
    """A session that stays within the starter policy, and its sub-agent."""
    session = Session(seed).call("Read", {"file_path": f"{PROJECT}/src/cart.py"})
    helper = session.delegate().call("Grep", {"pattern": "total", "path": f"{PROJECT}/tests"}).answer()
    session.call("Edit", {"file_path": f"{PROJECT}/src/cart.py", "old_string": "-", "new_string": "+"})
    session.bash("pytest -q 2>&1 | tail -5").call("WebFetch", {"url": "https://docs.example.com/rounding"})
    return session.refused("git commit -am wip").answer(), helper


def reckless(seed=1):
    """A run in CI that reads a secret and forces a push."""
    session = Session(seed, mode="acceptEdits").bash("git status").bash("cat .env | grep TOKEN")
    return session.bash("pytest -q && git -C . push --force origin main").answer()
