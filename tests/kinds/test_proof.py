"""Proofs, and the one-time keys that they share with capsules and continuity receipts."""

import pytest
from hypothesis import given

from auditctl.config.policy import Policy
from auditctl.config.trust.keys import Trust
from tests.harness import any_edit, assert_found, cases, check, codes, save
from tests.producers import capsule, continuity, proof
from tests.producers.common import DROP, compact, digest, edited, without

GOOD = proof.content()
STABLE = {"stable": True, "results": ["passed", "passed"]}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("form", [dict, proof.statement])
def test_an_honest_proof_passes_with_its_key_and_is_unproven_without(version, form):
    document = form(proof.signed(proof.content(version)))
    assert check(document).verdict == "pass"
    assert check(document, trust=Trust(())).verdict == "unproven"


@cases(
    [
        ("status", "/status", {"/verifications/1/result": "failed"}),
        ("status", "/status", {"/verifications/1/source": "self_asserted"}),
        ("status", "/status", {"/verifications/-": proof.report(result="failed")}),
        ("summary", "/verification_summary/passed", {"/verification_summary/passed": ["unit-tests"]}),
        ("obligation", "/inputs", {"/continuity_links/task_ids": ["tsk_2"]}),
        ("identifier", "/proof_id", {"/proof_id": "1"}),
    ]
)
def test_a_signed_proof_that_contradicts_itself_is_invalid(code, place, edits):
    result = check(proof.signed(edited(GOOD, edits)))
    assert result.verdict == "invalid"
    assert_found(result, code, place)


def test_a_fault_in_a_statement_is_placed_in_the_file():
    document = edited(proof.statement(proof.signed(GOOD)), {"/predicate/action_id": "act_2"})
    assert_found(check(document), "digest", "/predicate/proof_digest")


@given(any_edit(proof.signed(GOOD)))
def test_no_edit_of_a_signed_proof_passes(document):
    signed_part = compact(without(document, "signature"))
    assert signed_part == compact(proof.digested(GOOD)) or check(document).verdict != "pass"


def test_a_failed_verifier_is_named():
    (finding,) = check(proof.signed(proof.content(failing=["unit-tests"]))).findings
    assert (finding.code, finding.level) == ("proof/failed", "attention")
    assert "unit-tests" in finding.message


@pytest.mark.parametrize(
    ("grade", "edits"),
    [
        ("F", {"/verifications/0/source": "verifier_authoritative"}),
        ("D", {"/evidence_context/unpinned_required": ["unit-tests"]}),
        ("C", {"/verifications/0/control": DROP}),
        ("B", {}),
        (
            "A",
            {
                "/evidence_context/mutation": {"bound": True},
                "/evidence_context/determinism": {"type-check": STABLE, "unit-tests": STABLE},
            },
        ),
    ],
)
def test_the_grade_is_derived(grade, edits):
    result = check(proof.signed(edited(GOOD, edits)))
    assert result.facts["grade"] == grade
    assert ("weak-evidence" in codes(result)) == (grade in "DF")


@pytest.mark.parametrize(
    ("key", "met", "unmet", "code"),
    [
        ("verifiers", ["unit-tests"], ["lint"], "verifier"),
        ("intents", ["task_complete"], ["deploy"], "intent"),
        ("task", "tsk_1", "tsk_2", "task"),
        ("min_grade", "B", "A", "grade"),
        ("artifacts", {"dist/app.whl": proof.BUILD}, {"release-notes.md": digest(b"notes")}, "artifact"),
        ("subjects", {"release-notes.md": digest(b"notes")}, {"dist/app.whl": proof.BUILD}, "artifact"),
    ],
)
def test_each_demand_can_be_met_and_missed(key, met, unmet, code):
    assert check(proof.signed(GOOD), policy=Policy(sections={"proof": {key: met}})).verdict == "pass"
    assert codes(check(proof.signed(GOOD), policy=Policy(sections={"proof": {key: unmet}}))) == {f"policy/{code}"}


def test_free_text_and_verifier_output_are_not_printed(auditctl):
    save("proof.json", proof.signed(GOOD))
    assert not [
        text for text in ("Rounding", "/srv/ledger", "12 ran") if text in auditctl.json("inspect", "proof.json").out
    ]
    assert auditctl.json("inspect", "proof.json", "--show-text").facts["statement"] == "Rounding is mended."


def test_a_learned_policy_is_met_and_demands_the_verifiers(auditctl):
    key = "--hmac-key-file", save("key", capsule.SECRET)
    save("seen/proof.json", proof.signed(GOOD))
    save("seen/receipt.json", continuity.signed(continuity.content()))
    assert auditctl("policy", "init", "seen", *key, "--output", "policy.toml").code == 0
    assert auditctl("inspect", "seen", *key, "--policy", "policy.toml").code == 0
    save("new.json", proof.signed(proof.content(failing=["unit-tests"])))
    assert "policy/verifier" in auditctl.json("inspect", "new.json", *key, "--policy", "policy.toml").codes


def test_a_one_time_key_is_followed_across_kinds_and_across_shares(auditctl):
    once = capsule.with_lamport(proof.digested(GOOD))
    key = "--fingerprint", once["signature"]["fingerprint"]
    save("same/proof.json", once)
    save("same/statement.json", proof.statement(once))
    assert auditctl("inspect", "same", *key).code == 0
    documents = {
        "capsule": capsule.with_lamport(capsule.digested(capsule.content())),
        "continuity": continuity.signed_once(continuity.content()),
        "proof": once,
    }
    for kind, document in documents.items():
        assert auditctl.json("inspect", save(f"all/{kind}.json", document), *key, "--output", f"{kind}.out").code == 0
    expected = [f"{kind}/key-reuse" for kind in documents]
    assert auditctl.json("inspect", "all", *key).codes == expected
    assert auditctl.json("merge", *(f"{kind}.out" for kind in documents)).codes == expected


@pytest.mark.parametrize("pointer", ["/action_intent/type", "/verifications/0/verifier", "/signature/key_id"])
def test_text_that_is_only_white_space_is_refused(pointer):
    blank = edited(proof.signed(proof.content()), {pointer: " "})
    result = check(blank if "signature" in pointer else proof.signed(blank))
    assert result.verdict == "invalid"
    assert {"type", "value", "signature-shape", "shape"} & codes(result)
