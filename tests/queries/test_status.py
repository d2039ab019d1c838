"""`status`: one screen about the runs of a window, from which the whole loop can be followed."""

import re
import shlex
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.harness import FIXTURES, SIGNED, linux_only, save, written_at
from tests.producers import claude_code, journal, otlp
from tests.producers.common import NOON

HOUR = 3_600_000
EVENING = "--now", "2027-01-15T18:00:00Z"
SHOP = Path("runs/shop")
REFUND = "refund", "POST https://shop.example.com/refunds"


def run_at(hours_after_noon, seed, name="support"):
    return journal.Journal(name, seed, start_ms=NOON + int(hours_after_noon * HOUR)).think()


@pytest.fixture
def status(auditctl):
    def run(*flags, touch=True):
        if touch:
            written_at("2027-01-15T17:59:00Z", "runs")
        return auditctl("status", "runs", *EVENING, *flags)

    return run


@contextmanager
def held(run):
    import fcntl

    with save(run.companion(SHOP, "jsonl"), run.claim()).open() as claim:
        fcntl.flock(claim, fcntl.LOCK_EX)
        yield


def section(text, title):
    return " ".join(re.search(rf"(?ms)^{title}\n(.*?)(?:^$|\Z)", text)[1].split())


def commands(text):
    return [shlex.split(line)[1:] for line in text.splitlines() if line.strip().startswith("auditctl ")]


def test_the_loop_can_be_followed_from_the_printed_commands(auditctl, status):
    crashed = run_at(1, 1).call(*REFUND, crash=True)
    crashed.write(SHOP)
    run_at(2, 2).end().write(SHOP)
    first = status(*SIGNED)
    assert (first.code, first.out.splitlines()[0]) == (2, "ATTENTION  last 24 hours: 2 runs; 1 needs you")
    assert section(first.out, "Needs you").count(crashed.run_id[:8]) == 2  # its line and its command
    calls, waive = commands(first.out)
    assert "POST /refunds" in auditctl(*calls).out
    assert auditctl(*waive[:-1], "The shop has no such refund.", "--by", "duty").code == 0
    after = status(*SIGNED, "--policy", "policy.toml")
    assert (after.code, section(after.out, "Settled").endswith("no such refund. (duty, 2027-01-15)")) == (0, True)


def test_the_loop_works_for_a_sub_agent_of_a_transcript(auditctl, status):
    parent = claude_code.Session()
    child = parent.delegate().bash("git push --force").answer()
    for session in (parent.answer(), child):
        save(f"runs/{session.file_name}", session.data())
    flags = (
        "--policy",
        save("policy.toml", 'version = 1\n[transcript]\ndeny_commands = ["git push"]\n'),
        "--since",
        "9d",
    )
    calls, waive = commands(status(*flags).out)
    assert [call["programs"] for call in auditctl.json(*calls).report["calls"]] == [["git"]]
    assert (auditctl(*waive).code, status(*flags).code) == (64, 2)  # the placeholder is no reason
    assert (auditctl(*waive[:-1], "It was asked to.").code, status(*flags).code) == (0, 0)


def test_its_json_is_that_of_runs(auditctl, status):
    run_at(1, 1).call(*REFUND).end().write(SHOP)
    assert status(*SIGNED, "--format", "json").report == auditctl.json("runs", "runs", *SIGNED, *EVENING).report


def test_a_run_counts_by_its_last_record(status):
    old, long = (
        run_at(-30, 1).call(*REFUND, crash=True),
        run_at(-30, 2).add("ObservationsCollected", 29 * HOUR, iteration=0, observation_count=0),
    )
    old.write(SHOP)
    long.end().write(SHOP)
    ran = status(*SIGNED, "--since", "24h", "--format", "json")
    assert (ran.code, [run["run_id"] for run in ran.report["runs"]]) == (0, [long.run_id])


def test_a_run_that_needs_a_person_stays_for_a_week(status):
    crashed = run_at(-100, 1).call(*REFUND, crash=True)
    for run in (crashed, run_at(-100, 2).end(), run_at(-200, 3).call(*REFUND, crash=True)):
        run.write(SHOP)
    ran = status(*SIGNED, "--format", "json")
    assert (ran.code, [run["run_id"] for run in ran.report["runs"]]) == (2, [crashed.run_id])
    assert "no runs, and 1 unsettled from before; 1 needs you" in status(*SIGNED).flat


def test_an_old_file_is_not_opened_and_a_quiet_day_passes(status):
    run_at(-40, 1).end().write(SHOP).write_bytes(b"no longer a journal")
    written_at("2027-01-03T00:00:00Z", "runs")
    ran = status(*SIGNED, touch=False)
    assert (ran.code, "Not opened 1 file that was last written before the window" in ran.flat) == (0, True)
    assert status(*SIGNED).code == 4


def test_an_old_file_is_still_protected_from_the_output(status):
    path = save("runs/session.jsonl", claude_code.Session().answer().data())
    written_at("2027-01-13T00:00:00Z", "runs")
    assert (status("--output", path, touch=False).code, status(touch=False).code) == (64, 0)


def test_a_folder_without_runs_does_not_pass_as_a_quiet_day(status):
    save("runs/package.json", {"name": "shop"})
    written_at("2027-01-13T00:00:00Z", "runs")
    assert status("--format", "json", touch=False).codes == ["input/nothing"]


def test_the_times_of_an_invalid_file_do_not_take_it_out_of_the_window(status):
    path = run_at(-40, 1).call(*REFUND).end().write(SHOP)
    path.write_bytes(path.read_bytes().replace(b"refunds", b"refundz"))
    ran = status(*SIGNED)
    assert (ran.code, "1 needs you" in ran.out, "waive" in ran.out) == (1, True, False)


@linux_only
def test_a_held_run_is_stuck_at_any_age(status):
    run = run_at(-72, 1).call("reindex", crash=True)
    run.write(SHOP)
    with held(run):
        written_at("2027-01-12T12:01:00Z", "runs")
        ran = status(*SIGNED, touch=False)
    assert "no record for 3.2 days, in the tool reindex" in section(ran.out, "Stuck")
    assert (ran.code, status(*SIGNED, "--since", "24h", touch=False).code) == (2, 0)


def test_a_running_run_needs_nobody_unless_it_breaks_the_policy(status):
    run_at(5.99, 1).call(*REFUND, crash=True).write(SHOP)
    assert "1 run; 1 running\n" in status(*SIGNED).out
    policy = save("policy.toml", 'version = 1\n[journal]\nstatus = ["completed"]\ndeny_tools = ["refund"]\n')
    assert "the tool refund ran, and is in deny_tools" in section(status(*SIGNED, "--policy", policy).out, "Needs you")


def test_failures_with_one_cause_are_one_line(status):
    for seed in range(9):
        run_at(1, seed, "billing").end({"Error": {"message": "Inference provider error (401): bad key"}}).write(SHOP)
    failed = section(status(*SIGNED).out, "Failed")
    assert failed == "9 runs of shop/billing the provider refused the credential (HTTP 401)"


def test_a_bad_night_still_fits_one_screen(status):
    for seed in range(60):
        run = run_at(1, seed, f"agent-{seed}")
        (run.call(*REFUND, crash=True) if seed % 2 else run.end(("Timeout", "MaxTokens")[seed % 4 // 2])).write(SHOP)
    ran = status(*SIGNED)
    assert (len(ran.out.splitlines()) <= 40, "30 need you" in ran.out, "more, which --details" in ran.flat) == (
        True,
    ) * 3
    assert len(commands(status(*SIGNED, "--details").out)) == 31


def test_what_was_not_opened_is_not_missed(status):
    parent = run_at(-30, 1)
    child = parent.delegate("researcher").end().write(Path("old"))
    parent.add("ObservationsCollected", 29 * HOUR, iteration=0, observation_count=0).end().write(SHOP)
    written_at("2027-01-14T07:00:00Z", "old")
    written_at("2027-01-15T12:00:00Z", "runs")
    child.rename(SHOP / ".symbiont/governed" / child.name)
    text = 'version = 1\n[journal]\ndeny_tools = ["rm"]\n[journal.agents.idle]\n[transcript]\ndeny_tools = ["rm"]\n'
    ran = status(*SIGNED, "--policy", save("policy.toml", text), "--strict", "--format", "json", touch=False)
    assert (ran.codes, len(ran.report["runs"])) == ([], 1)


def test_in_a_file_of_several_runs_only_the_one_at_fault_needs_a_person(status):
    save("runs/traces.jsonl", otlp.two_runs())
    policy = save("policy.toml", 'version = 1\n[transcript]\ndeny_tools = ["refund"]\n')
    assert "2 runs; 1 needs you" in status("--policy", policy, "--since", "9d").out


def test_a_missing_key_is_said_once(status):
    for seed in range(5):
        run_at(1, seed).end().write(SHOP)
    ran = status()
    assert (ran.code, ran.out.count("no key was given"), "Done 5 runs" in ran.flat) == (3, 1, True)


@pytest.mark.parametrize("flag", ["--seal", "--checkpoint", "--shard"])
def test_it_is_no_gate(status, flag):
    ran = status(flag, "1/2")
    assert (ran.code, f"cannot apply {flag}" in ran.err) == (64, True)


def test_a_companion_of_a_kind_without_runs_is_no_obstacle(auditctl):
    save("in/old.jsonl", (FIXTURES / "run.jsonl").read_bytes())
    written_at("2020-01-01T00:00:00Z", "in")
    save("in/scan.json", (FIXTURES / "backend/portfolio-store.json").read_bytes())
    save("in/scan.json.ledger.json", (FIXTURES / "backend/portfolio-store.json.ledger.json").read_bytes())
    ran = auditctl("status", "in", *SIGNED)
    assert (ran.code, "no runs" in ran.out) == (0, True)
