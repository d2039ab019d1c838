"""What can be found in a journal."""

from auditctl.model.rules import LOSSES, NEVER_BASELINED, Rules, name_causes

_rules = Rules("journal")
_ORIGINAL = "Do not rely on this line or any after it. Compare the file with the runtime's own copy or a backup."
_NOT_THE_RUNTIME = (
    "The runtime never writes such a record. If its signature holds, find out which other program has the key."
)
_FIND_KEY = (
    "`symbi run` prints the key as 'Audit public key: HEX', and services log public_key=HEX. Pass it, or a saved log, "
    "with --public-key; or keep it with `auditctl trust add NAME --public-key HEX`."
)

ENCODING = _rules.warning(
    "encoding",
    "This copy's encoding, line ends or spacing differ from what the runtime wrote. It was restored, then checked.",
    "The runtime itself would refuse this copy. Transfer journals as binary files.",
)
EMPTY = _rules.attention(
    "empty",
    "The journal has no bytes: the runtime stopped before its first record, or the file was emptied.",
    "Look in the runtime's log for why the run did not start, and compare with a checkpoint if you keep one.",
)
NO_RECORDS = _rules.unreadable(
    "no-records", "The journal has bytes, but no complete line.", "Fetch it again, and see whether the run crashed."
)
CHANGED = _rules.attention(
    "changed",
    "The file changed while it was read. Only the bytes that it had when opened were judged.",
    "The run is probably still going. Inspect it again when it has ended.",
)
UNSUPPORTED_VERSION = _rules.unsupported_version()

REFORMATTED = _rules.error(
    "reformatted",
    "A JSON formatter rewrote the file. Signatures cover the exact bytes, so this copy cannot be verified.",
    "Ask for the original, which has not been through an editor or jq.",
)
RECORD = _rules.error("record", "A line is not a signed record of valid JSON.", _ORIGINAL)
SIGNATURE = _rules.error(
    "signature",
    "A record's signature does not match its content, so the record was changed after it was signed.",
    _ORIGINAL,
)
DUPLICATE_KEY = _rules.duplicate_key()
SHAPE = _rules.error("shape", "A member of a record is missing, or has the wrong type or value.", _NOT_THE_RUNTIME)
CHAIN = _rules.error("chain", "A record does not hold the hash of the line before it.", _ORIGINAL)
SEQUENCE = _rules.error("sequence", "A record's sequence is not the number of records before it.", _ORIGINAL)
IDENTITY = _rules.error("identity", "A record's version, run or agent differs from the first record's.", _ORIGINAL)
NO_KEY = _rules.unproven("no-key", "No Ed25519 key was given, so anyone could have written this journal.", _FIND_KEY)
UNTRUSTED_KEY = _rules.error(
    "untrusted-key",
    "None of the given keys signed this journal: it is another project's, or a forgery.",
    "Get the key from the runtime that should have written it, never from the journal. " + _FIND_KEY,
)
RUN_ID = _rules.error(
    "run-id", "The journal is not of the run that --run-id names.", "Check the id, and that the file was not swapped."
)
NAME = _rules.error(
    "name",
    "The agent and run in the file's name are not those in its records.",
    "Another journal was put in this one's place, or the file was renamed. Find the journal that had this name.",
)
UNKNOWN_EVENT = _rules.attention(
    "unknown-event",
    "A record uses a name that this auditctl does not know. It may stand for an effect.",
    "Upgrade auditctl. Until then, assume that the run may have done more than is shown.",
)

START = _rules.error("start", "Started is not the first record, or names another agent.", _NOT_THE_RUNTIME)
AFTER_END = _rules.error("after-end", "A record follows Terminated.", _NOT_THE_RUNTIME)
EFFECT = _rules.error(
    "effect", "An effect starts twice, finishes twice, or finishes without a start.", _NOT_THE_RUNTIME
)
APPROVAL = _rules.error("approval", "An approved tool call has no fingerprint.", _NOT_THE_RUNTIME)
NO_START = _rules.attention(
    "no-start",
    "The journal has no Started record, so the run's limits and context are unknown.",
    "Find out which program wrote it, and check its effects before a retry.",
)
NO_END = _rules.attention(
    "no-end",
    "The journal has no Terminated record: the run crashed, was interrupted, is still going or outgrew a limit, or "
    "the file was cut.",
    "See whether the run is still going. If it is not, check its side effects before a retry.",
)
FRAGMENT = _rules.attention(
    "fragment",
    "The file ends in part of a record, as a crash or a cut leaves it. Nothing in that part was read.",
    "The lost record may have begun an effect. Check the tools that were approved last before a retry.",
)
UNKNOWN_EFFECT = _rules.attention(
    "unknown-effect",
    "An effect was started, and no result shows whether it happened.",
    "Check at the other end whether it took place before you retry.",
)
UNTRACKED_APPROVAL = _rules.attention(
    "untracked-approval",
    "A tool call was approved and no dispatch was recorded, so the tool may have run unrecorded.",
    "Check whether the tool ran before you retry.",
)
UNAPPROVED_DISPATCH = _rules.attention(
    "unapproved-dispatch",
    "A tool ran with no recorded approval.",
    "Find out how the call got past the policy gate, and review what it did.",
)
STOPPED = _rules.warning(
    "stopped", "The run ended without completing.", "Deal with the reason, and see what a retry would repeat."
)
DENIED = _rules.note(
    "denied",
    "The runtime's policy gate denied a call.",
    "It did not run. If it should have, change the agent's policy.",
)

LEDGER = _rules.error("ledger", "The token ledger does not add up when it is replayed.", _NOT_THE_RUNTIME)
BUDGET_EXCEEDED = _rules.warning(
    "budget-exceeded",
    "A model call used more tokens than were reserved for it, or its usage does not add up.",
    "Compare the tokens with the provider's bill.",
)
USAGE_UNKNOWN = _rules.note(
    "usage-unknown",
    "A model call reported no usage, so all the tokens reserved for it count as uncertain.",
    "The provider's bill has the true figure.",
)

LINK = _rules.attention(
    "link",
    "A link to a child, a parent or the budget's root leads outside this project, and was not followed.",
    "Find out why the run refers to another directory or key, and inspect that journal yourself.",
)
MISSING = _rules.attention(
    "missing",
    "A journal that a link, a claim or a checkpoint names is not there.",
    "Copy the whole .symbiont directory, without audit-signing.key. If it is gone there too, find out who deleted it.",
)
FAMILY = _rules.error(
    "family",
    "A parent and its child disagree about who delegated, under which key, or how the child ended.",
    "The child's journal was probably cut or replaced. Compare it with the runtime's own copy.",
)
MIXED_KEYS = _rules.warning(
    "mixed-keys",
    "The journal is signed by another key than most of those in its directory, although a project has one key.",
    "If the project's key was replaced, waive this. Otherwise find out how another project's journal came here.",
)
CLAIM = _rules.error(
    "claim",
    "The invocation's claim is malformed, or is not the one that the journal signed for.",
    "Claims are unsigned. Trust the journal, and find out who changed the claim.",
)
CLAIM_RESULT = _rules.error(
    "claim-result",
    "The claim says that the run finished, but the journal stops before the run's end.",
    "The journal was cut afterwards, or was copied while the run was still going. Copy it again from the project.",
)
RESOLUTION = _rules.error(
    "resolution",
    "An operator's resolution is malformed, has no claim, or fails its signature or a digest.",
    "Treat the run as unresolved, and find out what changed since the resolution was signed.",
)
RECONCILED = _rules.note(
    "reconciled",
    "An operator looked into the run's unknown outcome and signed a resolution.",
    "To let that settle the run, set accept_reconciled = true under [journal] in a policy.",
)
PUBLICATION = _rules.error(
    "publication",
    "The receipt for a file's publication is malformed, has no claim, or fails its signature or a digest.",
    "Do not take the file as published. Compare it with the journal's intent, and find out who wrote the receipt.",
)
FILE_RECOVERED = _rules.note(
    "file-recovered",
    "An operator finished the publication of a file that the run had left unfinished.",
    "The receipt settles only that file. The run itself is settled by a resolution.",
)
COMPANION = _rules.unreadable(
    "companion",
    "The file is a journal's claim, resolution or receipt, not a journal.",
    "Inspect the journal or the project's directory; companions are then read with it.",
)
STORAGE = _rules.attention(
    "storage",
    "With --storage, the journal is not stored as privately as the runtime requires, or this is not Linux, so that "
    "could not be checked.",
    "Restore the owner, and the modes 0600 for the file and 0700 for its directory. A copy is expected to fail this.",
)
ROLLBACK = _rules.error(
    "rollback",
    "The journal no longer has the records that a checkpoint saw in it.",
    "It was cut or rewritten since the checkpoint. Restore it from a backup, and find out who could write to it.",
)

DEFERRED = Rules("input").note(
    "deferred",
    "One share of a run cannot tell which of a checkpoint's journals are missing.",
    "Give the same --checkpoint to `auditctl merge`, which makes that check.",
)

# What an operator's verified resolution settles, where the policy accepts it.
SETTLED_BY_RESOLUTION = (EMPTY, NO_START, NO_END, FRAGMENT, UNKNOWN_EFFECT, UNTRACKED_APPROVAL, STOPPED)

LOSSES.update((MISSING.code, ROLLBACK.code))
NEVER_BASELINED.update((MISSING.code, EMPTY.code))
name_causes(
    {
        MIXED_KEYS: "it has another key than its project",
        ENCODING: "the copy's encoding was changed",
        EMPTY: "the journal is empty",
        RECORD: "a line is not a record",
        SIGNATURE: "a record was changed",
        CHAIN: "the chain of records is broken",
        NO_KEY: "no key was given",
        UNTRUSTED_KEY: "no trusted key signed it",
        NO_END: "the run has no end",
        FRAGMENT: "the last record is cut off",
        UNKNOWN_EFFECT: "a {}'s outcome is unknown",
        UNTRACKED_APPROVAL: "an approved call has no dispatch",
        STOPPED: "the run stopped with {}",
        (STOPPED, "MaxIterations"): "the run hit its iteration limit",
        (STOPPED, "MaxTokens"): "the run hit its token limit",
        (STOPPED, "Timeout"): "the run timed out",
        (STOPPED, "UnconfirmedEffects"): "the run stopped on an unconfirmed effect",
        (STOPPED, "PolicyDenial"): "the run was stopped by its policy",
        (STOPPED, "Error"): "the run stopped on an error",
        BUDGET_EXCEEDED: "a model call overran its reservation",
        MISSING: "a journal is missing",
        ROLLBACK: "the journal was cut or rewritten",
    }
)
