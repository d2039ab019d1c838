"""Recognises action catalogs."""

from typing import Any

from auditctl.kinds.detector import Detector, Signs, Traces


def _claims_json(value: Any) -> bool:
    return type(value) is dict and "listActions" in value


CATALOG = Detector(
    name="catalog",
    producer="vaibify",
    implementation="auditctl.kinds.catalog.kind:CatalogKind",
    facts_type="auditctl.kinds.catalog.schema:AnyFacts",
    signs=Signs(json=_claims_json),
    traces=Traces(({"sSchemaVersion"}, {"listActions"}, {"bAgentSafe"})),
)
