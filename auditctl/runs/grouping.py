"""Adds up runs by a key, such as their agent or the day."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeVar

from auditctl.config.globs import plain_host
from auditctl.runs.accounts import Account, day
from auditctl.runs.model import Call, Role, Usage, add_up, grouped
from auditctl.runs.prices import Prices, cost_of
from auditctl.runs.rows import Group

Item = TypeVar("Item")
RunKey = Literal["agent", "project", "model", "day", "status", "tool", "host", "runtime"]


def by_key(groups: Mapping[str | None, Item]) -> list[tuple[str | None, Item]]:
    """Return the groups sorted by their keys, with that of no key last."""
    return sorted(groups.items(), key=lambda group: (group[0] is None, group[0] or ""))


def tools_run(calls: Iterable[Call]) -> Counter[str]:
    """Count how often each tool was started."""
    return Counter(call.ran_as for call in calls if call.role is Role.TOOL and call.ran_as is not None)


def group_by_calls(calls: Iterable[Sequence[Call]], by: RunKey) -> list[Group]:
    """Group runs, each given as its calls, by the tools that they started or the hosts that they sent requests to."""
    amounts: defaultdict[str | None, list[int]] = defaultdict(list)
    for own in calls:
        hosts = (request.host for call in own if call.is_allowed for request in call.requests)
        counts = tools_run(own) if by == "tool" else Counter(plain_host(host) for host in hosts if host)
        for key, number in counts.items():
            amounts[key].append(number)
    return [
        {"key": key, "runs": len(numbers), "tokens": None, "uncertain": None, "unrecorded": None, "calls": sum(numbers)}
        for key, numbers in by_key(amounts)
    ]


def group_by_tokens(accounts: Iterable[Account], by: RunKey, prices: Prices | None = None) -> list[Group]:
    """Group runs with what they spent. By day, tokens count on the day when they were spent."""
    members: defaultdict[str | None, list[tuple[Account, Sequence[Usage]]]] = defaultdict(list)
    for account in accounts:
        for key, spent in _shares(account, by).items():
            members[key].append((account, spent))
    groups = []
    for key, shares in by_key(members):
        tokens = add_up(usage.tokens for _, spent in shares for usage in spent)
        unrecorded = sum(account.tokens is None for account, _ in shares)
        group = Group(key=key, runs=len(shares), tokens=tokens.used, uncertain=tokens.uncertain, unrecorded=unrecorded)
        if prices is not None:
            group["cost"], group["unpriced"] = total_cost([cost_of(*share, prices) for share in shares])
        groups.append(group)
    return groups


def _shares(account: Account, by: RunKey) -> Mapping[str | None, Sequence[Usage]]:
    """Return each key that a run counts under, with the usage that counts there."""
    run = account.run
    if by == "model":
        return grouped(account.spent, lambda usage: usage.model) or {None: []}
    if by == "day" and account.spent:
        return grouped(account.spent, lambda usage: day(usage.time or run.started))
    keys = {
        "agent": run.agent,
        "project": account.project,
        "day": day(run.started),
        "status": run.status,
        "runtime": run.runtime,
    }
    return {keys[by]: account.spent}


def total_cost(costs: Sequence[float | None]) -> tuple[float | None, int]:
    """Return the sum of the known costs, and how many are unknown. If all are unknown, so is the sum."""
    known = [cost for cost in costs if cost is not None]
    total = round(sum(known), 10) if known or not costs else None
    return total, len(costs) - len(known)
