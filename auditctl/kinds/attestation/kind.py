"""The attestation kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.drafting import Draft, Learned
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.attestation import rules
from auditctl.kinds.attestation.check import Attestation, check_attestation, is_recorded
from auditctl.kinds.attestation.view import view_attestation
from auditctl.kinds.base import HasSection, Kind, Outcome, Signed, Signing
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View
from auditctl.runs.model import Recorded
from auditctl.text.wording import count
from auditctl.validators.pointers import dig, dig_text
from auditctl.validators.shapes import closed, number

if TYPE_CHECKING:
    from auditctl.kinds.attestation.schema import AttestationFacts


_WHOLE = number(whole=True)


class AttestationKind(Kind[Attestation, "AttestationFacts"], HasSection[Attestation], Signed):
    """One finding of a scan, signed to be handed to a buyer or an auditor."""

    # The section has no keys. A policy that has it demands that a signed finding arrives.
    section = closed()

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Attestation]:
        return check_attestation(source, context, out)

    def gate(self, model: Attestation, demands: Demands, context: Context, out: Findings) -> None:
        """The section has no demand beyond the arrival of a signed finding, which the core checks."""

    def facts(self, model: Attestation, options: Options) -> AttestationFacts:
        document = model.document
        flaw, line = document.get("finding"), dig(document, "finding", "line")
        facts: AttestationFacts = {
            "finding": {
                "id": dig_text(flaw, "id"),
                "stable_id": dig_text(flaw, "stableId"),
                "severity": dig_text(flaw, "severity"),
                "title": dig_text(flaw, "vuln"),
                "file": dig_text(flaw, "file"),
                "line": int(line) if _WHOLE.holds(line) else None,
                "cwe": dig_text(flaw, "cwe"),
                "family": dig_text(flaw, "family"),
                "parser": dig_text(flaw, "parser"),
            },
            "proof_tier": dig_text(document, "evidence", "proofTier"),
            "proof_recorded": is_recorded(document.get("evidence")),
            "commit": dig_text(document, "engine", "commit"),
            "engine_version": dig_text(document, "engine", "engineVersion"),
            "issuer": dig_text(document, "issuance", "issuer", "keyFingerprint"),
            "key": model.key.id if model.key else None,
        }
        return facts

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        return (
            Signing("ed25519", dig_text(facts, "key"), None, rules.UNTRUSTED_KEY, undated=rules.UNDATED)
            if facts
            else None
        )

    def view(self, facts: AttestationFacts, result: Result) -> View:
        return view_attestation(facts, result)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        why = f"From {count(len(results), 'signed finding')}. One must arrive; if a clean scan has none, take this out."
        return Learned([Draft(("attestation",), why)])
