"""Writes the runs of a business-state oracle: a report, a receipt and a verification record."""

from tests.producers.common import digest, sha, without

PREFIX = "agentic-security/"
COMMIT = sha("commit")[:40]
MATERIAL = """hypothesisId commit detectorOrigin oracle attempt outcome reason evidence evidenceRefs scope
preconditions confirmationLevel repair"""


def sealed(receipt):
    return {**receipt, "receiptDigest": digest(without(receipt, "receiptDigest"))}


def identified(record):
    material = {name: record.get(name) for name in MATERIAL.split()}
    return {**record, "id": "vrec:" + sha({"kind": "vrec", "material": material})[:16]}


def run(violated=False, invariant="notes-stay-in-tenant", **preconditions):
    control = dict.fromkeys(("controlRan", "controlDurableEffect", "controlClean", "cleanedUp"), True) | preconditions
    preconditions = {"deterministic": True, **control}
    held = all(preconditions.values())
    satisfied = None if not preconditions["deterministic"] else True if violated else False if held else None
    outcome = {True: "confirmed", False: "refuted", None: "inconclusive"}[satisfied]
    assertion = {
        "id": "no-foreign-write",
        "phase": "attack",
        "op": "write",
        "violated": violated,
        "ops": [0] * violated,
    }
    report = {
        "schema": PREFIX + "business-state-report",
        "invariant": {"id": "inv:1", "key": invariant, "revision": 1, "class": "tenant-isolation"},
        "preconditions": preconditions,
        "snapshots": {},
        "events": [],
        "assertions": [{**assertion, "evidenceId": "ievd:1"}],
    }
    observed = {"preconditions": preconditions, "violatedAssertions": [assertion["id"]] * violated, "assertions": 1}
    observed |= {"evidenceIds": ["ievd:1"], "reportDigest": digest(report)}
    oracle, request = (
        {"id": "business-state", "version": "1"},
        {"hypothesisId": "hyp-1", "commit": COMMIT, "attempt": 1},
    )
    kind = "observation" if satisfied is None else "trusted-runtime-proof"
    first = {"kind": kind, "digest": digest({"oracle": digest("logic"), "observed": observed})}
    record = identified(
        {
            "schema": PREFIX + "verification-record",
            **request,
            "oracle": oracle,
            "outcome": outcome,
            "preconditions": {"valid": held},
            "confirmationLevel": "runtime-confirmed" if satisfied else "none",
            "evidence": [first, {"id": "ievd:1", "digest": digest(assertion)}],
        }
    )
    receipt = {
        "schema": PREFIX + "oracle-receipt",
        "issuedBy": "verifier",
        "environment": {},
        "observed": observed,
        "oracle": {**oracle, "class": "business-state", "logicDigest": digest("logic")},
        "request": {**request, "entry": "app.mjs", "inputsDigest": digest("inputs"), "filesDigest": digest("files")},
        "run": {"status": "ok", "executed": True, "cancelled": False, "survivors": 0},
        "harnessDigest": digest("harness"),
        "reportDigest": digest(report),
        "recordId": record["id"],
        "settled": {"outcome": outcome, "satisfied": satisfied, "preconditionsHeld": held},
    }
    return {"outcome": outcome, "receipt": sealed(receipt), "report": report, "record": record}


def results(*runs):
    return [{"invariantId": "inv:1", "result": {"results": list(runs)}}]
