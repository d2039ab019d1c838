"""The continuity kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.drafting import Learned
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import CrossChecked, HasSection, Kind, Outcome, Signed, Signing
from auditctl.kinds.continuity import gate, rules
from auditctl.kinds.continuity.check import Receipt, check_receipt
from auditctl.kinds.continuity.facts import receipt_facts
from auditctl.kinds.continuity.view import view_receipt
from auditctl.kinds.shared.engine.reuse import check_key_reuse
from auditctl.kinds.shared.engine.signature import signing_of
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View
from auditctl.runs.model import Recorded

if TYPE_CHECKING:
    from auditctl.kinds.continuity.schema import ContinuityFacts


class ContinuityKind(Kind[Receipt, "ContinuityFacts"], HasSection[Receipt], Signed, CrossChecked):
    """A signed record of whether a whole project was fit to go on at one moment."""

    section = gate.SECTION

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Receipt]:
        receipt = check_receipt(source, context.trust, out)
        return Outcome(receipt, receipt.signed.authenticity, receipt.signed.signer)

    def gate(self, model: Receipt, demands: Demands, context: Context, out: Findings) -> None:
        gate.gate(model, demands, context.now_ms)

    def facts(self, model: Receipt, options: Options) -> ContinuityFacts:
        return receipt_facts(model)

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        return signing_of(facts, "generated_at", rules.ENGINE)

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        check_key_reuse(results, rules.ENGINE, out)

    def view(self, facts: ContinuityFacts, result: Result) -> View:
        return view_receipt(facts, result)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        return gate.learn(results)
