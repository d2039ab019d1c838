"""What can be found in an oracle's receipt and the run around it."""

from auditctl.model.rules import Rules

_rules = Rules("receipt")
_RERUN = "The verifier does not write this. Do not rely on the outcome; run the oracle again."

ENCODING = _rules.encoding()
DUPLICATE_KEY = _rules.duplicate_key()
SECRET = _rules.secret()
UNAUTHENTICATED = _rules.note(
    "unauthenticated",
    "Anyone can make a receipt that passes: it does not prove that a verifier issued it, or that anything ran.",
    "Rely on it only as far as on where it came from. A refutation covers one bounded scenario.",
)

SHAPE = _rules.error("shape", "The receipt lacks a member, or has one of the wrong type.", _RERUN)
DIGEST = _rules.error("digest", "The receipt was changed after it was sealed.", _RERUN)
OUTCOME = _rules.error("outcome", "The outcome does not follow from what the receipt says of the run.", _RERUN)
RUN = _rules.error("run", "The run was cancelled or left processes behind, and such a run gets no receipt.", _RERUN)
ENVELOPE = _rules.error("envelope", "The run states another outcome or record than its receipt.", _RERUN)
MISSING = _rules.error("missing", "A run has a report or a decided outcome, and no receipt.", _RERUN)
CONFIRMED = _rules.attention(
    "confirmed", "The oracle showed the flaw that it tested for.", "Fix the target, and run the oracle again."
)
UNDECIDED = _rules.attention(
    "undecided",
    "The hypothesis was neither confirmed nor refuted.",
    "Do not take it as safe. Read the run's reason, supply what was lacking, and run it again.",
)
CONTROL_FAILED = _rules.warning(
    "control-failed",
    "The flaw was confirmed, but the harmless control run did not hold either.",
    "Check the scenario: the fault may be in it, and not in the target.",
)
UNKNOWN_ORACLE = _rules.warning(
    "unknown-oracle", "The oracle's class is none of the eight that are known.", "Ask which scanner release ran it."
)

REPORT_DIGEST = _rules.error("report-digest", "The report is not the one that the receipt names.", _RERUN)
REPORT_ABSENT = _rules.warning(
    "report-absent", "The receipt names a report that is not in the file.", "Save the whole run, not just its receipt."
)
REPORT = _rules.error("report", "The business-state report is malformed, or contradicts itself.", _RERUN)
OBSERVED = _rules.error("observed", "What the receipt observed is malformed, or differs from the report.", _RERUN)
SETTLEMENT = _rules.error("settlement", "The settlement does not follow from what was observed.", _RERUN)
RECORD_ID = _rules.error("record-id", "The verification record is malformed, or was changed.", _RERUN)
RECORD_BINDING = _rules.error("record-binding", "The verification record is not that of this receipt.", _RERUN)
