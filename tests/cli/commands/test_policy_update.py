"""`policy update` adds the least that the evidence needs, and lifts no demand."""

import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness import A_SECRET, FIXTURES, SIGNED, needs, save
from tests.producers import claude_code, journal

POLICY = "--policy", "policy.toml"
OURS = """version = 1

[journal]
allow_tools = [
    "get_*",  # reads are fine
]
allow_hosts = ["a.example.com"]  # ours
deny_tools = ["delete_*"]
max_total_tokens = 1000  # a guess
"""


def policy():
    return tomllib.loads(Path("policy.toml").read_text("utf-8"))


def run_of(*tools, agent="support", seed=0):
    run = journal.Journal(agent, seed).think().think()
    for tool in tools:
        run.call(tool, "POST https://b.example.com/")
    return run.end().write(Path("runs"))


@pytest.fixture
def update(auditctl):
    return lambda *flags: auditctl("policy", "update", "runs", *SIGNED, *POLICY, *flags)


@needs("patch")
@pytest.mark.parametrize("text", [OURS, OURS.replace("\n", "\r\n"), OURS.rstrip()])
def test_the_diff_is_what_write_does_and_comments_stay(update, text):
    save("policy.toml", text)
    run_of("get_order", "refund")
    ran = update()
    assert (ran.code, Path("policy.toml").read_bytes().decode()) == (0, text)
    subprocess.run(["patch", "--binary", "-o", "patched", "policy.toml"], input=ran.out.encode(), check=True)
    assert (update("--write").code, Path("policy.toml").read_bytes()) == (0, Path("patched").read_bytes())
    assert policy()["journal"] == {
        "allow_tools": ["get_*", "refund"],
        "allow_hosts": ["a.example.com", "b.example.com"],
        "deny_tools": ["delete_*"],
        "max_total_tokens": 1920,
    }
    assert all(comment in Path("policy.toml").read_text() for comment in ("# reads are fine", "# ours", "# a guess"))
    assert (update().out, "nothing to add" in update().err) == ("", True)


def test_what_is_denied_or_required_stays_unmet_and_is_said(update):
    save("policy.toml", OURS + 'require_approval = ["refund"]\nstatus = ["stopped"]\n')
    run_of("delete_order", "refund")
    ran = update("--write")
    assert (ran.code, policy()["journal"]["allow_tools"], policy()["journal"]["status"]) == (
        2,
        ["get_*", "refund"],
        ["stopped"],
    )
    assert all(code in ran.err for code in ("policy/tool", "policy/approval", "policy/status"))


def test_a_waived_run_teaches_nothing(auditctl, update):
    save("policy.toml", OURS)
    auditctl("waive", run_of("refund"), *SIGNED, *POLICY, "--reason", "once")
    assert (update().code, update().out) == (0, "")


def test_a_new_agent_is_named_as_the_cause_and_gets_a_table_of_its_own(auditctl, update):
    run_of("get_order")
    auditctl("policy", "init", "runs", *SIGNED, "--output", "policy.toml")
    before = policy()["journal"]
    run_of("search", agent="new agent")
    said = auditctl("inspect", "runs", *SIGNED, *POLICY).flat
    assert ("no table for the agent new agent" in said, "`auditctl policy update` adds a table" in said) == (True, True)
    assert update("--write").code == 0
    after = policy()["journal"]
    assert (after["agents"].pop("new agent")["allow_tools"], after) == (["search"], before)


@pytest.mark.parametrize("agents", ["agents = {support = {}}", "agents = {}", "[journal.agents.support]"])
def test_what_one_agent_needs_is_not_allowed_to_all(update, agents):
    save("policy.toml", f'version = 1\n[journal]\nallow_tools = ["get_*"]\n{agents}\n')
    run_of("refund")
    assert update("--write").code == 0
    assert policy()["journal"] == {
        "allow_tools": ["get_*"],
        "agents": {"support": {"allow_tools": ["get_*", "refund"]}},
    }


def test_a_command_is_allowed_as_narrowly_as_its_program_already_is(auditctl):
    text = (
        '[transcript]\nallow_commands = ["git status"]\ndeny_commands = ["sudo"]\nallow_writes = []\nallow_modes = []'
    )
    save("policy.toml", f"version = 1\n{text}")
    session = claude_code.Session().bash("git push origin main && pytest -q > 'a log'").bash("sudo git status")
    ran = auditctl("policy", "update", save("session.jsonl", session.answer().data()), *POLICY, "--write")
    section = policy()["transcript"]
    assert (ran.code, section["allow_commands"]) == (2, ["git status", "git push", "pytest"])
    assert (section["allow_writes"], section["allow_modes"]) == (["./a[ ]log"], ["default"])


@settings(max_examples=25)
@given(tools=st.lists(st.text(min_size=1, max_size=6), min_size=1, max_size=3), agent=st.text(min_size=1, max_size=6))
def test_any_name_is_allowed_and_no_other(auditctl, update, tools, agent):
    save("policy.toml", "version = 1\n[journal]\nallow_tools = []\n[journal.agents.other]\n")
    path = run_of(*tools, agent=agent)
    assert update("--write").code == 0
    path.unlink()
    path = run_of("some other tool", agent=agent)
    assert auditctl("inspect", "runs", *SIGNED, *POLICY).code == 2
    path.unlink()


def test_a_name_that_looks_like_a_secret_is_left_out(update):
    save("policy.toml", OURS)
    run_of(A_SECRET)
    ran = update("--write")
    assert (ran.code, "leaves out 1 name" in ran.err) == (2, True)
    assert A_SECRET not in ran.out + ran.err + Path("policy.toml").read_text()


def test_nothing_is_learned_from_evidence_that_is_not_sound(auditctl, update):
    save("policy.toml", OURS)
    run_of("refund")
    ran = update(FIXTURES / "tampered.jsonl", "--write")
    assert (ran.code, Path("policy.toml").read_text(), "INVALID" in ran.out) == (1, OURS, True)
    assert auditctl("policy", "update", "-", *POLICY).code == 64
