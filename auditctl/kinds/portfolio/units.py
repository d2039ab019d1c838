"""The rules of one unit that has its shape. It must be what its events make it, which the scanner never checks."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from auditctl.kinds.portfolio import rules, shape
from auditctl.kinds.portfolio.shape import IN_WORK
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators import times
from auditctl.validators.canonical import same_json
from auditctl.validators.digests import Chain, mismatch, rfc8785_digest, seal_without, short_digest
from auditctl.validators.pointers import Json, Path, dig
from auditctl.validators.shapes import DIGEST, NOT_EMPTY, NUMBER

_STALE_KEPT = 20


class _Replay:
    """Each method applies the event of its name. One that returns text has refused it."""

    def __init__(self, unit: Json) -> None:
        self._unit = unit
        self.state = "pending"
        self.retries = self.generation = self.attempts = 0
        self.lease: Json = {}
        self.result: Json = {}
        self.stale: deque[Json] = deque(maxlen=_STALE_KEPT)
        self.blocked_reason: Any = None

    def apply(self, event: Json) -> str | None:
        name = event.get("type")
        step = _STEPS.get(name) if type(name) is str else None
        if step is None:
            return f"{quote(name)} is not a type of event"
        if not NUMBER.holds(event.get("at")):
            return "its 'at' is not a time"
        if self.state not in step.allowed_in:
            return f"a unit cannot be {name} while it is {self.state}"
        if step.allowed_in[0] in IN_WORK and (problem := self._outside_lease(event)):
            return problem
        problem = step.effect(self, event) if step.effect else None
        self.state = step.then or self.state
        self.lease = self.lease if self.state in IN_WORK else {}
        return problem

    def _outside_lease(self, event: Json) -> str | None:
        if event.get("attemptId") != self.lease["attemptId"]:
            return f"expected the attempt {quote(self.lease['attemptId'])}, found {quote(event.get('attemptId'))}"
        ran_out = event["at"] >= self.lease["expiresAt"]
        if ran_out == (event["type"] == "expired"):
            return None
        return f"the unit is {event['type']} {'after' if ran_out else 'before'} its lease ran out"

    def leased(self, event: Json) -> str | None:
        self.attempts += 1
        expected = f"{self._unit['id']}#{self.generation}.{self.attempts}"
        if event.get("attemptId") != expected:
            return f"expected the attemptId {quote(expected)}, found {quote(event.get('attemptId'))}"
        self.lease = {"holder": event.get("holder"), "attemptId": expected}
        return self.renewed(event) if NOT_EMPTY.holds(event.get("holder")) else "the lease has no holder"

    def renewed(self, event: Json) -> str | None:
        self.lease["expiresAt"] = event.get("expiresAt")
        return None if NUMBER.holds(event.get("expiresAt")) else "its 'expiresAt' is not a time"

    def verified(self, event: Json) -> None:
        self.result = {key: event.get(key) for key in ("attemptId", "resultDigest", "dependencyDigest")}
        self.result["generation"] = self.generation

    def failed(self, event: Json) -> None:
        self.retries += 1
        self.state = "failed" if self.retries > self._unit["maxRetries"] else "pending"

    def blocked(self, event: Json) -> None:
        self.blocked_reason = event.get("reason")

    def unblocked(self, event: Json) -> None:
        self.blocked_reason = None

    def revalidated(self, event: Json) -> None:
        self.result["dependencyDigest"] = event.get("dependencyDigest")

    def invalidated(self, event: Json) -> None:
        self.stale.append(self.result)
        self.result, self.generation, self.retries = {}, self.generation + 1, 0


class _Step(NamedTuple):
    """A step that is allowed only in work is the act of the lease's attempt."""

    allowed_in: tuple[str, ...]
    then: str | None = None
    effect: Callable[[_Replay, Json], str | None] | None = None


_STEPS = {
    "leased": _Step(("pending",), "leased", _Replay.leased),
    "started": _Step(("leased",), "running"),
    "renewed": _Step(IN_WORK, None, _Replay.renewed),
    "verified": _Step(IN_WORK, "verified", _Replay.verified),
    "failed": _Step(IN_WORK, None, _Replay.failed),
    "expired": _Step(IN_WORK, None, _Replay.failed),
    "blocked": _Step(("pending", *IN_WORK), "blocked", _Replay.blocked),
    "unblocked": _Step(("blocked",), "pending", _Replay.unblocked),
    "canceled": _Step(("pending", *IN_WORK, "blocked"), "canceled"),
    "revalidated": _Step(("verified",), None, _Replay.revalidated),
    "invalidated": _Step(("verified",), "pending", _Replay.invalidated),
}


def history_fault(unit: Json) -> tuple[Path, str] | None:
    """The first place at which the unit departs from its events, and how."""
    replay = _Replay(unit)
    for index, event in enumerate(unit["events"]):
        if problem := replay.apply(event):
            return ("events", index), problem
    counters = {"retryCount": replay.retries, "generation": replay.generation, "attemptSeq": replay.attempts}
    for name, expected in {"state": replay.state, **counters}.items():
        if unit[name] != expected:
            return (name,), f"its {name} is {quote(unit[name])}, but its events lead to {quote(expected)}"
    if not same_json(unit["blockedReason"], replay.blocked_reason):
        return ("blockedReason",), "its blockedReason is not the one that its events give"
    if len(unit["stale"]) != len(replay.stale):
        return (
            "stale",
        ), f"it keeps {len(unit['stale']):,} withdrawn results, but its events leave {len(replay.stale)}"
    parts: list[tuple[Path, Json | None, Json]] = [
        (("lease",), unit["lease"], replay.lease),
        (("result",), unit["result"], replay.result),
    ]
    parts += [(("stale", index), found, replay.stale[index]) for index, found in enumerate(unit["stale"])]
    for at, found, replayed in parts:
        if (found is not None) != bool(replayed):
            return at, f"it has {'no' if found is None else 'a'} {at[0]}, but its events say otherwise"
        for name, expected in replayed.items():
            if found is not None and not same_json(found.get(name), expected):
                return (*at, name), f"{name} is {quote(found.get(name), 30)}, but its events give {quote(expected, 30)}"
    return None


_MOST_EVENTS = 400


def work_of(unit: Json) -> Json:
    """What a unit's id is made from."""
    return {key: unit[key] for key in ("repository", "commit", "taskType", "requiredInputs")}


def check_unit(key: str, unit: Json, out: Findings) -> None:
    """Report a unit whose id, lease, result or events are inconsistent. `key` is its name in the store."""
    expected, state, result = "wu:" + short_digest(work_of(unit)), unit["state"], unit["result"]
    if found := next((quote(name) for name in (key, unit["id"]) if name != expected), None):
        out.add(rules.UNIT_ID, f"its repository, commit, task and inputs give the id '{expected}', not {found}", ())
    out.add_faults(rules.UNIT_STATE, shape.STATE.faults(state, ("state",)))
    if (unit["lease"] is not None) != (state in shape.IN_WORK):
        out.add(
            rules.LEASE_STATE,
            f"it is {quote(state)}, but has {'no' if unit['lease'] is None else 'a'} lease",
            ("lease",),
        )
    if state == "verified" and not DIGEST.holds(dig(result, "resultDigest")):
        out.add(rules.RESULT, "it is verified, but has no result with a digest", ("result",))
    elif state != "verified" and result is not None:
        out.add(rules.RESULT, f"it is {quote(state)}, but has a result", ("result",))
    if result is not None:
        _check_dependencies(result, ("result",), out)
    for index, withdrawn in enumerate(unit["stale"]):
        _check_dependencies(withdrawn, ("stale", index), out)
    chain, chained = Chain("digest", seal_without, first=1, genesis=None), True
    for index, event in enumerate(unit["events"]):
        if problem := chain.add(event):
            chained = False
            out.add(rules.EVENT_CHAIN, problem, ("events", index))
    if chained and (fault := history_fault(unit)):
        out.add(rules.HISTORY, fault[1], fault[0])


def _check_dependencies(result: Json, at: Path, out: Findings) -> None:
    dependencies = result.get("dependencies")
    if not out.add_faults(rules.DEPENDENCIES, shape.DEPENDENCIES.faults(dependencies, (*at, "dependencies"))):
        return
    if wrong := mismatch("dependencyDigest", rfc8785_digest(dependencies), result.get("dependencyDigest")):
        out.add(rules.DEPENDENCIES, wrong, (*at, "dependencyDigest"))


def has_expired(lease: Json | None, now_ms: float) -> bool:
    """Whether a unit's lease has run out."""
    expires_at = dig(lease, "expiresAt")
    return NUMBER.holds(expires_at) and expires_at <= now_ms


def is_at_event_limit(unit: Json) -> bool:
    """Whether an unfinished unit has so many events that the scanner will add no more."""
    return unit["state"] in ("pending", *shape.IN_WORK) and len(unit["events"]) >= _MOST_EVENTS


def report_standing(unit: Json, now_ms: float, out: Findings) -> None:
    """Report a unit that is blocked, has failed or was canceled, or whose lease has run out."""
    state, lease = unit["state"], unit["lease"]
    is_stuck = is_at_event_limit(unit)
    if state in ("pending", "verified") and lease is None and not is_stuck:
        return
    name = f"{unit['taskType']} of {quote(unit['repository'])}"
    if is_stuck:
        out.add(rules.EVENT_LIMIT, f"{name} is {state}, and has {len(unit['events']):,} events", ())
    if state == "blocked":
        out.add(rules.UNIT_BLOCKED, f"{name} is blocked, for the reason {quote(unit['blockedReason'], 300)}", ())
    elif state == "failed":
        out.add(rules.UNIT_FAILED, f"{name} failed; its retryCount is {quote(unit['retryCount'])}", ())
    elif state == "canceled":
        out.add(rules.UNIT_CANCELED, f"{name} was canceled", ())
    if has_expired(lease, now_ms):
        ran_out = times.format_milliseconds(lease["expiresAt"])
        out.add(
            rules.LEASE_EXPIRED,
            f"the lease of {quote(lease.get('holder'))} on {name} ran out at {ran_out}",
            ("lease",),
            advice=rules.EVENT_LIMIT.advice if is_stuck else "",
        )
