"""Tables with bars that add up many runs or calls, for `--by` and for the dashboard."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from auditctl.model.views import Block, Number, Table, Tone
from auditctl.runs.accounts import Account, day, open_accounts
from auditctl.runs.grouping import group_by_tokens
from auditctl.runs.model import Recorded

_STATUS_COLUMNS: dict[str | None, tuple[str, Tone]] = {
    "completed": ("Completed", "good"),
    "stopped": ("Stopped", "faint"),
    "unknown_effects": ("In doubt", "doubt"),
    "incomplete": ("Unfinished", "plain"),
    None: ("Broken", "bad"),
}


def money(cost: float | None) -> str:
    """Write a cost in the unit of its price list. A cost that is not nothing is never rounded to nothing."""
    if cost is None:
        return "?"
    return f"{cost:,.2f}" if cost >= 0.1 or not cost else f"{max(cost, 0.0001):.4f}"


def groups_table(groups: Sequence[Mapping[str, Any]], by: str, title: str = "") -> Table:
    """Return a row and a bar for each group, the largest first unless the groups are days."""
    amount = "calls" if any("calls" in group for group in groups) else "tokens"
    if by != "day":
        groups = sorted(groups, key=lambda group: -group[amount])
    optional = ("runs", amount, "uncertain", "unrecorded", "unpriced")
    members = [name for name in optional if name == amount or any(group.get(name) for group in groups)]
    no_key = "(broken)" if by == "status" else "(none)"
    rows = [[no_key if group["key"] is None else group["key"], *(group[name] for name in members)] for group in groups]
    if any("cost" in group for group in groups):
        members.append("cost")
        rows = [[*row, Number(money(group["cost"]))] for row, group in zip(rows, groups, strict=True)]
    columns = [name.capitalize() for name in (by, *members)]
    bars: list[tuple[int, Tone]] = [(members.index(amount) + 1, "plain")]
    return Table(title, columns, rows, bars, caption=f"{amount.capitalize()} by {by}", by_time=by == "day")


def dashboard(recorded: Sequence[Recorded]) -> list[Block]:
    """Return the charts of several runs."""
    accounts = open_accounts(recorded)
    if len(accounts) < 2:
        return []
    bound = " (a lower bound)" if any(account.is_lower_bound for account in accounts) else ""
    return [_days(accounts), groups_table(group_by_tokens(accounts, "agent"), "agent", f"Tokens by agent{bound}")]


def _days(accounts: Sequence[Account]) -> Table:
    days: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for account in accounts:
        days[day(account.run.started) or "no time"][account.run.status] += 1
    statuses = [status for status in _STATUS_COLUMNS if any(runs[status] for runs in days.values())]
    dates = sorted(days, key=lambda date: (date != "no time", date))
    rows: list[Sequence[str | int]] = [(date, *(days[date][one] for one in statuses)) for date in dates]
    bars = [(index, _STATUS_COLUMNS[status][1]) for index, status in enumerate(statuses, 1)]
    columns = ["Day (UTC)", *(_STATUS_COLUMNS[status][0] for status in statuses)]
    return Table("Runs by day and status", columns, rows, bars, by_time=True)
