"""The portfolio and backend kinds, as the core sees them. Their checks work out their facts as they go."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.evidence.source import Source
from auditctl.kinds.base import Checker, Kind, Outcome
from auditctl.kinds.portfolio.backend import check_backend
from auditctl.kinds.portfolio.check import check_portfolio
from auditctl.kinds.portfolio.view import view_backend, view_portfolio
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View

if TYPE_CHECKING:
    from auditctl.kinds.portfolio.schema import BackendFacts, PortfolioFacts


class PortfolioKind(Kind["PortfolioFacts", "PortfolioFacts"]):
    """The state of a scan of many repositories: an export, a store or a retention log."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[PortfolioFacts]:
        return Outcome(check_portfolio(source, context, out))

    def facts(self, model: PortfolioFacts, options: Options) -> PortfolioFacts:
        return model

    def view(self, facts: PortfolioFacts, result: Result) -> View:
        return view_portfolio(facts, result)


class BackendKind(Kind["BackendFacts", "BackendFacts"]):
    """The directory in which workers keep a store, its ledger, and their leases and locks."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[BackendFacts]:
        return Outcome(check_backend(source, context, out))

    def facts(self, model: BackendFacts, options: Options) -> BackendFacts:
        return model

    def view(self, facts: BackendFacts, result: Result) -> View:
        return view_backend(facts, result)


class LedgerCompanion(Checker[str]):
    """In a search, the ledger beside a store has no result, because it is judged with that store."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[str]:
        if not context.searched:
            advice = "Inspect the directory that holds it."
            raise Unreadable(general.UNKNOWN_KIND, "the ledger of a portfolio store", advice=advice)
        return Outcome(source.name)
