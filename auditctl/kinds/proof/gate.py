"""The policy's [proof] section."""

from collections import Counter
from collections.abc import Mapping, Sequence

from auditctl.config.age import gate_age
from auditctl.config.drafting import SUGGESTED_AGE, Draft, Learned, Setting
from auditctl.config.policy import Demands
from auditctl.kinds.proof import rules
from auditctl.kinds.proof.check import GRADES, Proof, declared_subjects, grade, measured_artifacts
from auditctl.kinds.shared.engine.rules import POLICY_VERIFIER
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.text.quoting import quote
from auditctl.text.wording import count, listing
from auditctl.validators.pointers import Json
from auditctl.validators.shapes import DIGEST, NOT_EMPTY, Array, MapOf, Omissible, OneOf, closed, each, number

SECTION = closed(
    max_age_days=Omissible(number(0)),
    **each(Omissible(Array(NOT_EMPTY)), "verifiers intents"),
    task=Omissible(NOT_EMPTY),
    min_grade=Omissible(OneOf(*GRADES[:-1])),
    **each(Omissible(MapOf(DIGEST)), "artifacts subjects"),
)


def gate(proof: Proof, demands: Demands, now_ms: float, whole_file: Findings) -> None:
    """Report each demand that a sound proof does not meet."""
    document, out = proof.document, proof.out
    gate_age(document["created_at"], demands, now_ms, out, ("created_at",))
    for name in demands.get("verifiers", ()):
        if why := _why_unproven(name, document):
            out.add(POLICY_VERIFIER, f"the verifier {quote(name)} {why}", ("verification_summary",), subject=name)
    intent = document["action_intent"]["type"]
    if intent not in demands.get("intents", [intent]):
        message = f"its intent is {quote(intent)}; the policy allows {listing(demands['intents']) or 'none'}"
        out.add(rules.POLICY_INTENT, message, ("action_intent", "type"), subject=intent)
    tasks = document["continuity_links"].get("task_ids", [])
    if "task" in demands and demands["task"] not in tasks:
        message = f"expected the task {quote(demands['task'])}, found {listing(tasks) or 'none'}"
        out.add(rules.POLICY_TASK, message, ("continuity_links",))
    letter, why = grade(document)
    if letter > demands.get("min_grade", GRADES[-1]):
        message = f"the grade is {letter}, because {why}; the policy demands {demands['min_grade']}"
        out.add(rules.POLICY_GRADE, message, ("evidence_context",), subject=letter)
    _gate_files(demands.get("artifacts", {}), measured_artifacts(document), out.within("inputs"))
    _gate_files(demands.get("subjects", {}), declared_subjects(document), whole_file.within("subject"))


def _why_unproven(name: str, proof: Json) -> str | None:
    summary = proof["verification_summary"]
    if name not in summary["passed"]:
        return "did not pass"
    if name not in summary["required"] or name in proof["evidence_context"].get("unpinned_required", ()):
        return (
            "passed, but the project's policy does not pin it, so the claimant could have given any command that name"
        )
    return None


def _gate_files(wanted: Mapping[str, str], present: list[tuple[str, str | None]], out: Findings) -> None:
    for name, digest in wanted.items():
        found = {other for other_name, other in present if other_name == name}
        if found != {digest}:
            has = f"has {quote(min(found - {digest}, key=str), 23)}" if found else "does not list it"
            out.add(
                rules.POLICY_ARTIFACT,
                f"expected {quote(name)} with {quote(digest, 23)}; the proof {has}",
                (),
                subject=name,
            )


def learn(results: Sequence[Result]) -> Learned:
    """Return the section that all these proofs meet."""
    pinned = [
        {row["name"] for row in result.facts["verifiers"] if row["pinned"] and row["result"] == "passed"}
        for result in results
    ]
    intents = Counter(result.facts["intent"] for result in results)
    lowest = max(result.facts["grade"] for result in results)
    settings = [
        Setting("verifiers", sorted(set.intersection(*pinned)), "The pinned verifiers that passed in every proof."),
        Setting("intents", sorted(intents), notes=[count(intents[name], "proof") for name in sorted(intents)]),
        Setting("min_grade", None if lowest == "F" else lowest, f"The lowest grade was {lowest}."),
        SUGGESTED_AGE,
    ]
    return Learned([Draft(("proof",), f"From {count(len(results), 'proof')}.", settings)])
