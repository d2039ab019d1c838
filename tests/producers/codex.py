"""Simulates Codex: a rollout, in the present layout or the first one, and the events of `codex exec --json`."""

import json

from tests.producers.transcripts import PROJECT, Clock, as_lines, made_up_id

MODEL = "gpt-example-1"
USAGE = {"input_tokens": 950, "cached_input_tokens": 900, "output_tokens": 50}


class Rollout:
    """Each call is a response of 1,000 tokens, whose count is written twice as the runtime does."""

    def __init__(self, seed=0, sandbox="workspace-write", clock=None, **meta):
        self.id, self.clock, self.records, self.responses = made_up_id("thread", seed), clock or Clock(seed), [], 0
        self.sandbox = sandbox
        self.add("session_meta", {"id": self.id, "cwd": PROJECT, "cli_version": "0.130.0", **meta})
        if not meta:
            self.start_turn()

    def add(self, kind, payload):
        self.records.append({"timestamp": self.clock.tick(), "type": kind, "payload": payload})
        return self

    def start_turn(self):
        modes = {"approval_policy": "on-request", "sandbox_policy": {"type": self.sandbox}}
        self.add("event_msg", {"type": "task_started"})
        return self.add("turn_context", {"cwd": PROJECT, "model": MODEL, **modes})

    def count_tokens(self):
        self.responses += 1
        total = {name: number * self.responses for name, number in USAGE.items()}
        event = {"type": "token_count", "info": {"total_token_usage": total, "last_token_usage": USAGE}}
        return self.add("event_msg", event).add("event_msg", event)

    def call(self, tool, arguments, output="Process exited with code 0\nOutput:\n"):
        """Arguments that are text make a custom tool's call. An output of None leaves the call open."""
        kind = "custom_tool_call" if isinstance(arguments, str) else "function_call"
        given = {"input": arguments} if isinstance(arguments, str) else {"arguments": json.dumps(arguments)}
        call_id = f"call_{self.id[:8]}_{len(self.records)}"
        self.add("response_item", {"type": kind, "name": tool, "call_id": call_id, **given}).count_tokens()
        if output is not None:
            self.add("response_item", {"type": f"{kind}_output", "call_id": call_id, "output": output})
        return self

    def bash(self, command, *output):
        return self.call("exec_command", {"cmd": command, "workdir": PROJECT}, *output)

    def patch(self, path):
        return self.call("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch")

    def end(self, event="task_complete"):
        return self.add("event_msg", {"type": event})

    def fork(self, seed):
        """A rollout that starts with a copy of this one, written all at once."""
        fork = Rollout(seed, clock=self.clock, forked_from_id=self.id)
        fork.records += [record | {"timestamp": fork.records[0]["timestamp"]} for record in self.records]
        fork.responses = self.responses
        return fork.start_turn()

    def data(self):
        return as_lines(self.records)

    def old_layout(self):
        items = [record["payload"] for record in self.records if record["type"] == "response_item"]
        return as_lines([{"id": self.id, "timestamp": self.records[0]["timestamp"], "instructions": None}, *items])


def exec_events(*commands, has_end=True):
    events = [{"type": "thread.started", "thread_id": made_up_id("exec")}, {"type": "turn.started"}]
    for number, command in enumerate(commands):
        item = {"id": f"item_{number}", "type": "command_execution", "command": command}
        events.append({"type": "item.started", "item": item | {"status": "in_progress"}})
        events.append({"type": "item.completed", "item": item | {"status": "completed", "exit_code": 0}})
    return events + [{"type": "turn.completed", "usage": USAGE}] * has_end


def mending(seed=2):
    return Rollout(seed).bash("rg total src").patch("src/cart.py").bash("pytest -q").end()
