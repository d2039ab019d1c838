"""Writes continuity receipts of causal-continuity-engine, and the checks that wrap them."""

from tests.producers.capsule import STAMP, with_hmac, with_lamport
from tests.producers.common import digest, sha, without
from tests.producers.proof import LABEL, RELEASES

COMMIT, REF = sha("commit")[:40], "refs/heads/main"
PASS_MEMBERS = "node_id source command_digest definition_digest head_sha app app_id workflow_id workflow_path"


def _predicate(name, evidence, observed, required, subject="prj_ledger"):
    return {
        "predicate": name,
        "satisfied": observed == required,
        "subject": subject,
        "observed": observed,
        "required": required,
        "evidence_digest": digest(evidence),
        "remediation": "Ask the operator.",
    }


def _state(gaps, is_current):
    passes = [{**dict.fromkeys([*PASS_MEMBERS.split(), "installation_id"]), "verifier": "type-check"}]
    packet = dict.fromkeys(["packet_id", "last_event_seq", "packet_digest", "control_basis_digest", "audit_entry_hash"])
    packet["current"] = is_current
    revision = {"tracked_ref": REF, "current_head_sha": COMMIT, "uncertain": False, "external_without_frontier": False}
    integrity = {"event_log_intact": True, "audit_log_intact": True}
    counted = (
        "critical_invalidations_empty human_approvals_complete authority_conflicts_empty active_proof_failures_empty"
    )
    return {
        **{name: [] for name in ("invalidations", "conflicts", "proofs", "verifier_requirements")},
        "trusted_passes": passes,
        "verifier_gaps": gaps,
        "packet": packet,
        "revision": revision,
        "integrity": integrity,
        "predicates": [
            _predicate("integrity_chains_intact", integrity, True, True),
            _predicate("revision_frontier_decidable", revision, True, True, REF),
            *(_predicate(name, [], 0, 0) for name in counted.split()),
            _predicate("required_verifiers_current", passes, gaps, []),
            _predicate("resume_packet_current", packet, is_current, True),
        ],
    }


def content(version=2, gaps=(), is_current=True):
    """A receipt for an HMAC key, without its digest and signature."""
    state = _state(sorted(gaps), is_current)
    met = [one for one in state["predicates"] if one["satisfied"]]
    unmet = [one for one in state["predicates"] if not one["satisfied"]]
    log = {"count": 7, "tip": digest("tip"), "intact": True}
    return {
        "schema_version": f"cce.continuity-receipt.v{version}",
        "payload_type": f"{LABEL}{RELEASES[version]}/schemas/cce.continuity-receipt.v{version}.json",
        **({"scope": {"kind": "project"}} if version == 2 else {}),
        "receipt_id": "prf_" + sha(state)[:24],
        "generated_at": STAMP,
        "decision": "failure" if gaps else "success" if is_current else "neutral",
        "audience": "operator",
        "privacy_notice": "For the operator.",
        "trust_limit": "Simulated.",
        "issuer": {
            "configured_key_id": "local",
            "algorithm": "hmac-sha256",
            "verification_mode": "locally_authenticated_mac",
            "independently_verifiable": False,
        },
        "basis": {
            "tenant_id": "ten_demo",
            "project_id": "prj_ledger",
            "tracked_ref": REF,
            "current_head_sha": COMMIT,
            "policy_digest": digest("policy"),
            "projection_digest": digest("projection"),
            "decision_state_digest": digest(state),
            "project_event_frontier": {"count": 7, "max_seq": 7, "entries_digest": digest("entries")},
            "event_log": log,
            "audit_log": dict(log),
        },
        "decision_state": state,
        "satisfied": met,
        "blockers": unmet,
        "flip_conditions": {
            "semantics": "ceteris_paribus_boolean_frontier",
            "to_success": {"operator": "all", "predicates": [one["predicate"] for one in unmet]},
            "from_success": {"operator": "any", "predicates": [one["predicate"] for one in met]},
        },
    }


def digested(receipt):
    return {**receipt, "receipt_digest": digest(without(receipt, "receipt_digest", "signature"))}


def signed(receipt):
    return with_hmac(digested(receipt))


def signed_once(receipt, seed=0):
    """Signed with a Lamport key, which the receipt must also name as its issuer."""
    issuer = {
        "configured_key_id": "once",
        "algorithm": "lamport-sha256/1",
        "verification_mode": "registered_public_key",
        "independently_verifiable": True,
    }
    return with_lamport(digested({**receipt, "issuer": issuer}), seed)


def check(receipt):
    return {"conclusion": receipt["decision"], "continuity_receipt": receipt}
