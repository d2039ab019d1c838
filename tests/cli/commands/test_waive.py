"""`waive` settles exactly what a person has looked into, and nothing else."""

import getpass
import tomllib
from pathlib import Path

import pytest

from tests.harness import A_SECRET, FIXTURES, NOW, SIGNED, save
from tests.producers import journal, otlp

POLICY = "--policy", "policy.toml"
WHY = "--reason", "The shop has no such refund."


@pytest.fixture
def waive(auditctl):
    return lambda path, *flags: auditctl("waive", path, *SIGNED, *NOW, *POLICY, *WHY, *flags)


@pytest.fixture
def inspect(auditctl):
    return lambda path, *flags: auditctl.json("inspect", path, *SIGNED, *NOW, *POLICY, *flags)


def waivers():
    return tomllib.loads(Path("policy.toml").read_text("utf-8"))["waiver"]


def test_a_waiver_is_bound_to_the_file_and_comes_back_if_that_changes(waive, inspect):
    run = journal.interrupted()
    path = save("run.jsonl", run.data())
    assert (waive(path).code, inspect(path).code) == (0, 0)
    waiver = {"reason": WHY[1], "expires": None, "by": getpass.getuser(), "date": "2027-01-15"}
    assert [one["waiver"] for one in inspect(path).result["findings"]] == [waiver] * 3
    assert inspect(save("other.jsonl", journal.interrupted(7).data())).code == 2
    assert inspect(save(path, run.think().data())).code == 2


@pytest.mark.parametrize("form", ["table", "markdown", "html", "github", "junit"])
@pytest.mark.parametrize("command", ["inspect", "runs", "calls", "status"])
def test_every_format_for_people_shows_the_reason(auditctl, waive, command, form):
    journal.interrupted().write(Path("runs"))
    journal.completed().write(Path("runs"))
    waive("runs", "--run", journal.interrupted().run_id[:8])
    since = ("--since", "2020-01-01") * (command == "status")
    assert "The shop has no such refund" in auditctl(command, "runs", *SIGNED, *POLICY, *since, "--format", form).flat


def test_nothing_is_added_twice(waive):
    path = save("run.jsonl", journal.interrupted().data())
    waive(path)
    before = Path("policy.toml").read_bytes()
    assert (waive(path).code, Path("policy.toml").read_bytes()) == (0, before)


@pytest.mark.parametrize(
    "text",
    [
        "version = 1 # ours\r\n[journal]\r\n# few\r\nallow_tools = ['*']\r\n",
        "version = 1 # ours\nwaiver = [{code = 'policy/tool', reason = 'r', expires = 2030-01-01}]",
    ],
)
def test_the_policy_keeps_its_comments_and_its_style(waive, inspect, text):
    save("policy.toml", text)
    path = save("run.jsonl", journal.interrupted().data())
    assert (waive(path).code, inspect(path).code) == (0, 0)
    saved = Path("policy.toml").read_bytes().decode()
    assert saved.startswith(text[:-2])
    assert saved.count("\r\n") == saved.count("\n") * ("\r" in text)


def test_one_code_can_be_waived_until_a_day(waive, inspect):
    path = save("run.jsonl", journal.interrupted().data())
    ran = waive(path, "--code", "journal/no-end", "--expires", "2027-01-31")
    assert ("still need attention: journal/unknown-effect" in ran.flat, inspect(path).code) == (True, 2)
    assert [(one["code"], str(one["expires"])) for one in waivers()] == [("journal/no-end", "2027-01-31")]


def test_the_waiver_of_an_empty_file_covers_no_other_empty_file(waive, inspect):
    first, second = (save(f"runs/{journal.Journal(seed=seed).file_name}", b"") for seed in (1, 2))
    assert (waive(first).code, inspect(first).code, inspect(second).code) == (0, 0, 2)


@pytest.mark.parametrize("tool", ["get_*", "a[b]", A_SECRET, "line\nbreak"])
def test_a_subject_stays_text_and_no_secret_is_written(waive, inspect, tool):
    save("policy.toml", "version = 1\n[journal]\nallow_tools = []\n")
    path = save("run.jsonl", journal.Journal().think().call(tool).end().data())
    assert (waive(path).code, inspect(path).code, A_SECRET in Path("policy.toml").read_text()) == (0, 0, False)
    assert waivers()[0].get("subject") in (None, "get_[*]", "a[[]b]")


def test_more_findings_than_a_report_lists_are_all_waived(waive, inspect):
    save("policy.toml", "version = 1\n[journal]\nallow_tools = []\n")
    run = journal.Journal().think()
    for number in range(120):
        run.call(f"tool_{number}")
    path = save("run.jsonl", run.end().data())
    assert (waive(path).code, inspect(path).code) == (0, 0)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([FIXTURES / "tampered.jsonl"], "is invalid"),
        ([FIXTURES / "run.jsonl"], "passes, so there is nothing to waive"),
        (["absent.jsonl"], "is unreadable"),
        ([FIXTURES / "fleet"], "there are 22 files here"),
        ([FIXTURES / "fleet", "--run", "ffff"], "no run here has an id"),
        ([FIXTURES / "interrupted.jsonl", "--code", "policy/tool"], "no policy/tool needs attention"),
        ([FIXTURES / "interrupted.jsonl", "--code", "journal/signature"], "has the level error"),
        ([FIXTURES / "interrupted.jsonl", "--expires", "2027-01-14"], "has passed"),
        ([FIXTURES / "interrupted.jsonl", "--expires", "soon"], "takes a date"),
    ],
)
def test_a_refusal_writes_nothing(waive, arguments, said):
    ran = waive(*arguments)
    assert (ran.code, said in ran.err, list(Path().iterdir())) == (64, True, [])


def test_a_journal_that_no_key_vouches_for_is_refused(auditctl):
    ran = auditctl("waive", FIXTURES / "interrupted.jsonl", *POLICY, *WHY)
    assert (ran.code, "is unproven" in ran.err) == (64, True)


def test_the_policy_comes_from_the_environment_or_is_asked_for(auditctl, monkeypatch):
    command = "waive", FIXTURES / "interrupted.jsonl", *SIGNED, *WHY
    assert "--policy FILE" in auditctl(*command).err
    monkeypatch.setenv("AUDITCTL_POLICY", "new/policy.toml")
    assert (auditctl(*command).code, Path("new/policy.toml").exists()) == (0, True)


@pytest.mark.parametrize(("denied", "code", "left"), [('"refund", "search"', 0, ["search"]), ('"*"', 64, None)])
def test_one_run_of_a_file_is_waived_only_if_no_other_shares_its_finding(auditctl, denied, code, left):
    save("policy.toml", f"version = 1\n[transcript]\ndeny_tools = [{denied}]\n")
    path = save("traces.jsonl", otlp.two_runs())
    first = auditctl.json("calls", path, "--tool", "refund").report["calls"][0]["run_id"]
    ran = auditctl("waive", path, "--run", first, *POLICY, *WHY)
    assert (ran.code, "shares the finding policy/tool" in ran.err) == (code, code == 64)
    findings = auditctl.json("inspect", path, *POLICY).result["findings"]
    assert left is None or [one["subject"] for one in findings if not one["waived"]] == left
