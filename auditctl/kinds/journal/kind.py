"""The journal kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind, Outcome
from auditctl.kinds.journal import gate
from auditctl.kinds.journal.check import Journal, check_journal
from auditctl.kinds.journal.facts import journal_facts
from auditctl.kinds.journal.view import view_journal
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import Block, View

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts


class JournalKind(Kind[Journal, "JournalFacts"]):
    """A signed, hash-chained record of one run of the Symbiont runtime."""

    section = gate.SECTION

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Journal]:
        return check_journal(source, context, out)

    def gate(self, model: Journal, demands: Demands, context: Context, out: Findings) -> None:
        gate.gate(model, demands, out)

    def facts(self, model: Journal, options: Options) -> JournalFacts:
        return journal_facts(model, options)

    def facts_type(self) -> object:
        from auditctl.kinds.journal.schema import JournalFacts

        return JournalFacts

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        if file := context.checkpoint:
            from auditctl.kinds.journal.checkpoint import check_presence

            check_presence(file, results, context.options.shard is not None, out.on_file(file.path, file.sha256))

    def view(self, facts: JournalFacts, result: Result) -> View:
        return view_journal(facts, result)

    def overview(self, results: Sequence[Result]) -> list[Block]:
        from auditctl.kinds.journal.family import draw_related

        return draw_related(results)
