"""Continuity receipts, alone and inside a check."""

import pytest

from auditctl.config.policy import Policy
from tests.harness import assert_found, cases, check, codes
from tests.producers import continuity
from tests.producers.common import edited

BLOCKED = continuity.content(gaps=["unit-tests"], is_current=False)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("form", [dict, continuity.check])
def test_a_receipt_of_success_passes(version, form):
    result = check(form(continuity.signed(continuity.content(version))))
    assert (result.kind, result.verdict, result.facts["commit"]) == ("continuity", "pass", continuity.COMMIT)


def test_each_unmet_condition_is_a_finding_at_its_blocker():
    result = check(continuity.signed(BLOCKED))
    assert [(finding.code, finding.location.pointer) for finding in result.findings] == [
        ("continuity/verifier-gap", "/blockers/0"),
        ("continuity/packet-stale", "/blockers/1"),
    ]


@cases(
    [
        ("decision", "/decision", {"/decision": "success"}),
        ("partition", "/blockers", {"/blockers": []}),
        ("flips", "/flip_conditions/to_success", {"/flip_conditions/to_success/predicates": []}),
        ("state-digest", "/basis/decision_state_digest", {"/decision_state/verifier_gaps": []}),
        ("predicate", "/decision_state/predicates", {"/decision_state/predicates/2/observed": False}),
        ("basis", "/basis/current_head_sha", {"/basis/current_head_sha": "0" * 40}),
        ("issuer", "/issuer", {"/issuer/independently_verifiable": True}),
    ]
)
def test_a_signed_receipt_that_contradicts_itself_is_invalid(code, place, edits):
    result = check(continuity.signed(edited(BLOCKED, edits)))
    assert result.verdict == "invalid"
    assert_found(result, code, place)


def test_a_check_cannot_conclude_more_than_its_receipt():
    wrapped = {**continuity.check(continuity.signed(BLOCKED)), "conclusion": "success"}
    assert_found(check(wrapped), "wrapper", "/conclusion")


@pytest.mark.parametrize(
    ("key", "met", "unmet", "code"),
    [
        ("verifiers", ["type-check"], ["lint"], "verifier"),
        ("commit", continuity.COMMIT, "0" * 40, "commit"),
        ("ref", continuity.REF, "refs/heads/next", "ref"),
    ],
)
def test_each_demand_can_be_met_and_missed(key, met, unmet, code):
    receipt = continuity.signed(continuity.content())
    assert check(receipt, policy=Policy(sections={"continuity": {key: met}})).verdict == "pass"
    assert codes(check(receipt, policy=Policy(sections={"continuity": {key: unmet}}))) == {f"policy/{code}"}
