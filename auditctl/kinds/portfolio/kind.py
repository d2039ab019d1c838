"""The portfolio and backend kinds. Their views put first what needs a decision, and then how far the scan has got."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.evidence.source import Source
from auditctl.kinds.base import Checker, Kind, Outcome
from auditctl.kinds.portfolio.backend import check_backend
from auditctl.kinds.portfolio.check import check_portfolio
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Result, Verdict
from auditctl.model.views import Block, Fields, Table, View, faults, first_rows, unexplained
from auditctl.text.wording import count, duration, tally
from auditctl.validators.times import format_milliseconds

if TYPE_CHECKING:
    from auditctl.kinds.portfolio.schema import BackendFacts, LedgerFacts, NamedLease, PortfolioFacts, StoreFacts


def view_portfolio(facts: PortfolioFacts, result: Result) -> View:
    """Return the view of an export, a store or a retention log."""
    form, log = facts["form"], facts["retention"]
    if facts["exported_at"] is not None:
        form = f"{form} of {format_milliseconds(facts['exported_at'])}"
    rows = [("Form", form), *_state_fields(facts)]
    if log is None:
        return _view(result, facts["store"], "no store", {}, [Fields(rows)])
    rows.append(("Retention", f"{count(log['entries'], 'entry', 'entries')}, {log['deleted']:,} deleted"))
    progress = f"{count(log['deleted'], 'deletion')} recorded"
    return _view(result, facts["store"], progress, {"unresolved deletion": log["unresolved"]}, [Fields(rows)])


def view_backend(facts: BackendFacts, result: Result) -> View:
    """Return the view of a backend's directory."""
    leases = sorted(facts["leases"], key=lambda lease: lease["state"])
    expired = sum(lease["state"] == "expired" for lease in leases)
    stale = sum(lock["stale"] for lock in facts["locks"])
    backend = facts["mode"] + (f", id {facts['id']}" if facts["id"] else "")
    locks = tally({"held": len(facts["locks"]) - stale, "stale": stale})
    blocks: list[Block] = [
        Fields([("Backend", backend), *_state_fields(facts), ("Locks", locks)]),
        first_rows("", ("Named lease", "State", "Holder", "Until"), list(map(_lease_row, leases)), "Leases"),
    ]
    return _view(result, facts["store"], "no store", {"expired named lease": expired, "stale lock": stale}, blocks)


def _lease_row(lease: NamedLease) -> tuple[str, ...]:
    until = format_milliseconds(lease["expires_at"]) if lease["holder"] else ""
    return lease["resource"], lease["state"], lease["holder"] or "", until


def _view(
    result: Result, store: StoreFacts | None, progress: str, other_troubles: dict[str, int], blocks: list[Block]
) -> View:
    """Put a view together. `progress` ends the headline if there is no store to count the units of."""
    if result.verdict is Verdict.INVALID:
        return View(f"not consistent; {faults(result)}")
    troubles = [count(number, noun) for noun, number in other_troubles.items() if number]
    if store:
        troubles, blocks = [*_store_troubles(store), *troubles], [_decisions(store), *blocks]
        progress = f"{store['states']['verified']:,} of {count(store['units'], 'unit')} verified"
    troubles = troubles or unexplained(result)
    return View("; ".join(("consistent", *troubles, progress)), blocks, bool(troubles))


def _state_fields(facts: PortfolioFacts | BackendFacts) -> list[tuple[str, str | None]]:
    rows = _store_fields(facts["store"]) if facts["store"] else []
    if facts["ledger"]:
        rows.append(("Spent", _spent(facts["ledger"])))
    return rows


def _store_troubles(store: StoreFacts) -> list[str]:
    states, expired = store["states"], sum(lease["expired"] for lease in store["leases"])
    numbers = {state: states[state] for state in ("failed", "blocked", "canceled")}
    numbers |= {
        "with an expired lease": expired,
        "unfinished": states["pending"] + states["leased"] + states["running"],
    }
    return [f"units: {tally(numbers)}"] if any(numbers.values()) else []


def _decisions(store: StoreFacts) -> Table:
    rows = [(unit["state"], unit["repository"], unit["task"], unit["unit"]) for unit in store["stopped"]]
    rows += [
        ("lease expired", unit["repository"], unit["task"], unit["unit"]) for unit in store["leases"] if unit["expired"]
    ]
    rows.sort(key=lambda row: row[0] == "canceled")
    return first_rows("Units that need a decision", ("State", "Repository", "Task", "Unit"), rows)


def _store_fields(store: StoreFacts) -> list[tuple[str, str | None]]:
    scanned = f"{store['repositories_verified']:,} of {store['repositories']:,}"
    return [
        ("Plan", f"{store['plan_id']}{' (synthetic data)' if store['synthetic'] else ''}"),
        ("Units", tally(store["states"]) or "none"),
        ("Repositories", f"{scanned} scanned in full; this says nothing of what was found"),
        ("History", f"{count(store['events'], 'event')}, {count(store['stale_results'], 'withdrawn result')}"),
    ]


def _spent(ledger: LedgerFacts) -> str:
    usage = ledger["usage"]
    spent = f"USD {usage['spendUsd']:,.2f}, {usage['requests']:,g} requests, {duration(usage['wallMs'] / 1000)}"
    return spent + (f"; {count(ledger['reservations'], 'reservation')} open" if ledger["reservations"] else "")


class PortfolioKind(Kind["PortfolioFacts", "PortfolioFacts"]):
    """The state of a scan of many repositories: an export, a store or a retention log."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[PortfolioFacts]:
        return Outcome(check_portfolio(source, context, out))

    def facts(self, model: PortfolioFacts, context: Context) -> PortfolioFacts:
        return model

    def view(self, facts: PortfolioFacts, result: Result) -> View:
        return view_portfolio(facts, result)


class BackendKind(Kind["BackendFacts", "BackendFacts"]):
    """The directory in which workers keep a store, its ledger, and their leases and locks."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[BackendFacts]:
        return Outcome(check_backend(source, context, out))

    def facts(self, model: BackendFacts, context: Context) -> BackendFacts:
        return model

    def view(self, facts: BackendFacts, result: Result) -> View:
        return view_backend(facts, result)


class LedgerCompanion(Checker[str]):
    """In a search, the ledger beside a store has no result, because it is judged with that store."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[str]:
        if not context.searched:
            advice = "Inspect the directory that holds it."
            raise Unreadable(general.UNKNOWN_KIND, "the ledger of a portfolio store", advice=advice)
        return Outcome(source.name)
