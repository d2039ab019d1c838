"""What a continuity receipt says of itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from auditctl.kinds.continuity.check import Receipt
from auditctl.kinds.shared.engine.form import length, texts
from auditctl.kinds.shared.engine.signature import signature_facts
from auditctl.text.quoting import named
from auditctl.validators.pointers import dig, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.continuity.schema import ContinuityFacts, UnmetCondition


def receipt_facts(receipt: Receipt) -> ContinuityFacts:
    """Return the facts of a receipt, however damaged it is."""
    document = receipt.document
    basis, state = document.get("basis"), document.get("decision_state")
    events = dig(basis, "project_event_frontier", "count")
    unmet: list[UnmetCondition] = [
        {"predicate": one.name, "code": one.rule.code, "behind": list(map(named, one.behind))}
        for one in receipt.unmet or ()
    ]
    return {
        "schema_version": dig_text(document, "schema_version"),
        "form": receipt.form,
        "receipt_id": dig_text(document, "receipt_id"),
        "generated_at": dig_text(document, "generated_at"),
        "tenant_id": dig_text(basis, "tenant_id"),
        "project_id": dig_text(basis, "project_id"),
        "receipt_digest": dig_text(document, "receipt_digest"),
        "signature": signature_facts(document.get("signature"), receipt.signed),
        "decision": dig_text(document, "decision"),
        "tracked_ref": dig_text(basis, "tracked_ref"),
        "commit": dig_text(basis, "current_head_sha"),
        "events": events if type(events) is int else None,
        "blockers": _column(document.get("blockers"), "predicate"),
        "unmet": None if receipt.unmet is None else unmet,
        "passed": _column(dig(state, "trusted_passes"), "verifier"),
        "verifier_gaps": texts(dig(state, "verifier_gaps")),
        "counts": {
            "invalidations": length(dig(state, "invalidations")),
            "conflicts": length(dig(state, "conflicts")),
            "proofs": length(dig(state, "proofs")),
        },
    }


def _column(items: Any, name: str) -> list[str] | None:
    return texts([dig(item, name) for item in items]) if type(items) is list else None
