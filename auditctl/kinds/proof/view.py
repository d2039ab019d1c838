"""Describes a proof for people: who vouches for it, how its verifiers ended, and which files it is about."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.kinds.shared.engine.form import shown_stamp
from auditctl.kinds.shared.engine.signature import voucher
from auditctl.model.report import Authenticity, Result, Verdict
from auditctl.model.views import Block, Fields, View, faults, first_rows
from auditctl.text.wording import count, listing, shorten

if TYPE_CHECKING:
    from auditctl.kinds.proof.schema import ProofFacts, ProofVerifier


_GRADES = {
    "A": "the checks were seen to fail, were stable, and noticed the files being destroyed",
    "B": "the checks were seen to fail when they should, but were not fully probed",
    "C": "a check was never seen to fail, or was not stable",
    "D": "the claimant chose a command, or the checks ignore the files",
    "F": "the engine did not itself see every required verifier pass",
}


def view_proof(facts: ProofFacts, result: Result) -> View:
    """Return the view of one proof."""
    fields = Fields(
        [
            (
                "Claim",
                shorten(f"{facts['intent']}: {facts.get('statement') or ''}".removesuffix(": "), 500)
                if facts["intent"]
                else None,
            ),
            ("Tasks", listing(facts["task_ids"] or ())),
            ("Grade", facts["grade"] and f"{facts['grade']}: {_GRADES[facts['grade']]}"),
            ("Project", facts["project_id"] and shorten(f"{facts['project_id']} (tenant {facts['tenant_id']})", 300)),
            ("Created", shown_stamp(facts["created_at"])),
            ("Vouched by", voucher(facts["signature"], result)),
        ]
    )
    if result.verdict is Verdict.INVALID or facts["verifiers"] is None:
        return View(f"not to be relied on; {faults(result)}", [fields])
    is_authentic = result.authenticity is Authenticity.VERIFIED
    headline = f"authentic; {_outcome(facts)}" if is_authentic else f"no key; claims that {_outcome(facts, 'it is ')}"
    files = [
        (one["name"], (one["digest"] or "")[:23], "the engine" if one["measured"] else "nobody; only declared")
        for one in facts["artifacts"]
    ]
    blocks: list[Block] = [
        fields,
        first_rows("", ("Verifier", "Required", "Result", "Known by"), list(map(_row, facts["verifiers"]))),
        first_rows("", ("Artifact", "Digest", "Measured by"), files),
    ]
    return View(headline, blocks, troubled=facts["status"] != "verified")


def _outcome(facts: ProofFacts, lead: str = "") -> str:
    if facts["status"] == "verified":
        judged = len(facts["required"] or facts["passed"] or ())
        return f"{lead}verified by {judged:,} of {count(judged, 'verifier')}, grade {facts['grade']}"
    if facts["failed"]:
        return f"{listing(facts['failed'], 3)} failed"
    if absent := [*(facts["missing"] or ()), *(facts["skipped"] or ())]:
        return f"{listing(absent, 3)} did not run"
    if facts["inconclusive"]:
        return f"{listing(facts['inconclusive'], 3)} gave no clear answer"
    return "no verifier was seen to pass"


def _row(verifier: ProofVerifier) -> tuple[str, ...]:
    required = "pinned" if verifier["pinned"] else "not pinned" if verifier["required"] else "no"
    known_by = (
        "observation" if verifier["result"] else "the claimant's word only" if verifier["asserted"] else "nothing"
    )
    result = verifier["result"] or "none"
    return verifier["name"], required, result if result == "passed" else result.upper(), known_by
