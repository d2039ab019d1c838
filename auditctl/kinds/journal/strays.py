"""A companion met by itself: named on the command line, or found in a search."""

from __future__ import annotations

from auditctl.config.context import Context, Outcome
from auditctl.evidence.source import Source
from auditctl.kinds import marks
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.claims import named_run
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity

_NOUNS = {"jsonl": "claim", "resolved.json": "resolution", "publication.json": "publication receipt"}


def check_stray(source: Source, context: Context, out: Findings) -> Outcome:
    """In a search, one whose journal is there has no finding: it is judged with that journal."""
    digest, ending = marks.companion_name(source) or ("", "jsonl")
    claim = source if ending == "jsonl" else source.related(f"{digest}.jsonl")
    run = named_run(claim) if claim and (claim is source or not context.searched) else None
    name = run and f"{run[0]}.{run[1]}.jsonl"
    if not context.searched:
        journal = f"the journal ../governed/{name}" if name else "a journal in ../governed/"
        out.add(rules.COMPANION, f"this is the {_NOUNS[ending]} that goes with {journal}")
    elif ending == "resolved.json" and claim is None:
        out.add(rules.MISSING, "this resolution has no claim, so its journal cannot be found")
    elif ending == "jsonl" and not (name and source.related("..", "governed", name)):
        problem = (
            f"names the journal {name}, which is not in ../governed/" if name else "names no journal: it is garbled"
        )
        out.add(rules.MISSING, f"this claim {problem}")
    return Outcome(authenticity=Authenticity.UNSIGNED if context.trust.has_key("ed25519") else Authenticity.NO_KEY)
