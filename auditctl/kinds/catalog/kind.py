"""The catalog kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.drafting import Learned
from auditctl.config.globs import require_effective
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import CrossChecked, HasSection, Kind, Outcome
from auditctl.kinds.catalog import gate
from auditctl.kinds.catalog.facts import catalog_facts
from auditctl.kinds.catalog.form import load_catalog
from auditctl.kinds.catalog.hazards import report_hazards
from auditctl.kinds.catalog.model import Catalog
from auditctl.kinds.catalog.view import view_catalog
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View
from auditctl.runs.model import Recorded

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import AnswerFacts, CatalogFacts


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

    def facts(self, model: Catalog, options: Options) -> CatalogFacts:
        return catalog_facts(model)

    def check_section(self, demands: Demands, where: str) -> None:
        require_effective(f"{where} user_only", demands.get("user_only", ()))

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        gate.check_unmatched(results, context, out)

    def view(self, facts: CatalogFacts | AnswerFacts, result: Result) -> View:
        return view_catalog(facts)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        return gate.learn(results)
