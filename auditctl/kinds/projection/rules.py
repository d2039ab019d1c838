"""What can be found in a projection."""

from auditctl.model.rules import DECIDE, Rules

_rules = Rules("projection")
_EXPORT = "OpenAI4S refuses this history too. Ask for a new export, sent as it was downloaded."
_EDITED = "The history was edited, or a record was lost. Do not rely on this run; ask for a new export."

ENCODING = _rules.encoding()
UNSUPPORTED_VERSION = _rules.unsupported_version()

STRUCTURE = _rules.error("structure", "A list, a record or a payload has the wrong JSON type.", _EXPORT)
BOUNDS = _rules.error("bounds", "A list, a value or the whole history is larger or deeper than allowed.", _EXPORT)
FIELD = _rules.error("field", "A required field is missing, or a field has the wrong type or range.", _EXPORT)
VOCABULARY = _rules.error("vocabulary", "A field holds a word that the format does not have for it.", _EXPORT)
EVENT_ORDER = _rules.error("event-order", "An event's cursor is not greater than the one before it.", _EDITED)
NOT_CANONICAL = _rules.error(
    "not-canonical", "A value holds NaN, an infinity or half a surrogate pair, so it cannot be hashed.", _EXPORT
)
EVENT_DIGEST = _rules.error("event-digest", "An event's payload does not match its recorded digest.", _EDITED)
PRIVATE_KEY = _rules.error(
    "private-key",
    "A part that the reduction would keep has a member named for a prompt, a rationale or a credential.",
    "Do not pass the file on. Ask for a new export.",
)
EVENT_PAYLOAD = _rules.error("event-payload", "An event's payload does not fit the event's type.", _EXPORT)

DUPLICATE_ID = _rules.error("duplicate-id", "Two records have the same identity.", _EDITED)
DANGLING_REFERENCE = _rules.error("dangling-reference", "A reference names no record of the history.", _EDITED)
SCOPE = _rules.error(
    "scope", "A record or event is in another session, branch, turn or execution than its run.", _EDITED
)
OWNERSHIP = _rules.error("ownership", "A record or event uses what belongs to another run or candidate.", _EDITED)
SELF_VERIFICATION = _rules.error(
    "self-verification", "A repair names the review that verifies it, which only a later review can do.", _EDITED
)
INCOMPLETE_PROOF = _rules.error("incomplete-proof", "A finished audit lacks its result or its digest.", _EDITED)
EXTERNAL_REFERENCE = _rules.error(
    "external-reference",
    "The history names a branch, turn, artifact, version, cell or action group that its package lacks.",
    "The history and the rest of the package do not belong together. Ask for a new export.",
)

RUN_START = _rules.error("run-start", "A run does not begin with exactly one start event that agrees with it.", _EDITED)
AFTER_TERMINAL = _rules.error("after-terminal", "A run has an event after its end.", _EDITED)
PHASE = _rules.error("phase", "An event comes in a phase of its run that does not allow it.", _EDITED)
CANDIDATE_BINDING = _rules.error(
    "candidate-binding", "An event or review is about another answer than the run had at that point.", _EDITED
)

RUN_CANDIDATE = _rules.error("run-candidate", "A run's candidate is not the last that its events announce.", _EDITED)
RUN_STATUS = _rules.error("run-status", "A run's status, reason or end time is not what its events show.", _EDITED)
NOT_INERT = _rules.error("not-inert", "An imported run, or a record of it, still claims a live status.", _EDITED)
AUDIT_PAIRING = _rules.error("audit-pairing", "An audit's start and completion events do not make a pair.", _EDITED)
AUDIT_MISMATCH = _rules.error("audit-mismatch", "A review or assessment differs from its events.", _EDITED)
FINDING_COUNT = _rules.error("finding-count", "A review has more or fewer findings than it reported.", _EDITED)
FAILED_ALLOW = _rules.error("failed-allow", "An assessment that did not complete allows its action.", _EDITED)
REPAIR_PAIRING = _rules.error("repair-pairing", "A repair's opening and completion events do not make a pair.", _EDITED)
REPAIR_MISMATCH = _rules.error("repair-mismatch", "A repair differs from its events.", _EDITED)
REPAIR_LEDGER = _rules.error("repair-ledger", "A repair's action groups are not those that were bound to it.", _EDITED)

RUN_OPEN = _rules.attention(
    "run-open",
    "An Auto Mode run has no end: it was still going at the export, or the server stopped under it.",
    "Ask whether the session was still working when it was exported. If not, ask for the server's log from the time "
    "of the run's last event.",
)
REPAIR_UNKNOWN = _rules.attention(
    "repair-unknown",
    "A repair ended without knowing what it had done.",
    "Have the user check the artifacts and workspace for half-made changes before anything is run again.",
)
VERIFIED_UNPROVEN = _rules.note(
    "verified-unproven",
    "A run claims to be verified. The format cannot carry the proof, so this is only a claim.",
    "For proof, look at the run in the installation that made it.",
)
VERIFIED_UNSUPPORTED = _rules.warning(
    "verified-unsupported",
    "A run claims to be verified, and its own history does not bear that out.",
    "OpenAI4S does not write this. Treat the answer as unverified, and ask where the file came from.",
)
RUN_UNSUCCESSFUL = _rules.warning(
    "run-unsuccessful",
    "A run failed, was blocked or paused, or could not get its review.",
    "Its answer is unchecked. Follow the reason: a refused permission, the reviewer model's settings, or a restart.",
)
OPEN_FINDINGS = _rules.warning(
    "open-findings",
    "A review raised a material finding that was not resolved.",
    "Read the claim with --show-text, and have the user fix or accept it before the answer is used.",
)
PRIVATE_DROPPED = _rules.warning(
    "private-dropped",
    "The file has members named for prompts, rationales or credentials, which the portable form leaves out.",
    "Do not pass this file on. Share the output of `auditctl projection reduce` instead.",
)
NOT_REDUCED = _rules.note(
    "not-reduced",
    "The file is not in the portable form that an export has.",
    "`auditctl projection reduce` prints that form.",
)
QUARANTINED = _rules.note(
    "quarantined",
    "A run was imported. Import replaces its identities and times, and forgets how it ended unless it was verified.",
    "For what happened, ask for the package that was imported.",
)

_policy = Rules("policy")
POLICY_CLAIM = _policy.attention("claim", "An Auto Mode run's claim is not one that the policy allows.", DECIDE)
POLICY_OPEN_FINDINGS = _policy.attention(
    "open-findings", "More material findings are open than the policy allows.", DECIDE
)
