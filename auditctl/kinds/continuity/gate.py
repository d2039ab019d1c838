"""The policy's [continuity] section."""

from collections.abc import Sequence

from auditctl.config.age import gate_age
from auditctl.config.drafting import SUGGESTED_AGE, Draft, Learned, Setting
from auditctl.config.policy import Demands
from auditctl.kinds.continuity import rules
from auditctl.kinds.continuity.check import Receipt
from auditctl.kinds.shared.engine.rules import POLICY_VERIFIER
from auditctl.model.report import Result
from auditctl.text.quoting import quote
from auditctl.text.wording import count
from auditctl.validators.shapes import COMMIT, NOT_EMPTY, Array, Omissible, closed, number

SECTION = closed(
    max_age_days=Omissible(number(0)),
    verifiers=Omissible(Array(NOT_EMPTY)),
    commit=Omissible(COMMIT),
    ref=Omissible(NOT_EMPTY),
)


def gate(receipt: Receipt, demands: Demands, now_ms: float) -> None:
    """Report each demand that a sound receipt does not meet."""
    if receipt.unmet is None:
        return
    document, out = receipt.document, receipt.out
    gate_age(document["generated_at"], demands, now_ms, out, ("generated_at",))
    passed = {one["verifier"] for one in document["decision_state"]["trusted_passes"]}
    for name in demands.get("verifiers", ()):
        if name not in passed:
            message = f"the verifier {quote(name)} has no trusted pass"
            out.add(POLICY_VERIFIER, message, ("decision_state", "trusted_passes"), subject=name)
    commit, ref = document["basis"]["current_head_sha"], document["basis"]["tracked_ref"]
    if demands.get("commit", commit) != commit:
        out.add(
            rules.POLICY_COMMIT, f"expected {demands['commit']}, found {quote(commit)}", ("basis", "current_head_sha")
        )
    elif "commit" in demands and any(condition.rule is rules.REVISION_UNKNOWN for condition in receipt.unmet):
        out.add(
            rules.POLICY_COMMIT, "the engine is not sure that it is still at this commit", ("basis", "current_head_sha")
        )
    if demands.get("ref", ref) != ref:
        out.add(
            rules.POLICY_REF,
            f"expected {quote(demands['ref'])}, found {quote(ref)}",
            ("basis", "tracked_ref"),
            subject=ref,
        )


def learn(results: Sequence[Result]) -> Learned:
    """Return the section that all these receipts meet."""
    passed = set.intersection(*(set(result.facts["passed"]) for result in results))
    settings = [Setting("verifiers", sorted(passed - {""}), "The verifiers that had passed in every receipt.")]
    refs = {result.facts["tracked_ref"] for result in results}
    if len(refs) == 1 and (ref := refs.pop()):
        settings.append(Setting("ref", ref, "Every receipt was of this ref."))
    return Learned([Draft(("continuity",), f"From {count(len(results), 'receipt')}.", [*settings, SUGGESTED_AGE])])
