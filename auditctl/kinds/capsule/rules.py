"""What can be found in a capsule."""

from auditctl.kinds.shared.engine.rules import EngineRules
from auditctl.model.rules import Rules

_rules = Rules("capsule")
_EXPORT = "The engine refuses this capsule too. Export a new one with `cce-engine migrate prepare`."
_EDITED = "It was changed after it was exported. Do not import it; get the original or export a new one."
_SETTLE = "Confirm or retire the assumption in the project, then export again."
_MOVED_ON = "The project has moved on since this capsule. Migrate with the newer one."

ENGINE = EngineRules("capsule", "capsule", "Export a new one with `cce-engine migrate prepare`.")


DUPLICATE_ID = _rules.error("duplicate-id", "A list whose items must be unique repeats one.", _EXPORT)
PACKET_VERSION = _rules.error("packet-version", "The packet's version does not go with the capsule's.", _EXPORT)
PACKET_SCOPE = _rules.error("packet-scope", "The resume packet covers only a part of the project.", _EXPORT)

HIDDEN_REASONING = _rules.error(
    "hidden-reasoning",
    "A member is named for a model's hidden reasoning, which a capsule may not carry. Its value is never printed.",
    "Do not pass the capsule on. Remove that member from the project's data, and export again.",
)
LINEAGE = _rules.error("lineage", "The lineage names another session or watermark than the capsule has.", _EDITED)
PACKET_IDENTITY = _rules.error("packet-identity", "The resume packet belongs to another tenant or project.", _EDITED)
CONTROL_ORDER = _rules.error("control-order", "The mandatory controls are not in their order.", _EDITED)
AUTHORITY_DIGEST = _rules.error(
    "authority-digest", "The mandatory controls do not match their recorded digest.", _EDITED
)
PACKET_DIGEST = _rules.error("packet-digest", "The resume packet does not match its recorded digest.", _EDITED)
CONTENT_DIGEST = _rules.error("content-digest", "The capsule does not match its recorded digest.", _EDITED)

PACKET_SIGNATURE_UNCHECKED = _rules.note(
    "packet-signature-unchecked",
    "The packet has a signature of its own, which neither the engine nor auditctl verifies.",
    "Rely on the capsule's signature, which covers the packet.",
)

UNCERTAIN_ASSUMPTION = _rules.attention("uncertain-assumption", "An assumption is marked uncertain.", _SETTLE)
MISSING_CONFIDENCE = _rules.attention("missing-confidence", "An assumption has no confidence.", _SETTLE)
LOW_CONFIDENCE = _rules.attention("low-confidence", "An assumption's confidence is below 0.5.", _SETTLE)
OPEN_INVALIDATION = _rules.attention(
    "open-invalidation",
    "Something that the project relied on was invalidated, and that is not resolved.",
    "Resolve the invalidation in the project, then export again.",
)
VERIFIER_GAP = _rules.attention(
    "verifier-gap",
    "A required verifier has no passing result, or the policy demands proof and names no verifier.",
    "Run `cce-engine verify` until the verifier passes, then export again.",
)
ENVIRONMENT_MISSING = _rules.attention(
    "environment-missing",
    "The capsule records no environment.",
    "Only Python can record one: Engine.graph.put_node, with an artifact of the kind environment. A small token budget "
    "can also empty it. If the project is run from the command line alone, pass --allow capsule/environment-missing.",
)
DRIFT_EVENTS = _rules.attention("drift-events", "The newer capsule has another event watermark.", _MOVED_ON)
DRIFT_CONTROL = _rules.attention("drift-control", "The newer capsule has another state basis.", _MOVED_ON)
AGAINST_IDENTITY = _rules.error(
    "against-identity",
    "The capsule given with --against belongs to another tenant or project.",
    "Compare it with a later export of its own project.",
)
AGAINST_OLDER = _rules.warning(
    "against-older", "The capsule given with --against is the older one.", "Swap the two files, unless you meant this."
)
