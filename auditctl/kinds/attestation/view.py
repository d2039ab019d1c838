"""Describes a signed finding for people: who signed it, what the flaw is, and how well it is shown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.kinds.attestation.check import TIERS
from auditctl.model.report import Authenticity, Result, Verdict
from auditctl.model.views import Fields, View, faults
from auditctl.text.quoting import named
from auditctl.text.wording import shorten

if TYPE_CHECKING:
    from auditctl.kinds.attestation.schema import AttestationFacts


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
