"""Says whose a journal is, and reads its facts back from its result."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, cast

from auditctl.model.report import Result

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts


class Identity(NamedTuple):
    """Whose journal it is. A journal of version 1 has no run id."""

    agent_id: str
    run_id: str | None

    @property
    def file_name(self) -> str:
        """The name under which the runtime writes this journal."""
        return ".".join(filter(None, (self.agent_id, self.run_id, "jsonl")))


def facts_of(result: Result) -> JournalFacts | None:
    """Return a result's facts with their type, or None if it is not a journal that could be read."""
    if result.kind != "journal" or "records" not in result.facts:
        return None
    return cast("JournalFacts", result.facts)


def run_key(facts: JournalFacts) -> str:
    """Return what all copies of a run's journal have in common. A journal of version 1 has only its agent's id."""
    return facts["run_id"] or facts["agent_id"] or ""
