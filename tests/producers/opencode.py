"""Simulates OpenCode: the export of a session, the events of `opencode run`, and its database."""

import json
import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from tests.producers.transcripts import MORNING, PROJECT, made_up_id

MODEL = "claude-example-1"
TOKENS = {"input": 50, "output": 40, "reasoning": 10, "cache": {"read": 900, "write": 0}, "total": 1000}
TABLES = """
CREATE TABLE IF NOT EXISTS session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, time_created INTEGER);
CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT);
CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, data TEXT);
"""


class Session:
    """Each call is a step of 1,000 tokens."""

    def __init__(self, seed=0, directory=PROJECT):
        self.id, self.directory = "ses_" + made_up_id("opencode", seed).replace("-", "")[:26], directory
        self.began, self.messages = int(MORNING.timestamp() + 600 * seed) * 1000, []
        self.add("user", [{"type": "text", "text": "Please mend the failing test."}])

    def add(self, role, parts, **info):
        identity, time = f"msg_{self.id[4:12]}{len(self.messages):04}", self.began + 2000 * (len(self.messages) + 1)
        parts = [
            {"id": f"prt_{identity[4:]}{number}", "messageID": identity, **one} for number, one in enumerate(parts)
        ]
        self.messages.append(
            {"info": {"id": identity, "role": role, "time": {"created": time}, **info}, "parts": parts}
        )
        return self

    def call(self, tool, arguments, **state):
        call = {
            "type": "tool",
            "tool": tool,
            "callID": f"call_{len(self.messages)}",
            "state": {"input": arguments} | state,
        }
        finish = {"type": "step-finish", "reason": "stop", "tokens": TOKENS}
        return self.add("assistant", [call, finish], modelID=MODEL, tokens=TOKENS)

    def bash(self, command, output="done", code=0):
        return self.call("bash", {"command": command}, status="completed", output=output, metadata={"exit": code})

    def failing(self, command, output="failed"):
        return self.bash(command, output, 1)

    def write(self, path):
        return self.call("edit", {"filePath": f"{self.directory}/{path}"}, status="completed", output="done")

    def refused(self, command):
        return self.call("bash", {"command": command}, status="error", error="The user rejected permission.")

    @property
    def records(self):
        info = {"id": self.id, "directory": self.directory, "version": "1.2.0", "time": {"created": self.began}}
        return [{"info": info, "messages": self.messages}]

    def data(self):
        return json.dumps(self.records[0], indent=2).encode() + b"\n"

    def events(self):
        kinds = {"tool": "tool_use", "step-finish": "step_finish"}
        return [
            {
                "type": kinds[part["type"]],
                "timestamp": one["info"]["time"]["created"],
                "sessionID": self.id,
                "part": part,
            }
            for one in self.messages[1:]
            for part in one["parts"]
        ]

    def store(self, connection):
        """Adds the session to an open database."""
        connection.executescript(TABLES)
        connection.execute("INSERT INTO session VALUES (?, NULL, ?, ?)", (self.id, self.directory, self.began))
        for message in self.messages:
            info = message["info"]
            row = info["id"], self.id, info["time"]["created"], json.dumps(info)
            connection.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
            parts = [(part["id"], info["id"], self.id, json.dumps(part)) for part in message["parts"]]
            connection.executemany("INSERT INTO part VALUES (?, ?, ?, ?)", parts)
        connection.commit()


@cache
def database_bytes():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "opencode.db")
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA page_size = 512")
            Session().bash("ls > a").store(connection)
        return path.read_bytes()
