"""Choosing one run of a directory hides no fault and invents none; `diff` sees what requests did."""

from pathlib import Path

import pytest

from tests.harness import SIGNED, save
from tests.producers import journal
from tests.producers.common import NOON

COMMANDS = pytest.mark.parametrize("command", ["calls", "timeline", "tree"])


@COMMANDS
def test_the_date_in_an_invalid_journal_is_not_believed(auditctl, command):
    journal.completed().write(Path())
    newest = journal.Journal(seed=1, start_ms=NOON + 86_400_000).end().write(Path())
    newest.write_bytes(newest.read_bytes().replace(b"2027-01-16", b"2027-01-14"))
    assert auditctl("journal", command, ".", "--last", *SIGNED).code == 1


@COMMANDS
def test_a_checkpoint_is_held_against_the_whole_directory(auditctl, command):
    chosen, other = journal.completed(), journal.completed(1)
    chosen.write(Path("in"))
    path = other.write(Path("in"))
    auditctl("journal", "checkpoint", "in", *SIGNED, "--output", "seen.json")
    asked = "journal", command, "in", "--run", chosen.run_id[:8], *SIGNED, "--checkpoint", "seen.json"
    assert auditctl(*asked).code == 0
    path.write_bytes(b"".join(other.lines()[:5]))
    assert "journal/rollback" in auditctl.json(*asked).codes
    path.unlink()
    assert "journal/missing" in auditctl.json(*asked).codes


@pytest.mark.parametrize(("tool", "code"), [("search", 2), ("other", 0)])
def test_the_policy_holds_for_the_children_of_the_chosen_run(auditctl, tool, code):
    for member in journal.family():
        member.write(Path("in"))
    policy = save("policy.toml", f'version = 1\n[journal]\ndeny_tools = ["{tool}"]\n')
    assert auditctl("journal", "calls", "in", "--last", *SIGNED, "--policy", policy).code == code


@pytest.mark.parametrize(("method", "status"), [("DELETE", 200), ("GET", 403)])
def test_diff_finds_the_first_request_that_differs(auditctl, method, status):
    def run(name, method, status):
        made = (
            journal.Journal()
            .call("a", "GET https://a.example.com/")
            .call("a", f"{method} https://a.example.com/", status)
        )
        return save(name, made.end().data())

    (difference,) = auditctl.json("diff", run("a", "GET", 200), run("b", method, status), *SIGNED).report["differences"]
    assert difference["b"] == {"number": 2, "method": method, "host": "a.example.com", "http_status": status}
