"""Recognises model-routing decisions, routes and chains of receipts."""

from __future__ import annotations

from typing import Any

from auditctl.kinds.base import Detector, Kind
from auditctl.kinds.shared.agentic_security import PRODUCER, schema_name

_FORMS = {"routing-receipt-chain": "chain", "routing-decision": "decision"}


def routing_form(value: Any) -> str | None:
    """Say whether a value is a decision, a route that wraps one, or a chain."""
    if type(value) is dict and "schema" not in value:
        return "route" if schema_name(value, "decision") == "routing-decision" else None
    return _FORMS.get(schema_name(value) or "")


class _RoutingDetector(Detector):
    name = "routing"
    producer = PRODUCER
    peculiar = ({"decisionHash"}, {"headHash", "receipts"})
    wrapped_in = "decision"
    labels = ("agentic-security/routing-",)

    def load(self) -> Kind[Any, Any]:
        from auditctl.kinds.routing.kind import RoutingKind

        return RoutingKind()

    def claims_json(self, value: Any) -> bool:
        return routing_form(value) is not None


ROUTING = _RoutingDetector()
