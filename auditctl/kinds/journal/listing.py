"""Which runs touched this, and at what cost: filters, order and totals. It uses Results alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from auditctl.config.context import Json
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.view import moment
from auditctl.model.report import Result, Verdict
from auditctl.model.views import Block, Fields, Table
from auditctl.validators.times import parse_time
from auditctl.wording import count, listing, tally


class Filters(NamedTuple):
    """Times are in nanoseconds. A run fits a filter of several values if it fits any of them."""

    since: int | None = None
    until: int | None = None
    agents: Sequence[str] = ()
    tools: Sequence[str] = ()
    hosts: Sequence[str] = ()
    statuses: Sequence[str] = ()
    invocations: Sequence[str] = ()

    def keeps(self, result: Result) -> bool:
        """What cannot be known not to fit is never dropped."""
        if result.verdict in (Verdict.INVALID, Verdict.UNREADABLE) or result.has(rules.MISSING.code):
            return True
        if result.kind != "journal":
            return result.verdict is not Verdict.PASS or result.kind is None or self == Filters()
        facts = result.facts
        unfinished = facts["status"] == "incomplete"
        return (
            self._in_time(facts["first_record_at"])
            and _fits(self.agents, [facts["agent_name"] or "", facts["agent_id"]])
            and (unfinished or _fits(self.tools, list(facts["tools"])))
            and (unfinished or _fits([glob.lower() for glob in self.hosts], list(facts["hosts"])))
            and _fits(self.statuses, [facts["status"]])
            and _fits([text.lower() for text in self.invocations], [(facts["invocation"] or {}).get("id", "")])
        )

    def _in_time(self, timestamp: str | None) -> bool:
        if timestamp is None:
            return True
        began = parse_time(timestamp)
        return (self.since is None or began >= self.since) and (self.until is None or began <= self.until)


def _fits(globs: Sequence[str], names: list[str]) -> bool:
    return not globs or any(fnmatchcase(name, glob) for name in names if name for glob in globs)


def in_order_of_time(results: Sequence[Result]) -> list[Result]:
    """Those without a time come last, in the order that they had."""

    def order(result: Result) -> tuple[bool, int]:
        timestamp = result.facts.get("first_record_at") if result.kind == "journal" else None
        return timestamp is None, parse_time(timestamp) if timestamp else 0

    return sorted(results, key=order)


def overview(results: Sequence[Result]) -> list[Block]:
    journals = [result for result in results if result.kind == "journal" and result.facts.get("agent_id")]
    if not journals:
        return [Fields([("Runs", "none fits")])]
    # Two copies of one journal are one run.
    runs = list({(result.facts["agent_id"], result.facts["run_id"]): result.facts for result in journals}.values())
    roots = [facts for facts in runs if not facts["budget_root"]]
    used, uncertain = (
        sum(facts["tokens"][name] for facts in roots if facts["tokens"]) for name in ("used", "uncertain")
    )
    unrecorded = sum(facts["tokens"] is None for facts in roots)
    tokens = f"{used:,} used" + (f", {uncertain:,} uncertain" if uncertain else "")
    tokens += f"; {count(unrecorded, 'run records', 'runs record')} none" if unrecorded else ""
    tokens += "; a child's (*) are counted in its root's" if len(roots) < len(runs) else ""
    ran: Counter[str] = Counter()
    for facts in runs:
        ran.update({name: tool["dispatched"] for name, tool in facts["tools"].items() if tool["dispatched"]})
    totals = [
        ("Runs", f"{len(runs):,}: {tally(Counter(facts['status'] or 'broken' for facts in runs))}"),
        ("Tokens", tokens),
        ("Tools run", listing(f"{name} ({times:,})" for name, times in ran.most_common())),
    ]
    columns = ("Started (UTC)", "Run", "Agent", "Verdict", "Status", "Tokens")
    rows = [_row(result, result.facts) for result in journals]
    width = max(len(row[-1]) for row in rows)
    return [Table("", columns, [(*row[:-1], row[-1].rjust(width)) for row in rows]), Fields(totals)]


def _row(result: Result, facts: Json) -> tuple[str, ...]:
    tokens = f"{facts['tokens']['used']:,}" if facts["tokens"] else "-"
    return (
        moment(facts["first_record_at"]) if facts["first_record_at"] else "-",
        (facts["run_id"] or facts["agent_id"])[:8],
        facts["agent_name"] or facts["agent_id"][:8],
        result.verdict,
        facts["status"] or "broken",
        tokens + ("*" if facts["budget_root"] else " "),
    )
