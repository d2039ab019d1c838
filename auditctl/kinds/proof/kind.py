"""The proof kind: its facts and its view. A proof's actor, its environment and its verifiers' output are left out."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, NotRequired, TypedDict

from auditctl.config.context import Context
from auditctl.config.drafting import Learned
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Aging, CrossChecked, Dating, HasSection, Kind, Outcome, Signed, Signing
from auditctl.kinds.proof import gate, rules
from auditctl.kinds.proof.check import (
    Proof,
    check_proof,
    declared_subjects,
    grade,
    measured_artifacts,
    verifier_results,
)
from auditctl.kinds.proof.shape import RESULTS
from auditctl.kinds.shared.engine.form import shown_stamp, texts
from auditctl.kinds.shared.engine.reuse import check_key_reuse
from auditctl.kinds.shared.engine.signature import EngineSignature, signature_facts, signing_of, voucher
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity, Result, Verdict
from auditctl.model.views import Block, Fields, View, faults, first_rows
from auditctl.runs.model import Recorded
from auditctl.text.wording import count, listing, shorten
from auditctl.validators.pointers import Json, dig, dig_text


class ProofArtifact(TypedDict):
    """A file that a proof is about."""

    name: str
    digest: str | None
    measured: Annotated[bool, "Whether the engine measured it. Otherwise the caller only declared it."]


class ProofVerifier(TypedDict):
    """One verifier that a proof requires or reports on."""

    name: str
    required: bool
    pinned: Annotated[bool, "Whether it is required, and the project's policy chose its command."]
    result: Annotated[str | None, "Its observed result, if it has one."]
    asserted: Annotated[bool, "Whether its only reports are the claimant's own word."]


class ProofFacts(TypedDict):
    """The facts of a proof. What cannot be read from a damaged one is null."""

    schema_version: Annotated[str | None, "The version of the proof's format."]
    form: Annotated[Literal["envelope", "in-toto"], "Whether the proof is bare, or in an in-toto statement."]
    proof_id: Annotated[str | None, "The proof's own id."]
    created_at: Annotated[str | None, "When it was made, as it is written."]
    tenant_id: Annotated[str | None, "The tenant that it belongs to."]
    project_id: Annotated[str | None, "The project that it belongs to."]
    proof_digest: Annotated[str | None, "The digest that it records for its content."]
    signature: Annotated[EngineSignature | None, "How it is signed."]
    status: Annotated[str | None, "One of verified, failed, incomplete and inconclusive, if the proof is sound."]
    required: Annotated[list[str] | None, "The verifiers that the signer requires."]
    passed: Annotated[list[str] | None, "The verifiers that passed, required or not."]
    failed: Annotated[list[str] | None, "The judged verifiers that failed."]
    inconclusive: Annotated[list[str] | None, "The judged verifiers that gave no clear answer."]
    missing: Annotated[list[str] | None, "The required verifiers that have no result."]
    skipped: Annotated[list[str] | None, "The required verifiers that were skipped."]
    unbacked_self_assertions: Annotated[list[str] | None, "The required verifiers that only the claimant reports on."]
    verifiers: Annotated[list[ProofVerifier] | None, "Each verifier, the faulty first. Null after an error."]
    intent: Annotated[str | None, "The sort of action that is claimed."]
    policy_decision: Annotated[str | None, "Whether the project's policy let it be verified: allow or deny."]
    task_ids: Annotated[list[str] | None, "The tasks that it is for."]
    grade: Annotated[str | None, "How hard its evidence would be to fake, from A to F. Null after an error."]
    artifacts: Annotated[list[ProofArtifact], "The files that the engine measured, and then those only declared."]
    statement: NotRequired[Annotated[str | None, "The claim in the claimant's words. Present with --show-text."]]


def proof_facts(proof: Proof, options: Options) -> ProofFacts:
    """Return the facts of a proof, however damaged it is."""
    document = proof.document
    summary, links = document.get("verification_summary"), document.get("continuity_links")
    files = ((True, measured_artifacts(document)), (False, declared_subjects(document)))
    facts: ProofFacts = {
        "schema_version": dig_text(document, "schema_version"),
        "form": proof.form,
        "proof_id": dig_text(document, "proof_id"),
        "created_at": dig_text(document, "created_at"),
        "tenant_id": dig_text(document, "tenant_id"),
        "project_id": dig_text(document, "project_id"),
        "proof_digest": dig_text(document, "proof_digest"),
        "signature": signature_facts(document.get("signature"), proof.signed),
        "status": dig_text(document, "status"),
        "required": texts(dig(summary, "required")),
        "passed": texts(dig(summary, "passed")),
        "failed": texts(dig(summary, "failed")),
        "inconclusive": texts(dig(summary, "inconclusive")),
        "missing": texts(dig(summary, "missing")),
        "skipped": texts(dig(summary, "skipped")),
        "unbacked_self_assertions": texts(dig(summary, "unbacked_self_assertions")),
        "verifiers": _verifiers(document) if proof.is_sound else None,
        "intent": dig_text(document, "action_intent", "type"),
        "policy_decision": dig_text(document, "policy_decision", "decision"),
        "task_ids": texts(links.get("task_ids", [])) if type(links) is dict else None,
        "grade": grade(document)[0] if proof.is_sound else None,
        "artifacts": [
            {"name": name, "digest": digest, "measured": measured} for measured, own in files for name, digest in own
        ],
    }
    if options.show_text:
        facts["statement"] = dig_text(document, "action_intent", "statement")
    return facts


def _verifiers(proof: Json) -> list[ProofVerifier]:
    results, required = verifier_results(proof), set(proof["verification_summary"]["required"])
    reported = {report["verifier"] for report in proof["verifications"]}
    pinned = required.difference(proof["evidence_context"].get("unpinned_required", ()))
    return [
        {
            "name": name,
            "required": name in required,
            "pinned": name in pinned,
            "result": results.get(name),
            "asserted": name in reported and name not in results,
        }
        for name in sorted(required | reported, key=lambda name: (RESULTS.index(results.get(name, "missing")), name))
    ]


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
        first_rows(
            "", ("Verifier", "Required", "Result", "Known by"), list(map(_row, facts["verifiers"])), "Verifiers"
        ),
        first_rows("", ("Artifact", "Digest", "Measured by"), files, "Artifacts"),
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


class ProofKind(Kind[Proof, "ProofFacts"], HasSection[Proof], Signed, CrossChecked, Aging):
    """A signed record of which verifiers ran for one claim, on which files, and how they ended."""

    section = gate.SECTION

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Proof]:
        proof = check_proof(source, context.trust, out)
        return Outcome(proof, proof.signed.authenticity, proof.signed.signer)

    def gate(self, model: Proof, demands: Demands, context: Context, out: Findings) -> None:
        if model.is_sound:
            gate.gate(model, demands, context.now_ms, out)

    def facts(self, model: Proof, context: Context) -> ProofFacts:
        return proof_facts(model, context.options)

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        return signing_of(facts, "created_at", rules.ENGINE)

    def datings(self, result: Result, section: Demands) -> Sequence[Dating]:
        return [Dating(dig_text(result.facts, "created_at"), section, ("created_at",))]

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        check_key_reuse(results, rules.ENGINE, out)

    def view(self, facts: ProofFacts, result: Result) -> View:
        return view_proof(facts, result)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        return gate.learn(results)
