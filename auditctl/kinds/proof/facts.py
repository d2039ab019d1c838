"""What a proof says of itself. Its actor, its environment and its verifiers' output are never given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.config.options import Options
from auditctl.kinds.proof.check import Proof, declared_subjects, measured_artifacts
from auditctl.kinds.proof.derive import grade, verifier_results
from auditctl.kinds.proof.shape import RESULTS
from auditctl.kinds.shared.engine.form import texts
from auditctl.kinds.shared.engine.signature import signature_facts
from auditctl.validators.pointers import Json, dig, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.proof.schema import ProofFacts, ProofVerifier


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
