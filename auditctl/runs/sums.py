"""Adds up a run that is spread over several files, or that has sub-agents, for the demands on the whole of it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from auditctl.runs.families import Families
from auditctl.runs.model import Run, grouped
from auditctl.runs.rows import RunShare
from auditctl.runs.testing import Tested, tested_by, together


class Sums(NamedTuple):
    """A run's tokens and tests with those of its sub-agents, and the denied calls of all its own parts."""

    tokens: int
    denied: int
    tested: Tested


def spans_above(spans: Iterable[str], parents: Mapping[str, str]) -> set[str]:
    """Return the spans that have one of these below them, and so only repeat or add up their usage."""
    above: set[str] = set()
    for span in spans:
        parent = parents.get(span)
        while parent is not None and parent != span and parent not in above:
            above.add(parent)
            parent = parents.get(parent)
    return above


def share_of(run: Run) -> RunShare:
    """Return what one file adds to the sums of a run."""
    tested = tested_by(run.calls)
    share = RunShare(
        key=run.key,
        part=run.part,
        tokens=run.total.used + run.total.uncertain if run.total else 0,
        denied=sum(number for _, number in run.denials),
        tests=tested.result,
        has_changed=tested.has_changed,
        tested_at=tested.tested_at,
        changed_at=tested.changed_at,
    )
    if run.span_parents:
        share["span_tokens"] = {usage.id or "": usage.tokens.used for usage in run.usage or ()}
        share["span_parents"] = dict(run.span_parents)
    return share


def add_shares(shares: Collection[RunShare], families: Families, counts_descendants: bool) -> dict[str, Sums]:
    """Return the sums of each run, by its key. With `counts_descendants`, a file's tokens include its children's."""
    own = {key: _of_parts(same) for key, same in grouped(shares, lambda share: share["key"]).items()}
    sums = {}
    for key, alone in own.items():
        family = [own[member] for member in families.with_descendants(key) if member in own]
        tokens = alone.tokens if counts_descendants else sum(member.tokens for member in family)
        sums[key] = Sums(tokens, alone.denied, together([member.tested for member in family]))
    return sums


def _of_parts(shares: Sequence[RunShare]) -> Sums:
    """Of the copies of one part, the fullest counts."""
    copies = grouped(shares, lambda share: share["part"]).values()
    parts = [max(same, key=lambda share: (share["tokens"], share["denied"])) for same in copies]
    tokens = sum(part["tokens"] for part in parts)
    if by_span := {span: used for part in parts for span, used in part.get("span_tokens", {}).items()}:
        above = spans_above(by_span, {k: v for part in parts for k, v in part.get("span_parents", {}).items()})
        tokens = sum(used for span, used in by_span.items() if span not in above)
    states = [Tested(part["tests"], part["has_changed"], part["tested_at"], part["changed_at"]) for part in parts]
    changes = [state.changed_at for state in states if state.has_changed]
    last_change = None if None in changes else max(filter(None, changes), default=None)
    return Sums(tokens, sum(part["denied"] for part in parts), together(states)._replace(changed_at=last_change))
