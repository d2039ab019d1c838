"""What can be found in a routing decision or a chain of routing receipts."""

from auditctl.model.rules import Rules

_rules = Rules("routing")
_EDITED = "The router does not write this. Do not rely on the decision; get the original, or route the task again."
_CHAIN = "The router does not write this. Compare the chain with a copy, or its head with one that was kept elsewhere."

ENCODING = _rules.encoding()
UNSUPPORTED_VERSION = _rules.unsupported_version()
DUPLICATE_KEY = _rules.duplicate_key()
SECRET = _rules.secret()
SYNTHETIC = _rules.synthetic()

SHAPE = _rules.error("shape", "A decision or chain lacks a member, or has one of the wrong type.", _EDITED)
DECISION_HASH = _rules.error("decision-hash", "The decision was changed after it was hashed.", _EDITED)
CANDIDATE = _rules.error("candidate", "A candidate is accepted with rejections, or rejected with none.", _EDITED)
SELECTION = _rules.error("selection", "The selected model does not fit the decision's status.", _EDITED)
BLOCK_CODE = _rules.error("block-code", "The code does not follow from the candidates' rejections.", _EDITED)
OPTIMUM = _rules.error("optimum", "The accepted models are ranked neither by cost nor by latency.", _EDITED)
BOUNDS = _rules.error("bounds", "The cost that budgets are charged with is not the chosen model's.", _EDITED)
ROUTE = _rules.error("route", "The caller was told something other than the decision.", _EDITED)
BLOCKED = _rules.attention(
    "blocked",
    "No model may take the task.",
    "Look at the rejections: add a model that complies, raise the budget, or gather fresh quality evidence.",
)
FALLBACK = _rules.warning(
    "fallback",
    "The task went to the baseline model, whose quality for it is unverified.",
    "Review the task's result, and gather quality evidence for such tasks.",
)

CHAIN = _rules.error("chain", "A receipt of the chain was changed, removed or moved.", _CHAIN)
SUMMARY = _rules.error("summary", "The chain's count or head is not that of its receipts: it was cut.", _CHAIN)
SHADOW = _rules.error("shadow", "A shadow decision made a paid call, or its proposal is malformed.", _CHAIN)
CANARY = _rules.error("canary", "A canary or rollback receipt does not follow from the trial's state.", _CHAIN)
CANARY_OPEN = _rules.attention(
    "canary-open", "The trial of a new policy did not finish.", "Let its window complete, or roll it back."
)
ROLLED_BACK = _rules.warning(
    "rolled-back", "The trial of a new policy was rolled back.", "Deal with the rollback's cause before a new trial."
)
