"""Works out what each run spent itself, so that no token is counted twice across parents, children and copies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, cast

from auditctl.config.globs import plain_host
from auditctl.kinds.journal.results import facts_of, run_key
from auditctl.kinds.journal.view import project_of
from auditctl.model.report import Result, Verdict
from auditctl.validators.pointers import Json

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts


Spent = dict[str | None, tuple[int, int]]  # by model, the used and the uncertain tokens


class Grouping(StrEnum):
    """What `journal list --by` can group runs by."""

    AGENT = "agent"
    PROJECT = "project"
    MODEL = "model"
    DAY = "day"
    STATUS = "status"
    TOOL = "tool"
    HOST = "host"


@dataclass(slots=True)
class Account:
    """One run, however many copies of its journal there are, with its own tokens."""

    result: Result  # of the best copy
    spent: Spent = field(default_factory=dict)
    is_unrecorded: bool = False
    is_lower_bound: bool = False  # the ledger that it is counted in is unfinished, or a journal is broken

    @property
    def used(self) -> int:
        """The tokens that the run used itself."""
        return sum(used for used, _ in self.spent.values())

    @property
    def uncertain(self) -> int:
        """The tokens that were reserved for its calls which reported no usage."""
        return sum(uncertain for _, uncertain in self.spent.values())

    def charge(self, model: str | None, used: int, uncertain: int) -> None:
        """Add to what the run spent on a model."""
        before = self.spent.get(model, (0, 0))
        self.spent[model] = before[0] + used, before[1] + uncertain


def _facts(account: Account) -> JournalFacts:
    return cast("JournalFacts", account.result.facts)


def open_accounts(results: Iterable[Result]) -> dict[str, Account]:
    """Return the account of each run among the results, by its `run_key`."""
    accounts: dict[str, Account] = {}
    for result in results:
        facts = facts_of(result)
        if facts and facts["agent_id"]:
            known = accounts.get(run_key(facts))
            if known is None or _merit(result) > _merit(known.result):
                accounts[run_key(facts)] = Account(result)
    in_a_ledger: set[str] = set()
    for key, account in accounts.items():
        facts = _facts(account)
        account.is_unrecorded = facts["tokens"] is None
        account.is_lower_bound = facts["status"] in (None, "incomplete")
        if facts.get("spending") is not None:
            in_a_ledger.add(key)
            for share in facts["spending"] or ():
                owner = share["run_id"] if share["run_id"] in accounts else key
                accounts[owner or key].charge(share["model"], share["used"], share["uncertain"])
    for key, account in accounts.items():
        if key not in in_a_ledger and not account.spent:
            _charge_without_ledger(account, accounts, in_a_ledger)
    return accounts


def _merit(result: Result) -> tuple[bool, int]:
    return result.verdict is not Verdict.INVALID, result.facts["records"]


def _charge_without_ledger(account: Account, accounts: Mapping[str, Account], ledgers: set[str]) -> None:
    """Charge a run that no ledger names with its own figure, less those of its inspected children."""
    facts = _facts(account)
    root, tokens = facts["budget_root"], facts["tokens"]
    if tokens is None or (root and root["run_id"] in ledgers):
        return
    used, uncertain = tokens["used"], tokens["uncertain"]
    for run_id in {child["run_id"] for child in facts["children"]} & accounts.keys():
        if theirs := _facts(accounts[run_id])["tokens"]:
            used, uncertain = used - theirs["used"], uncertain - theirs["uncertain"]
    account.charge(None, max(used, 0), max(uncertain, 0))


def groups(accounts: Iterable[Account], by: Grouping) -> list[Json]:
    """Add up runs by a key. The groups are sorted by key, with that of the runs which have none last."""
    found: dict[str | None, Json] = {}
    counts_calls = by in (Grouping.TOOL, Grouping.HOST)
    for account in accounts:
        for key, (first, second) in _amounts(account, by).items():
            if counts_calls:
                group = found.setdefault(key, {"key": key, "runs": 0, **dict.fromkeys(_TOKEN_MEMBERS), "calls": 0})
                group["calls"] += first
            else:
                group = found.setdefault(key, {"key": key, "runs": 0, **dict.fromkeys(_TOKEN_MEMBERS, 0)})
                group["tokens"] += first
                group["uncertain"] += second
                group["unrecorded"] += account.is_unrecorded
            group["runs"] += 1
    return [found[key] for key in sorted(found, key=lambda key: (key is None, key or ""))]


_TOKEN_MEMBERS = ("tokens", "uncertain", "unrecorded")


def _amounts(account: Account, by: Grouping) -> Spent:
    """Return a run's keys, each with its used and uncertain tokens, or with its number of calls."""
    facts = _facts(account)
    if by is Grouping.TOOL:
        return {name: (tool["dispatched"], 0) for name, tool in facts["tools"].items() if tool["dispatched"]}
    if by is Grouping.HOST:
        hosts: Counter[str] = Counter()
        for host, requests in facts["hosts"].items():
            hosts[plain_host(host)] += requests
        return {host: (requests, 0) for host, requests in hosts.items()}
    if by is Grouping.MODEL:
        return account.spent or {None: (0, 0)}
    keys = {
        Grouping.AGENT: facts["agent_name"],
        Grouping.PROJECT: project_of(account.result.path),
        Grouping.DAY: facts["first_record_at"] and facts["first_record_at"][:10],
        Grouping.STATUS: facts["status"],
    }
    return {keys[by]: (account.used, account.uncertain)}
