"""Tables with bars that add up many runs or calls, for `--by`."""

from collections.abc import Mapping, Sequence
from typing import Any

from auditctl.model.views import Number, Table, Tone


def money(cost: float | None) -> str:
    """Write a cost in the unit of its price list. A cost that is not nothing is never rounded to nothing."""
    if cost is None:
        return "?"
    return f"{cost:,.2f}" if cost >= 0.1 or not cost else f"{max(cost, 0.0001):.4f}"


def groups_table(groups: Sequence[Mapping[str, Any]], by: str) -> Table:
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
    return Table("", columns, rows, bars, caption=f"{amount.capitalize()} by {by}", by_time=by == "day")
