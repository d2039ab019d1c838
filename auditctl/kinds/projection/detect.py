"""Recognises Auto Mode projections."""

from typing import Any

from auditctl.kinds.detector import Detector, Signs, Traces
from auditctl.validators.pointers import dig


def is_bare_projection(value: Any) -> bool:
    """Whether a value is a projection itself, rather than an object that has one as its `auto_mode`."""
    return type(value) is dict and "runs" in value and "events" in value


def _claims_json(value: Any) -> bool:
    return is_bare_projection(value) or is_bare_projection(dig(value, "auto_mode"))


PROJECTION = Detector(
    name="projection",
    producer="OpenAI4S",
    implementation="auditctl.kinds.projection.kind:ProjectionKind",
    facts_type="auditctl.kinds.projection.schema:ProjectionFacts",
    signs=Signs(json=_claims_json),
    traces=Traces(
        ({"runs", "trust_state"}, {"events", "trust_state"}, {"review_runs", "repair_runs"}), wrapped_in="auto_mode"
    ),
)
