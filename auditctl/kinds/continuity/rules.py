"""What can be found in a continuity receipt."""

from auditctl.kinds.shared.engine.rules import EngineRules
from auditctl.model.rules import DECIDE, Rules, name_causes

_rules = Rules("continuity")
ENGINE = EngineRules("continuity", "receipt", "Make a new one with `cce-engine check --export-receipt FILE`.")

WRAPPER = _rules.error(
    "wrapper",
    "The check's conclusion is not the decision of the signed receipt inside it.",
    "Only the receipt is signed. Go by its decision, and find out who changed the conclusion.",
)
DIGEST = _rules.error("digest", "The receipt does not match its recorded digest.", ENGINE.edited)
STATE_DIGEST = _rules.error("state-digest", "The project's state does not match its recorded digest.", ENGINE.edited)
BASIS = _rules.error("basis", "The receipt's basis contradicts the state that it was decided on.", ENGINE.not_derived)
PREDICATE = _rules.error(
    "predicate", "The eight conditions do not follow from the project's state.", ENGINE.not_derived
)
PARTITION = _rules.error(
    "partition", "The met and the unmet conditions are not those of the state.", ENGINE.not_derived
)
FLIPS = _rules.error("flips", "The conditions that would change the decision are listed wrongly.", ENGINE.not_derived)
DECISION = _rules.error("decision", "The decision does not follow from the conditions.", ENGINE.not_derived)
ISSUER = _rules.error("issuer", "What the receipt says of its issuer does not fit its signature.", ENGINE.edited)

LOG_BROKEN = _rules.attention(
    "log-broken",
    "The project's event log or audit log is not intact.",
    "Rely on nothing from this project until its store has been restored from a backup.",
)
REVISION_UNKNOWN = _rules.attention(
    "revision-unknown",
    "The engine does not know which revision the project is at.",
    "Have it ingest a push to the tracked ref. A new project that is bound to a repository always starts so.",
)
CRITICAL_INVALIDATION = _rules.attention(
    "critical-invalidation",
    "Something important that the project relied on was invalidated.",
    "Resolve the invalidation in the project, and then check again.",
)
APPROVAL_PENDING = _rules.attention(
    "approval-pending",
    "An invalidation waits for a person's confirmation.",
    "Confirm or reject it, and then check again.",
)
AUTHORITY_CONFLICT = _rules.attention(
    "authority-conflict", "Two of the project's authorities conflict.", "Decide between them, and then check again."
)
PROOF_FAILED = _rules.attention(
    "proof-failed",
    "A proof that did not verify still stands.",
    "Mend the cause, and run `cce-engine verify` for the same claim.",
)
VERIFIER_GAP = _rules.attention(
    "verifier-gap",
    "A required verifier has no current pass, or the policy demands proof and names no verifier.",
    "Pin the verifiers with `cce-engine policy configure`, and run `cce-engine verify` until they pass.",
)
PACKET_STALE = _rules.attention(
    "packet-stale",
    "The resume packet is older than the project's last change.",
    "Run `cce-engine resume`, which is needed after every change. To let this through, pass --allow "
    "continuity/packet-stale.",
)

_policy = Rules("policy")
POLICY_COMMIT = _policy.attention(
    "commit",
    "The receipt is not known to be of the commit that the policy names.",
    "Have the engine ingest that push, and check again.",
)
POLICY_REF = _policy.attention("ref", "The project tracks another ref than the policy names.", DECIDE)

name_causes({VERIFIER_GAP: "the verifier {} has no current pass"})
