import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditctl.config.trust.keys import Trust
from tests.harness import any_edit, assert_found, cases, check, codes, save
from tests.producers import capsule
from tests.producers.capsule import assumption, content, digested, signed, with_hmac, with_lamport
from tests.producers.common import DROP, digest, edited

P = "/resume_packet"
CONTROL = f"{P}/mandatory_control/0"
SOUND = signed(content())
ONCE = with_lamport(digested(content()))


@pytest.fixture
def key():
    return "--hmac-key-file", save("signing.key", capsule.SECRET)


@pytest.mark.parametrize("version", [1, 2])
def test_a_clean_capsule_passes_only_with_its_key(version):
    document = signed(content(version))
    result = check(document)
    assert (result.verdict, result.authenticity, result.facts["challenge"]["migration_score"]) == (
        "pass",
        "verified",
        1,
    )
    assert (check(document, trust=Trust()).verdict, check(with_hmac(document, b"other")).authenticity) == (
        "unproven",
        "failed",
    )


@cases(
    [
        ("missing-field", "/target/adapter", {"/target/adapter": DROP}),
        ("unknown-field", f"{P}/extra", {f"{P}/extra": 1}),
        ("identifier", "/capsule_id", {"/capsule_id": lambda text: text + "\n"}),
        ("timestamp", "/created_at", {"/created_at": "2027-02-29T12:00:00.000000Z"}),
        ("timestamp", f"{CONTROL}/valid_to", {f"{CONTROL}/valid_to": "2027-01-15T12:00:00+23:60"}),
        ("value", f"{P}/token_estimate", {f"{P}/token_estimate": True}),
        ("value", "/source/model", {"/source/model": "\u3000"}),
        ("value", f"{CONTROL}/confirmation", {f"{CONTROL}/origin": "confirmed"}),
        (
            "value",
            f"{CONTROL}/authority_scope",
            {f"{CONTROL}/authority_scope": {"kind": "tasks", "task_ids": ["b", "a"]}},
        ),
        (
            "duplicate-id",
            "/observable_state/open_invalidations/1",
            {"/observable_state/open_invalidations": ["a", "a"]},
        ),
        ("packet-version", f"{P}/schema_version", {f"{P}/schema_version": "cce.resume.v1"}),
        ("packet-scope", f"{P}/scope", {f"{P}/scope/kind": "task"}),
        ("hidden-reasoning", f"{P}/target/a/0/thinking", {f"{P}/target/a": [{"thinking": None}]}),
        ("lineage", "/lineage/event_watermark", {"/lineage/event_watermark": None}),
        ("packet-identity", f"{P}/tenant_id", {f"{P}/tenant_id": "other"}),
        ("control-order", f"{P}/mandatory_control", {f"{P}/mandatory_control": lambda items: items[::-1]}),
        ("number", f"{P}/target/n", {f"{P}/target/n": 2**53 + 1}),
        ("unicode", f"{P}/target", {f"{P}/target/\U0001fffe": 1}),
    ]
)
def test_signed_content_that_breaks_a_rule(code, place, edits):
    result = check(signed(edited(content(), edits)))
    assert_found(result, code, place)
    assert (codes(result), result.facts["challenge"]) == ({code}, None)


@cases(
    [
        ("authority-digest", f"{P}/authority_set_digest", {f"{P}/authority_set_digest": digest(0)}),
        ("packet-digest", f"{P}/packet_digest", {f"{P}/token_estimate": 1}),
        ("content-digest", "/content_digest", {"/source/model": "other"}),
    ]
)
def test_the_digests_hold_even_against_the_keys_holder(code, place, edits):
    result = check(with_hmac(edited(SOUND, edits)))
    assert_found(result, code, place)
    assert (result.verdict, result.authenticity) == ("invalid", "verified")


@cases(
    [
        ("signature-missing", "/signature", {"/signature": DROP}),
        ("algorithm", "/signature", {"/signature/algorithm": "none"}),
        ("signature-shape", "/signature", {"/signature/value/255": DROP}),
        ("signature-shape", "/signature", {"/signature/key_id": " "}),
        ("fingerprint", "/signature", {"/signature/fingerprint": digest(0)}),
        ("signature", "/signature", {"/signature/value/255": "0" * 64}),
    ]
)
def test_a_bad_signature_fails_even_without_a_key(code, place, edits):
    result = check(edited(ONCE, edits))
    assert_found(result, code, place)
    assert (result.verdict, result.authenticity) == ("invalid", "failed")


def test_a_lamport_key_is_trusted_by_its_computed_fingerprint(auditctl):
    trusted = "--fingerprint", ONCE["signature"]["fingerprint"]
    forged = edited(with_lamport(ONCE, seed=1), {"/signature/fingerprint": trusted[1]})
    assert auditctl("inspect", save("once.json", ONCE), *trusted).code == 0
    assert auditctl("inspect", "once.json").code == 3
    assert "capsule/untrusted-key" in auditctl.json("inspect", save("forged.json", forged), *trusted).codes


def test_a_lamport_key_may_sign_once(auditctl):
    trusted = "--fingerprint", ONCE["signature"]["fingerprint"]
    save("a.json", ONCE), save("copy.json", ONCE)
    assert auditctl("inspect", ".", *trusted).code == 0
    save("b.json", with_lamport(digested(content(1))))
    assert auditctl.json("inspect", ".", *trusted).codes == ["capsule/key-reuse"] * 3


def test_answers_flags(auditctl, key):
    path = save("capsule.json", SOUND)
    assert auditctl("inspect", path, *key, "--tenant", "ten_demo", "--project", "prj_ledger").code == 0
    assert auditctl.json("inspect", path, *key, "--tenant", "x", "--project", "y").codes == [
        "capsule/tenant",
        "capsule/project",
    ]


def test_strict_json():
    text = json.dumps(SOUND)
    assert codes(check(text.replace('"target": {}', '"target": {}, "t\\u0061rget": {}', 1))) == {"duplicate-key"}
    assert codes(check(text.replace("0.5", "1e999"))) == {"number"}
    assert check(text.replace("0.5", "NaN")).verdict == "unreadable"
    assert codes(check({**SOUND, "schema_version": "cce.capsule.v3"})) == {"unsupported-version"}


@pytest.mark.parametrize("hidden", ["REASONING", {"REASONING": 2**53 + 1}, {"REASONING": {"thinking": 1}}])
@pytest.mark.parametrize("holder", [f"{P}/target", f"{P}/project_state_basis/artifact_inputs", "/source"])
def test_hidden_reasoning_is_never_shown(holder, hidden):
    result = check(signed(edited(content(), {f"{holder}/scratchpad": hidden})))
    assert (result.verdict, "REASONING" in str(result)) == ("invalid", False)


def test_the_packets_own_signature_is_noted():
    result = check(signed(edited(content(), {f"{P}/signature": SOUND["signature"]})))
    assert (result.verdict, codes(result)) == ("pass", {"packet-signature-unchecked"})


@pytest.mark.parametrize(
    ("code", "score", "document"),
    [
        ("uncertain-assumption", 0.85, content(assumptions=[assumption(status="uncertain", confidence=0.1)])),
        ("missing-confidence", 0.85, content(assumptions=[assumption(confidence=None)])),
        (
            "low-confidence",
            0.85,
            content(assumptions=[assumption(confidence=0.49), assumption("asm_2", confidence=0.5)]),
        ),
        ("open-invalidation", 0, content(invalidations="abcd")),
        ("verifier-gap", 0.6, content(gaps=["unit", "unit"])),
        ("environment-missing", 0.8, edited(content(), {f"{P}/environment": {"note": "trimmed"}})),
    ],
)
def test_the_challenge(code, score, document):
    result = check(signed(document))
    assert (result.verdict, codes(result), result.facts["challenge"]["migration_score"]) == ("attention", {code}, score)


LATER = {"/created_at": "2027-01-16T12:00:00.000000Z"}


@pytest.mark.parametrize(
    ("edits", "expected", "score"),
    [
        (LATER, {"low-confidence"}, 0.85),
        ({**LATER, "/observable_state/active_assumptions/0/confidence": 0.9}, set(), 1),
        ({**LATER, f"{P}/project_state_basis/event_seq": 8}, {"low-confidence", "drift-control"}, 0.55),
        ({f"{P}/project_state_at": "e", "/lineage/event_watermark": "e"}, {"low-confidence", "drift-events"}, 0.55),
        ({"/created_at": "2026-01-16T12:00:00.000000Z"}, {"low-confidence", "against-older"}, 0.85),
        ({"/project_id": "other", f"{P}/project_id": "other"}, {"low-confidence", "against-identity"}, 0.85),
        ({"/observable_state/active_assumptions": [assumption()], "/extra": 1}, {"low-confidence"}, 0.85),
    ],
)
def test_against_a_newer_capsule(auditctl, key, edits, expected, score):
    older = content(assumptions=[assumption(confidence=0.2)])
    files = save("newer.json", signed(edited(older, edits))), save("older.json", signed(older))
    ran = auditctl.json("capsule", "challenge", files[1], "--against", files[0], *key)
    assert {found["code"].removeprefix("capsule/") for found in ran.result["findings"]} == expected
    assert ran.facts["challenge"]["migration_score"] == score
    assert ran.report["results"][1] == auditctl.json("inspect", files[0], *key).result
    assert auditctl("capsule", "challenge", files[1], "--against", files[0], *key).code == ran.code


@given(any_edit(SOUND))
def test_any_change_but_to_the_key_id_is_refused(document):
    relabelled = (
        edited(document, {"/signature/key_id": "local"})
        if document.get("signature") and "value" in str(document["signature"])
        else document
    )
    same = json.dumps(relabelled, sort_keys=True) == json.dumps(SOUND, sort_keys=True)
    assert same or check(document).verdict in ("invalid", "unreadable")


@given(any_edit(content()))
def test_signed_edits_are_judged_or_refused(document):
    result = check(signed(document))
    assert result.verdict in ("invalid", "unreadable") or result.facts["challenge"]


@given(st.randoms(), st.sampled_from([None, 0, 3, "\t"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_no_layout_or_order_is_refused(random, indent, encoding):
    shuffled = json.loads(json.dumps(SOUND), object_pairs_hook=lambda pairs: dict(random.sample(pairs, len(pairs))))
    text = json.dumps(shuffled, indent=indent).replace("0.5", "5e-1").replace("ledger", "\\u006cedger")
    assert check(text.replace("\n", "\r\n").encode(encoding)).verdict == "pass"
