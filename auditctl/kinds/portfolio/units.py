"""The rules of one unit that has its shape."""

from __future__ import annotations

from auditctl.kinds.portfolio import rules, shape
from auditctl.kinds.portfolio.replay import history_fault
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators import times
from auditctl.validators.digests import Chain, mismatch, rfc8785_digest, seal_without, short_digest
from auditctl.validators.pointers import Json, Path, dig
from auditctl.validators.shapes import DIGEST, NUMBER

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
