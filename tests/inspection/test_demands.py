"""No demand is dropped: not by a missing fact, an entry that matches nothing, a share or `merge`."""

import json

import pytest

from tests.harness import FIXTURES, SIGNED, save
from tests.producers import capsule, journal
from tests.producers.common import DROP, edited

RUN = FIXTURES / "run.jsonl"


def policy(text):
    return "--policy", save("policy.toml", f"version = 1\n{text}\n")


@pytest.mark.parametrize("entry", ["refund, delete", " refund", "refund\u200b", "a|b"])
def test_an_entry_that_matches_nothing_is_refused_or_warned_of(auditctl, entry):
    listed = json.dumps([entry])
    assert auditctl("inspect", RUN, *SIGNED, *policy(f"[journal]\ndeny_tools = {listed}")).code == 64
    assert auditctl("journal", "list", RUN, *SIGNED, "--tool", entry).code == 64
    assert (
        "policy/unmatched"
        in auditctl.json("inspect", RUN, *SIGNED, *policy(f"[journal]\nallow_tools = {listed}")).codes
    )


def test_children_must_be_among_the_results_of_all_shares(auditctl):
    demands = policy('[journal]\ndeny_tools = ["delete_*"]')
    parent = FIXTURES / "family" / journal.family()[0].file_name
    assert auditctl.json("inspect", parent, *SIGNED, *demands).codes == ["policy/children"] * 2
    assert auditctl("journal", "tree", parent, *SIGNED, *demands).code == 0
    for index in (1, 2):
        share = "--shard", f"{index}/2", "--output", f"{index}.json"
        assert auditctl.json("inspect", FIXTURES / "family", *SIGNED, *demands, *share).code == 0
    merged = auditctl.json("merge", "1.json", "2.json", *demands)
    assert (merged.code, merged.report["unused"]) == (0, [{"what": "deny_tools", "entry": "delete_*"}])


def test_an_identity_that_no_share_answers_is_reported_by_merge(auditctl):
    for index in (1, 2):
        share = "--shard", f"{index}/2", "--output", f"{index}.json"
        assert auditctl.json("inspect", FIXTURES / "family", *SIGNED, "--tenant", "acme", *share).code == 0
    assert auditctl.json("merge", "1.json", "2.json").codes == ["trust/unanswered"]


def test_merge_holds_a_capsule_to_its_own_secrets(auditctl):
    secret = "--hmac-key-file", save("secret", capsule.SECRET)
    auditctl.json("inspect", save("c.json", capsule.signed(capsule.content())), *secret, "--output", "r.json")
    assert auditctl("merge", "r.json", *secret, "--tenant", "ten_demo").code == 0
    assert auditctl.json("merge", "r.json", "--hmac-key-file", save("other", "other")).codes == ["capsule/signature"]
    assert auditctl.json("merge", "r.json", "--project", "another").codes == ["capsule/project"]


def test_the_environment_names_the_policy(auditctl, monkeypatch):
    monkeypatch.setenv("AUDITCTL_POLICY", str(FIXTURES / "policy.toml"))
    assert [auditctl("inspect", RUN, *SIGNED, *flags).code for flags in ((), policy(""))] == [2, 0]


def test_a_hundred_waived_findings_do_not_hide_the_next(auditctl):
    run = journal.Journal()
    for tool in [*(f"old_{number}" for number in range(120)), "new"]:
        run.call(tool)
    waiver = '[[waiver]]\ncode = "policy/tool"\nsubject = "old_*"\nreason = "known"\nexpires = 2099-01-01'
    ran = auditctl.json(
        "inspect", save("r.jsonl", run.end().data()), *SIGNED, *policy(f"[journal]\nallow_tools = []\n{waiver}")
    )
    assert (ran.code, ran.result["findings"][0]["subject"], ran.result["omitted"]) == (2, "new", {"policy/tool": 21})


def test_a_signed_file_with_a_new_member_is_not_called_forged(auditctl):
    newer = save("c.json", capsule.signed({**capsule.content(), "added_later": 1}))
    ran = auditctl("inspect", newer, "--hmac-key-file", save("secret", capsule.SECRET))
    assert (ran.code, "signed, but not understood" in ran.flat, "A newer release" in ran.flat) == (1, True, True)


def test_a_request_without_a_host_meets_no_demand_on_hosts(auditctl):
    run = save("run.jsonl", journal.Journal().think().call("get_order", "GET /orders/1").end().data())
    for key in ("allow_hosts", "deny_hosts"):
        ran = auditctl.json("inspect", run, *SIGNED, *policy(f'[journal]\n{key} = ["*.example.com"]'))
        assert (ran.code, ran.codes) == (2, ["policy/host"])


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ('[journal.agents.support-agent]\nallow_tools = ["*"]', []),
        ('[journal]\nallow_hosts = ["*", "https://shop.example.com/"]', ["policy/unmatched"]),
        ('[journal]\nallow_tools = ["*", "shop/refund"]', []),
    ],
)
def test_only_an_entry_that_can_match_nothing_is_warned_of(auditctl, text, codes):
    assert auditctl.json("inspect", RUN, *SIGNED, *policy(text)).codes == ["journal/denied", *codes]


def test_runs_reports_a_damaged_record_of_a_run_and_skips_other_damage(auditctl):
    save("in/run.jsonl", RUN.read_bytes())
    save("in/capsule.json", edited(capsule.signed(capsule.content()), {"/schema_version": DROP}))
    assert auditctl("runs", "in", *SIGNED).code == 0
    save("in/record.json", {"previous_hash": "0", "entry": {}, "payload": {"entry": {}}, "signature": ""})
    assert "input/damaged" in auditctl.json("runs", "in", *SIGNED).codes
