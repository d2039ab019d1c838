"""Recognises signed findings."""

from typing import Any

from auditctl.kinds.detector import Detector, Signs, Traces
from auditctl.kinds.shared.agentic_security import PRODUCER, SCHEMA_PREFIX
from auditctl.validators.pointers import dig_text

LABEL = SCHEMA_PREFIX + "finding-evidence@"


def _claims_json(value: Any) -> bool:
    return (dig_text(value, "schema") or "").startswith(LABEL)


ATTESTATION = Detector(
    name="attestation",
    producer=PRODUCER,
    implementation="auditctl.kinds.attestation.kind:AttestationKind",
    facts_type="auditctl.kinds.attestation.kind:AttestationFacts",
    signs=Signs(json=_claims_json),
    traces=Traces(({"doesNotProve"},), (LABEL,)),
    signed=True,
    withholds_secrets=True,
)
