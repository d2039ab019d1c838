"""Picks one run among many, for `--run` and `--last`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from auditctl.model.errors import UsageError
from auditctl.runs.accounts import order_of_time
from auditctl.runs.families import Families
from auditctl.runs.model import Recorded, Run
from auditctl.text.wording import listing, moment

_MOST_LISTED = 10
_SHORTEST_PREFIX = 4


class Choice(NamedTuple):
    """How the caller picks a run: by the start of its id, as the latest, or not at all."""

    prefix: str | None = None
    last: bool = False

    @classmethod
    def of(cls, prefix: str | None, last: bool) -> Choice:
        """Return the choice that the two flags make, or raise UsageError."""
        if prefix is not None and last:
            raise UsageError("give --run or --last, not both")
        if prefix is not None and len(prefix.strip()) < _SHORTEST_PREFIX:
            raise UsageError("--run takes the start of a run's id, which is four digits or more")
        return cls(prefix and prefix.lower(), last)

    @property
    def none_fits(self) -> str:
        """What to say if no run fits."""
        if self.prefix:
            return f"no run here has an id that starts with {self.prefix}"
        return "there is no run without a parent here" if self.last else "there is no run here"


def select_run(recorded: Sequence[Recorded], choice: Choice, *, as_family: bool = False) -> str | None:
    """Return the key of the chosen run, or None if none fits. Raise UsageError if several do.

    With `as_family`, a run whose parent fits too is not counted.
    """
    if choice.last:
        roots = [one for one in recorded if not one.run.is_child]
        # The times in a file that is not sound prove nothing, so it is chosen only for want of another.
        dated = [one for one in roots if one.run.started]
        latest = max(dated, key=lambda one: (one.is_sound, order_of_time(one.run.started)), default=None)
        return latest.run.key if latest else None
    fitting = {run.key: run for run, _ in recorded if run.key.lower().startswith(choice.prefix or "")}
    if as_family:
        fitting = {key: fitting[key] for key in Families(fitting.values()).roots(fitting)}
    if len(fitting) > 1:
        lead = f"--run {choice.prefix} fits" if choice.prefix else "there are"
        latest_first = sorted(fitting.values(), key=lambda run: order_of_time(run.started), reverse=True)
        named = listing(map(_described, latest_first), _MOST_LISTED)
        raise UsageError(f"{lead} {len(fitting):,} runs; pick one with --run or --last: {named}")
    return next(iter(fitting), None)


def _described(run: Run) -> str:
    return f"{run.key} ({run.agent or 'no name'}, {moment(run.started) if run.started else 'no time'})"
