"""`policy init`, the demands that it learns, and baselines."""

import contextlib
import tempfile
import tomllib
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness import FIXTURES, SIGNED, save
from tests.producers import journal
from tests.producers.journal import Journal

NAMES = st.sampled_from(["search", "refund", "a*", "[x]", "a, b", " lead", 'q"\\\n[journal]', "é\u202e", "#1", "a.b"])
CALLS = st.tuples(
    NAMES,
    st.sampled_from([None, "GET https://a.example/", "post https://B.example./x", "GET http://[::1]:8/", "GET /none"]),
    st.sampled_from([None, "A person"]),
)
RUNS = st.lists(
    st.tuples(
        st.one_of(st.none(), NAMES), st.lists(CALLS, max_size=3), st.sampled_from(["Completed", "Timeout", None])
    ),
    min_size=1,
    max_size=4,
)


def run_of(agent, calls, reason, seed):
    run = Journal(agent, seed).think()
    for tool, request, approver in calls:
        run.call(tool, request, approver=approver)
    return run.end(reason) if reason else run


def policy(text):
    return "--policy", save("policy.toml", f"version = 1\n{text}\n")


def unmet(ran):
    return {(cause["code"], cause["subject"]) for cause in ran.report["causes"] if cause["code"].startswith("policy/")}


@settings(max_examples=60)
@given(RUNS, st.booleans())
def test_a_fleet_meets_its_learned_policy_until_a_run_does_more(auditctl, runs, is_tool):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for seed, run in enumerate(runs):
            run_of(*run, seed).write(Path("p"))
        assert auditctl("policy", "init", "p", *SIGNED, "--output", "policy.toml").code in (0, 2)
        gate = "inspect", "p", *SIGNED, "--policy", "policy.toml"
        assert unmet(auditctl.json(*gate)) == set()
        agent, calls, reason = runs[0]
        more = ("ab", None, None) if is_tool else ("search", "GET https://c.example/", None)
        run_of(agent, [*calls, more], reason, "another").write(Path("p"))
        assert (("policy/tool", "ab") if is_tool else ("policy/host", "c.example")) in unmet(auditctl.json(*gate))


def test_every_kind_meets_its_learned_policy_and_no_file_is_replaced(auditctl):
    paths = [
        FIXTURES / name
        for name in ("catalog.json", "projection.json", "session.zip", "tickets/T4101.zip", "routing.json")
    ]
    for chosen in (paths, paths[:3]):
        Path("policy.toml").write_text(auditctl("policy", "init", *chosen).out)
        assert unmet(auditctl.json("inspect", *chosen, "--policy", "policy.toml")) == set()
    learned = Path("policy.toml").read_text()
    assert tomllib.loads(learned)["catalog"] == {"user_only": ["delete-note", "publish-site"]}
    assert (auditctl("policy", "init", paths[0], "--output", "policy.toml").code, Path("policy.toml").read_text()) == (
        64,
        learned,
    )
    ran = auditctl("policy", "init", FIXTURES / "tampered.jsonl", *SIGNED, "--output", "new.toml")
    assert (ran.code, "INVALID" in ran.out, Path("new.toml").exists()) == (1, True, False)


def test_an_agents_table_adds_to_what_is_denied_and_cannot_lift_it(auditctl):
    text = """[journal]
    deny_hosts = ["SHOP.example.com."]
    require_approval = ["refund"]
    allow_methods = []
    [journal.agents.support-agent]
    deny_hosts = []
    require_approval = ["get_*"]
    allow_methods = ["get"]
    [journal.agents.suport]"""
    assert unmet(auditctl.json("inspect", FIXTURES / "run.jsonl", *SIGNED, *policy(text))) == {
        ("policy/host", "shop.example.com"),
        ("policy/approval", "refund"),
        ("policy/approval", "get_order"),
        ("policy/method", "POST"),
        ("policy/unmatched", "suport"),
    }
    ran = auditctl("inspect", FIXTURES / "run.jsonl", *policy("[journal.agents.a]\ndeny_tool = []"))
    assert (ran.code, "journal.agents.a.deny_tool" in ran.err) == (64, True)


def test_a_baseline_quiets_old_runs_and_not_new_ones(auditctl):
    gate = "inspect", "p", *SIGNED, "--policy", FIXTURES / "policy.toml"
    journal.completed().write(Path("p"))
    auditctl.json(*gate, "--output", "old.json")
    assert auditctl.json(*gate, "--baseline", "old.json", "--output", "rolled.json").code == 0
    journal.completed(1).write(Path("p"))
    ran = auditctl(*gate, "--baseline", "rolled.json")
    assert (ran.code, "1 new, 1 known" in ran.flat) == (2, True)


def test_an_empty_journal_is_never_baselined(auditctl):
    save(journal.completed().write(Path("p")), b"")
    auditctl.json("inspect", "p", *SIGNED, "--output", "old.json")
    assert auditctl("inspect", "p", *SIGNED, "--baseline", "old.json").code == 2
