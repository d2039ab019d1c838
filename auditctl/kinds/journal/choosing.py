"""Picks one run from the results of a directory, for `--run` and `--last`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from auditctl.evidence.names import split_name
from auditctl.kinds.journal.detect import name_identity
from auditctl.kinds.journal.results import facts_of, run_key
from auditctl.kinds.journal.view import moment
from auditctl.model.errors import UsageError
from auditctl.model.report import Result, Verdict
from auditctl.text.wording import listing
from auditctl.validators.pointers import dig_objects
from auditctl.validators.times import parse_time

_MOST_LISTED = 10


class Choice(NamedTuple):
    """How the caller picks a run: by the start of its id, as the latest, or not at all."""

    prefix: str | None = None
    last: bool = False

    @classmethod
    def of(cls, prefix: str | None, last: bool) -> Choice:
        """Return the choice that the two flags make, or raise UsageError."""
        if prefix is not None and last:
            raise UsageError("give --run or --last, not both")
        if prefix is not None and not re.fullmatch(r"[0-9a-fA-F]{4}[0-9a-fA-F-]{0,32}", prefix):
            raise UsageError("--run takes the start of a run's id, which is four hex digits or more")
        return cls(prefix and prefix.lower(), last)

    @property
    def none_fits(self) -> str:
        """What to say if no run fits."""
        if self.prefix:
            return f"no run here has an id that starts with {self.prefix}"
        return "there is no run without a parent here" if self.last else "there is no run here"


def _run_of(result: Result) -> str | None:
    """Return the id by which a journal is picked. One that cannot be read still has the id in its name."""
    facts = facts_of(result)
    if facts and facts["agent_id"]:
        return run_key(facts)
    return _named_run(result)


def _named_run(result: Result) -> str | None:
    named = name_identity(result.path.rpartition("/")[2])
    return named and (named.run_id or named.agent_id)


def _may_be_a_journal(result: Result) -> bool:
    if result.kind is not None:
        return result.kind == "journal"
    return result.verdict is Verdict.UNREADABLE and not split_name(result.path).bare.endswith(".json")


def choose(results: Sequence[Result], choice: Choice, as_family: bool = False) -> tuple[list[Result], list[Result]]:
    """Return the journals of the chosen run, and the others that must be reported beside it.

    Raise UsageError if the choice fits several runs. With `as_family`, one family counts as one run.
    """
    journals = list(filter(_may_be_a_journal, results))
    if choice.prefix:
        prefix = choice.prefix
        fitting = [
            one for one in journals if any(run and run.startswith(prefix) for run in (_run_of(one), _named_run(one)))
        ]
        return _one_run(fitting, f"--run {prefix} fits"), []
    if choice.last:
        return _latest(journals)
    children = (
        {child["run_id"] for one in journals for child in dig_objects(one.facts, "children")} if as_family else set()
    )
    chosen = _one_run([one for one in journals if _run_of(one) and _run_of(one) not in children], "there are")
    paths = {one.path for one in chosen}
    return chosen, [one for one in journals if one.path not in paths]


def _latest(journals: list[Result]) -> tuple[list[Result], list[Result]]:
    """Return the latest run that has no parent, and the journals with no readable time, which might be later."""
    roots: list[tuple[int, Result]] = []
    undated = []
    for result in journals:
        facts = facts_of(result)
        if facts is None or facts["first_record_at"] is None:
            undated.append(result)
        elif not facts["parent"]:
            roots.append((parse_time(facts["first_record_at"]), result))
    latest = _run_of(max(roots, key=lambda root: root[0])[1]) if roots else None
    return [result for _, result in roots if _run_of(result) == latest], undated


def _one_run(results: list[Result], lead: str) -> list[Result]:
    runs = {_run_of(result): result for result in results}
    if len(runs) < 2:
        return results
    described = []
    for run, result in runs.items():
        facts = facts_of(result)
        began = moment(facts["first_record_at"]) if facts and facts["first_record_at"] else "no time"
        described.append((began, f"{run} ({(facts and facts['agent_name']) or 'no name'}, {began})"))
    latest = (text for _, text in sorted(described, reverse=True))
    raise UsageError(f"{lead} {len(runs):,} runs; pick one with --run or --last: {listing(latest, _MOST_LISTED)}")
