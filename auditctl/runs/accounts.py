"""Counts each run, token and call once, across parents, children and copies."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b

import orjson

from auditctl.runs.model import Call, Recorded, Run, Tokens, Usage, add_up, grouped
from auditctl.runs.projects import project_names
from auditctl.validators import times


@dataclass(slots=True, eq=False)
class Account:
    """One run, however many files record it, with the tokens that it spent itself."""

    copies: list[Recorded]  # the best comes first: a sound one, and then the longest
    project: str | None = None
    spent: list[Usage] = field(default_factory=list)

    @property
    def run(self) -> Run:
        """The run as its best copy has it."""
        return self.copies[0].run

    @property
    def tokens(self) -> Tokens | None:
        """What the run spent itself, or None if no inspected file records that."""
        if self.run.total is None and not self.spent:
            return None
        return add_up(usage.tokens for usage in self.spent)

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


def condensed(run: Run, keep_arguments: bool, counts_only: bool) -> Run:
    """Return a run as it is kept among thousands: with its usage summed by day, and arguments as their digests."""
    usage = run.usage
    if usage:
        summable = grouped(
            (one for one in usage if one.id is None), lambda one: (one.spender, one.model, day(one.time))
        )
        sums = [group[0]._replace(tokens=add_up(one.tokens for one in group)) for group in summable.values()]
        usage = (*sums, *(one for one in usage if one.id is not None))
    calls = run.calls
    if counts_only:
        calls = tuple(map(_countable, calls))
    elif not keep_arguments and not all(isinstance(call.arguments, bytes) for call in calls):
        calls = tuple(call._replace(arguments=digest_of(call.arguments)) for call in calls)
    return run._replace(
        usage=usage, calls=calls, children=tuple(run.children), models=tuple(run.models), unlisted=(), denials=()
    )


def _countable(call: Call) -> Call:
    """Keep only what it takes to count a call, and to know its copies."""
    fate = call.access, call.outcome, call.denied_by
    return Call(
        None, None, call.id, call.tool, *fate, role=call.role, ran_as=call.ran_as, arguments=digest_of(call.arguments)
    )


def digest_of(arguments: object) -> bytes:
    """Return a short stand-in for a call's arguments, by which its copies are known."""
    if isinstance(arguments, bytes):
        return arguments
    try:
        data = orjson.dumps(arguments, option=orjson.OPT_SORT_KEYS)
    except TypeError:  # a lone surrogate or a very long integer
        data = ascii(arguments).encode()
    return blake2b(data, digest_size=12).digest()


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
    for account in accounts:
        if account.run.agent is None and (agent := called.get(account.run.key)):  # only its parent may know its name
            account.copies = [Recorded(run._replace(agent=agent), result) for run, result in account.copies]
        folder = account.run.folder
        account.project = account.run.project if folder is None else names[folder]
    for family in grouped(accounts, lambda account: account.run.runtime).values():
        _charge({account.run.key: account for account in family})
    return accounts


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
        if account.run.usage is None and not account.spent:
            _charge_by_total(account, accounts)


def _charge_by_total(account: Account, accounts: Mapping[str, Account]) -> None:
    """Charge a run that no file itemises with its own total, less those of its inspected children."""
    run = account.run
    keeper = accounts.get(run.usage_kept_by or "")
    if run.total is None or (keeper and keeper.run.usage is not None):
        return
    children = [accounts[key].run for key in {child.id or "" for child in run.children} if key in accounts]
    account.spent.append(Usage(run.total.less(add_up(child.total for child in children if child.total)), None))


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
