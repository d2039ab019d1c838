"""Checks one proof, and works out its summary, status and grade anew. Only a sound one has its claims reported."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from auditctl.config.trust.keys import Trust
from auditctl.evidence.source import Source
from auditctl.kinds.proof import rules, shape
from auditctl.kinds.proof.shape import RESULTS
from auditctl.kinds.shared.documents import note_mark
from auditctl.kinds.shared.engine.detection import is_proof_statement
from auditctl.kinds.shared.engine.form import check_digest, check_identity, check_shape, is_strict
from auditctl.kinds.shared.engine.signature import Signed, check_signature
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import listing
from auditctl.validators.digests import without
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

GRADES = ("A", "B", "C", "D", "F")


def verifier_results(proof: Json) -> dict[str, str]:
    """Return the result of each verifier that was observed. What a claimant only asserts is no result."""
    results: dict[str, str] = {}
    for report in proof["verifications"]:
        if report.get("source") in ("executed", "verifier_authoritative"):
            name = report["verifier"]
            results[name] = min(report["result"], results.get(name, "passed"), key=RESULTS.index)
    return results


def summary_and_status(proof: Json) -> tuple[dict[str, list[str]], str]:
    """Return the lists of the summary, and the status that follows from them."""
    results = verifier_results(proof)
    required = set(proof["verification_summary"]["required"])
    reported = {report["verifier"] for report in proof["verifications"]}
    judged = required or set(results)

    def having(names: Iterable[str], *wanted: str | None) -> list[str]:
        return sorted(name for name in names if results.get(name) in wanted)

    summary = {
        "required": sorted(required),
        "passed": having(results, "passed"),
        "failed": having(judged, "failed"),
        "inconclusive": having(judged, "inconclusive", "stale"),
        "missing": having(required, None, "missing"),
        "skipped": having(required, "skipped"),
        "unbacked_self_assertions": having(required & reported, None),
    }
    if summary["failed"]:
        return summary, "failed"
    if summary["missing"] or summary["skipped"]:
        return summary, "incomplete"
    if summary["inconclusive"]:
        return summary, "inconclusive"
    return summary, "verified" if judged and judged.issubset(summary["passed"]) else "incomplete"


def grade(proof: Json) -> tuple[str, str]:
    """Return how hard the evidence would be to fake, from A to F, and what keeps it from a better grade."""
    required, context = proof["verification_summary"]["required"], proof["evidence_context"]
    last = {report["verifier"]: report for report in proof["verifications"]}
    mutation, probes = context.get("mutation"), context.get("determinism", {})
    unpinned = set(context.get("unpinned_required", ()))
    if not required:
        return "F", "no verifier is required"
    for name in required:
        if (dig(last, name, "result"), dig(last, name, "source")) != ("passed", "executed"):
            return "F", f"the engine did not itself see {quote(name)} pass"
    if chosen := unpinned.intersection(required):
        return "D", f"the claimant chose the command of {quote(min(chosen))}"
    if mutation and mutation.get("bound") is not True:
        return "D", "the checks did not notice the files being destroyed"
    for name in required:
        if dig(last, name, "control", "status") != "held":
            return "C", f"{quote(name)} was never seen to fail"
        is_stable = dig(probes, name, "stable") is True and dig(probes, name, "results") == ["passed", "passed"]
        if name in probes and not is_stable:
            return "C", f"{quote(name)} did not give the same answer twice"
    if not mutation or any(name not in probes for name in required):
        return "B", "the checks were not probed both by destroying the files and by running twice"
    return "A", ""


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
