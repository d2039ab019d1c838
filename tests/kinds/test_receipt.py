import json

import pytest
from hypothesis import given

from tests.harness import A_SECRET, any_edit, assert_found, cases, check, codes
from tests.producers.common import DROP, digest, edited
from tests.producers.receipt import identified, results, run, sealed

SOUND = run()


@pytest.mark.parametrize(
    ("verdict", "expected", "document"),
    [
        ("pass", set(), SOUND),
        ("pass", {"report-absent"}, SOUND["receipt"]),
        ("pass", {"unknown-oracle", "report-absent"}, sealed(edited(SOUND["receipt"], {"/oracle/class": "other"}))),
        ("attention", {"confirmed"}, results(SOUND, run(True))),
        ("attention", {"confirmed", "control-failed"}, run(True, cleanedUp=False)),
        ("attention", {"undecided"}, run(controlRan=False)),
        ("attention", {"undecided"}, run(True, deterministic=False)),
        ("attention", {"undecided"}, results()),
        ("attention", {"undecided"}, results({"outcome": "not-run"})),
        ("attention", {"secret"}, {**SOUND, "targetOutput": f"\n{A_SECRET}"}),
        ("invalid", {"digest"}, edited(SOUND, {"/receipt/request/entry": "other.mjs"})),
        ("invalid", {"record-id"}, edited(SOUND, {"/record/reason": "other"})),
        ("invalid", {"missing"}, edited(SOUND, {"/receipt": None})),
        ("invalid", {"duplicate-key"}, json.dumps(SOUND).replace("{", '{"outcome": "confirmed", ', 1)),
    ],
    ids=lambda value: "+".join(sorted(value)) if isinstance(value, set) else "",
)
def test_verdicts(verdict, expected, document):
    result = check(document)
    assert (result.verdict, codes(result)) == (verdict, expected | {"unauthenticated"})


@cases(
    [
        ("shape", "/receipt/issuedBy", {"/receipt/issuedBy": "target"}),
        ("outcome", "/receipt/settled", {"/receipt/run/executed": False}),
        ("outcome", "/receipt/settled", {"/receipt/request/commit": None}),
        ("run", "/receipt/run", {"/receipt/run/survivors": 1}),
        ("envelope", "/outcome", {"/outcome": "confirmed"}),
        ("envelope", "/recordId", {"/recordId": "vrec:0"}),
        ("report-digest", "/report", {"/report/events/-": {}}),
        ("report", "/report/assertions/0", {"/report/assertions/0/ops": [0]}),
        ("report", "/report/preconditions", {"/report/preconditions/controlClean": False}),
        ("observed", "/receipt/observed", {"/receipt/observed/assertions": 0}),
        ("observed", "/receipt/observed", {"/receipt/observed/reportDigest": digest(0)}),
        ("settlement", "/receipt/settled", {"/receipt/observed/preconditions/controlRan": False}),
        ("record-binding", "/record/commit", {"/record/commit": "0" * 40}),
        ("record-binding", "/record/evidence", {"/record/evidence/0/kind": "observation"}),
        ("record-binding", "/record/evidence", {"/record/evidence/1": DROP}),
    ]
)
def test_an_edit_that_was_sealed_again_is_invalid(code, place, edits):
    document = edited(edited(SOUND, edits), {"/receipt": sealed, "/record": identified})
    assert_found(check(document), code, place)
    assert_found(check(results(SOUND, document)), code, f"/0/result/results/1{place}")
    assert check(document).verdict == "invalid"


@given(any_edit(run(True)))
def test_no_edit_turns_a_confirmed_flaw_into_a_pass(document):
    assert check(document).verdict != "pass"
    if isinstance(document.get("receipt"), dict):
        assert check(edited(document, {"/receipt": sealed})).verdict != "pass"
