"""Recognises model-routing decisions, routes and chains of receipts."""

from typing import Any

from auditctl.kinds.detector import Detector, Signs, Traces
from auditctl.kinds.shared.agentic_security import PRODUCER, schema_name

_FORMS = {"routing-receipt-chain": "chain", "routing-decision": "decision"}


def routing_form(value: Any) -> str | None:
    """Say whether a value is a decision, a route that wraps one, or a chain."""
    if type(value) is dict and "schema" not in value:
        return "route" if schema_name(value, "decision") == "routing-decision" else None
    return _FORMS.get(schema_name(value) or "")


def _claims_json(value: Any) -> bool:
    return routing_form(value) is not None


ROUTING = Detector(
    name="routing",
    producer=PRODUCER,
    implementation="auditctl.kinds.routing.kind:RoutingKind",
    facts_type="auditctl.kinds.routing.schema:RoutingFacts",
    signs=Signs(json=_claims_json),
    traces=Traces(({"decisionHash"}, {"headHash", "receipts"}), ("agentic-security/routing-",), wrapped_in="decision"),
    withholds_secrets=True,
)
