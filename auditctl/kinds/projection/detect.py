"""Recognises Auto Mode projections."""

from __future__ import annotations

from typing import Any

from auditctl.kinds.base import Detector, Kind
from auditctl.validators.pointers import dig


def is_bare_projection(value: Any) -> bool:
    """Whether a value is a projection itself, rather than an object that has one as its `auto_mode`."""
    return type(value) is dict and "runs" in value and "events" in value


class _ProjectionDetector(Detector):
    name = "projection"
    producer = "OpenAI4S"
    peculiar = ({"runs", "trust_state"}, {"events", "trust_state"}, {"review_runs", "repair_runs"})
    wrapped_in = "auto_mode"

    def load(self) -> Kind[Any, Any]:
        from auditctl.kinds.projection.kind import ProjectionKind

        return ProjectionKind()

    def claims_json(self, value: Any) -> bool:
        return is_bare_projection(value) or is_bare_projection(dig(value, "auto_mode"))


PROJECTION = _ProjectionDetector()
