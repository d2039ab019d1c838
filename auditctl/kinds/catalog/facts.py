"""Works out what a sound catalog lets an agent do."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from auditctl.kinds.catalog.form import VERSION
from auditctl.kinds.catalog.model import MUTATING, SOCKET, Catalog, Entry

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import CatalogFacts


def catalog_facts(catalog: Catalog) -> CatalogFacts:
    """Return the facts of a catalog."""
    entries = catalog.entries
    agent_safe = sum(entry.agent_safe for entry in entries)
    sockets = sum(route.method == SOCKET for route in catalog.by_route)
    reach: dict[str, dict[str, list[str]]] = {}
    for entry in entries:
        reach.setdefault(entry.given["sCategory"], {}).setdefault(_reach(entry), []).append(entry.name)
    shared = sorted(route for route, sharing in catalog.by_route.items() if len(sharing) > 1)
    return {
        "schema_version": VERSION,
        "actions": len(entries),
        "agent_safe": agent_safe,
        "user_only": len(entries) - agent_safe,
        "http_routes": len(catalog.by_route) - sockets,
        "ws_routes": sockets,
        "categories": dict(Counter(entry.given["sCategory"] for entry in entries)),
        "methods": dict(Counter(entry.route.method for entry in entries)),
        "shared_routes": [
            {"method": route.method, "path": route.path, "actions": [entry.name for entry in catalog.by_route[route]]}
            for route in shared
        ],
        "unenforced": sorted(entry.name for entry in entries if not entry.agent_safe and catalog.is_open(entry.route)),
        "reach": reach,
    }


def _reach(entry: Entry) -> str:
    if not entry.agent_safe:
        return "user_only"
    return "agent_writes" if entry.route.method in (*MUTATING, SOCKET) else "agent_reads"
