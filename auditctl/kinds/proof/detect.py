"""Recognises proofs, bare or as in-toto statements."""

from __future__ import annotations

from typing import Any

from auditctl.kinds.base import Kind
from auditctl.kinds.shared.engine.detection import PROOF_LABEL, EngineDetector, is_proof_statement, version_of


class _ProofDetector(EngineDetector):
    name = "proof"
    peculiar = ({"proof_digest"}, {"proof_id", "verifications"})
    wrapped_in = "predicate"
    labels = (PROOF_LABEL,)

    def load(self) -> Kind[Any, Any]:
        from auditctl.kinds.proof.kind import ProofKind

        return ProofKind()

    def claims_json(self, value: Any) -> bool:
        return version_of(value).startswith(PROOF_LABEL) or is_proof_statement(value)


PROOF = _ProofDetector()
