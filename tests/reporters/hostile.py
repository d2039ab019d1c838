"""Evidence whose text, and whose file names, try to act in every format."""

import re
import shlex
import sys

from tests.harness import save
from tests.producers import capsule, catalog, claude_code, journal, otlp, portfolio, routing

TEXT = "\x1b]0;t\x07\x9b2J\u202e[/b][bold]\n::error::x ##[error]y ]]></a><img src=x onerror=document.title=1>\"'&amp;![i](http://h/)|`"


def save_hostile():
    """Into the folder `in`. Returns the flags under which all of the text is shown."""
    run = journal.Journal(TEXT).think().deny(TEXT, TEXT)
    child = run.delegate(TEXT).end()
    run.call(TEXT, f"GET http://h/{TEXT}", error=TEXT).end({"Error": {"message": TEXT}})
    doubtful = capsule.content(assumptions=[capsule.assumption(confidence=0.1, statement=TEXT)], gaps=[TEXT])
    session = claude_code.Session(mode=TEXT, directory=f"/{TEXT}").call(TEXT, {"url": f"http://h/{TEXT}"}, None)
    command = f"{shlex.quote(TEXT)}; rm -rf {shlex.quote('/srv/' + TEXT)}"
    files = {
        "session.jsonl": session.call("Write", {"file_path": TEXT}).bash(command).data(),
        "traces.jsonl": otlp.Trace(agent=TEXT).call(TEXT, None).data(),
        run.file_name: run.data(),
        child.file_name: child.data(),
        "capsule.json": capsule.signed(doubtful),
        "catalog.json": catalog.catalog(catalog.entry("x", "GET /a", category=TEXT, **{TEXT: 1})),
        "portfolio.json": portfolio.export(portfolio.Unit(TEXT).block(TEXT)),
        "routing.json": routing.decision(candidates=[routing.candidate(TEXT, 0.5, 1)]),
        TEXT.replace("/", "") + ".json": b"{",
        "::warning::.json": b"{",
    }
    for name, content in files.items():
        allowed = re.sub(r'[\x00-\x1f<>:"|?*]', "_", name) if sys.platform == "win32" else name
        save(f"in/{allowed}", content)
    return "inspect", "in", "--show-text", "--details", "--transcripts"
