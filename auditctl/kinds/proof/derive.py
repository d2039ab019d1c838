"""Works out a proof's summary, status and grade from its verifiers' reports, as the engine does."""

from __future__ import annotations

from collections.abc import Iterable

from auditctl.kinds.proof.shape import RESULTS
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Json, dig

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
