"""The capsule kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.drafting import Draft, Learned
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import CrossChecked, HasSection, Kind, Outcome, Signed, Signing
from auditctl.kinds.capsule import rules
from auditctl.kinds.capsule.check import Capsule, check_capsule
from auditctl.kinds.capsule.facts import capsule_facts
from auditctl.kinds.capsule.view import view_capsule
from auditctl.kinds.shared.engine.form import SUGGESTED_AGE, gate_age
from auditctl.kinds.shared.engine.reuse import check_key_reuse
from auditctl.kinds.shared.engine.signature import signing_of
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View
from auditctl.runs.model import Recorded
from auditctl.text.wording import count
from auditctl.validators.shapes import Omissible, closed, number

if TYPE_CHECKING:
    from auditctl.kinds.capsule.schema import CapsuleFacts


class CapsuleKind(Kind[Capsule, "CapsuleFacts"], HasSection[Capsule], Signed, CrossChecked):
    """A signed export of a project's state. If `newer` is given, it stands in for the live project."""

    section = closed(max_age_days=Omissible(number(0)))

    def __init__(self, newer: Capsule | None = None) -> None:
        self._newer = newer

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Capsule]:
        capsule = check_capsule(source, context.trust, out, self._newer)
        return Outcome(capsule, capsule.signed.authenticity, capsule.signed.signer)

    def gate(self, model: Capsule, demands: Demands, context: Context, out: Findings) -> None:
        if model.challenge is not None:
            gate_age(model.document, "created_at", demands, context.now_ms, out)

    def facts(self, model: Capsule, options: Options) -> CapsuleFacts:
        return capsule_facts(model)

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        return signing_of(facts, "created_at", rules.ENGINE)

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        check_key_reuse(results, rules.ENGINE, out)

    def view(self, facts: CapsuleFacts, result: Result) -> View:
        return view_capsule(facts, result)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        return Learned(
            [Draft(("capsule",), f"From {count(len(results), 'capsule')}. One must arrive.", [SUGGESTED_AGE])]
        )
