"""The store: every unit, the plan that they make up, and what they add up to."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from auditctl.kinds.portfolio import rules, shape
from auditctl.kinds.portfolio.units import check_unit, has_expired, is_at_event_limit, report_standing, work_of
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import count, tally
from auditctl.validators.canonical import utf16_order
from auditctl.validators.digests import short_digest
from auditctl.validators.pointers import Json, dig_text
from auditctl.validators.shapes import NUMBER

if TYPE_CHECKING:
    from auditctl.kinds.portfolio.schema import StoreFacts, UnitLease


_UNFINISHED = ("pending", *shape.IN_WORK)


def check_store(store: Any, now_ms: float, out: Findings) -> Json | None:
    """Check a store and its units. Return the store if all of them have their shapes, and otherwise None."""
    if not out.add_faults(rules.STORE_SHAPE, shape.STORE.faults(store)):
        return None
    units = []
    for key, unit in store["units"].items():
        inside = out.within("units", key)
        if inside.add_faults(rules.UNIT_SHAPE, shape.UNIT.faults(unit)):
            units.append(unit)
            check_unit(key, unit, inside)
            report_standing(unit, now_ms, inside)
    states = Counter(unit["state"] for unit in units)
    is_stuck = all(is_at_event_limit(unit) for unit in units if unit["state"] in _UNFINISHED)
    if waiting := tally({state: states[state] for state in _UNFINISHED}):
        out.add(
            rules.UNFINISHED,
            f"of {count(len(units), 'unit')}: {waiting}",
            ("units",),
            advice=rules.EVENT_LIMIT.advice if is_stuck else "",
        )
    if not store["units"]:
        out.add(rules.EMPTY, "there is no unit", ("units",))
    if store.get("synthetic") is True:
        out.add(rules.SYNTHETIC, "the store is marked synthetic", ("synthetic",))
    if len(units) < len(store["units"]):
        return None
    expected = "pplan:" + short_digest([{"id": unit["id"], **work_of(unit)} for unit in _by_id(units)])
    if store.get("planId") != expected:
        message = (
            f"these units make the plan '{expected}', not {quote(store.get('planId'))}: a unit was added or removed, "
            "or the plan listed a task type twice"
        )
        out.add(rules.PLAN_ID, message, ("planId",))
    sound: Json = store
    return sound


def _by_id(units: list[Json]) -> list[Json]:
    return sorted(units, key=lambda unit: utf16_order(unit["id"]))


def store_facts(store: Json | None, now_ms: float) -> StoreFacts | None:
    """Return the facts of a store that `check_store` has passed, or None if it did not."""
    if store is None:
        return None
    units = _by_id(list(store["units"].values()))
    states = Counter(unit["state"] for unit in units)
    repositories = {unit["repository"] for unit in units}
    unverified = {unit["repository"] for unit in units if unit["state"] != "verified"}
    return {
        "plan_id": dig_text(store, "planId"),
        "synthetic": store.get("synthetic") is True,
        "units": len(units),
        "states": {state: states[state] for state in shape.STATES},
        "events": sum(len(unit["events"]) for unit in units),
        "stale_results": sum(len(unit["stale"]) for unit in units),
        "repositories": len(repositories),
        "repositories_verified": len(repositories - unverified),
        "leases": [_lease_facts(unit, now_ms) for unit in units if unit["lease"] is not None],
        "stopped": [
            {"unit": unit["id"], "repository": unit["repository"], "task": unit["taskType"], "state": unit["state"]}
            for unit in units
            if unit["state"] in ("blocked", "failed", "canceled")
        ],
    }


def _lease_facts(unit: Json, now_ms: float) -> UnitLease:
    lease = unit["lease"]
    return {
        "unit": unit["id"],
        "repository": unit["repository"],
        "task": unit["taskType"],
        "holder": dig_text(lease, "holder"),
        "attempt": dig_text(lease, "attemptId"),
        "expires_at": lease["expiresAt"] if NUMBER.holds(lease.get("expiresAt")) else None,
        "expired": has_expired(lease, now_ms),
    }
