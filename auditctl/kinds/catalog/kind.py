"""The catalog kind, whose facts say what a sound catalog lets an agent do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.drafting import Learned
from auditctl.config.globs import require_effective
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import CrossChecked, HasSection, Kind, Outcome
from auditctl.kinds.catalog import gate
from auditctl.kinds.catalog.check import VERSION, load_catalog, report_hazards
from auditctl.kinds.catalog.model import MUTATING, SOCKET, Catalog, Entry
from auditctl.kinds.catalog.view import view_catalog
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View
from auditctl.runs.model import Recorded

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import AnswerFacts, CatalogFacts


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


class CatalogKind(Kind[Catalog, "CatalogFacts | AnswerFacts"], HasSection[Catalog], CrossChecked):
    """The list of actions that vaibify offers to an agent."""

    section = gate.SECTION

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Catalog]:
        catalog = load_catalog(source, out)
        if catalog:
            report_hazards(catalog, out)
        return Outcome(catalog)

    def gate(self, model: Catalog, demands: Demands, context: Context, out: Findings) -> None:
        gate.gate(model, demands, out)

    def facts(self, model: Catalog, context: Context) -> CatalogFacts:
        return catalog_facts(model)

    def check_section(self, demands: Demands, where: str) -> None:
        require_effective(f"{where} user_only", demands.get("user_only", ()))

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        gate.check_unmatched(results, context, out)

    def view(self, facts: CatalogFacts | AnswerFacts, result: Result) -> View:
        return view_catalog(facts)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        return gate.learn(results)
