"""Works out the eight conditions of a receipt, and its decision, from the project's state."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from auditctl.kinds.continuity import rules
from auditctl.model.rules import Rule
from auditctl.validators.canonical import same_json
from auditctl.validators.digests import rfc8785_digest
from auditctl.validators.pointers import Json


class Condition(NamedTuple):
    """One condition, as the state gives it. `behind` names what keeps it from being met."""

    name: str
    rule: Rule
    leads_to: str
    evidence: Any
    observed: Any
    required: Any
    behind: Sequence[Any] = ()

    @property
    def is_met(self) -> bool:
        """Whether what was observed is what is required."""
        return same_json(self.observed, self.required)


def conditions(state: Json) -> list[Condition]:
    """Return the conditions in the order in which they decide."""
    integrity, revision, packet = state["integrity"], state["revision"], state["packet"]
    broken = [name.removesuffix("_intact") for name in ("event_log_intact", "audit_log_intact") if not integrity[name]]
    is_decidable = not revision["uncertain"] and not revision["external_without_frontier"]
    critical = [one["node_id"] for one in state["invalidations"] if one["severity"] in ("high", "critical")]
    pending = [one["node_id"] for one in state["invalidations"] if one["status"] == "pending_confirmation"]
    conflicts, proofs, gaps = state["conflicts"], state["proofs"], state["verifier_gaps"]

    def none_of(name: str, rule: Rule, leads_to: str, items: list[Any], ids: list[Any]) -> Condition:
        return Condition(name, rule, leads_to, items, len(items), 0, ids)

    return [
        Condition("integrity_chains_intact", rules.LOG_BROKEN, "cancelled", integrity, not broken, True, broken),
        Condition("revision_frontier_decidable", rules.REVISION_UNKNOWN, "cancelled", revision, is_decidable, True),
        none_of("critical_invalidations_empty", rules.CRITICAL_INVALIDATION, "action_required", critical, critical),
        none_of("human_approvals_complete", rules.APPROVAL_PENDING, "action_required", pending, pending),
        none_of("authority_conflicts_empty", rules.AUTHORITY_CONFLICT, "action_required", conflicts, _ids(conflicts)),
        none_of("active_proof_failures_empty", rules.PROOF_FAILED, "failure", proofs, _ids(proofs)),
        Condition("required_verifiers_current", rules.VERIFIER_GAP, "failure", state["trusted_passes"], gaps, [], gaps),
        Condition("resume_packet_current", rules.PACKET_STALE, "neutral", packet, packet["current"], True),
    ]


def _ids(items: list[Json]) -> list[Any]:
    return [item["node_id"] for item in items]


def as_predicate(condition: Condition, receipt: Json) -> Json:
    """Return a condition as the receipt must list it, without the words of its remedy."""
    is_revision = condition.rule is rules.REVISION_UNKNOWN
    return {
        "predicate": condition.name,
        "satisfied": condition.is_met,
        "subject": receipt["decision_state"]["revision"]["tracked_ref"]
        if is_revision
        else receipt["basis"]["project_id"],
        "observed": condition.observed,
        "required": condition.required,
        "evidence_digest": rfc8785_digest(condition.evidence),
    }


def decision(derived: Sequence[Condition]) -> str:
    """Return what the first condition that is not met leads to."""
    return next((condition.leads_to for condition in derived if not condition.is_met), "success")
