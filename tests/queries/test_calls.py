"""`calls`: the ledger, and the verdict of the files that it rests on."""

import csv
import io
import json
from pathlib import Path

import pytest

import auditctl as api
from tests.harness import FIXTURES, NOW, SIGNED, save
from tests.producers import fleet, journal, seal
from tests.producers.common import NOON

FLEET = FIXTURES / "fleet"


@pytest.fixture
def calls(auditctl):
    return lambda *arguments: auditctl.json("calls", *arguments, *SIGNED, *NOW)


def members(ran, *names):
    return [tuple(row[name] for name in names) for row in ran.report["calls"]]


def test_whatever_ran_is_a_call_but_the_journals_own_fact_is_as_it_was(auditctl, calls):
    run = journal.Journal().think().deny("wipe", "denied by operator").deny("drop").call("note", error="full")
    path = save("run.jsonl", run.dispatch_unapproved("shell").deliver().end().data())
    assert members(calls(path), "tool", "decision", "denied_by", "access", "outcome", "error") == [
        ("wipe", "denied", "user", None, "denied", False),
        ("drop", "denied", "policy", None, "denied", False),
        ("note", "allowed", None, "unknown", "unknown", True),
        ("shell", "allowed", None, "unknown", "recorded", False),
        ("(response)", "allowed", None, "write", "recorded", False),
    ]
    own = "journal", "calls", path, *SIGNED
    assert [call["tool"] for call in auditctl.json(*own).facts["calls"]] == ["wipe", "drop", "note"]
    assert all(tool in auditctl(*own).out for tool in ("shell", "(response)"))
    assert "(response)" not in auditctl("policy", "init", path, *SIGNED).out


def test_a_request_that_belongs_to_no_call_is_in_the_ledger(calls):
    ran = calls(save("run.jsonl", journal.with_rarer_events().data()), "--writes", "--file", "*.txt")
    assert members(ran, "tool", "writes") == [("(no call)", ["./report.txt"])]


@pytest.mark.parametrize(
    ("flags", "number"),
    [
        ("--writes", 8),
        ("--writes --unapproved", 3),
        ("--denied", 1),
        ("--approver Duty* --project shop", 5),
        ("--host DESK.example.com", 8),
        ("--tool get_* --agent support --since 2027-01-15", 2),
        ("--until 2027-01-13T12:00:01Z", 1),
        (f"--run {fleet.research(1)[0].run_id[:6].upper()}", 2),
        ("--last", 1),
        ("--last --agent planner", 1),
        ("--command git", 0),
    ],
)
def test_filters(calls, flags, number):
    assert len(calls(FLEET, *flags.split()).report["calls"]) == number


def test_groups_are_sorted_with_no_key_last(calls):
    assert calls(FLEET, "--writes", "--by", "approver").report["groups"] == [
        {"key": "Duty manager", "calls": 5},
        {"key": None, "calls": 3},
    ]


def test_a_prefix_must_fit_one_run(calls):
    assert calls(FLEET, "--run", "ffffff").codes[0] == "input/nothing"
    first, second = journal.completed(), journal.completed(1)
    second.run_id = first.run_id[:8] + second.run_id[8:]
    paths = save("a", first.data()), save("b", second.data())
    assert calls(*paths, "--run", first.run_id[:8]).code == 64


def test_a_copy_adds_no_call_and_a_forged_or_cut_one_hides_none(calls):
    run = journal.completed()
    save("in/a-forged.jsonl", run.data(journal.OTHER_SECRET))
    save("in/b-cut.jsonl", b"".join(run.lines()[:20]))
    save("in/c.jsonl", run.data())
    save("in/d.jsonl", run.data())
    ran = calls("in")
    assert (ran.code, members(ran, "path", "access")) == (1, [("in/c.jsonl", one) for one in ("read", None, "write")])


def test_one_id_can_stand_for_several_calls(calls):
    for seed in (0, 1):
        run = journal.Journal(seed=seed).dispatch_unapproved("shell").dispatch_unapproved("shell").end()
        save(f"in/{seed}.jsonl", run.data())
        save(f"in/{seed}-copy.jsonl", run.data())
    assert members(calls("in"), "id") == [("none",)] * 4


def test_the_verdict_is_that_of_the_files_that_may_hold_a_matching_call(auditctl, calls):
    save("in/good.jsonl", journal.completed().data())
    save("in/doubt.jsonl", fleet.triage(2).data())
    assert [calls("in", "--tool", tool).code for tool in ("refund", "get_ticket")] == [0, 2]
    save("in/crashed.jsonl", journal.Journal(seed=5, start_ms=NOON - 9 * fleet.HOUR).think().data())
    assert [calls("in", "--tool", "refund", "--since", age).code for age in ("10h", "1h")] == [2, 0]
    assert auditctl("calls", "in", "--tool", "nothing").code == 3
    save("in/old.jsonl", fleet.support(0).data().replace(b"orders", b"others"))
    ran = auditctl("calls", "in", *SIGNED, *NOW, "--tool", "refund", "--since", "1h")
    assert ran.out.startswith("INVALID  1 call in 1 run; may be incomplete: 1 file is invalid")


def test_a_seal_and_a_checkpoint_count_whatever_the_filter(auditctl, calls):
    paths = [journal.completed(seed).write(Path("in")) for seed in (0, 1)]
    save("desk.key", seal.private(seal.P256))
    held = "--seal", "seal.json", "--seal-key", save("desk.pub", seal.public(seal.P256))
    auditctl("seal", "in", *SIGNED, "--signing-key", "desk.key", "--output", "seal.json")
    auditctl("journal", "checkpoint", "in", *SIGNED, "--output", "seen.json")
    assert "2 writes in 2 runs; all authentic and sealed" in auditctl("calls", "in", *SIGNED, *held, "--writes").flat
    journal.completed(2).write(Path("in"))
    assert calls("in", *held, "--tool", "none").codes[-1] == "seal/unsealed"
    paths[0].unlink()
    assert "journal/missing" in calls("in", "--checkpoint", "seen.json", "--tool", "none").codes


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", " =a", "\tx", "::error::x"])
def test_no_cell_is_a_formula(auditctl, name):
    path = save("run.jsonl", journal.Journal('a,"b"\r\n').call(name).end().data())
    ran = auditctl("calls", path, *SIGNED, "--format", "csv", "--show-arguments")
    (row,) = csv.DictReader(io.StringIO(ran.out, newline=""))
    assert (row["tool"][0], row["agent"], ran.out.count("\r\n")) == ("'", 'a,"b"\\r\\n', 2)
    assert json.loads(row["arguments"]) == {"note": journal.PRIVATE}


def test_an_empty_ledger_still_has_its_header_and_other_commands_have_no_csv(auditctl):
    ran = auditctl("calls", FIXTURES / "run.jsonl", *SIGNED, "--tool", "none", "--report", "csv=ledger.csv")
    assert (ran.code, Path("ledger.csv").read_text().startswith("path,verdict,")) == (0, True)
    assert [auditctl("inspect", FLEET, *flags).code for flags in (("--format", "csv"), ("--report", "csv=a"))] == [
        64,
        64,
    ]


@pytest.mark.parametrize("form", ["table", "json", "jsonl", "csv", "junit", "sarif", "markdown", "html"])
def test_each_format_has_the_answer_and_no_arguments(auditctl, form):
    ran = auditctl("calls", FLEET, *SIGNED, "--writes", "--format", form)
    assert (ran.code, "Duty manager" in ran.out, journal.PRIVATE in ran.out) == (2, True, False)


def test_the_api_gives_what_the_command_prints(calls):
    report = api.calls(FLEET, public_keys=journal.KEY, writes=True, tools=["refund"], now=NOON)
    assert report.to_json() == calls(FLEET, "--writes", "--tool", "refund").report
