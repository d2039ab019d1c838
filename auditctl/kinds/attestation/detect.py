"""Recognises signed findings."""

from __future__ import annotations

from typing import Any

from auditctl.kinds.base import Detector, Kind
from auditctl.kinds.shared.agentic_security import PRODUCER, SCHEMA_PREFIX
from auditctl.validators.pointers import dig_text

LABEL = SCHEMA_PREFIX + "finding-evidence@"


class _AttestationDetector(Detector):
    name = "attestation"
    producer = PRODUCER
    signed = True
    peculiar = ({"doesNotProve"},)
    labels = (LABEL,)

    def load(self) -> Kind[Any, Any]:
        from auditctl.kinds.attestation.kind import AttestationKind

        return AttestationKind()

    def claims_json(self, value: Any) -> bool:
        return (dig_text(value, "schema") or "").startswith(LABEL)


ATTESTATION = _AttestationDetector()
