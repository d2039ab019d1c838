"""The filters on what calls did. A question that the record cannot answer is never answered "none"."""

import pytest

from tests.harness import FIXTURES, save
from tests.producers import pi
from tests.producers.claude_code import Session

COMMANDS = ["sed -i s/a/b/ go.mod", "rm ~/notes", "rm $OLD", "eval $NEXT", "git push", 'curl "$URL"', "cat src/a"]


@pytest.mark.parametrize(
    ("flags", "certain", "possible"),
    [
        (["--does", "delete"], [1, 2], [3]),
        (["--does", "delete:home"], [1], [2, 3]),
        (["--does", "push", "--does", "write"], [0, 4], [3]),
        (["--file", "./go.mod"], [0], [2, 3]),
        (["--file", "/work/shop/src/*"], [6], [2, 3]),
        (["--file", "~/notes"], [1], [2, 3]),
        (["--host", "example.com"], [], [3, 5]),
        (["--command", "git push"], [4], [3]),
        (["--writes"], [0, 1, 2, 4], [3]),
        (["--does", "delete", "--file", "./go.mod"], [], [2, 3]),
    ],
)
def test_what_cannot_be_ruled_out_is_kept_and_counted_apart(auditctl, flags, certain, possible):
    session = Session()
    for command in COMMANDS:
        session.bash(command)
    path = save("run.jsonl", session.data())
    calls = auditctl.json("calls", path, "--show-arguments", *flags).report["calls"]
    found = {COMMANDS.index(call["arguments"]["command"]): call["match"] for call in calls}
    assert found == dict.fromkeys(certain, "certain") | dict.fromkeys(possible, "possible")
    assert f"; {len(possible)} {'more ' * bool(certain)}cannot be ruled out" in auditctl("calls", path, *flags).flat


def test_a_format_without_branches_fits_any_branch_possibly(auditctl):
    for name, session in enumerate((Session(0, branch="fix/a"), Session(1), pi.Session(2))):
        save(f"in/{name}.jsonl", session.bash("ls").data())
    for command in ("runs", "calls"):
        rows = auditctl.json(command, "in", "--branch", "fix/*").report[command]
        assert [(row["path"], row["match"]) for row in rows] == [("in/0.jsonl", "certain"), ("in/2.jsonl", "possible")]


def test_a_run_may_meet_each_filter_by_another_call(auditctl):
    runs = auditctl.json("runs", FIXTURES / "team", "--does", "push", "--file", "./README.md").report["runs"]
    assert [run["runtime"] for run in runs] == ["copilot"]


def test_calls_are_counted_by_effect_and_by_file(auditctl):
    path = save("run.jsonl", Session().bash("cp a b").bash("cat a").bash("true").data())
    groups = {by: auditctl.json("calls", path, "--by", by).report["groups"] for by in ("does", "file")}
    assert [(group["key"], group["calls"]) for group in groups["does"]] == [("read", 2), ("write", 1), (None, 1)]
    assert [(group["key"], group["calls"]) for group in groups["file"]] == [("./a", 2), ("./b", 1), (None, 1)]


@pytest.mark.parametrize("flags", ["--does pushes", "--does push:moon", "--does fetch:home", "--pr x", "--risk sudo"])
def test_a_value_that_can_match_nothing_is_refused(auditctl, flags):
    assert auditctl("calls", FIXTURES / "team", *flags.split()).code == 64


def test_a_call_that_took_no_effect_is_not_shown_as_done(auditctl):
    session = Session().refused("rm a").call("Write", {"file_path": "b"}, "No.", is_error=True)
    ran = auditctl("calls", save("run.jsonl", session.data()))
    assert ("asked to delete ./a" in ran.flat, "asked to write ./b" in ran.flat, "1 failed and" in ran.flat) == (
        1,
        1,
        1,
    )


def test_the_policy_line_is_about_the_files_of_the_answer(auditctl):
    policy = "--policy", save("policy.toml", 'version = 1\n[transcript]\ndeny_effects = ["push"]\n')
    ran = auditctl("calls", FIXTURES / "team", "--tool", "write_file", *policy)
    assert (ran.code, "not met" in ran.out) == (0, False)


def test_runs_that_began_in_the_same_minute_are_told_apart(auditctl):
    ids = [f"0199a1b2-c3d4-7e5f-8{number}00-000000000000" for number in (1, 2)]
    for run_id in ids:
        session = Session().bash("ls")
        save(f"in/{run_id}.jsonl", session.data().replace(session.id.encode(), run_id.encode()))
    assert [run_id[:23] in auditctl("runs", "in").out for run_id in ids] == [True, True]
