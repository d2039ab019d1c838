"""The proof kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.drafting import Learned
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import CrossChecked, HasSection, Kind, Outcome, Signed, Signing
from auditctl.kinds.proof import gate, rules
from auditctl.kinds.proof.check import Proof, check_proof
from auditctl.kinds.proof.facts import proof_facts
from auditctl.kinds.proof.view import view_proof
from auditctl.kinds.shared.engine.reuse import check_key_reuse
from auditctl.kinds.shared.engine.signature import signing_of
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View
from auditctl.runs.model import Recorded

if TYPE_CHECKING:
    from auditctl.kinds.proof.schema import ProofFacts


class ProofKind(Kind[Proof, "ProofFacts"], HasSection[Proof], Signed, CrossChecked):
    """A signed record of which verifiers ran for one claim, on which files, and how they ended."""

    section = gate.SECTION

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Proof]:
        proof = check_proof(source, context.trust, out)
        return Outcome(proof, proof.signed.authenticity, proof.signed.signer)

    def gate(self, model: Proof, demands: Demands, context: Context, out: Findings) -> None:
        if model.is_sound:
            gate.gate(model, demands, context.now_ms, out)

    def facts(self, model: Proof, options: Options) -> ProofFacts:
        return proof_facts(model, options)

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        return signing_of(facts, "created_at", rules.ENGINE)

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        check_key_reuse(results, rules.ENGINE, out)

    def view(self, facts: ProofFacts, result: Result) -> View:
        return view_proof(facts, result)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        return gate.learn(results)
