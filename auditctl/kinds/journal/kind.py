"""The journal kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.drafting import Learned
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import (
    Charted,
    Comparable,
    Compared,
    CrossChecked,
    Difference,
    HasSection,
    Kind,
    Outcome,
    Signed,
    Signing,
)
from auditctl.kinds.journal import gate, rules, together
from auditctl.kinds.journal.check import Journal, check_journal
from auditctl.kinds.journal.facts import journal_facts
from auditctl.kinds.journal.view import view_journal
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import Block, View
from auditctl.validators.pointers import dig_text

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts


class JournalKind(
    Kind[Journal, "JournalFacts"], HasSection[Journal], Signed, CrossChecked, Comparable[Journal], Charted
):
    """A signed, hash-chained record of one run of the Symbiont runtime."""

    section = gate.SECTION
    whole_set_rules = (rules.POLICY_CHILDREN, rules.MIXED_KEYS)

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Journal]:
        return check_journal(source, context, out)

    def gate(self, model: Journal, demands: Demands, context: Context, out: Findings) -> None:
        gate.gate(model, demands, out)

    def facts(self, model: Journal, options: Options) -> JournalFacts:
        return journal_facts(model, options)

    def check_section(self, demands: Demands, where: str) -> None:
        together.check_section(demands, where)

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        if not facts:
            return None
        identities = {"--run-id": (rules.RUN_ID, dig_text(facts, "run_id"))}
        key, dated = dig_text(facts, "key"), dig_text(facts, "last_record_at")
        return Signing("ed25519", key, dated, rules.UNTRUSTED_KEY, identities)

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        together.check_together(results, context, out)
        if context.checkpoint:
            from auditctl.kinds.journal.checkpoint import check_presence

            check_presence(context.checkpoint, results, context.options.shard is not None, out)

    def view(self, facts: JournalFacts, result: Result) -> View:
        return view_journal(facts, result)

    def overview(self, results: Sequence[Result]) -> list[Block]:
        from auditctl.kinds.journal.charts import dashboard

        return dashboard(results)

    def differences(self, a: Compared[Journal], b: Compared[Journal]) -> list[Difference]:
        from auditctl.kinds.journal.compare import differences

        return differences(a, b)

    def learn(self, results: Sequence[Result]) -> Learned:
        from auditctl.kinds.journal.learning import learn

        return learn(results)
