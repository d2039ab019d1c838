"""Recognises proofs, bare or as in-toto statements."""

from typing import Any

from auditctl.kinds.detector import Signs, Traces
from auditctl.kinds.shared.engine.detection import PROOF_LABEL, engine_detector, is_proof_statement, version_of


def _claims_json(value: Any) -> bool:
    return version_of(value).startswith(PROOF_LABEL) or is_proof_statement(value)


PROOF = engine_detector(
    name="proof",
    implementation="auditctl.kinds.proof.kind:ProofKind",
    facts_type="auditctl.kinds.proof.kind:ProofFacts",
    signs=Signs(json=_claims_json),
    traces=Traces(({"proof_digest"}, {"proof_id", "verifications"}), (PROOF_LABEL,), wrapped_in="predicate"),
)
