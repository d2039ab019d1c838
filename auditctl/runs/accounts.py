"""Counts each run, token and call once, across parents, children and copies."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

import orjson

from auditctl.runs.families import Families
from auditctl.runs.model import STATUSES, Aspect, Call, Rate, Recorded, Run, Tokens, Usage, add_up, grouped
from auditctl.runs.projects import project_names
from auditctl.runs.sums import spans_above
from auditctl.validators import times


@dataclass(eq=False)
class Account:
    """One run, however many files record it, with the tokens that it spent itself."""

    copies: list[Recorded]  # the best comes first: a sound one, and then the longest
    project: str | None = None
    spent: list[Usage] = field(default_factory=list)

    run: Run = field(init=False)  # as its best copy has it, with the span and the end of all its parts

    def __post_init__(self) -> None:
        best = self.copies[0]
        parts = {copy.run.part: copy.run for copy in reversed(self.copies) if copy.is_sound == best.is_sound}
        self.run = _joined(best.run, list(parts.values())) if len(parts) > 1 else best.run

    @property
    def best(self) -> Recorded:
        """The run, with the result of its best copy."""
        return Recorded(self.run, self.copies[0].result)

    @cached_property
    def tokens(self) -> Tokens | None:
        """What the run spent itself, or None if no inspected file records that."""
        if self.run.total is None and not self.spent:
            return None
        return add_up([usage.tokens for usage in self.spent])

    @property
    def is_lower_bound(self) -> bool:
        """Whether the run may have spent more, because its record is unfinished, broken or without a total."""
        return self.run.status in (None, "incomplete") or self.run.total is None

    @property
    def models(self) -> list[str]:
        """The models that the run called itself. Its file may name those of its descendants too."""
        itemised = {usage.model for usage in self.run.usage or () if usage.spender}
        return sorted({*self.run.models} - itemised | {usage.model for usage in self.spent if usage.model})


def order_of_time(time: str | None) -> tuple[bool, int]:
    """Return the key that sorts recorded times, with unknown ones last."""
    return time is None, times.parse_time(time) if time else 0


def _joined(best: Run, parts: list[Run]) -> Run:
    """Return a run that goes on over several files as one. Its calls and its usage stay with each file."""
    parts.sort(key=lambda part: order_of_time(part.started))
    last = max(parts, key=lambda part: (part.ended is not None, order_of_time(part.ended)))
    doubts = [part.status for part in parts if part.status in ("unknown_effects", "incomplete")]

    def of_all(member: str) -> list[Any]:
        return list(dict.fromkeys(item for part in parts for item in getattr(part, member)))

    return best._replace(
        started=parts[0].started,
        ended=last.ended,
        status=max(doubts, key=STATUSES.index, default=last.status),
        has_ended=all(part.has_ended for part in parts),
        agent=last.agent or best.agent,
        branch=last.branch or best.branch,
        total=best.total or next((part.total for part in parts if part.total), None),
        models=sorted(of_all("models")),
        modes=of_all("modes"),
        branches=of_all("branches"),
        pull_requests=of_all("pull_requests"),
        children=of_all("children"),
    )


def serialised(arguments: object) -> bytes:
    """Return a call's arguments as bytes that are the same for equal arguments."""
    try:
        return orjson.dumps(arguments, option=orjson.OPT_SORT_KEYS)
    except TypeError:  # a lone surrogate or a very long integer
        return ascii(arguments).encode()


def digest_of(arguments: object, *, is_serialised: bool = False) -> bytes:
    """Return a short stand-in for a call's arguments, by which its copies are known. That of a digest is itself."""
    if isinstance(arguments, bytes):
        return sha256(arguments).digest()[:12] if is_serialised else arguments
    return sha256(serialised(arguments)).digest()[:12]


def day(time: str | None) -> str | None:
    """Return the date of a recorded time, in UTC."""
    if time is None or time.endswith("Z"):
        return time and time[:10]
    return times.iso(times.parse_time(time))[:10]


def open_accounts(recorded: Iterable[Recorded]) -> list[Account]:
    """Return the account of each run, in order of its start and then of its path."""
    copies = grouped(recorded, lambda one: (one.run.runtime, one.run.key))
    accounts = [Account(sorted(group, key=_merit)) for group in copies.values()]
    accounts.sort(key=lambda account: (order_of_time(account.run.started), account.copies[0].result.path))
    names = project_names({account.run.folder for account in accounts if account.run.folder is not None})
    called = {child.id: child.agent for account in accounts for child in account.run.children}
    parents = Families(account.run for account in accounts).parents if called else {}
    for account in accounts:
        run = account.run  # only its parent may know its name, or that it is its child
        known = {"agent": run.agent or called.get(run.key), "parent": run.parent or parents.get(run.key)}
        if (known["agent"], known["parent"]) != (run.agent, run.parent):
            _amend(account, **known, is_child=run.is_child or known["parent"] is not None)
        folder = account.run.folder
        account.project = account.run.project if folder is None else names[folder]
    for family in grouped(accounts, lambda account: account.run.runtime).values():
        _charge({account.run.key: account for account in family})
    _share_approvals(accounts)
    return accounts


def _amend(account: Account, **members: Any) -> None:
    account.run = account.run._replace(**members)
    account.copies = [Recorded(run._replace(**members), result) for run, result in account.copies]


def _share_approvals(accounts: Collection[Account]) -> None:
    """Log events say who approved a call. If another file has that call in full, it is counted there, with that."""
    logs = [copy.run for account in accounts for copy in account.copies if copy.run.is_telemetry and copy.is_sound]
    logged = {call.id: call for run in logs for call in run.calls if call.id}
    if not logged:
        return
    runs = (copy.run for account in accounts for copy in account.copies)
    in_full = logged.keys() & {call.id for run in runs if not run.is_telemetry for call in run.calls}

    def amended(run: Run) -> Run:
        if run.is_telemetry:
            return run._replace(calls=[call for call in run.calls if call.id not in in_full])
        if in_full.isdisjoint(call.id for call in run.calls):
            return run
        calls = [
            one._replace(approver=logged[one.id].approver) if one.id in in_full and one.is_allowed else one
            for one in run.calls
        ]
        return run._replace(calls=calls, recorded={*run.recorded, Aspect.APPROVERS})

    for account in accounts:
        account.copies = [Recorded(amended(run), result) for run, result in account.copies]


def _merit(copy: Recorded) -> tuple[bool, bool, int, int, str]:
    run = copy.run
    return (
        not copy.is_sound,
        not _has_usage_ids(run),
        -(run.total.used if run.total else 0),
        -run.records,
        copy.result.path,
    )


def _has_usage_ids(run: Run) -> bool:
    return any(usage.id for usage in run.usage or ())


def _charge(accounts: Mapping[str, Account]) -> None:
    """Give each usage to the run that spent it. What names no inspected run stays with the file that has it."""
    seen: set[str | None] = set()
    for account in sorted(accounts.values(), key=lambda account: not account.copies[0].is_sound):
        best = account.copies[0]
        further = (copy.run.usage or () for copy in account.copies[1:] if copy.is_sound and _has_usage_ids(best.run))
        for usage in (*(best.run.usage or ()), *(usage for listed in further for usage in listed if usage.id)):
            if usage.id is None or usage.id not in seen:
                seen.add(usage.id)
                accounts.get(usage.spender or "", account).spent.append(usage)
    for account in accounts.values():
        if len(account.copies) > 1 and account.run.span_parents:
            parents = {span: parent for copy in account.copies for span, parent in copy.run.span_parents.items()}
            above = spans_above((usage.id or "" for usage in account.spent), parents)
            account.spent = [usage for usage in account.spent if usage.id not in above]
        if account.run.usage is None and not account.spent:
            _charge_by_total(account, accounts)


def _charge_by_total(account: Account, accounts: Mapping[str, Account]) -> None:
    """Charge a run that no file itemises with its own total, less those of its inspected children."""
    run = account.run
    keeper = accounts.get(run.usage_kept_by or "")
    if run.total is None or (keeper and keeper.run.usage is not None):
        return
    children = [accounts[key].run for key in {child.id or "" for child in run.children} if key in accounts]
    account.spent.append(
        Usage(run.total.less(add_up(child.total for child in children if child.total)), rate=Rate(largest_input=0))
    )


def own_calls(accounts: Collection[Account]) -> dict[Account, list[Call]]:
    """Return the calls that count for each run. An invalid copy adds none to a sound one."""
    calls: dict[Account, list[Call]] = {account: [] for account in accounts}
    for account, copy, call in distinct_calls(accounts):
        if copy is account.copies[0] or copy.is_sound or not account.copies[0].is_sound:
            calls[account].append(call)
    for account, own in calls.items():
        if len(account.copies) > 1 and all(call.time for call in own):
            own.sort(key=lambda call: order_of_time(call.time))
    return calls


def distinct_calls(accounts: Collection[Account]) -> Iterator[tuple[Account, Recorded, Call]]:
    """Yield each call once, with the run and the copy under which it counts. Sound copies have the first claim."""
    copies = [(account, copy) for account in accounts for copy in account.copies]
    listed: dict[object, int] = {}
    for account, copy in sorted(copies, key=lambda pair: not pair[1].is_sound):
        if len(account.copies) == 1 and not copy.run.has_global_ids:
            yield from ((account, copy, call) for call in copy.run.calls)
            continue
        occurrences: dict[object, int] = {}  # a run may use one id twice
        for call in copy.run.calls:
            scope = copy.run.runtime if copy.run.has_global_ids and call.id else account
            identity = scope, call.id, call.tool, digest_of(call.arguments)
            number = occurrences[identity] = occurrences.get(identity, 0) + 1
            if number > listed.get(identity, 0):
                listed[identity] = number
                yield account, copy, call
