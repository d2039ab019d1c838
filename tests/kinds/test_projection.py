import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import any_edit, assert_found, cases, check, codes, pointers, save
from tests.producers import projection
from tests.producers.common import DROP, compact, edited, sha
from tests.producers.projection import CLAIM, History, resealed

SOUND = projection.repaired().exported()
TWO_RUNS = projection.repaired(projection.repaired()).exported()
DEEP = json.loads("[" * 33 + "]" * 33)


@cases(
    [
        ("structure", "/findings", {"/findings": None}),
        ("structure", "/events/0/payload", {"/events/0/payload": ["x"]}),
        ("bounds", "/runs", {"/runs": [{}] * 25_001}),
        ("bounds", "/events/0/payload", {"/events/0/payload/dropped": DEEP}),
        ("bounds", "/findings/0/cell_ids", {"/findings/0/cell_ids": ["c"] * 4097}),
        ("field", "/review_runs/0/round", {"/review_runs/0/round": True}),
        ("field", "/events/1/turn_id", {"/events/1/turn_id": None}),
        ("field", "/events/0/event_cursor", {"/events/0/event_cursor": None, "/events/0/event_ordinal": 1}),
        ("field", "/findings/0/updated_at", {"/findings/0/updated_at": 0}),
        ("vocabulary", "/trust_state", {"/trust_state": None}),
        ("vocabulary", "/findings/0/severity", {"/findings/0/severity": "low"}),
        ("vocabulary", "/historical_selection", {"/historical_selection": {"preset": "on"}}),
        ("event-order", "/events/2", {"/events/2/event_cursor": 2}),
        ("not-canonical", "/findings/0", {"/findings/0/claim": "\ud800"}),
        ("not-canonical", "/events/0/payload", {"/events/0/payload/dropped": float("nan")}),
        ("private-key", "/events/0/payload/counts", {"/events/0/payload/counts": {"Prompt": 1}}),
        ("event-payload", "/events/3/payload/phase", {"/events/3/payload/phase": "x"}),
        ("event-payload", "/events/7/payload/risk", {"/events/7/payload/risk": "low"}),
        ("event-payload", "/events/12/payload/status", {"/events/12/payload/status": "running"}),
        ("duplicate-id", "/events/1", {"/events/1/event_id": "event-1"}),
        ("dangling-reference", "/findings/0", {"/findings/0/review_run_id": "gone"}),
        ("dangling-reference", "/events/3", {"/events/3/run_id": "gone"}),
        ("scope", "/review_runs/0/execution_id", {"/review_runs/0/execution_id": "other"}),
        ("ownership", "/repair_runs/0", {"/repair_runs/0/finding_ids": []}),
        ("ownership", "/findings/0/candidate_id", {"/findings/0/candidate_id": "other"}),
        ("self-verification", "/repair_runs/0", {"/repair_runs/0/verification_review_run_id": "review-2"}),
        ("incomplete-proof", "/review_runs/0", {"/review_runs/0/verdict": DROP}),
        ("run-start", "/events/0", {"/runs/0/mode": "off"}),
        ("run-start", "/events/0", {"/events/0": DROP}),
        ("after-terminal", "/events/13", {"/events/-": {**SOUND["events"][3], "event_id": "late", "event_cursor": 99}}),
        ("phase", "/events/11", {"/events/11": DROP}),
        ("candidate-binding", "/events/6", {"/events/6/payload/before_version_ids": ["other"]}),
        ("candidate-binding", "/review_runs/0", {"/review_runs/0/evidence_snapshot_sha256": sha("other")}),
        ("run-candidate", "/runs/0/candidate_version_ids", {"/runs/0/candidate_version_ids": []}),
        ("run-status", "/runs/0/status", {"/runs/0/status": "verified"}),
        ("run-status", "/runs/0", {"/events/12": DROP}),
        ("not-inert", "/runs/0/status", {"/runs/0/trust_state": "quarantined_import"}),
        ("audit-pairing", "/permission_assessments/0", {"/events/2": DROP}),
        ("audit-mismatch", "/review_runs/0/verdict", {"/review_runs/0/verdict": "pass"}),
        ("finding-count", "/review_runs/0", {"/events/5/payload/finding_count": 0}),
        ("failed-allow", "/permission_assessments/0", {"/events/2/payload/status": "failed"}),
        ("repair-pairing", "/repair_runs/1", {"/repair_runs/-": {**SOUND["repair_runs"][0], "repair_run_id": "other"}}),
        ("repair-mismatch", "/repair_runs/0/status", {"/repair_runs/0/status": "failed"}),
        ("repair-ledger", "/repair_runs/0", {"/events/7": DROP}),
    ]
)
def test_each_error_is_found_at_its_pointer(code, place, edits):
    result = check(resealed(edited(SOUND, edits)))
    assert_found(result, code, place)
    assert (result.verdict, result.facts) == ("invalid", {})


def test_an_edited_payload_is_found_through_a_wrapper():
    assert_found(
        check({"auto_mode": edited(SOUND, {"/events/5/payload/verdict": "pass"})}),
        "event-digest",
        "/auto_mode/events/5",
    )


def test_faults_of_different_runs_are_found_in_one_pass_without_their_consequences():
    result = check(edited(TWO_RUNS, {"/review_runs/0/review_run_id": 7, "/review_runs/3/verdict": "issues"}))
    assert [(found.code, found.location.pointer) for found in result.findings] == [
        ("projection/field", "/review_runs/0/review_run_id"),
        ("projection/audit-mismatch", "/review_runs/3/verdict"),
    ]


@pytest.mark.parametrize(
    ("history", "verdict", "expected"),
    [
        (History(), "pass", set()),
        (projection.repaired(), "pass", {"verified-unproven"}),
        (projection.stuck(), "attention", {"run-open", "repair-unknown", "open-findings"}),
        (History().run().assess(), "attention", {"run-open"}),
        (History().run().assess("deny").end("blocked_by_guardian", "denied"), "pass", {"run-unsuccessful"}),
        (History().run().candidate().end("verified", "x"), "pass", {"verified-unproven", "verified-unsupported"}),
        (History().run().candidate().review("issues", "minor").end("completed_with_issues", "x"), "pass", set()),
    ],
)
def test_sound_histories(history, verdict, expected):
    result = check(history.exported(), timeline=True)
    assert (result.verdict, codes(result), result.authenticity) == (verdict, expected, "unsigned")
    assert result.facts["reduced_sha256"] == sha(history.exported())


def test_other_versions_are_not_inspected():
    assert check({**SOUND, "schema_version": "1"}).verdict == "unreadable"


def test_reduce_prints_the_bytes_of_the_export(auditctl):
    history = projection.stuck(projection.repaired())
    path = save("raw.json", history.raw())
    assert {"projection/private-dropped", "projection/not-reduced"} < set(auditctl.json("inspect", path).codes)
    ran = auditctl("projection", "reduce", path)
    assert (ran.code, ran.out.encode()) == (0, compact(history.exported()) + b"\n")


def test_reduce_prints_the_report_of_an_invalid_history(auditctl):
    raw = edited(projection.repaired().raw(), {"/runs/0/trust_state": DROP})
    ran = auditctl.json("projection", "reduce", save("raw.json", raw), "--trust-state", "quarantined_import")
    assert (ran.code, set(ran.codes)) == (1, {"projection/not-inert"})


def test_an_imported_run_is_noted():
    run = History().run().end("unverified_import", "imported").exported()
    assert codes(check(edited(run, {"/runs/0/trust_state": "quarantined_import"}))) == {"quarantined"}


def test_claims_and_summaries_need_show_text(auditctl):
    path = save("history.json", projection.stuck().exported())
    for form in ("table", "json"):
        hidden, shown = (
            auditctl("projection", "timeline", path, "--format", form, *flag).flat for flag in ((), ["--show-text"])
        )
        assert [text in hidden for text in (CLAIM, "SUMMARY-TEXT")] == [False, False]
        assert [text in shown for text in (CLAIM, "SUMMARY-TEXT")] == [True, True]


def test_the_timeline_has_every_event_with_its_phase(auditctl):
    items = auditctl.json("projection", "timeline", save("history.json", SOUND)).facts["timeline"]
    assert [item["event_cursor"] for item in items] == list(range(1, 14))
    assert (items[8]["phase"], items[8]["summary"]) == ("running", "repair: completed")


RAW = projection.stuck(projection.repaired()).raw()


@given(any_edit(RAW))
def test_whatever_is_accepted_reduces_to_a_fixed_point(auditctl, document):
    path = save("raw.json", resealed(document))
    accepted = check(document, timeline=True).verdict in ("pass", "attention")
    once = auditctl("projection", "reduce", path)
    assert (once.code == 0) == accepted
    if accepted:
        assert check(once.out).facts["reduced"]
        assert auditctl("projection", "reduce", save("once.json", once.out)).out == once.out


OBJECTS = [pointer for pointer in ("", *pointers(RAW)) if pointer.count("/") in (0, 2) or pointer.endswith("payload")]


@given(st.sampled_from(OBJECTS), st.sampled_from(["prompt", "SECRET", "Hidden_Rationale"]), st.booleans())
def test_no_private_member_survives_the_reduction(auditctl, holder, name, nested):
    edit = {f"{holder}/more": [{name: "PRIVATE-TEXT"}]} if nested else {f"{holder}/{name}": "PRIVATE-TEXT"}
    ran = auditctl("projection", "reduce", save("raw.json", resealed(edited(RAW, edit))))
    assert (ran.code, "PRIVATE-TEXT" in ran.out, f'"{name}"' in ran.out) == (0, False, False)


@pytest.mark.parametrize("edits", [{}, {"/events/5000/payload_sha256": "0" * 64}, {"/events/5000/extra": None}])
def test_a_helper_that_shares_the_work_changes_no_result(edits):
    history = projection.History()
    while len(history.exported()["events"]) <= 5000:
        for _ in range(200):
            projection.repaired(history)
    alone, helped = (check(edited(history.exported(), edits), jobs=jobs) for jobs in (1, 2))
    assert helped == alone
    assert ("event-digest" in codes(helped)) == ("/events/5000/payload_sha256" in edits)
