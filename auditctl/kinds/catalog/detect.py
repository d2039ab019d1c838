"""Recognises action catalogs."""

from __future__ import annotations

from typing import Any

from auditctl.kinds.base import Detector, Kind


class _CatalogDetector(Detector):
    name = "catalog"
    producer = "vaibify"
    peculiar = ({"sSchemaVersion"}, {"listActions"}, {"bAgentSafe"})

    def load(self) -> Kind[Any, Any]:
        from auditctl.kinds.catalog.kind import CatalogKind

        return CatalogKind()

    def claims_json(self, value: Any) -> bool:
        return type(value) is dict and "listActions" in value


CATALOG = _CatalogDetector()
