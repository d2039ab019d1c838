"""What can be found in a proof."""

from auditctl.kinds.shared.engine.rules import EngineRules
from auditctl.model.rules import DECIDE, Rules, name_causes

_rules = Rules("proof")
ENGINE = EngineRules("proof", "proof", "Make a new one with `cce-engine --json verify`.")

STATEMENT = _rules.error(
    "statement",
    "The in-toto statement around the proof is not as the engine writes it.",
    "Nothing signs a statement's other members. Ask for the proof as the engine made it.",
)
DIGEST = _rules.error("digest", "The proof does not match its recorded digest.", ENGINE.edited)
STATUS = _rules.error("status", "The proof's status does not follow from its verifiers' reports.", ENGINE.not_derived)
SUMMARY = _rules.error(
    "summary", "The proof's summary does not follow from its verifiers' reports.", ENGINE.not_derived
)
OBLIGATION = _rules.error(
    "obligation", "The proof's tasks are not those whose obligations it has as inputs.", ENGINE.not_derived
)
FAILED = _rules.attention(
    "failed",
    "A verifier failed.",
    "Do not accept the claim. Mend what the verifier found, and run `cce-engine verify` again.",
)
INCOMPLETE = _rules.attention(
    "incomplete",
    "A required verifier did not run, or none ran at all.",
    "Pin the verifiers in the project's policy, and run `cce-engine verify` again. The claimant's word does not count.",
)
INCONCLUSIVE = _rules.attention(
    "inconclusive",
    "A verifier gave no clear answer, or its answer is stale.",
    "Find out whether it timed out or could not start, and run `cce-engine verify` again.",
)
DENIED = _rules.warning(
    "denied",
    "The project's policy denied the action, so the engine ran no verifier.",
    "Run `cce-engine policy grant --level 2`, and then verify again.",
)
WEAK_EVIDENCE = _rules.warning(
    "weak-evidence",
    "The proof is verified, but its evidence would be easy to fake. The engine does not take it for a finished task.",
    "Require pinned verifiers in the project's policy, and make sure that they notice when the files are destroyed.",
)

_policy = Rules("policy")
POLICY_INTENT = _policy.attention("intent", "The proof is of another sort of action than the policy allows.", DECIDE)
POLICY_TASK = _policy.attention(
    "task", "The proof is not of the task that the policy names.", "Ask for that task's proof."
)
POLICY_GRADE = _policy.attention("grade", "The proof's evidence has a lower grade than the policy demands.", DECIDE)
POLICY_ARTIFACT = _policy.attention(
    "artifact",
    "The proof is not about the very file that the policy names.",
    "Ask for a proof of this build. If the file was meant to change, update its digest in the policy.",
)

name_causes(
    {
        FAILED: "the verifier {} failed",
        INCOMPLETE: "the verifier {} did not run",
        INCONCLUSIVE: "the verifier {} gave no clear answer",
        POLICY_ARTIFACT: "the proof is not about this {}",
    }
)
