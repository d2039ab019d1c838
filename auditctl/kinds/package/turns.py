"""The turns of a ledger: when each ran, what it did and how it ended.

No content is kept, and a value of the wrong type counts as missing.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.text.quoting import token
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.package.schema import TurnFacts

_LARGEST = 10**30  # far beyond any time or count, and small enough for sums, division and printing


def whole(value: Any, *names: str) -> int | None:
    """Return the integer under these member names, or None if anything else is there."""
    found = dig(value, *names)
    return found if type(found) is int and abs(found) < _LARGEST else None


def word(value: Any, *names: str) -> str | None:
    """Return the plain name under these member names, or None if anything else is there."""
    return token(dig(value, *names))


def tallied(names: Iterable[str | None], otherwise: str) -> dict[str, int]:
    """Count names, with the most frequent first. A missing name is counted as `otherwise`."""
    return dict(Counter(name or otherwise for name in names).most_common())


SUCCESSFUL = ("submitted", "plan")
_REPLIES = ("code", "native_tools", "finalize", "no_action")


class Turn(NamedTuple):
    """One turn: its facts, the result with which it ended, and where in the ledger that is."""

    facts: TurnFacts
    ending: Json
    group: int  # the index of its last terminal group, or else of its last group


def gather(groups: list[Json]) -> list[Turn]:
    """Sort a ledger's groups into turns, and number those in order of time."""
    sets: defaultdict[tuple[str | None, str | None], list[tuple[int, Json]]] = defaultdict(list)
    for index, group in enumerate(groups):
        sets[dig_text(group, "branch_id"), dig_text(group, "turn_id")].append((index, group))
    turns = [turn for key, members in sets.items() if (turn := _turn(*key, members))]
    turns.sort(key=lambda turn: (turn.facts["started_at"] or 0, turn.facts["turn_id"] or ""))
    for number, turn in enumerate(turns, 1):
        turn.facts["index"] = number
    return turns


def _turn(branch_id: str | None, turn_id: str | None, members: list[tuple[int, Json]]) -> Turn | None:
    groups = [group for _, group in members]
    kinds = [word(group, "kind") for group in groups]
    if not any(kind in ("user", "terminal", *_REPLIES) for kind in kinds):
        return None
    events = [
        (kind, event) for kind, group in zip(kinds, groups, strict=True) for event in dig_objects(group, "events")
    ]
    dated = (whole(record, "created_at") for record in (*groups, *(event for _, event in events)))
    times = sorted(time for time in dated if time is not None)
    terminals = [member for member, kind in zip(members, kinds, strict=True) if kind == "terminal"]
    index, terminal = max(
        reversed(terminals), key=lambda one: whole(one[1], "created_at") or 0, default=(members[-1][0], {})
    )
    ending: Json = next(
        (event["result"] for event in dig_objects(terminal, "events") if word(event, "result", "reason")), {}
    )
    ended_at = whole(terminal, "created_at")
    earlier = 0 if ended_at is None else bisect_left(times, ended_at)
    calls = [
        event for kind, event in events if kind in ("native_tools", "finalize") and word(event, "type") == "proposed"
    ]
    errors = [
        event for _, event in events if dig(event, "result", "is_error") is True and word(event, "type") == "result"
    ]
    facts: TurnFacts = {
        "index": 0,
        "branch_id": branch_id,
        "turn_id": turn_id,
        "started_at": times[0] if times else None,
        "duration_ms": times[-1] - times[0] if times else None,
        "longest_gap_ms": max((later - time for time, later in pairwise(times)), default=0),
        "tail_gap_ms": times[earlier] - times[earlier - 1] if earlier else None,
        "outcome": word(ending, "reason") or ("unknown" if terminals else "open"),
        "progress_reason": word(ending, "progress_reason"),
        "error_type": word(ending, "error", "type"),
        "replies": sum(kind in _REPLIES for kind in kinds),
        "cells": kinds.count("code"),
        "tool_calls": tallied((word(call, "canonical_arguments", "name") for call in calls), "unnamed"),
        "malformed_tool_calls": sum(bool(dig(call, "canonical_arguments", "parse_error")) for call in calls),
        "tool_errors": tallied((word(error, "result", "name") for error in errors), "unnamed"),
        "tokens": {
            "input": _tokens(groups, "input_tokens", "prompt_tokens"),
            "output": _tokens(groups, "output_tokens", "completion_tokens"),
        },
        "failure_code": None,
        "request_id": None,
        "auto_runs": [],
    }
    return Turn(facts, ending, index)


def _tokens(groups: list[Json], name: str, older: str) -> int:
    total = 0
    for group in groups:
        used = whole(group, "usage", name)
        total += (whole(group, "usage", older) or 0) if used is None else used
    return total


def attach_failures(turns: list[Turn], messages: list[Json]) -> None:
    """Give each turn the last failure that a message records between its start and the next turn's."""
    dated = [turn.facts for turn in turns if turn.facts["started_at"] is not None]
    starts = [facts["started_at"] or 0 for facts in dated]
    for message in messages:
        failure, time = dig(message, "metadata", "failure"), whole(message, "created_at")
        if type(failure) is dict and time is not None and (later := bisect_left(starts, time + 1)):
            dated[later - 1]["failure_code"] = word(failure, "code")
            dated[later - 1]["request_id"] = word(failure, "request_id")


def attach_runs(turns: list[Turn], runs: list[Json]) -> None:
    """Give each turn the ids of its Auto Mode runs."""
    by_turn: defaultdict[str | None, list[str]] = defaultdict(list)
    for run in runs:
        by_turn[run["turn_id"]].append(run["run_id"])
    for turn in turns:
        turn.facts["auto_runs"] = by_turn.get(turn.facts["turn_id"], [])


def model_calls(groups: list[Json], turns: list[Turn]) -> list[Json]:
    """Return the recorded timing of each model call, including the failed call that ended a turn."""
    events = (event for group in groups for event in dig_objects(group, "events"))
    calls = [event.get("result") for event in events if event.get("type") == "model_call"]
    calls += [dig(turn.ending, "error", "detail", "call") for turn in turns]
    return [call for call in calls if type(call) is dict]
