"""Checks one proof. What it says is reported only if it has no error."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from auditctl.config.trust.keys import Trust
from auditctl.evidence.source import Source
from auditctl.kinds.proof import rules, shape
from auditctl.kinds.proof.derive import grade, summary_and_status
from auditctl.kinds.shared.documents import note_mark
from auditctl.kinds.shared.engine.detection import is_proof_statement
from auditctl.kinds.shared.engine.form import check_digest, check_identity, check_shape, is_strict
from auditctl.kinds.shared.engine.signature import Signed, check_signature
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import listing
from auditctl.validators.digests import without
from auditctl.validators.pointers import Json, dig_objects, dig_text

_OBLIGATIONS = "continuity:obligations:"


class Proof(NamedTuple):
    """A checked proof. Unless it is sound, the document may have any shape. `out` locates findings inside it."""

    document: Json
    form: Literal["envelope", "in-toto"]
    signed: Signed
    out: Findings
    is_sound: bool = False


def check_proof(source: Source, trust: Trust, out: Findings) -> Proof:
    """Check a proof's form, digest, derived members and signature."""
    parsed = source.json().strict()
    is_wrapped = is_proof_statement(parsed.value)
    label = parsed.value["predicateType" if is_wrapped else "schema_version"]
    if label not in (shape.PREDICATE_TYPES if is_wrapped else shape.VERSIONS):
        raise Unreadable(
            rules.ENGINE.unsupported_version, f"expected a proof of version 1 or 2, found {quote(label, 200)}"
        )
    note_mark(parsed.mark, rules.ENGINE.encoding, out)
    proof = Proof(parsed.value, "envelope", Signed(), out)
    if is_wrapped:
        proof = Proof({}, "in-toto", Signed(), out.within("predicate"))
    if not is_strict(parsed, rules.ENGINE, out):
        return proof
    if is_wrapped:
        for fault in shape.STATEMENT.faults(parsed.value):
            out.add(rules.STATEMENT, fault.message, fault.path)
            return proof
        proof = proof._replace(document=_unwrapped(parsed.value))
    document, inside = proof.document, proof.out
    if check_shape(shape.PROOF, document, rules.ENGINE, inside):
        _check_derived(document, inside)
    check_digest(rules.DIGEST, document, "proof_digest", without(document, "proof_digest", "signature"), inside)
    check_identity(document, trust, rules.ENGINE, inside)
    signed = check_signature(document, "created_at", trust, rules.ENGINE, inside)
    if not out.errors:
        _report_outcome(document, inside)
    return proof._replace(signed=signed, is_sound=not out.errors)


def _unwrapped(statement: Json) -> Json:
    subjects = [{"name": one["name"], "digest": "sha256:" + one["digest"]["sha256"]} for one in statement["subject"]]
    version = shape.PREDICATE_TYPES[statement["predicateType"]]
    return {**statement["predicate"], "schema_version": version, "subject": subjects}


def _check_derived(proof: Json, out: Findings) -> None:
    summary, status = summary_and_status(proof)
    if proof["status"] != status:
        out.add(rules.STATUS, f"its reports make the status '{status}', but it says '{proof['status']}'", ("status",))
    for name, derived in summary.items():
        if proof["verification_summary"][name] != derived:
            message = f"its reports make the list '{name}' hold {_names(derived) or 'nothing'}, in that order"
            out.add(rules.SUMMARY, message, ("verification_summary", name))
    if proof["schema_version"] != "cce.proof.v1":
        tasks = proof["continuity_links"].get("task_ids", [])
        inputs = [one for one in proof["inputs"] if one["name"].startswith(_OBLIGATIONS)]
        bound = sorted(one["name"].removeprefix(_OBLIGATIONS) for one in inputs)
        if bound != sorted(tasks) or len(set(tasks)) < len(tasks) or any(one["kind"] != "continuity" for one in inputs):
            message = f"expected one input of the kind continuity for each of its tasks ({_names(tasks) or 'none'})"
            out.add(rules.OBLIGATION, message, ("inputs",))


def _names(names: Iterable[str]) -> str:
    return listing(map(quote, names))


def _report_outcome(proof: Json, out: Findings) -> None:
    summary, status = proof["verification_summary"], proof["status"]
    outcomes = {
        "failed": (rules.FAILED, summary["failed"], "failed"),
        "incomplete": (rules.INCOMPLETE, summary["missing"] + summary["skipped"], "did not run"),
        "inconclusive": (rules.INCONCLUSIVE, summary["inconclusive"], "gave no clear answer"),
    }
    if status in outcomes:
        rule, names, what = outcomes[status]
        message = f"{_names(names)} {what}" if names else "no verifier was seen to pass"
        out.add(rule, message, ("status",), subject=names[0] if len(names) == 1 else None)
    if proof["policy_decision"]["decision"] == "deny":
        out.add(rules.DENIED, "the project's policy denied this action", ("policy_decision", "decision"))
    letter, why = grade(proof)
    if status == "verified" and letter in ("D", "F"):
        out.add(rules.WEAK_EVIDENCE, f"the grade is {letter}, because {why}", ("evidence_context",))


def measured_artifacts(proof: Json) -> list[tuple[str, str | None]]:
    """Return the name and digest of each file that the engine itself measured."""
    named_inputs = (
        (dig_text(one, "name") or "", one) for one in dig_objects(proof, "inputs") if one.get("kind") == "artifact"
    )
    return [
        (name.removeprefix("artifact:"), dig_text(one, "digest"))
        for name, one in named_inputs
        if name.startswith("artifact:")
    ]


def declared_subjects(proof: Json) -> list[tuple[str, str | None]]:
    """Return the name and digest of each subject, which the caller only declared."""
    return [(dig_text(one, "name") or "", dig_text(one, "digest")) for one in dig_objects(proof, "subject")]
