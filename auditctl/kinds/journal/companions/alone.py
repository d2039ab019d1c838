"""Checks a companion that is met by itself: a claim, a resolution or a publication receipt."""

from __future__ import annotations

from auditctl.config.context import Context
from auditctl.evidence.source import Source
from auditctl.kinds.base import Checker, Outcome
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.companions.claims import named_run
from auditctl.kinds.journal.detect import Companion, companion_name
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity

_NOUNS = {"jsonl": "claim", "resolved.json": "resolution", "publication.json": "publication receipt"}


class CompanionChecker(Checker[Companion]):
    """In a search, a companion whose journal is there has no finding, because it is judged with that journal."""

    is_side_input = True

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Companion]:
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
        return Outcome(companion, Authenticity.UNSIGNED if context.trust.has_key("ed25519") else Authenticity.NO_KEY)


def _check_journal_is_there(claim: Source, out: Findings) -> None:
    run = named_run(claim)
    if run is None:
        out.add(rules.MISSING, "this claim names no journal: it is garbled")
    elif claim.related("..", "governed", run.file_name) is None:
        out.add(rules.MISSING, f"this claim names the journal {run.file_name}, which is not in ../governed/")
