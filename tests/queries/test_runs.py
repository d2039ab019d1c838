"""`runs`: each run once, with what it spent itself."""

import csv
import io
import os
from pathlib import Path

import jsonschema
import pytest

import auditctl as api
from tests.harness import FIXTURES, NOW, SIGNED, linux_only, save
from tests.producers import fleet, journal
from tests.producers.common import NOON

FLEET = FIXTURES / "fleet"
PRICES = {"example-model": {"input_cost_per_token": 0.001, "output_cost_per_token": 0.01}, "an-image-model": {}}


@pytest.fixture
def runs(auditctl):
    return lambda *arguments: auditctl.json("runs", *arguments, *SIGNED, *(() if "--now" in arguments else NOW))


def test_a_run_has_the_members_of_the_model(runs):
    run = journal.completed()
    path = run.write(Path("shop"))
    ran = runs("shop")
    assert ran.report["runs"] == [
        {
            "path": path.as_posix(),
            "verdict": "pass",
            "authenticity": "verified",
            "runtime": "symbiont",
            "run_id": run.run_id,
            "parent": None,
            "modes": [],
            "branch": None,
            "branches": [],
            "pull_requests": [],
            "agent": "support-agent",
            "project": "shop",
            "started": "2027-01-15T12:00:00.003Z",
            "ended": run.entries[-1]["timestamp"],
            "status": "completed",
            "activity": None,
            "models": ["example-model"],
            "tokens": {"used": 3840, "uncertain": 0, "input": 3600, "output": 240, "cache_read": 0, "cache_write": 0},
            "lower_bound": False,
            "counts": {"calls": 3, "writes": 1, "denied": 1, "unknown": 0},
        }
    ]
    assert ran.facts["signatures_checked"] == 1


def test_the_answers_fit_the_schema(auditctl, runs):
    schema = auditctl("schema").report
    jsonschema.validate(runs(FLEET, "--by", "day", "--tool", "*", "--prices", save("p", PRICES)).report, schema)
    jsonschema.validate(auditctl.json("calls", FLEET, "--by", "host", "--show-arguments").report, schema)


def test_copies_and_children_count_once(runs):
    parent, child = fleet.research(0)
    for project in ("a", "copy"):
        parent.write(Path(project))
        child.write(Path(project))
    save("cut.jsonl", b"".join(parent.lines()[:4]))
    report = runs(".").report
    assert [(row["agent"], row["tokens"]["used"], row["parent"]) for row in report["runs"]] == [
        ("planner", 2820, None),
        ("researcher", 5000, parent.run_id),
    ]
    assert (report["totals"]["tokens"], report["totals"]["calls"], report["runs"][0]["project"]) == (7820, 2, "a")
    assert runs(".", "--agent", "researcher").report["totals"]["tokens"] == 5000


def test_tokens_count_on_the_day_when_they_were_spent(auditctl, runs):
    run = journal.Journal(start_ms=NOON + 11 * fleet.HOUR).think(700, 100)
    run.now += 2 * fleet.HOUR
    path = save("run.jsonl", run.think(1900, 400).end().data())
    days = [(group["key"], group["tokens"]) for group in runs(path, "--by", "day").report["groups"]]
    assert days == [("2027-01-15", 800), ("2027-01-16", 2300)]
    listed = "journal", "list", path, *SIGNED, "--by", "day"
    assert [group["tokens"] for group in auditctl.json(*listed).report["groups"]] == [800, 2300]
    assert "runs" not in auditctl.json(*listed).report


def test_projects_of_one_name_stay_apart(auditctl, runs):
    for seed, folder in enumerate(("srv/pay/app", "srv/search/app", "srv/shop")):
        journal.completed(seed).write(Path(folder))
    assert [group["key"] for group in runs("srv", "--by", "project").report["groups"]] == [
        "pay/app",
        "search/app",
        "shop",
    ]
    assert [len(runs("srv", "--project", glob).report["runs"]) for glob in ("app", "pay/*", "*/shop")] == [2, 1, 1]
    assert "search/app" in auditctl("inspect", "srv", *SIGNED).out


@pytest.mark.parametrize(
    ("flags", "certain", "possible"),
    [
        ("--model example-small", 8, 1),
        ("--runtime symbiont --status stopped", 1, 0),
        ("--cause journal/no-end", 1, 0),
        ("--host desk.example.com. --since 2027-01-15", 3, 0),
        ("--tool delete_*", 1, 1),
        ("--until 2027-01-13", 6, 0),
    ],
)
def test_a_filter_keeps_what_it_cannot_rule_out(runs, flags, certain, possible):
    matches = [row["match"] for row in runs(FLEET, *flags.split()).report["runs"]]
    assert (matches.count("certain"), matches.count("possible")) == (certain, possible)


@pytest.mark.parametrize(
    "flags", ["--runtime symbion", "--cause journal/none", "--status done", "--model a,b", "--by color", "--tenant a"]
)
def test_a_filter_that_can_match_nothing_is_refused(runs, flags):
    assert runs(FLEET, *flags.split()).code == 64


def test_a_run_without_an_end_is_running_and_then_interrupted(auditctl, runs, monkeypatch):
    path = save("run.jsonl", journal.Journal().think().data())
    assert runs(path, "--now", NOON + 4809).report["runs"][0]["activity"] == "running"
    monkeypatch.setenv("COLUMNS", "120")
    assert "running, last record 4 s ago" in auditctl("runs", path, "--now", NOON + 4809).flat
    assert runs(path, "--now", NOON + 301_000).report["runs"][0]["activity"] == "interrupted"


@linux_only
def test_a_silent_run_whose_claim_is_held_is_stuck(auditctl):
    import fcntl

    run = journal.Journal().think()
    run.write(Path())
    with save(run.companion(Path(), "jsonl"), run.claim()).open() as claim:
        fcntl.flock(claim, fcntl.LOCK_EX)
        assert "stuck for 3 h" in auditctl("runs", ".", *SIGNED, "--now", NOON + 3 * fleet.HOUR).flat


def test_a_model_without_a_price_never_reads_as_free(runs):
    report = runs(FLEET, "--prices", save("prices.json", PRICES), "--by", "agent").report
    first = report["runs"][0]
    assert first["cost"] == pytest.approx(first["tokens"]["input"] * 0.001 + first["tokens"]["output"] * 0.01)
    assert {row["cost"] for row in report["runs"] if row["agent"] == "triage"} == {None}
    assert (report["totals"]["unpriced"], report["groups"][-1]["cost"]) == (8, None)
    assert report["totals"]["cost"] == pytest.approx(sum(row["cost"] or 0 for row in report["runs"]))
    assert runs(FLEET, "--prices", save("empty.json", {})).code == 64
    assert runs(FLEET, "--prices", "prices.json", "--output", "prices.json").code == 64


def test_only_the_kinds_that_record_runs_are_read(runs):
    save("in/run.jsonl", journal.completed().data())
    save("in/capsule.json", (FIXTURES / "capsule.json").read_bytes())
    ran = runs("in")
    skipped = {"path": "in/capsule.json", "reason": "unknown-kind", "kind": "capsule"}
    assert (ran.code, ran.report["not_inspected"]) == (0, [skipped])
    assert runs("in/capsule.json").codes == ["input/unexpected-kind"]
    assert runs("in", "--exclude", "*.jsonl").codes == ["input/nothing"]


def test_without_a_path_the_variable_says_where_to_look(runs, monkeypatch):
    assert runs().code == 64
    monkeypatch.setenv("AUDITCTL_PATH", os.pathsep.join((str(FLEET / "shop"), "", str(FLEET / "research"))))
    assert runs().report["totals"]["runs"] == api.runs(public_keys=journal.KEY).answers["totals"]["runs"] == 14


def test_a_long_table_shows_the_latest_and_csv_has_all(auditctl):
    for seed in range(42):
        save(f"in/{seed}.jsonl", journal.Journal(f"agent{seed}.", start_ms=NOON + seed * 60_000).end().data())
    table = auditctl("runs", "in", *SIGNED).flat
    assert ("agent1." in table, "agent2." in table, "the latest 40 of 42" in table) == (False, True, True)
    ran = auditctl("runs", "in", *SIGNED, "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(ran.out, newline="")))
    assert (len(rows), rows[0]["tokens_used"], rows[0]["counts_calls"]) == (42, "0", "0")
    assert ran.err.startswith("PASS  42 runs; all authentic")


def test_the_api_gives_what_the_command_prints(runs):
    report = api.runs(FLEET, public_keys=journal.KEY, agents="triage", by="status", now=NOON)
    assert report.to_json() == runs(FLEET, "--agent", "triage", "--by", "status").report
    with pytest.raises(TypeError, match="tenant"):
        api.runs(FLEET, tenant="a")
    with pytest.raises(ValueError, match="color"):
        api.runs(FLEET, by="color")
