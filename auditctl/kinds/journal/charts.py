"""Tables with bars that add up many runs, for `journal list --by` and for the dashboard."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from auditctl.kinds.journal.family import draw_related
from auditctl.kinds.journal.spending import Account, Grouping, groups, open_accounts
from auditctl.model.report import Result
from auditctl.model.views import Block, Table, Tone
from auditctl.validators.pointers import Json

_STATUS_COLUMNS: dict[str | None, tuple[str, Tone]] = {
    "completed": ("Completed", "good"),
    "stopped": ("Stopped", "faint"),
    "unknown_effects": ("In doubt", "doubt"),
    "incomplete": ("Unfinished", "plain"),
    None: ("Broken", "bad"),
}
_MOST_IN_A_TREE = 50


def groups_table(found: Sequence[Json], by: Grouping, title: str = "") -> Table:
    """Return a row and a bar for each group, the largest first unless the groups are days."""
    amount = "calls" if by in (Grouping.TOOL, Grouping.HOST) else "tokens"
    if by is not Grouping.DAY:
        found = sorted(found, key=lambda group: -group[amount])
    members = ["runs", amount, *(name for name in ("uncertain", "unrecorded") if any(group[name] for group in found))]
    no_key = "(broken)" if by is Grouping.STATUS else "(none)"
    rows = [(no_key if group["key"] is None else group["key"], *(group[name] for name in members)) for group in found]
    return Table(title, [name.capitalize() for name in (by, *members)], rows, [(2, "plain")])


def dashboard(results: Sequence[Result]) -> list[Block]:
    """Return the charts of several journals, and their families if there are few."""
    accounts = list(open_accounts(results).values())
    blocks: list[Block] = []
    if len(accounts) > 1:
        bound = " (a lower bound)" if any(account.is_lower_bound for account in accounts) else ""
        blocks = [
            _days(accounts),
            groups_table(groups(accounts, Grouping.AGENT), Grouping.AGENT, f"Tokens by agent{bound}"),
        ]
    return blocks + (draw_related(results) if len(results) <= _MOST_IN_A_TREE else [])


def _days(accounts: Sequence[Account]) -> Table:
    days: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for account in accounts:
        facts = account.result.facts
        days[(facts["first_record_at"] or "no time")[:10]][facts["status"]] += 1
    statuses = [status for status in _STATUS_COLUMNS if any(runs[status] for runs in days.values())]
    rows: list[tuple[str | int, ...]] = [
        (day, *(runs[status] for status in statuses)) for day, runs in sorted(days.items())
    ]
    bars = [(index, _STATUS_COLUMNS[status][1]) for index, status in enumerate(statuses, 1)]
    return Table(
        "Runs by day and status", ["Day (UTC)", *(_STATUS_COLUMNS[status][0] for status in statuses)], rows, bars
    )
