"""The command `risks`, and the limit on risks as a gate. The risks of single commands are tested with the effects."""

import csv
import json

import pytest

import auditctl as api
from auditctl.effects.model import RiskName
from tests.harness import FIXTURES, NOW, SIGNED, save
from tests.producers import journal, otlp, seal
from tests.producers.claude_code import Session

TEAM = FIXTURES / "team"


def listed(ran):
    return [(row["risk"], row["severity"]) for row in ran.report["risks"]]


def policy(text):
    return "--policy", save("policy.toml", f"version = 1\n[transcript]\n{text}\n")


def test_the_gravest_come_first_and_decide_the_verdict(auditctl):
    ran = auditctl.json("risks", TEAM)
    assert listed(ran) == [("rewrite-remote", "high"), ("credentials", "high"), ("discard-work", "medium")]
    assert (ran.code, ran.report["totals"]["risks"]) == (2, {"high": 2, "medium": 1, "low": 0})
    assert api.risks(TEAM).answers["risks"] == ran.report["risks"]


def test_other_commands_have_no_limit_unless_one_is_given(auditctl):
    for command in ("inspect", "runs", "calls", "show"):
        assert [auditctl(command, TEAM, *flags).code for flags in ([], ["--max-risk", "medium"])] == [0, 2]


@pytest.mark.parametrize(
    ("flag", "key", "subjects"), [("high", "high", 0), ("high", "medium", 2), ("low", "high", 3), ("none", "low", 3)]
)
def test_the_stricter_limit_holds(auditctl, flag, key, subjects):
    ran = auditctl.json("risks", TEAM, "--max-risk", flag, *policy(f'max_risk = "{key}"'))
    assert ran.codes.count("policy/risk") == subjects


def test_a_limit_is_not_met_by_what_was_not_seen(auditctl):
    parent = Session()
    parent.delegate()
    save("in/parent.jsonl", parent.data())
    save("in/trace.jsonl", otlp.Trace().call("shell", None).data())
    ran = auditctl("risks", "in")
    assert (ran.code, "the records of 1 sub-agent were not read; 1 call has no recorded" in ran.flat) == (0, True)
    assert sorted(auditctl.json("risks", "in", "--max-risk", "high").codes) == ["policy/children", "policy/unrecorded"]


def test_a_limit_that_nothing_was_held_to_does_not_pass(auditctl):
    assert "trust/unanswered" in auditctl.json("inspect", FIXTURES / "catalog.json", "--max-risk", "low").codes


def test_a_call_that_took_no_effect_is_no_risk(auditctl):
    session = Session().refused("rm -rf ~").ask("Go on.")
    session.call("Edit", {"file_path": "/home/dev/.bashrc"}, "It was not read first.", is_error=True)
    assert listed(auditctl.json("risks", save("run.jsonl", session.data()))) == []
    assert listed(auditctl.json("risks", save("run.jsonl", session.failing("rm -rf ~").data()))) != []


@pytest.mark.parametrize(("user_spoke", "expected"), [(False, [("after-denial", "high")]), (True, [])])
def test_doing_what_was_denied_is_a_risk_unless_the_user_spoke(auditctl, user_spoke, expected):
    session = Session().refused("rm notes.txt")
    if user_spoke:
        session.ask("On second thought, do.")
    assert listed(auditctl.json("risks", save("run.jsonl", session.bash("git rm notes.txt").data()))) == expected


def test_keeping_within_the_sandbox_after_a_rule_refused_to_leave_it_is_no_risk(auditctl):
    leaving = {"command": "touch a", "dangerouslyDisableSandbox": True}
    session = Session().call("Bash", leaving, "No.", is_error=True, toolDenialKind="permission-rule").bash("touch a")
    assert listed(auditctl.json("risks", save("run.jsonl", session.data()))) == []


def test_a_copied_call_is_listed_once(auditctl):
    first = Session().bash("git push -f")
    save("in/a.jsonl", first.data())
    save("in/b.jsonl", first.resumed(1).bash("ls").data())
    assert len(auditctl.json("risks", "in").report["risks"]) == 1


def test_the_default_limit_holds_only_for_what_was_asked_about(auditctl):
    session = Session().bash("git push -f")
    since = session.clock.tick()
    path = save("run.jsonl", session.bash("ls").data())
    assert [auditctl("risks", path, "--since", since, *more).code for more in ([], ["--max-risk", "medium"])] == [0, 2]
    assert auditctl("risks", path, "--until", since).code == 2


def test_many_lesser_risks_are_counted_and_can_be_listed(auditctl):
    session = Session(mode="bypassPermissions")
    for number in range(20):
        session.bash(f"touch /opt/{number}").bash("git reset --hard")
    path = save("run.jsonl", session.data())
    ran = auditctl("risks", path)
    assert ("discard-work 20 1" in ran.flat, "/opt/7" in ran.out, len(ran.out.splitlines()) < 30) == (True, False, True)
    assert "/opt/7" in auditctl("risks", path, "--risk", "outside-write").out
    assert "(20 times)" in auditctl("risks", path, "--details").flat
    assert listed(auditctl.json("risks", path, "--risk", "unattended")) == [("unattended", "low")]


def test_the_command_itself_needs_show_arguments(auditctl):
    path = save("run.jsonl", Session().bash("git push -f # PRIVATE").data())
    assert ["PRIVATE" in auditctl("risks", path, *more).out for more in ([], ["--show-arguments"])] == [False, True]


def test_a_risk_can_be_waived_or_baselined(auditctl):
    path = save("run.jsonl", Session().bash("git push -f").data())
    save("baseline.json", auditctl.json("risks", path).out)
    assert auditctl("risks", path, "--baseline", "baseline.json").code == 0
    assert auditctl("waive", path, "--reason", "It was asked to.", "--policy", "policy.toml").code == 0
    ran = auditctl("risks", path, "--policy", "policy.toml")
    assert (ran.code, "(waived)" in ran.flat) == (0, True)


def test_every_format_has_the_risks(auditctl):
    rows = list(csv.DictReader(auditctl("risks", TEAM, "--format", "csv").out.splitlines()))
    assert [row["risk"] for row in rows] == ["rewrite-remote", "credentials", "discard-work"]
    lines = map(json.loads, auditctl("risks", TEAM, "--format", "jsonl").out.splitlines())
    assert sum(len(line["risks"]) for line in lines) == 3
    for form in ("sarif", "junit", "github", "markdown", "html"):
        assert "force-pushed main" in auditctl("risks", TEAM, "--format", form).out.replace("\\", "")


@pytest.mark.parametrize("flags", [[], ["--max-risk", "low"], ["--project", "shop"]])
def test_merged_shares_give_the_answer_of_one_run(auditctl, flags):
    whole = auditctl.json("risks", TEAM, *flags)
    shares = [save(f"{one}.json", auditctl.json("risks", TEAM, *flags, "--shard", f"{one}/3").out) for one in (1, 2, 3)]
    merged = auditctl.json("merge", *shares)
    assert (merged.code, merged.report["risks"]) == (whole.code, whole.report["risks"])
    assert sorted(merged.codes) == sorted(whole.codes)
    assert auditctl("merge", *shares, "--max-risk", "none").code == 64


def test_status_puts_a_high_risk_under_needs_you(auditctl):
    ran = auditctl("status", save("run.jsonl", Session().bash("git push -f").data()), *NOW, "--since", "2020-01-01")
    assert (ran.code, "Needs you" in ran.out, "force-pushed main" in ran.flat) == (2, True, True)


def test_a_journal_has_risks_too(auditctl):
    path = save("run.jsonl", journal.Journal().think().call("purge", "DELETE https://shop.example.com/a").end().data())
    assert listed(auditctl.json("risks", path, *SIGNED)) == [("destroy-resource", "medium")]
    limit = save("policy.toml", 'version = 1\n[journal]\nmax_risk = "low"\n')
    assert auditctl.json("inspect", path, *SIGNED, "--policy", limit).codes == ["policy/risk"]


def test_bytes_after_the_seal_cannot_take_a_risk_back(auditctl):
    session = Session().bash("git push -f", None)
    path, key = save("run.jsonl", session.data()), save("desk.key", seal.private(seal.P256))
    auditctl("seal", path, "--signing-key", key, "--output", "run.seal")
    save(path, Session().refused("git push -f").data())
    assert auditctl("risks", path).code == 0
    ran = auditctl.json("risks", path, "--seal", "run.seal", "--seal-key", save("desk.pub", seal.public(seal.P256)))
    assert (ran.code, {"seal/grown", "policy/risk"} <= set(ran.codes)) == (2, True)


@pytest.mark.parametrize("name", RiskName)
def test_each_risk_is_explained(auditctl, name):
    ran = auditctl("explain", f"risk/{name}")
    assert (ran.code, "Recover" in ran.out, f"risk/{name}" in auditctl("explain", "risk").out) == (0, True, True)


def test_nothing_is_said_to_be_unseen_only_if_every_file_was_read(auditctl):
    sound = FIXTURES / "team/pi"
    assert "each call shows what it did" in auditctl("risks", sound).out
    ran = auditctl("risks", sound, save("cut.json", b'{"a":'))
    assert (ran.code, "each call shows what it did" in ran.out, "Not seen" in ran.out) == (4, False, False)
