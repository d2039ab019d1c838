import pytest

from tests.harness import FIXTURES, NOW, SIGNED, save
from tests.producers import package

WAIVER = '[journal]\nstatus = []\n[[waiver]]\ncode = "policy/status"\nreason = "known"\n'


@pytest.fixture
def gate(auditctl):
    def run(path, text, *flags):
        return auditctl.json(
            "inspect", FIXTURES / path, "--policy", save("policy.toml", f"version = 1\n{text}"), *NOW, *flags
        )

    return run


def demands(ran):
    findings = (finding for result in ran.report["results"] for finding in result["findings"])
    return [
        (found["code"], found["location"]["line"] or found["location"]["pointer"])
        for found in findings
        if "policy/" in found["code"]
    ]


@pytest.mark.parametrize(
    ("path", "key", "met", "unmet", "code", "place"),
    [
        ("run.jsonl", "[journal]\nstatus", '["completed"]', '["stopped"]', "status", 27),
        ("run.jsonl", "[journal]\nallow_tools", '["get_*", "refund"]', '["get_*"]', "tool", 19),
        ("run.jsonl", "[journal]\ndeny_tools", '["delete_*"]', '["ref*"]', "tool", 19),
        ("run.jsonl", "[journal]\nallow_hosts", '["*.EXAMPLE.com"]', '["example.com"]', "host", 8),
        ("run.jsonl", "[journal]\nmax_total_tokens", 3840, 3839, "tokens", 26),
        ("run.jsonl", "[journal]\nmax_denied_calls", 1, 0, "denied", 15),
        ("projection.json", "[projection]\nclaims", '["verified"]', '["unverified"]', "claim", "/runs/0"),
        ("session.zip", "[projection]\nmax_open_material_findings", 1, 0, "open-findings", "/auto_mode/findings/1"),
        ("catalog-next.json", "[catalog]\nuser_only", '["delete-*"]', '["publish-*"]', "user-only", "/listActions/4"),
        ("catalog.json", "[catalog]\nuser_only", '["publish-*"]', '["add-*"]', "user-only", "/listActions/1"),
    ],
)
def test_each_demand_is_found_at_the_record_that_breaks_it(gate, path, key, met, unmet, code, place):
    keys = SIGNED if path.endswith(".jsonl") else ()
    assert demands(gate(path, f"{key} = {met}", *keys)) == []
    ran = gate(path, f"{key} = {unmet}", *keys)
    assert (ran.code, demands(ran)) == (2, [(f"policy/{code}", place)])


@pytest.mark.parametrize(
    ("now", "expected"), [("2027-01-22T12:00:00Z", []), ("2027-01-22T12:00:00.001Z", [("policy/age", "/created_at")])]
)
def test_a_capsules_age(gate, now, expected):
    assert demands(gate("capsule.json", "[capsule]\nmax_age_days = 7", "--now", now)) == expected


def test_evidence_that_never_arrived_turns_no_gate_green(gate, tmp_path):
    ran = gate("catalog.json", "[journal]")
    assert (ran.code, ran.report["results"][-1]["path"], ran.codes) == (2, "policy.toml", ["policy/required"])
    for auto_mode in (None, {}):
        members = {**package.session(), "review.json": {"annotations": [], "auto_mode": auto_mode}}
        path = save(tmp_path / "session.zip", package.zipped(package.sealed(members)))
        assert "policy/claim" in gate(path, '[projection]\nclaims = ["verified"]').codes


@pytest.mark.parametrize(
    ("terms", "exit_code", "expired"),
    [
        ("expires = 2027-01-15", 0, False),
        ("expires = 2027-01-14", 2, True),
        ('expires = 2027-01-15\npath = "*/run.jsonl"', 0, False),
        ('expires = 2027-01-15\npath = "other/*"', 2, False),
    ],
)
def test_a_waiver_holds_for_its_paths_through_its_last_day(gate, terms, exit_code, expired):
    ran = gate("run.jsonl", WAIVER + terms, *SIGNED)
    assert (ran.code, "policy/status" in ran.codes, "policy/waiver-expired" in ran.codes) == (exit_code, True, expired)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("[journal]\nallow_tool = []", "'journal.allow_tool'. Did you mean 'allow_tools'?"),
        ("[jornal]", "Did you mean 'journal'?"),
        ("max_age_days = 7", "[capsule]"),
        ("[journal]\nrequire_signed = true", "at the top"),
        ('[journal]\nstatus = ["complete"]', "Did you mean 'completed'?"),
        ('[journal]\nmax_total_tokens = "5"', "'journal.max_total_tokens' must be an integer"),
        ("[capsule]\nmax_age_days = nan", "'capsule.max_age_days' must be a number"),
        (WAIVER, "'waiver[1].expires' is missing"),
        (WAIVER.replace("policy/status", "journal/chain") + "expires = 2027-01-15", "can be waived"),
        ("[journal", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_policy_names_the_key(gate, text, hint):
    ran = gate("run.jsonl", text)
    assert (ran.code, hint in ran.err) == (64, True), ran.err
