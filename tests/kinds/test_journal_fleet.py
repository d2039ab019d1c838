"""What a run did, what a retry would repeat, and what many runs cost."""

import re
import shutil
from pathlib import Path

import pytest

from tests.harness import FIXTURES, SIGNED, save
from tests.producers import fleet, journal
from tests.producers.common import edited
from tests.producers.journal import Journal

FLEET = FIXTURES / "fleet"
REFUND = "POST https://shop.example.com/refunds"
LATER = "--now", "2027-02-01T00:00:00Z"


def retry(auditctl, *arguments):
    return re.search(r"Retry +(.*(?:\n {5,}.*)*)", auditctl(*arguments, *SIGNED, *LATER).out)[1].split()


def test_calls_say_who_approved_and_hide_arguments_until_asked(auditctl):
    path = save("r.jsonl", Journal().call("refund", REFUND, approver="Duty manager").deny("delete").end().data())
    ran = auditctl.json("journal", "calls", path, *SIGNED)
    shown = [(call["tool"], call["approver"], call["access"], call["outcome"]) for call in ran.facts["calls"]]
    assert shown == [("refund", "Duty manager", "write", "recorded"), ("delete", None, None, "denied")]
    assert journal.PRIVATE not in ran.out
    assert f"note={journal.PRIVATE}" in auditctl("journal", "calls", path, *SIGNED, "--show-arguments").out
    assert "calls" not in auditctl.json("inspect", path, *SIGNED).facts


@pytest.mark.parametrize("edit", [{"/fingerprint": "sha256:another"}, {"/resolution/decision/decision": "deny"}])
def test_an_approval_of_another_call_or_a_refusal_is_no_approval(auditctl, edit):
    run = Journal().call("refund", REFUND, approver="Duty manager").end()
    (call,) = run.entries[3]["event"]["PolicyEvaluated"]["approved_calls"]
    call["approval"] = edited(call["approval"], edit)
    assert auditctl.json("journal", "calls", save("r.jsonl", run.data()), *SIGNED).facts["calls"][0]["approver"] is None


def test_the_retry_line_counts_each_call_once(auditctl):
    assert (
        " ".join(retry(auditctl, "inspect", FIXTURES / "run.jsonl"))
        == "would repeat 1 write (POST /refunds) and 1 read"
    )
    assert retry(auditctl, "inspect", save("r.jsonl", Journal().think().end().data()))[0] == "safe:"


def test_the_retry_line_never_reassures_about_a_cut_or_broken_journal(auditctl):
    lines = journal.completed().lines()
    for length in range(1, len(lines)):
        for content in (lines[:length], [*lines[: length - 1], *lines[length:]]):
            if content[0] == lines[0]:
                assert retry(auditctl, "inspect", save("r.jsonl", b"".join(content)))[:5] == [
                    "not",
                    "known",
                    "to",
                    "be",
                    "safe:",
                ]


def test_a_tree_counts_its_childrens_calls_unless_one_is_missing(auditctl):
    parent, child = fleet.research(0)
    paths = [run.write(Path("p")) for run in (parent, child)]
    assert retry(auditctl, "journal", "tree", "p") == ["would", "repeat", "1", "read"]
    paths[1].unlink()
    assert "not known to be safe" in " ".join(retry(auditctl, "journal", "tree", "p"))


def test_a_run_that_has_only_just_been_silent_is_not_called_interrupted(auditctl):
    ran = auditctl("inspect", FIXTURES / "interrupted.jsonl", *SIGNED, "--now", "2027-01-15T13:00:06Z")
    assert ("has not ended; last record 4.1 s ago" in ran.flat, "was interrupted," in ran.flat[:100]) == (True, False)


def test_a_run_is_picked_by_its_id_or_as_the_last(auditctl):
    runs = [fleet.support(number) for number in (0, 2, 1)]
    for run in runs:
        run.write(Path("p"))
    pick = "journal", "calls", "p", *SIGNED
    assert auditctl.json(*pick, "--run", runs[0].run_id[:5].upper()).facts["run_id"] == runs[0].run_id
    assert auditctl.json(*pick, "--last").facts["run_id"] == runs[1].run_id
    assert (auditctl(*pick).code, runs[2].run_id in auditctl(*pick).err) == (64, True)
    save(f"p/.symbiont/governed/{fleet.support(7).file_name}", "garbled\n")
    assert [result["verdict"] for result in auditctl.json(*pick, "--last").report["results"]] == ["pass", "invalid"]


@pytest.mark.parametrize("by", ["agent", "project", "model", "day", "status"])
def test_each_token_is_counted_once_however_runs_are_grouped_or_copied(auditctl, by):
    spent = sum(sum(run.spent) for runs in fleet.projects().values() for run in runs if run.root is run)
    shutil.copytree(FLEET / "research", "backup/research")
    groups = auditctl.json("journal", "list", FLEET, "backup", *SIGNED, "--by", by).report["groups"]
    assert sum(group["tokens"] for group in groups) == spent


def test_a_childs_tokens_are_its_own_even_under_a_filter(auditctl):
    ran = auditctl.json("journal", "list", FLEET, *SIGNED, "--by", "agent", "--agent", "researcher")
    assert ran.report["groups"] == [{"key": "researcher", "runs": 3, "tokens": 15_000, "uncertain": 0, "unrecorded": 0}]


def test_a_filter_tells_certain_from_possible_and_a_damaged_file_is_named(auditctl):
    save("torn.jsonl", "{")
    ran = auditctl("journal", "list", FLEET, "torn.jsonl", *SIGNED, "--tool", "delete_*")
    assert "1 matches; 2 cannot be ruled out" in ran.flat
    assert all(text in ran.flat for text in ("denied", "possible", "a lower bound", "no run to list: torn.jsonl"))


def test_diff_names_the_first_call_at_which_two_runs_part(auditctl):
    a, b, c = (save(f"{number}.jsonl", fleet.support(number).data()) for number in (0, 2, 5))
    same = auditctl.json("diff", a, b, *SIGNED).report["differences"]
    assert [difference["what"] for difference in same] == ["request", "tokens"]
    (calls,) = (one for one in auditctl.json("diff", a, c, *SIGNED).report["differences"] if one["what"] == "calls")
    assert (calls["a"]["tool"], calls["b"]["decision"]) == ("refund", "denied")
    assert auditctl.json("diff", a, FIXTURES / "tampered.jsonl", *SIGNED).report["differences"] is None


def test_diff_compares_packages_and_catalogs(auditctl):
    found = auditctl.json("diff", FIXTURES / "tickets/T4101.zip", FIXTURES / "tickets/T4103.zip").report["differences"]
    assert found[-1] == {
        "what": "causes",
        "a": [],
        "b": [{"code": "package/stream-failure", "subject": "llm_stream_timeout"}],
    }
    ran = auditctl.json("diff", FIXTURES / "catalog.json", FIXTURES / "catalog-next.json")
    assert (ran.code, [difference["what"] for difference in ran.report["differences"]]) == (2, ["added", "widened"])
