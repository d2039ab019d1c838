"""The ledger of budgets, by itself and against the store."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from auditctl.kinds.portfolio import rules, shape
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import count
from auditctl.validators.pointers import Json, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.portfolio.schema import LedgerFacts


def check_ledger(ledger: Any, store: Json | None, out: Findings) -> LedgerFacts | None:
    """Check a ledger, and return its facts if it has its shape. `store` is None if that is absent or malformed."""
    if not out.add_faults(rules.LEDGER_SHAPE, shape.LEDGER.faults(ledger)):
        return None
    _check_usage(ledger, out)
    if store is not None:
        _check_attempts(ledger, list(store["units"].values()), out)
    if ledger["overruns"]:
        out.add(rules.OVERRUN, f"the ledger lists {count(len(ledger['overruns']), 'overrun')}", ("overruns",))
    return {
        "usage": ledger["usage"]["portfolio"],
        "reservations": len(ledger["reservations"]),
        "settled": len(ledger["settled"]),
        "overruns": len(ledger["overruns"]),
        "cancellations": len(ledger["cancellations"]),
    }


def _check_usage(ledger: Json, out: Findings) -> None:
    usage = ledger["usage"]
    for name in shape.DIMENSIONS:
        stated = float(usage["portfolio"][name])
        total = sum(float(amount[name]) for amount in usage["repositories"].values())
        if abs(stated - total) > 1e-9 * max(1, stated):
            message = f"the portfolio's {name} is {stated:.12g}, but its repositories add up to {total:.12g}"
            out.add(rules.LEDGER_USAGE, message, ("usage", "portfolio", name))
    for attempt, reserved in ledger["reservations"].items():
        for name in ("spendUsd", "requests"):
            if reserved["used"][name] > reserved[name]:
                message = f"{quote(reserved['used'][name])} of {name} is used, but {quote(reserved[name])} is reserved"
                out.add(rules.LEDGER_USAGE, message, ("reservations", attempt, "used", name))


def _check_attempts(ledger: Json, units: list[Json], out: Findings) -> None:
    reservations, settled = ledger["reservations"], ledger["settled"]
    leased = {
        dig_text(event, "attemptId"): unit
        for unit in units
        for event in unit["events"]
        if event.get("type") == "leased"
    }
    current = {dig_text(unit["lease"], "attemptId") for unit in units}
    granted: Counter[str] = Counter()
    for attempt in {**reservations, **settled}:
        unit, reserved = leased.get(attempt), reservations.get(attempt)
        at = "reservations" if reserved else "settled", attempt
        if unit is None:
            out.add(rules.LEDGER_MISMATCH, f"no unit was leased to the attempt {quote(attempt)}", at)
        else:
            granted[unit["repository"]] += 1
            if reserved and (reserved["unitId"], reserved["repository"]) != (unit["id"], unit["repository"]):
                out.add(rules.LEDGER_MISMATCH, "the reservation names another unit or repository than its attempt", at)
        if reserved and attempt in settled:
            out.add(rules.LEDGER_MISMATCH, f"the attempt {quote(attempt)} is both reserved and settled", at)
        if reserved and attempt not in current:
            out.add(rules.RESERVATION_UNSETTLED, f"the attempt {quote(attempt)} holds no lease", at)
    for repository in {**ledger["grants"], **granted}:
        if (grants := ledger["grants"].get(repository, 0)) != granted[repository]:
            attempts = count(granted[repository], "attempt")
            message = f"{quote(repository)} has {quote(grants)} grants, but {attempts} in the ledger"
            out.add(rules.LEDGER_MISMATCH, message, ("grants",))
