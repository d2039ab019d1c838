"""Portfolio state for people: first what needs a decision, then how far the work has come."""

from __future__ import annotations

from collections.abc import Sequence

from auditctl.context import Json
from auditctl.report import Result, Verdict
from auditctl.validators.times import format_milliseconds
from auditctl.views import Block, Fields, Table, View, faults, first_rows, unexplained
from auditctl.wording import count, duration, tally


def view_portfolio(result: Result) -> View:
    facts = result.facts
    retention, exported_at = facts["retention"], facts["exported_at"]
    form = facts["form"] + ("" if exported_at is None else f" of {format_milliseconds(exported_at)}")
    deletions = retention and f"{count(retention['entries'], 'entry', 'entries')}, {retention['deleted']:,} deleted"
    troubles = (
        [f"{count(retention['unresolved'], 'deletion')} unresolved"] if retention and retention["unresolved"] else []
    )
    otherwise = f"{count(retention['deleted'], 'deletion')} recorded" if retention else "no store"
    return _view(result, troubles, otherwise, [("Form", form)], [("Retention", deletions)], [])


def view_backend(result: Result) -> View:
    facts = result.facts
    expired = sum(lease["state"] == "expired" for lease in facts["leases"])
    stale = sum(lock["stale"] for lock in facts["locks"])
    troubles = [
        count(number, noun) for number, noun in ((expired, "expired named lease"), (stale, "stale lock")) if number
    ]
    rows = [
        (
            lease["resource"],
            lease["state"],
            lease["holder"] or "",
            format_milliseconds(lease["expires_at"]) if lease["holder"] else "",
        )
        for lease in sorted(facts["leases"], key=lambda lease: lease["state"])
    ]
    first = [("Backend", facts["mode"] + (f", id {facts['id']}" if facts["id"] else ""))]
    last = [("Locks", tally({"held": len(facts["locks"]) - stale, "stale": stale}))]
    return _view(
        result, troubles, "no store", first, last, [first_rows("", ("Named lease", "State", "Holder", "Until"), rows)]
    )


def _view(
    result: Result,
    troubles: list[str],
    without_store: str,
    first: Sequence[tuple[str, str | None]],
    last: Sequence[tuple[str, str | None]],
    more: list[Block],
) -> View:
    if result.verdict is Verdict.INVALID:
        return View(f"not consistent; {faults(result)}")
    store, ledger = result.facts["store"], result.facts["ledger"]
    fields = Fields([*first, *(_store_fields(store) if store else ()), ("Spent", ledger and _spent(ledger)), *last])
    if store:
        troubles = [*_store_troubles(store), *troubles]
    progress = (
        f"{store['states']['verified']:,} of {count(store['units'], 'unit')} verified" if store else without_store
    )
    troubles = troubles or unexplained(result)
    return View(
        "; ".join(("consistent", *troubles, progress)),
        [*([_decisions(store)] if store else []), fields, *more],
        bool(troubles),
    )


def _store_troubles(store: Json) -> list[str]:
    states, expired = store["states"], sum(lease["expired"] for lease in store["leases"])
    numbers = {state: states[state] for state in ("failed", "blocked", "canceled")}
    numbers |= {
        "with an expired lease": expired,
        "unfinished": states["pending"] + states["leased"] + states["running"],
    }
    return [f"units: {tally(numbers)}"] if any(numbers.values()) else []


def _decisions(store: Json) -> Table:
    rows = [(unit["state"], unit["repository"], unit["task"], unit["unit"]) for unit in store["stopped"]]
    rows += [
        ("lease expired", unit["repository"], unit["task"], unit["unit"]) for unit in store["leases"] if unit["expired"]
    ]
    rows.sort(key=lambda row: row[0] == "canceled")
    return first_rows("Units that need a decision", ("State", "Repository", "Task", "Unit"), rows)


def _store_fields(store: Json) -> list[tuple[str, str | None]]:
    scanned = f"{store['repositories_verified']:,} of {store['repositories']:,}"
    return [
        ("Plan", f"{store['plan_id']}{' (synthetic data)' if store['synthetic'] else ''}"),
        ("Units", tally(store["states"]) or "none"),
        ("Repositories", f"{scanned} scanned in full; this says nothing of what was found"),
        ("History", f"{count(store['events'], 'event')}, {count(store['stale_results'], 'withdrawn result')}"),
    ]


def _spent(ledger: Json) -> str:
    usage = ledger["usage"]
    spent = f"USD {usage['spendUsd']:,.2f}, {usage['requests']:,g} requests, {duration(usage['wallMs'] / 1000)}"
    return spent + (f"; {count(ledger['reservations'], 'reservation')} open" if ledger["reservations"] else "")
