"""Recognises continuity receipts, bare or inside the output of `cce-engine check`."""

from typing import Any

from auditctl.kinds.detector import Signs, Traces
from auditctl.kinds.shared.engine.detection import (
    PROOF_LABEL,
    RECEIPT_LABEL,
    engine_detector,
    is_proof_statement,
    version_of,
)
from auditctl.validators.pointers import dig


def is_bare_receipt(value: Any) -> bool:
    """Whether a value is a receipt itself, rather than a check around one."""
    return version_of(value).startswith(RECEIPT_LABEL)


def _claims_json(value: Any) -> bool:
    is_proof = version_of(value).startswith(PROOF_LABEL) or is_proof_statement(value)
    return is_bare_receipt(value) or (not is_proof and is_bare_receipt(dig(value, "continuity_receipt")))


CONTINUITY = engine_detector(
    name="continuity",
    implementation="auditctl.kinds.continuity.kind:ContinuityKind",
    facts_type="auditctl.kinds.continuity.kind:ContinuityFacts",
    signs=Signs(json=_claims_json),
    traces=Traces(
        ({"receipt_digest"}, {"continuity_receipt"}, {"decision_state", "flip_conditions"}), (RECEIPT_LABEL,)
    ),
)
