"""The attestation kind: its facts, and how people see who signed a finding, what the flaw is and what is proven."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypedDict

from auditctl.config.context import Context
from auditctl.config.drafting import Draft, Learned
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.attestation import rules
from auditctl.kinds.attestation.check import TIERS, Attestation, check_attestation, is_recorded
from auditctl.kinds.base import HasSection, Kind, Outcome, Signed, Signing
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity, Result, Verdict
from auditctl.model.views import Fields, View, faults
from auditctl.runs.model import Recorded
from auditctl.text.quoting import named
from auditctl.text.wording import count, shorten
from auditctl.validators.pointers import dig, dig_text
from auditctl.validators.shapes import closed, number


class Flaw(TypedDict):
    """What the scanner found, and where."""

    id: str | None
    stable_id: Annotated[str | None, "An id that stays the same from scan to scan."]
    severity: str | None
    title: str | None
    file: str | None
    line: int | None
    cwe: str | None
    family: str | None
    parser: str | None


class AttestationFacts(TypedDict):
    """The facts of a signed finding. A value that is absent, or has another type, is null."""

    finding: Annotated[Flaw, "What the scanner found, and where."]
    proof_tier: Annotated[str | None, "One of execution-proven, proof-failed, taint-proven and unproven."]
    proof_recorded: Annotated[bool, "Whether the run of an exploit with that outcome is recorded."]
    commit: Annotated[str | None, "The commit that was scanned."]
    engine_version: Annotated[str | None, "The version of the scanner."]
    issuer: Annotated[str | None, "The fingerprint of the key that the file itself names. It proves nothing."]
    key: Annotated[str | None, "The trusted key that verified it, in hex."]


_TIERS = {
    "execution-proven": "an exploit ran and worked",
    "proof-failed": "an exploit ran and did not work, which refutes nothing",
    "taint-proven": "shown by data flow, with no exploit run",
    "unproven": "not proven",
    None: "no proof was tried",
}


def view_attestation(facts: AttestationFacts, result: Result) -> View:
    """Return the view of one signed finding."""
    flaw, tier = facts["finding"], facts["proof_tier"]
    proof = _TIERS.get(tier, "its tier of proof is not known")
    if tier in TIERS[:2] and not facts["proof_recorded"]:
        proof = "an exploit is claimed, but no run is recorded"
    place = ":".join(str(part) for part in (flaw["file"], flaw["line"]) if part is not None)
    rows = [
        ("Flaw", " ".join(filter(None, (flaw["title"], flaw["cwe"] and f"({flaw['cwe']})")))),
        ("Where", place),
        ("Commit", facts["commit"] or "not recorded"),
        ("Scanner", facts["engine_version"]),
        ("Signer", result.signer or (f"key {facts['key'][:16]}..." if facts["key"] else "not verified")),
    ]
    fields = Fields([(label, text and shorten(text, 300)) for label, text in rows])
    if result.verdict is Verdict.INVALID:
        return View(f"not to be relied on; {faults(result)}", [fields])
    standing = "authentic; reports" if result.authenticity is Authenticity.VERIFIED else "no key; claims"
    severity = f" of {named(flaw['severity'])} severity" if flaw["severity"] else ""
    return View(f"{standing} a flaw{severity}; {proof}", [fields], troubled=True)


_WHOLE = number(whole=True)


class AttestationKind(Kind[Attestation, "AttestationFacts"], HasSection[Attestation], Signed):
    """One finding of a scan, signed to be handed to a buyer or an auditor."""

    # The section has no keys. A policy that has it demands that a signed finding arrives.
    section = closed()

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Attestation]:
        return check_attestation(source, context, out)

    def gate(self, model: Attestation, demands: Demands, context: Context, out: Findings) -> None:
        """The section has no demand beyond the arrival of a signed finding, which the core checks."""

    def facts(self, model: Attestation, context: Context) -> AttestationFacts:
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
