"""The filters, order and totals of `journal list`. They rest on results alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from auditctl.config.globs import plain_host
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.facts import facts_of
from auditctl.kinds.journal.view import moment
from auditctl.model.report import Result, Verdict
from auditctl.model.views import Block, Fields, Table
from auditctl.validators.times import parse_time
from auditctl.wording import count, listing, tally

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts


class Filters(NamedTuple):
    """The filters of `journal list`, with times in nanoseconds. A filter with several values takes any of them."""

    since: int | None = None
    until: int | None = None
    agents: Sequence[str] = ()
    tools: Sequence[str] = ()
    hosts: Sequence[str] = ()
    statuses: Sequence[str] = ()
    invocations: Sequence[str] = ()

    def keeps(self, result: Result) -> bool:
        """Whether to list a result. A damaged or unfinished journal is kept, because it might fit."""
        if result.verdict in (Verdict.INVALID, Verdict.UNREADABLE) or result.has(rules.MISSING.code):
            return True
        facts = facts_of(result)
        if facts is None:
            return result.verdict is not Verdict.PASS or result.kind is None or self == Filters()
        unfinished = facts["status"] == "incomplete"
        invocation = facts["invocation"]["id"] if facts["invocation"] else None
        return (
            self._in_time(facts["first_record_at"])
            and _fits(self.agents, [facts["agent_name"], facts["agent_id"]])
            and (unfinished or _fits(self.tools, facts["tools"]))
            and (unfinished or _fits(list(map(plain_host, self.hosts)), map(plain_host, facts["hosts"])))
            and _fits(self.statuses, [facts["status"]])
            and _fits([text.lower() for text in self.invocations], [invocation])
        )

    def _in_time(self, timestamp: str | None) -> bool:
        if timestamp is None:
            return True
        began = parse_time(timestamp)
        return (self.since is None or began >= self.since) and (self.until is None or began <= self.until)


def _fits(globs: Sequence[str], names: Iterable[str | None]) -> bool:
    return not globs or any(fnmatchcase(name, glob) for name in names if name for glob in globs)


def in_order_of_time(results: Sequence[Result]) -> list[Result]:
    """Sort results by the time of their first record. Those without one come last, in the order they had."""

    def order(result: Result) -> tuple[bool, int]:
        facts = facts_of(result)
        timestamp = facts["first_record_at"] if facts else None
        return timestamp is None, parse_time(timestamp) if timestamp else 0

    return sorted(results, key=order)


def overview(results: Sequence[Result]) -> list[Block]:
    """Return a table with a row for each journal, and the totals under it."""
    journals = [(result, facts) for result in results if (facts := facts_of(result)) and facts["agent_id"]]
    if not journals:
        return [Fields([("Runs", "none fits")])]
    # Two copies of one journal are one run.
    runs = list({(facts["agent_id"], facts["run_id"]): facts for _, facts in journals}.values())
    ran: Counter[str] = Counter()
    for run in runs:
        ran.update({name: tool["dispatched"] for name, tool in run["tools"].items() if tool["dispatched"]})
    totals = [
        ("Runs", f"{len(runs):,}: {tally(Counter(run['status'] or 'broken' for run in runs))}"),
        ("Tokens", _total_tokens(runs)),
        ("Tools run", listing(f"{name} ({times:,})" for name, times in ran.most_common())),
    ]
    columns = ("Started (UTC)", "Run", "Agent", "Verdict", "Status", "Tokens")
    rows = [_row(result, facts) for result, facts in journals]
    width = max(len(row[-1]) for row in rows)
    return [Table("", columns, [(*row[:-1], row[-1].rjust(width)) for row in rows]), Fields(totals)]


def _total_tokens(runs: list[JournalFacts]) -> str:
    roots = [run for run in runs if not run["budget_root"]]
    recorded = [run["tokens"] for run in roots if run["tokens"]]
    text = f"{sum(tokens['used'] for tokens in recorded):,} used"
    if uncertain := sum(tokens["uncertain"] for tokens in recorded):
        text += f", {uncertain:,} uncertain"
    if len(recorded) < len(roots):
        text += f"; {count(len(roots) - len(recorded), 'run records', 'runs record')} none"
    if len(roots) < len(runs):
        text += "; a child's (*) are counted in its root's"
    return text


def _row(result: Result, facts: JournalFacts) -> tuple[str, ...]:
    agent_id = facts["agent_id"] or ""
    tokens = f"{facts['tokens']['used']:,}" if facts["tokens"] else "-"
    return (
        moment(facts["first_record_at"]) if facts["first_record_at"] else "-",
        (facts["run_id"] or agent_id)[:8],
        facts["agent_name"] or agent_id[:8],
        result.verdict,
        facts["status"] or "broken",
        tokens + ("*" if facts["budget_root"] else " "),
    )
