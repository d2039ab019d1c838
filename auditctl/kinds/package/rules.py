"""What can be found in a Session package."""

from auditctl.model.rules import Rules, name_causes

_rules = Rules("package")
_ORIGINAL = "Ask for the package again, exactly as it was downloaded."
_RESEALED = "The hashes hold, so the package was edited and sealed again. Do not import it; ask for a new export."

ENCODING = _rules.encoding()
UNSUPPORTED_VERSION = _rules.unsupported_version()
UNPACKED = _rules.warning(
    "unpacked",
    "The package is a directory, as a browser leaves it. Its files were checked like a zip's.",
    "To import it, ask for the zip: OpenAI4S takes nothing else.",
)

ZIP_ENTRY = _rules.error(
    "zip-entry",
    "An entry has an unsafe name, is a directory or a link, is encrypted, or is neither stored nor deflated.",
    "Do not extract it. The exporter writes no such entry, so it was zipped again. " + _ORIGINAL,
)
ZIP_DUPLICATE = _rules.error(
    "zip-duplicate",
    "Two entries have names that collide, so one can hide the other.",
    "Do not extract it. " + _ORIGINAL,
)
ZIP_CORRUPT = _rules.error("zip-corrupt", "An entry's bytes are not those that the zip's directory lists.", _ORIGINAL)

MANIFEST = _rules.error("manifest", "The manifest is missing or malformed.", _ORIGINAL)
MANIFEST_DIGEST = _rules.error("manifest-digest", "The manifest was changed after it was sealed.", _ORIGINAL)
MEMBER_MISSING = _rules.error("member-missing", "A listed member or a required document is not there.", _ORIGINAL)
MEMBER_DIGEST = _rules.error("member-digest", "A member was changed after the package was sealed.", _ORIGINAL)
MEMBER_UNLISTED = _rules.error("member-unlisted", "A member was added after the package was sealed.", _ORIGINAL)

DOCUMENT = _rules.error("document", "A required document is not JSON, or lacks a list or field.", _RESEALED)
BOUNDS = _rules.error(
    "bounds", "A list has more records than an import takes.", "Ask for a share of the active branch, which is smaller."
)
IDENTITY = _rules.error("identity", "A record's identity is missing, too long or used twice.", _RESEALED)
SECRET = _rules.error(
    "secret",
    "A member holds what looks like a credential. The exporter writes none, so it was added later.",
    "Do not pass the package on. If the credential is real, have its owner replace it.",
)

REFERENCE = _rules.error("reference", "A record names one that the package does not have.", _RESEALED)
FOREIGN_RECORD = _rules.error("foreign-record", "A record belongs to another session.", _RESEALED)
BRANCH_GRAPH = _rules.error("branch-graph", "The branches and their checkpoints do not form a tree.", _RESEALED)
ARTIFACT = _rules.error("artifact", "An artifact's name, latest version or stored bytes are wrong.", _RESEALED)
WORKSPACE = _rules.error("workspace", "A listing of the workspace, or a file in it, is wrong.", _RESEALED)
DELIVERY = _rules.error("delivery", "A delivered answer is not the message and artifacts it was made of.", _RESEALED)
AUTO_CURSOR = _rules.error("auto-cursor", "A checkpoint remembers an Auto Mode event that is gone.", _RESEALED)

TURN_OPEN = _rules.attention(
    "turn-open",
    "A turn has no end: it was still going at the export, or the server stopped under it.",
    "Ask whether the session was still working when it was exported. If not, ask for the server's log from then.",
)
STREAM_FAILURE = _rules.warning(
    "stream-failure",
    "A turn failed because the model's reply stopped coming.",
    "Ask about the provider's status and any proxy at that time. If output was committed, a retry may repeat it.",
)
TURN_STALLED = _rules.warning(
    "turn-stalled",
    "A turn was stopped because it made no progress, or used up its replies.",
    "Look at why the tools fail. Ask the user to try a narrower request, or a model that handles tools better.",
)
TURN_CANCELLED = _rules.note("turn-cancelled", "A turn was cancelled.", "Ask what made the user stop it.")
TURN_FAILED = _rules.warning(
    "turn-failed",
    "A turn ended with an error.",
    "Ask for the server's log bundle. For HTTP 401, 403 or 429, have the user check the provider's key and quota.",
)
MALFORMED_CALLS = _rules.warning(
    "malformed-calls",
    "The model wrote tool calls whose arguments could not be parsed.",
    "Check that the model supports tool calls, and that its output limit does not cut them short.",
)
TOOL_ERRORS = _rules.note(
    "tool-errors", "A turn succeeded after three or more tool errors.", "Ask whether its answer was complete."
)
LONG_GAP = _rules.note(
    "long-gap",
    "Nothing was recorded in a turn for five minutes or more.",
    "Ask whether a long cell was running, or a permission request was waiting.",
)
CELL_ERRORS = _rules.warning(
    "cell-errors",
    "Notebook cells raised exceptions or were interrupted.",
    "Ask the user to look at those cells: their code and messages are not shown here.",
)
KERNEL_ENDED = _rules.warning(
    "kernel-ended",
    "A kernel crashed, failed or was abandoned, and its variables went with it.",
    "Ask about memory limits and restarts of the host. Earlier cells must be run again.",
)
RECOVERY_FAILED = _rules.warning(
    "recovery-failed", "A kernel's state could not be restored in full.", "Have the user run the earlier cells again."
)
HOST_CALL_FAILURES = _rules.warning(
    "host-call-failures",
    "Calls from a kernel to the host failed.",
    "Check the network and permission settings that the method needs.",
)
STEPS_RUNNING = _rules.warning(
    "steps-running",
    "An activity step was never marked finished, so the user may still see it spinning.",
    "If its turn has ended, nothing is running: the step is only left over.",
)
CHILDREN_FAILED = _rules.warning(
    "children-failed",
    "A delegated agent failed or was stopped.",
    "Ask whether the answer depends on what was delegated, and check the delegation budget.",
)
COMPUTE_JOBS = _rules.warning(
    "compute-jobs",
    "A remote job failed, timed out, was cancelled or has an unknown state.",
    "Have the user look at the job on its host before it is submitted again.",
)
OUTPUT_TRUNCATED = _rules.warning(
    "output-truncated", "A reply was cut at the model's output limit.", "Have the user raise the model's output limit."
)
MODEL_SLOW = _rules.note(
    "model-slow",
    "A model call was retried, or took a minute to begin.",
    "Ask about the provider's load and rate limits.",
)
PERMISSION_REFUSED = _rules.note(
    "permission-refused", "A permission request was not granted.", "Ask whether the user saw it, and meant to refuse."
)
POSTURE = _rules.note(
    "posture",
    "The installation runs without a sandbox, without streaming, or with a local model that has no tool calls.",
    "Ask whether that is intended.",
)
EVIDENCE_OMITTED = _rules.note(
    "evidence-omitted",
    "The exporter left out or cut part of the evidence.",
    "What is not reported here may still have happened. Ask for the server's log bundle if it matters.",
)
STALE_DIAGNOSIS = _rules.attention(
    "stale-diagnosis", "The exporter's own count of turns differs from the ledger's.", _RESEALED
)
NOT_IMPORTABLE = _rules.warning(
    "not-importable",
    "The package is sound, but OpenAI4S refuses to import it.",
    "If an import is needed, have the user remove the empty file or rename the artifact, and export again.",
)
MANIFEST_EXTRA = _rules.warning(
    "manifest-extra",
    "The manifest has an extra key, which its digest does not cover.",
    "Ignore that key: it was added after the export.",
)

name_causes(
    {
        UNPACKED: "the package was unpacked",
        ZIP_ENTRY: "the zip has an unsafe entry",
        MEMBER_MISSING: "a member is missing",
        MEMBER_DIGEST: "a member was changed",
        MEMBER_UNLISTED: "a member was added",
        DOCUMENT: "a document is malformed",
        REFERENCE: "a record names one that is gone",
        TURN_OPEN: "a turn has not ended",
        (STREAM_FAILURE, "llm_stream_timeout"): "the model's stream timed out",
        (STREAM_FAILURE, "llm_stream_interrupted"): "the model's stream broke off",
        (TURN_STALLED, "no_progress"): "the agent made no progress",
        (TURN_STALLED, "max_turns"): "the agent used up its replies",
        TURN_FAILED: "a turn failed ({})",
        MALFORMED_CALLS: "the model wrote malformed tool calls",
        CELL_ERRORS: "notebook cells failed",
        KERNEL_ENDED: "a kernel died",
        STEPS_RUNNING: "a step was left running",
        COMPUTE_JOBS: "a remote job did not succeed",
        STALE_DIAGNOSIS: "it was edited and sealed again",
        NOT_IMPORTABLE: "OpenAI4S cannot import it",
    }
)
