"""The challenge: what a sound capsule leaves unresolved, alone or beside a later export of its project."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from auditctl.kinds.capsule import rules
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.validators.canonical import same_json
from auditctl.validators.pointers import Json, Path, dig

if TYPE_CHECKING:
    from auditctl.kinds.capsule.schema import Challenge, Conflict, Uncertainty


# What each unresolved item takes from a score of 100, as in the engine's own challenge.
ASSUMPTION_COST = 15
INVALIDATION_COST = 30
GAP_COST = 20
ENVIRONMENT_COST = 20
DRIFT_COST = 30
NO_VERIFIER = "policy:proof-required-without-required-verifiers"

_ASSUMPTIONS = "observable_state", "active_assumptions"
_INVALIDATIONS = "observable_state", "open_invalidations"
_GAPS = "resume_packet", "trust", "gaps"
_ENVIRONMENT = "resume_packet", "environment"
_NAME_A_VERIFIER = (
    "With `cce-engine policy configure`, either set require_proof_for to [], or name pinned verifiers and then run "
    "`cce-engine policy grant --level 2` and `cce-engine verify`. Then export again."
)


class Doubt(NamedTuple):
    """Why an assumption cannot be relied on: its rule, its kind in the facts, and the words for its message."""

    rule: Rule
    kind: str
    why: str


def run_challenge(capsule: Json, newer: Json | None, out: Findings) -> Challenge:
    """Report each unresolved item, and return the fact `challenge`."""
    assumptions, invalidations, gaps = (dig(capsule, *path) for path in (_ASSUMPTIONS, _INVALIDATIONS, _GAPS))
    if newer:
        by_id = {item["node_id"]: item for item in (*assumptions, *dig(newer, *_ASSUMPTIONS))}
        assumptions = [by_id[node_id] for node_id in sorted(by_id)]
        invalidations = sorted({*invalidations, *dig(newer, *_INVALIDATIONS)})
        gaps = sorted({*gaps, *dig(newer, *_GAPS)})

    def at(*path: str | int) -> Path | None:
        return None if newer else path  # a merged item has no one place

    uncertainties: list[Uncertainty] = []
    for index, item in enumerate(assumptions):
        if doubt := _doubt(item):
            statement = f": {quote(item['statement'], 200)}" if item["statement"] else ""
            out.add(doubt.rule, f"the assumption {item['node_id']} {doubt.why}{statement}", at(*_ASSUMPTIONS, index))
            uncertainties.append({"kind": doubt.kind, "node_id": item["node_id"], "statement": item["statement"]})
    conflicts: list[Conflict] = []
    for index, node_id in enumerate(invalidations):
        conflicts.append({"kind": "open_invalidation", "node_id": node_id})
        out.add(rules.OPEN_INVALIDATION, f"the invalidation {node_id} is open", at(*_INVALIDATIONS, index))
    for index, gap in enumerate(gaps):
        if gap == NO_VERIFIER:
            message = "the project's policy demands proof, and names no verifier"
            out.add(rules.VERIFIER_GAP, message, at(*_GAPS, index), advice=_NAME_A_VERIFIER)
        else:
            out.add(rules.VERIFIER_GAP, f"the required verifier {quote(gap)} has no passing result", at(*_GAPS, index))
    environment = dig(newer or capsule, *_ENVIRONMENT)
    no_environment = not environment or (type(environment) is dict and "note" in environment)
    if no_environment:
        out.add(
            rules.ENVIRONMENT_MISSING,
            f"the {'newer ' if newer else ''}capsule records no environment",
            at(*_ENVIRONMENT),
        )
    drift = list(_drift(capsule, newer, out)) if newer else []
    cost = ASSUMPTION_COST * len(uncertainties) + INVALIDATION_COST * len(invalidations) + GAP_COST * len(gaps)
    cost += ENVIRONMENT_COST * no_environment + DRIFT_COST * len(drift)
    return {
        "passed": not cost,
        "migration_score": max(0, 100 - cost) / 100,
        "environment_missing": no_environment,
        "uncertainties": uncertainties,
        "conflicts": conflicts + drift,
        "verifier_gaps": gaps,
        "max_autonomy_until_resolved": 1 if cost else None,
        "control_drift": drift if newer else None,
    }


def _doubt(assumption: Json) -> Doubt | None:
    confidence = assumption["confidence"]
    if assumption["status"] == "uncertain":
        return Doubt(rules.UNCERTAIN_ASSUMPTION, "uncertain_assumption", "is uncertain")
    if confidence is None:
        return Doubt(rules.MISSING_CONFIDENCE, "missing_confidence_assumption", "has no confidence")
    if confidence < 0.5:
        return Doubt(rules.LOW_CONFIDENCE, "low_confidence_assumption", f"has the confidence {confidence}")
    return None


def _drift(capsule: Json, newer: Json, out: Findings) -> Iterator[Conflict]:
    project = capsule["project_id"]
    source, target = (one["lineage"]["event_watermark"] for one in (capsule, newer))
    if source != target:
        message = f"the event watermark is {quote(source)} here, and {quote(target)} in the newer capsule"
        out.add(rules.DRIFT_EVENTS, message, ("lineage", "event_watermark"))
        yield {"kind": "target_event_frontier_changed", "node_id": project, "source": source, "target": target}
    source, target = (one["resume_packet"]["project_state_basis"] for one in (capsule, newer))
    if not same_json(source, target):
        message = "the project's control state differs in the newer capsule; any change causes that, even an import"
        out.add(rules.DRIFT_CONTROL, message, ("resume_packet", "project_state_basis"))
        yield {
            "kind": "target_control_state_changed",
            "node_id": project,
            "source_digest": dig(source, "control_basis_digest"),
            "target_digest": dig(target, "control_basis_digest"),
        }
