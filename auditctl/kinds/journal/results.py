"""Reads a journal's facts back from its result."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from auditctl.model.report import Result

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts


def facts_of(result: Result) -> JournalFacts | None:
    """Return a result's facts with their type, or None if it is not a journal that could be read."""
    if result.kind != "journal" or "records" not in result.facts:
        return None
    return cast("JournalFacts", result.facts)


def run_key(facts: JournalFacts) -> str:
    """Return what all copies of a run's journal have in common. A journal of version 1 has only its agent's id."""
    return facts["run_id"] or facts["agent_id"] or ""
