"""Prepares the review with which an operator has the runtime sign a resolution. Nothing is signed here."""

import shlex
from collections.abc import Sequence
from hashlib import file_digest
from typing import Any, NamedTuple

from auditctl.inspection.whole import Inspection
from auditctl.kinds.journal.results import facts_of
from auditctl.model.errors import UsageError
from auditctl.text.masking import mask

_MOST_EVIDENCE = 32  # files, which is as many as the runtime takes


class Statement(NamedTuple):
    """What the operator found out, and the digest of each file that shows it, by its path."""

    outcome: str
    rationale: str
    evidence: dict[str, str]


class Review(NamedTuple):
    """The review, the command that records it, and what else the operator should know."""

    document: dict[str, Any]
    command: str
    notes: Sequence[str]


def statement_of(outcome: str, rationale: str, paths: Sequence[str], effects_stopped: bool) -> Statement:
    """Check what the operator says, and take the digests of the evidence."""
    if not effects_stopped:
        raise UsageError(
            "make sure that nothing which the run started can still take effect, and give --effects-stopped"
        )
    if not rationale.strip():
        raise UsageError("--rationale must say how you know the outcome")
    if len(set(paths)) > _MOST_EVIDENCE:
        raise UsageError(f"--evidence takes at most {_MOST_EVIDENCE} files; put them in an archive")
    return Statement(outcome, rationale, {path: _digest_of(path) for path in dict.fromkeys(paths)})


def _digest_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the evidence {path}: {getattr(error, 'strerror', 'bad path')}") from None


def review_of(inspection: Inspection, statement: Statement, saved_as: str) -> Review:
    """Return the review of the sound journal that an inspection chose, or raise UsageError if it can have none."""
    invocations = [facts["invocation"] for result in inspection.results if (facts := facts_of(result))]
    chosen = invocations[0] if invocations else None  # any other results are its copies, or only stand beside it
    claimed = [one for one in invocations if one and chosen and one["id"] == chosen["id"] and one["snapshot_hash"]]
    if not claimed:
        raise UsageError(
            "this journal's claim is not beside it, and a review is bound to both. Name the journal where it lies in "
            "its project, or settle the run with `auditctl waive`"
        )
    if len({one["snapshot_hash"] for one in claimed}) > 1:
        raise UsageError("there are copies of this run that differ; name the journal in the live project")
    invocation = claimed[0]
    if invocation["status"] == "in_progress":
        raise UsageError("the runtime still holds this run, so its effects have not stopped; stop it first")
    document = {
        "snapshot_hash": invocation["snapshot_hash"],
        "outcome": statement.outcome,
        "rationale": _printable(statement.rationale),
        "evidence": [{"reference": _printable(path), "sha256": digest} for path, digest in statement.evidence.items()],
        "effects_stopped": True,
    }
    words = "--scope", invocation["scope"] or "", "--id", invocation["id"], "--review", saved_as
    notes = {
        "recorded": ["The claim has the run's result, so the runtime may see nothing to reconcile."],
        "reconciled": ["This run has a resolution already."],
    }
    return Review(
        document, shlex.join(("symbi", "invocation", "reconcile", *words)), notes.get(invocation["status"], [])
    )


def _printable(text: str) -> str:
    return mask(text).encode(errors="replace").decode()
