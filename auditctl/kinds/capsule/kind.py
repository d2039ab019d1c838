"""The capsule kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.drafting import Draft, Learned, Setting
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind, Outcome, Signing
from auditctl.kinds.capsule import gate, rules
from auditctl.kinds.capsule.check import Capsule, check_capsule
from auditctl.kinds.capsule.facts import capsule_facts
from auditctl.kinds.capsule.reuse import check_key_reuse
from auditctl.kinds.capsule.view import view_capsule
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View
from auditctl.validators.pointers import dig_text
from auditctl.wording import count

if TYPE_CHECKING:
    from auditctl.kinds.capsule.schema import CapsuleFacts


class CapsuleKind(Kind[Capsule, "CapsuleFacts"]):
    """A signed export of a project's state. If `newer` is given, it stands in for the live project."""

    section = gate.SECTION

    def __init__(self, newer: Capsule | None = None) -> None:
        self._newer = newer

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Capsule]:
        capsule = check_capsule(source, context.trust, out, self._newer)
        return Outcome(capsule, capsule.signed.authenticity, capsule.signed.signer)

    def gate(self, model: Capsule, demands: Demands, context: Context, out: Findings) -> None:
        gate.gate(model, demands, context.now_ms, out)

    def facts(self, model: Capsule, options: Options) -> CapsuleFacts:
        return capsule_facts(model)

    def facts_type(self) -> object:
        from auditctl.kinds.capsule.schema import CapsuleFacts

        return CapsuleFacts

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        if not facts:
            return None
        identities = {
            "--tenant": (rules.TENANT, dig_text(facts, "tenant_id")),
            "--project": (rules.PROJECT, dig_text(facts, "project_id")),
        }
        dated = dig_text(facts, "created_at")
        if fingerprint := dig_text(facts, "signature", "fingerprint"):
            return Signing("lamport", fingerprint.removeprefix("sha256:"), dated, rules.UNTRUSTED_KEY, identities)
        return Signing("hmac", dig_text(facts, "signature", "verified_by"), dated, rules.SIGNATURE, identities)

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        check_key_reuse(results, out)

    def view(self, facts: CapsuleFacts, result: Result) -> View:
        return view_capsule(facts, result)

    def learn(self, results: Sequence[Result]) -> Learned:
        age = Setting("max_age_days", None, "To demand a fresh capsule, add a line such as: max_age_days = 7")
        return Learned([Draft(("capsule",), f"From {count(len(results), 'capsule')}. One must arrive.", [age])])
