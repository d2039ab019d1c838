"""Signed findings."""

import pytest
from hypothesis import given

from auditctl.config.trust.keys import Key, Trust
from tests.harness import A_SECRET, any_edit, assert_found, cases, check, codes
from tests.producers import attestation, journal
from tests.producers.common import DROP, compact, edited

SIGNED = attestation.signed(attestation.content())


def test_the_verdict_follows_the_key():
    assert check(SIGNED).verdict == "pass"
    assert codes(check(SIGNED, trust=Trust(()))) == {"no-key"}
    assert codes(check(SIGNED, trust=Trust((Key("ed25519", bytes.fromhex(journal.OTHER_KEY)),)))) == {"untrusted-key"}


@given(any_edit(SIGNED))
def test_no_edit_passes(document):
    assert compact(document) == compact(SIGNED) or check(document).verdict != "pass"


@cases(
    [
        ("signature", "/signature", {"/finding/severity": "low"}),
        ("signature-missing", "/signature", {"/signature": DROP}),
        ("signature-shape", "/signature", {"/signature/algorithm": "none"}),
        ("extra-member", "/verdict", {"/verdict": "fixed"}),
    ]
)
def test_an_edit_is_found_where_it_is(code, place, edits):
    assert_found(check(edited(SIGNED, edits)), code, place)


@cases(
    [
        ("issuer", "/issuance", {"/issuance/independentlyCertified": True}),
        ("unbound", "/engine", {"/engine/commit": None}),
        ("secret", "/finding/file", {"/finding/file": A_SECRET}),
    ]
)
def test_what_the_signer_wrote_is_judged_too(code, place, edits):
    assert_found(check(attestation.signed(edited(attestation.content(), edits))), code, place)


@pytest.mark.parametrize(
    ("tier", "ran", "expected"),
    [
        ("execution-proven", True, {"proven"}),
        ("execution-proven", False, {"proof-unbacked"}),
        ("proof-failed", True, set()),
        ("guessed", True, {"unknown-tier"}),
    ],
)
def test_a_tier_needs_its_recorded_run(tier, ran, expected):
    assert codes(check(attestation.signed(attestation.content(tier, ran)))) == expected
