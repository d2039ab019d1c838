import json

import pytest
from hypothesis import given

from tests.harness import A_SECRET, any_edit, assert_found, cases, check, codes
from tests.producers.common import DROP, edited
from tests.producers.routing import candidate, chain, decision, hashed, linked, route

SOUND = decision()
TRIAL = chain("shadow", "start", "observation", "window-complete", "activate")


def rejected(*rejections):
    return [candidate(f"model-{number}", 0.01, 100, *text.split()) for number, text in enumerate(rejections)]


@pytest.mark.parametrize(
    ("verdict", "expected", "document"),
    [
        ("pass", set(), route(SOUND)),
        ("pass", set(), decision(candidates=[candidate("fast", 0.04, 100), candidate("cheap", 0.01, 900)])),
        ("pass", {"fallback"}, route(decision("fallback", "stale-evidence", rejected("stale-evidence:freshness")))),
        ("pass", {"synthetic"}, hashed({**SOUND, "synthetic": True}, "decisionHash")),
        ("pass", set(), TRIAL),
        ("pass", set(), chain()),
        ("pass", {"rolled-back"}, chain("start", "rollback")),
        ("attention", {"canary-open"}, chain("rollback", "start")),
        ("attention", {"secret"}, hashed({**SOUND, "taskId": A_SECRET}, "decisionHash")),
        ("invalid", {"decision-hash"}, {**SOUND, "taskId": "other"}),
        ("invalid", {"route"}, {**route(SOUND), "model": "large"}),
        ("invalid", {"selection", "fallback"}, decision("fallback", "no-compliant-model", rejected("x:privacy"))),
        ("invalid", {"shape"}, {**TRIAL, "receipts": None}),
        ("invalid", {"chain"}, edited(TRIAL, {"/receipts/1/at": "later"})),
        ("invalid", {"chain"}, linked([{"kind": "other"}])),
        ("invalid", {"summary"}, edited(TRIAL, {"/receipts/4": DROP})),
        ("invalid", {"shadow"}, linked(edited(TRIAL["receipts"], {"/0/body/paidCalls": 1}))),
        ("invalid", {"canary", "canary-open"}, chain("start", "activate")),
        ("invalid", {"canary"}, linked(edited(chain("rollback")["receipts"], {"/0/body/restored": "policy-2"}))),
        ("unreadable", {"unsupported-version"}, {**TRIAL, "schemaVersion": "2.0.0"}),
    ],
    ids=lambda value: "+".join(sorted(value)) if isinstance(value, set) else "",
)
def test_verdicts(verdict, expected, document):
    result = check(document)
    assert (result.verdict, codes(result), A_SECRET[:12] in str(result)) == (verdict, expected, False)


@cases(
    [
        ("shape", "/status", {"/status": "pinned"}),
        ("candidate", "/candidates/2", {"/candidates/2/rejections": []}),
        ("selection", "/selected", {"/selected/modelVersion": "v2"}),
        ("selection", "/selected", {"/status": "blocked"}),
        ("optimum", "/selected", {"/alternatives": []}),
        ("optimum", "/selected", {"/candidates/1/expectedCost/measuredP50Usd": 0.005}),
        ("bounds", "/expectedBounds", {"/expectedBounds/costUsd/upperBound": 0.1}),
    ]
)
def test_an_edit_that_was_hashed_again_is_invalid(code, place, edits):
    document = hashed(edited(SOUND, edits), "decisionHash")
    assert_found(check(document), code, place)
    assert_found(check(route(document)), code, f"/decision{place}")


@pytest.mark.parametrize(
    ("code", "rejections"),
    [
        ("no-compliant-model", ["x:privacy x:budget"]),
        ("budget-exhausted", ["x:privacy", "x:budget"]),
        ("stale-evidence", ["x:context", "stale-evidence:freshness"]),
        ("excessive-uncertainty", ["excessive-uncertainty:uncertainty", "x:quality"]),
        (
            "insufficient-quality-evidence",
            ["excessive-uncertainty:uncertainty", "no-quality-evidence:quality x:context"],
        ),
    ],
)
def test_the_block_code_follows_from_the_rejections(code, rejections):
    assert codes(check(decision("blocked", code, rejected(*rejections)))) == {"blocked"}
    assert codes(check(decision("blocked", "invalid-task", rejected(*rejections)))) == {"blocked", "block-code"}


@given(any_edit(SOUND))
def test_no_edit_of_a_decision_passes_unless_it_is_hashed_again(document):
    assert check(document).verdict != "pass" or json.dumps(document) == json.dumps(SOUND)
    assert "decision-hash" not in codes(check(hashed(document, "decisionHash")))


@given(any_edit(TRIAL))
def test_no_edit_of_a_chain_passes(document):
    assert check(document).verdict != "pass" or json.dumps(document) == json.dumps(TRIAL)
