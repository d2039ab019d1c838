"""Journals among their neighbours: companions, families, lists and checkpoints."""

import gzip

import pytest

from tests.harness import SIGNED, linux_only, save
from tests.producers import journal


@pytest.fixture
def family(tmp_path):
    members = journal.family()
    return members, [member.write(tmp_path) for member in members]


def test_a_claim_ties_the_run_to_its_invocation(auditctl, tmp_path):
    run = journal.completed()
    path, claim = run.write(tmp_path), run.companion(tmp_path, "jsonl")
    claim.write_bytes(run.claim(result=True))
    assert auditctl.json("inspect", path, *SIGNED).facts["invocation"]["status"] == "recorded"
    assert auditctl.json("inspect", claim).codes == ["journal/companion"]
    path.write_bytes(b"".join(run.lines()[:-1]))
    assert "journal/claim-result" in auditctl.json("inspect", path, *SIGNED).codes
    claim.write_bytes(run.claim().replace(journal.KEY.encode(), journal.OTHER_KEY.encode()))
    assert "journal/claim" in auditctl.json("inspect", path, *SIGNED).codes
    path.unlink()
    assert auditctl.json("inspect", ".", *SIGNED).codes == ["journal/missing"]


def test_a_signed_resolution_settles_a_run_only_under_a_policy(auditctl, tmp_path):
    run = journal.interrupted()
    path, resolution = run.write(tmp_path), run.companion(tmp_path, "resolved.json")
    run.companion(tmp_path, "jsonl").write_bytes(run.claim())
    resolution.write_bytes(run.resolution())
    policy = "--policy", save("policy.toml", "version = 1\n[journal]\naccept_reconciled = true\n")
    ran = auditctl.json("inspect", path, *SIGNED)
    assert (ran.code, ran.facts["invocation"]["status"]) == (2, "reconciled")
    assert auditctl("inspect", path, *SIGNED, *policy).code == 0
    resolution.write_bytes(run.resolution(journal.OTHER_SECRET))
    ran = auditctl.json("inspect", path, *SIGNED, *policy)
    assert (ran.code, "journal/resolution" in ran.codes) == (1, True)


def test_the_tree_is_the_same_from_any_member(auditctl, family):
    _, paths = family
    paths[2].with_suffix(".jsonl.gz").write_bytes(gzip.compress(paths[2].read_bytes()))
    paths[2].unlink()
    up, down = (auditctl("journal", "tree", path, *SIGNED) for path in paths[1::-1])
    assert (up.code, up.out) == (0, down.out)
    assert up.out.index("planner") < up.out.index("├─ researcher") < up.out.index("└─ writer")


def test_a_child_that_was_cut_or_deleted_shows_in_its_parent(auditctl, family):
    members, paths = family
    paths[1].write_bytes(b"".join(members[1].lines()[:-1]))
    paths[2].unlink()
    assert auditctl("inspect", paths[0], *SIGNED).code == 0
    ran = auditctl.json("journal", "tree", paths[0], *SIGNED)
    assert (ran.code, {finding["code"] for finding in ran.result["findings"]}) == (
        1,
        {"journal/family", "journal/missing"},
    )


def test_the_timeline_draws_a_bar_for_each_effect(auditctl):
    ran = auditctl("journal", "timeline", save("run.jsonl", journal.interrupted().data()), *SIGNED)
    bars = [line for line in ran.out.splitlines() if "█" in line or "░" in line]
    assert (ran.code, len(bars)) == (2, 6)
    assert "no end, UNKNOWN" in bars[-1]


@pytest.mark.parametrize(
    ("filters", "agents"),
    [
        ((), ["support-agent", "support-agent", "planner", "researcher", "writer"]),
        (("--agent", "*er"), ["planner", "researcher", "writer"]),
        (("--tool", "search"), ["support-agent", "researcher", "writer"]),  # the interrupted run may have used it
        (("--host", "*.EXAMPLE.com", "--status", "completed"), ["support-agent"]),
        (("--since", "2027-01-15T13:30:00Z", "--agent", "plan*"), ["planner"]),
        (("--until", "2027-01-14"), []),
    ],
)
def test_the_list_keeps_what_fits_in_order_of_time(auditctl, tmp_path, family, filters, agents):
    journal.completed().write(tmp_path)
    journal.interrupted().write(tmp_path)
    results = auditctl.json("journal", "list", ".", *SIGNED, *filters).report["results"]
    assert [result["facts"]["agent_name"] for result in results] == agents
    assert auditctl("journal", "list", ".", *SIGNED, *filters).out.count("2027-01-15") == len(agents)


def test_a_checkpoint_lets_a_journal_grow_but_not_change_or_vanish(auditctl, tmp_path):
    run = journal.Journal().think()
    path = run.write(tmp_path / "project")
    assert auditctl("journal", "checkpoint", "project", *SIGNED, "--output", "seen.json").code == 2
    held = "inspect", "project", *SIGNED, "--checkpoint", "seen.json"
    run.end().write(tmp_path / "project")
    assert auditctl(*held).code == 0
    for other in (journal.Journal().end(), journal.Journal().think(5).end()):
        path.write_bytes(other.data())
        assert auditctl.json(*held).codes == ["journal/rollback"]
    path.unlink()
    journal.completed(9).write(tmp_path / "project")
    last = auditctl.json(*held).report["results"][-1]
    assert (last["path"], last["findings"][0]["code"]) == ("seen.json", "journal/missing")


def test_no_checkpoint_is_made_of_unproven_evidence(auditctl):
    ran = auditctl.json("journal", "checkpoint", save("run.jsonl", journal.completed().data()))
    assert (ran.code, ran.report["schema"]) == (3, "auditctl.report.v1")


@linux_only
def test_storage_must_be_private(auditctl, tmp_path):
    path = journal.completed().write(tmp_path)
    for place, mode in ((path, 0o600), (path.parent, 0o700), (path.parent.parent, 0o755)):
        place.chmod(mode)
    assert auditctl("inspect", path, *SIGNED, "--storage").code == 0
    path.chmod(0o644)
    assert "journal/storage" in auditctl.json("inspect", path, *SIGNED, "--storage").codes
