"""Writes routing decisions, routes and chains of receipts."""

from tests.producers.common import digest

PREFIX = "agentic-security/"
KINDS = ("shadow-decision", "replay", "promotion", "drift", "canary", "rollback", "control", "feedback")


def hashed(value, member):
    return {**value, member: digest({**value, member: None})}


def candidate(model, cost, latency, *rejections):
    """A rejection is `code:constraint`."""
    return {
        "model": model,
        "modelVersion": "v1",
        "accepted": not rejections,
        "latencyMs": {"p50": latency},
        "rejections": [dict(zip(("code", "constraint"), text.split(":"), strict=True)) for text in rejections],
        "expectedCost": {"measuredP50Usd": cost, "boundUpperUsd": 0.5, "basis": "measured-median"},
    }


def decision(status="routed", code=None, candidates=None):
    """The first candidate is selected, and the other accepted ones follow in their order."""
    candidates = candidates or [
        candidate("small", 0.01, 1500),
        candidate("large", 0.04, 900),
        candidate("tiny", 0.001, 300, "context-too-small:context"),
    ]
    first = candidates[0]
    body = {
        "schema": PREFIX + "routing-decision",
        "schemaVersion": "1.0.0",
        "policyVersion": "policy-2",
        "taskId": "job-1",
        "status": status,
        "code": code,
        "candidates": candidates,
        "selected": None,
        "fallback": None,
        "alternatives": [{"model": other["model"]} for other in candidates[1:] if other["accepted"]],
    }
    if status != "blocked":
        body["selected"] = {
            "model": first["model"],
            "modelVersion": "v1",
            "via": "optimized" if status == "routed" else "fallback",
        }
        cost = {
            "measuredMedian": first["expectedCost"]["measuredP50Usd"],
            "upperBound": 0.5,
            "basis": "measured-median",
        }
        body["expectedBounds"] = {"costUsd": cost}
    if status == "fallback":
        body["fallback"] = {
            "used": True,
            "qualityVerified": False,
            "mode": "baseline-unverified",
            "model": first["model"],
        }
    return hashed(body, "decisionHash")


def route(made):
    model = made["selected"] and made["selected"]["model"]
    return {"model": model, "blocked": not model, "constrained": made["status"] == "routed", "decision": made}


def step(name):
    """The kind and body of a receipt: `shadow`, `rollback`, or a canary's event."""
    trial = {"policyCandidate": "policy-2", "policyKnownGood": "policy-1"}
    if name == "shadow":
        return "shadow-decision", {
            "paidCalls": 0,
            "proposed": {"status": "routed", "model": "small", "via": "optimized"},
        }
    if name == "rollback":
        return "rollback", {**trial, "state": "rolled-back", "restored": "policy-1", "code": "error-rate"}
    state = {"window-complete": "canary-complete", "activate": "active"}.get(name, "canary")
    return "canary", {**trial, "event": name, "state": state}


def linked(receipts):
    head, chain = "sha256:genesis", []
    for number, receipt in enumerate(receipts):
        chain.append(hashed({**receipt, "seq": number, "prev": head}, "hash"))
        head = chain[-1]["hash"]
    by_kind = {kind: sum(receipt.get("kind") == kind for receipt in chain) for kind in KINDS}
    summary = {"count": len(chain), "byKind": by_kind, "headHash": head}
    return {"schema": PREFIX + "routing-receipt-chain", "schemaVersion": "1.0.0", **summary, "receipts": chain}


def chain(*names):
    return linked([{"kind": kind, "at": "2027-01-15T12:00:00.000Z", "body": body} for kind, body in map(step, names)])
