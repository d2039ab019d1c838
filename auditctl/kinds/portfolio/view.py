"""Portfolio state for people: first what needs a decision, then how far the work has come."""

from __future__ import annotations

from auditctl.config.context import Json
from auditctl.model.report import Result, Verdict
from auditctl.model.views import Block, Fields, Table, View, faults, first_rows, unexplained
from auditctl.validators.times import format_milliseconds
from auditctl.wording import count, duration, tally


def view_portfolio(result: Result) -> View:
    facts, log = result.facts, result.facts["retention"]
    form = facts["form"] + ("" if facts["exported_at"] is None else f" of {format_milliseconds(facts['exported_at'])}")
    deletions = log and f"{count(log['entries'], 'entry', 'entries')}, {log['deleted']:,} deleted"
    fields = Fields([("Form", form), *_state_fields(facts), ("Retention", deletions)])
    return _view(result, {"unresolved deletion": log["unresolved"] if log else 0}, [fields])


def view_backend(result: Result) -> View:
    facts = result.facts
    leases = sorted(facts["leases"], key=lambda lease: lease["state"])
    expired, stale = sum(lease["state"] == "expired" for lease in leases), sum(lock["stale"] for lock in facts["locks"])
    backend = facts["mode"] + (f", id {facts['id']}" if facts["id"] else "")
    locks = tally({"held": len(facts["locks"]) - stale, "stale": stale})
    blocks: list[Block] = [
        Fields([("Backend", backend), *_state_fields(facts), ("Locks", locks)]),
        first_rows("", ("Named lease", "State", "Holder", "Until"), list(map(_lease_row, leases))),
    ]
    return _view(result, {"expired named lease": expired, "stale lock": stale}, blocks)


def _lease_row(lease: Json) -> tuple[str, ...]:
    until = format_milliseconds(lease["expires_at"]) if lease["holder"] else ""
    return lease["resource"], lease["state"], lease["holder"] or "", until


def _view(result: Result, other_troubles: dict[str, int], blocks: list[Block]) -> View:
    if result.verdict is Verdict.INVALID:
        return View(f"not consistent; {faults(result)}")
    store, log = result.facts["store"], result.facts.get("retention")
    troubles = [count(number, noun) for noun, number in other_troubles.items() if number]
    progress = f"{count(log['deleted'], 'deletion')} recorded" if log else "no store"
    if store:
        troubles, blocks = [*_store_troubles(store), *troubles], [_decisions(store), *blocks]
        progress = f"{store['states']['verified']:,} of {count(store['units'], 'unit')} verified"
    troubles = troubles or unexplained(result)
    return View("; ".join(("consistent", *troubles, progress)), blocks, bool(troubles))


def _state_fields(facts: Json) -> list[tuple[str, str | None]]:
    store, ledger = facts["store"], facts["ledger"]
    return [*(_store_fields(store) if store else ()), ("Spent", ledger and _spent(ledger))]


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
