"""Recognises continuity receipts, bare or inside the output of `cce-engine check`."""

from __future__ import annotations

from typing import Any

from auditctl.kinds.base import Kind
from auditctl.kinds.shared.engine.detection import (
    PROOF_LABEL,
    RECEIPT_LABEL,
    EngineDetector,
    is_proof_statement,
    version_of,
)
from auditctl.validators.pointers import dig


def is_bare_receipt(value: Any) -> bool:
    """Whether a value is a receipt itself, rather than a check around one."""
    return version_of(value).startswith(RECEIPT_LABEL)


class _ContinuityDetector(EngineDetector):
    name = "continuity"
    peculiar = ({"receipt_digest"}, {"continuity_receipt"}, {"decision_state", "flip_conditions"})
    labels = (RECEIPT_LABEL,)

    def load(self) -> Kind[Any, Any]:
        from auditctl.kinds.continuity.kind import ContinuityKind

        return ContinuityKind()

    def claims_json(self, value: Any) -> bool:
        is_proof = version_of(value).startswith(PROOF_LABEL) or is_proof_statement(value)
        return is_bare_receipt(value) or (not is_proof and is_bare_receipt(dig(value, "continuity_receipt")))


CONTINUITY = _ContinuityDetector()
