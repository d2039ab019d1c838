"""Drives Chromium over its debugging pipe."""

import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count


class Page:
    def __init__(self, process):
        self._process, self._numbers, self._pending = process, count(1), b""
        self.events, self._session = [], {}
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self.send(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._pending:
            data = os.read(self._process.stdout.fileno(), 1 << 20)
            assert data, "Chromium has gone"
            self._pending += data
        message, _, self._pending = self._pending.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def send(self, method, **parameters):
        number = next(self._numbers)
        self._process.stdin.write(
            json.dumps({"id": number, "method": method, "params": parameters, **self._session}).encode() + b"\0"
        )
        while (reply := self._receive()).get("id") != number:
            pass
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, scheme="light"):
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.send("Page.navigate", url=path.resolve().as_uri())
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def evaluate(self, expression):
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")


@contextmanager
def chromium(profile):
    flags = (
        "--headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run --remote-debugging-pipe"
    )
    offline, pipes = '--host-resolver-rules="MAP * ~NOTFOUND"', "3<&0 4>&1 </dev/null >/dev/null 2>&1"
    script = f'exec chromium {flags} {offline} --user-data-dir="$0" {pipes}'
    with subprocess.Popen(
        ["sh", "-c", script, profile], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        try:
            yield Page(process)
        finally:
            process.terminate()
