"""Transcripts of each runtime give the same runs and calls, however they were saved."""

import codecs
import gzip
import json

import pytest
from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.harness import A_SECRET, FIXTURES, SIGNED, save, spawn
from tests.producers import claude_code, codex, otlp, seal
from tests.producers.claude_code import Session
from tests.producers.codex import Rollout
from tests.producers.transcripts import as_lines

COMMAND = "git push origin main > push.log"
LAYOUTS = {
    "session": ("claude-code", 1000, Session().bash(COMMAND).data()),
    "stream": ("claude-code", 1000, Session().bash(COMMAND).stream()),
    "execution file": ("claude-code", 1000, json.dumps(Session().bash(COMMAND).events(), indent=2).encode()),
    "rollout": ("codex", 1000, Rollout().bash(COMMAND).end().data()),
    "old rollout": ("codex", 0, Rollout().bash(COMMAND).old_layout()),
    "exec": ("codex", 1000, as_lines(codex.exec_events(f"bash -lc '{COMMAND}'"))),
    "spans": ("otlp", 1000, otlp.Trace().bash(COMMAND).data()),
    "one document of spans": ("otlp", 1000, json.dumps(otlp.Trace().bash(COMMAND).document(), indent=1).encode()),
}
SAVED = {
    "as written": lambda data: data,
    "CRLF and blank lines": lambda data: data.replace(b"\n", b"\r\n\r\n"),
    "byte-order mark": lambda data: codecs.BOM_UTF8 + data,
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "gzip": gzip.compress,
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_its_call_and_its_tokens(auditctl, layout, how):
    runtime, tokens, data = LAYOUTS[layout]
    path = save("run.jsonl.gz" if how == "gzip" else "run.jsonl", SAVED[how](data))
    runs, (call,) = auditctl.json("runs", path), auditctl.json("calls", path).report["calls"]
    assert (runs.code, runs.report["runs"][0]["runtime"], runs.report["totals"]["tokens"]) == (0, runtime, tokens)
    assert (call["programs"], call["access"], call["outcome"]) == (["git"], "write", "recorded")
    assert call["writes"][0].endswith("push.log")


def totals(auditctl, *paths):
    figures = auditctl.json("runs", *paths).report["totals"]
    return figures["runs"], figures["calls"], figures["tokens"]


def test_a_resumed_session_adds_only_what_is_new(auditctl):
    first = Session().bash("ls").answer()
    save("in/b.jsonl", first.data())
    save("in/a.jsonl", first.resumed(1).bash("pwd").data())
    assert totals(auditctl, "in") == (2, 2, 3000)


def test_a_fork_adds_only_what_is_new(auditctl):
    first = Rollout().bash("ls").end()
    save("in/a.jsonl", first.data())
    save("in/b.jsonl", first.fork(1).bash("pwd").end().data())
    assert totals(auditctl, "in") == (2, 2, 2000)
    assert auditctl.json("runs", "in").report["runs"][1]["parent"] == first.id


def test_spans_that_were_sent_twice_count_once(auditctl):
    assert totals(auditctl, save("traces.jsonl", otlp.answering().data() * 2)) == (1, 2, 2000)


def test_what_the_opentelemetry_sdk_exports_is_read(auditctl):
    provider = TracerProvider(resource=Resource.create({"service.name": "helpdesk"}))
    provider.add_span_processor(SimpleSpanProcessor(FileSpanExporter("traces.jsonl")))
    tracer = provider.get_tracer("agent")
    agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "support", **otlp.USAGE}
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "shell"}
    with tracer.start_as_current_span("invoke_agent", attributes=agent):
        tracer.start_span("chat", attributes={"gen_ai.request.model": "m", **otlp.USAGE}).end()
        tracer.start_span("tool", attributes=tool | {"gen_ai.tool.call.arguments": '{"command": "sudo ls"}'}).end()
    provider.shutdown()
    (run,) = auditctl.json("runs", "traces.jsonl").report["runs"]
    assert (run["project"], run["agent"], run["models"], run["tokens"]["used"]) == ("helpdesk", "support", ["m"], 1000)
    assert auditctl.json("inspect", "traces.jsonl", "--max-risk", "low").codes == ["policy/risk"]


@pytest.mark.parametrize(
    ("data", "status", "found"),
    [
        (Session().bash("make").data()[:-9], "incomplete", ["fragment", "unknown-effect"]),
        (Session().bash("ls").stream(None), "incomplete", ["no-end"]),
        (as_lines(codex.exec_events("ls", has_end=False)), "incomplete", ["no-end"]),
        (Session().bash("make", None).data(), "unknown_effects", ["unknown-effect"]),
        (Session().call("Read", {"file_path": "a"}, None).data(), "completed", []),
        (Session().answer().stream("error_max_turns"), "stopped", ["stopped"]),
        (Rollout().end("turn_aborted").data(), "stopped", ["stopped"]),
        (Session().refused("ls").data(), "completed", ["denied"]),
        (Session().bash("env", f"GH={A_SECRET}").data(), "completed", ["secret"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_status_and_the_findings(auditctl, data, status, found):
    ran = auditctl.json("inspect", save("run.jsonl", data))
    assert (ran.facts["runs"][0]["status"], sorted(ran.codes)) == (status, [f"transcript/{code}" for code in found])


def test_a_foreign_line_is_named_and_the_rest_is_read(auditctl):
    first, *rest = Session().bash("ls").data().splitlines(keepends=True)
    ran = auditctl.json("inspect", save("run.jsonl", b"".join([first, b"npm warn deprecated\n", *rest])))
    assert (ran.code, ran.codes, ran.result["findings"][0]["location"]["line"]) == (2, ["transcript/record"], 2)
    assert ran.facts["runs"][0]["counts"]["calls"] == 1


def test_who_denied_a_call(auditctl):
    save("in/a.jsonl", Session().refused("a").refused("b", "permission-rule").data())
    save("in/b.jsonl", Rollout(1).bash("c", "exec command rejected by user").end().data())
    calls = auditctl.json("calls", "in", "--denied").report["calls"]
    assert [(call["programs"], call["denied_by"]) for call in calls] == [
        (["a"], "user"),
        (["b"], "policy"),
        (["c"], "user"),
    ]


def test_a_new_sort_of_call_is_listed_and_fails_a_gate(auditctl):
    path = save("run.jsonl", Rollout().add("response_item", {"type": "teleport_call"}).end().data())
    assert auditctl.json("calls", path).report["calls"][0]["tool"] == "teleport_call"
    assert "policy/unrecorded" in auditctl.json("inspect", path, "--policy", FIXTURES / "agent-policy.toml").codes


def test_under_a_key_a_search_reads_transcripts_only_when_asked(auditctl):
    save("in/run.jsonl", (FIXTURES / "run.jsonl").read_bytes())
    save("in/session.jsonl", Session().bash("ls").data()[:-5])
    ran = auditctl.json("inspect", "in", *SIGNED)
    assert (ran.code, len(ran.report["results"]), ran.report["not_inspected"][0]["kind"]) == (0, 1, "transcript")
    assert auditctl.json("inspect", FIXTURES / "agents", *SIGNED).codes == ["input/nothing"]
    for asking in (["--transcripts"], ["--kind", "transcript"], ["--policy", save("p", "version = 1\n[transcript]")]):
        assert len(auditctl.json("inspect", FIXTURES / "agents", *SIGNED, *asking).report["results"]) == 4


def test_without_a_key_a_search_reads_transcripts(auditctl):
    ran = auditctl.json("inspect", FIXTURES / "agents")
    assert (ran.code, len(ran.report["results"])) == (0, 4)


def test_a_stream_is_gated_from_a_pipe():
    policy = "--policy", FIXTURES / "agent-policy.toml"
    ran = spawn("inspect", "-", *policy, "--format", "json", input=claude_code.reckless().stream())
    assert (ran.code, ran.codes) == (2, ["policy/risk", "policy/path"])


def test_a_seal_fixes_a_transcript_and_knows_one_that_has_grown(auditctl):
    session = Session().bash("ls")
    save("in/run.jsonl", session.data())
    auditctl("seal", "in", "--transcripts", "--signing-key", save("key", seal.private(seal.P256)), "--output", "seal")
    check = "inspect", "in", "--seal", "seal", "--seal-key", save("key.pub", seal.public(seal.P256))
    assert auditctl.json(*check).result["authenticity"] == "sealed"
    save("in/run.jsonl", session.bash("pwd").data())
    assert auditctl.json(*check).codes == ["seal/grown"]
    save("in/run.jsonl", Session().bash("id").data())
    assert auditctl.json(*check).code == 1


@pytest.mark.parametrize("form", ["table", "json", "jsonl", "sarif", "junit", "github", "markdown", "html"])
@pytest.mark.parametrize("command", ["inspect", "runs", "calls"])
def test_no_prompt_answer_result_or_argument_is_printed(auditctl, command, form):
    session = (
        Session().ask("PRIVATE").bash("git push --force PRIVATE", "PRIVATE").bash("eval PRIVATE").answer("PRIVATE")
    )
    policy = "--policy", FIXTURES / "agent-policy.toml"
    ran = auditctl(command, save("run.jsonl", session.data()), *policy, "--details", "--show-text", "--format", form)
    assert (ran.code, "PRIVATE" in ran.out + ran.err) == (2, False)


def test_a_learned_policy_is_met_and_refuses_what_is_new(auditctl):
    save("policy.toml", auditctl("policy", "init", FIXTURES / "agents", "--transcripts").out)
    assert auditctl("inspect", FIXTURES / "agents", "--policy", "policy.toml").code == 0
    ran = auditctl.json("inspect", FIXTURES / "agent-run.jsonl", "--policy", "policy.toml")
    assert {finding["subject"] for finding in ran.result["findings"]} == {"push", "rewrite-remote"}


def test_two_transcripts_are_compared(auditctl):
    before, after = save("a", Session().bash("ls").data()), save("b", Session(1).bash("curl https://a.example/").data())
    ran = auditctl("diff", before, after)
    assert ("curl" in ran.out, "a.example" in ran.out) == (True, True)
