"""Checks a companion that is met by itself, either named by the caller or found by a search."""

from collections.abc import Iterator
from contextlib import suppress

from auditctl.config.context import Context
from auditctl.evidence.names import split_name
from auditctl.evidence.source import Form, Source
from auditctl.kinds.base import Checker, Outcome
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.companions.claims import named_run, receipt_name, strict_object
from auditctl.kinds.journal.detect import Companion, companion_name
from auditctl.kinds.journal.read.lines import STORED_BYTES, restore
from auditctl.kinds.journal.read.records import is_record
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity
from auditctl.validators.pointers import dig, dig_text

_NOUNS = {"jsonl": "claim", "resolved.json": "resolution", "publication.json": "publication receipt"}


class CompanionChecker(Checker[Companion]):
    """In a search, a companion whose journal is there has no finding, because it is judged with that journal."""

    is_side_input = True

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Companion]:
        """Report a companion that was named by itself, or whose journal is not there."""
        companion = companion_name(source) or Companion("", "jsonl")
        claim = source if companion.ending == "jsonl" else source.related(f"{companion.digest}.jsonl")
        if not context.searched:
            run = named_run(claim) if claim else None
            journal = f"the journal ../governed/{run.file_name}" if run else "a journal in ../governed/"
            out.add(rules.COMPANION, f"this is the {_NOUNS[companion.ending]} that goes with {journal}")
        elif companion.ending == "jsonl":
            _check_journal_is_there(source, out)
        elif companion.ending == "resolved.json" and claim is None:
            out.add(rules.MISSING, "this resolution has no claim, so its journal cannot be found")
        elif companion.ending == "publication.json" and ".".join(companion) not in _expected_receipts(source, context):
            out.add(rules.MISSING, "this receipt belongs to no publication of a journal in ../governed/")
        return Outcome(companion, Authenticity.UNSIGNED if context.trust.has_key("ed25519") else Authenticity.NO_KEY)


def journal_in_use(claim: Source) -> Source | None:
    """Return the journal that a claim names, if the runtime still holds that claim."""
    run = named_run(claim) if claim.locked() else None
    return claim.related("..", "governed", run.file_name) if run else None


def _check_journal_is_there(claim: Source, out: Findings) -> None:
    run = named_run(claim)
    if run is None:
        out.add(rules.MISSING, "this claim names no journal: it is garbled")
    elif claim.related("..", "governed", run.file_name) is None:
        out.add(rules.MISSING, f"this claim names the journal {run.file_name}, which is not in ../governed/")


def _expected_receipts(receipt: Source, context: Context) -> set[str]:
    """Return the names of the receipts that the project's journals could have. They are worked out once."""
    governed = receipt.related_folder("..", "governed")
    if governed is None:
        return set()
    memo = {} if context.memo is None else context.memo
    if governed.path not in memo:
        journals = (file for name, file in governed.children().items() if split_name(name).bare.endswith(".jsonl"))
        memo[governed.path] = {name for file in journals if file.form is Form.FILE for name in _receipts_of(file)}
    names: set[str] = memo[governed.path]
    return names


def _receipts_of(journal: Source) -> Iterator[str]:
    journal, lines = journal.unwitnessed(), []
    with suppress(Unreadable):  # the journal's own result says so
        lines = restore(journal.read(STORED_BYTES), is_record).lines
    journal.release()
    for line in lines:
        if b"FilePublicationPrepared" in line:
            started, event = (dig(strict_object(one), "payload", "entry", "event") for one in (lines[0], line))
            invocation = dig(started, "Started", "execution_context", "invocation")
            intent = dig(event, "ToolEffect", "effect", "FilePublicationPrepared", "intent")
            parts = dig_text(invocation, "scope"), dig_text(invocation, "id"), dig_text(intent, "publication_id")
            yield receipt_name(*(part or "" for part in parts))
