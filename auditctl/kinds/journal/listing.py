"""The filters, order and totals of `journal list`. They rest on results alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Literal, NamedTuple

from auditctl.config.globs import plain_host
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.charts import groups_table
from auditctl.kinds.journal.results import facts_of, run_key
from auditctl.kinds.journal.spending import Account, Grouping, groups, open_accounts
from auditctl.kinds.journal.view import moment, project_of
from auditctl.model.report import MATCH, UNSOUND, Report, Result, Verdict
from auditctl.model.views import Fields, Layout, Table
from auditctl.text.wording import count, listing, tally
from auditctl.validators.times import parse_time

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

    def match(self, result: Result) -> Literal["certain", "possible"] | None:
        """Say whether a result fits, or None if it is known not to. A damaged or unfinished journal might fit."""
        facts = facts_of(result)
        if result.verdict in UNSOUND:
            return "possible"
        if facts is None:
            is_kept = result.verdict is not Verdict.PASS or result.kind is None or result.has(rules.MISSING.code)
            return "possible" if is_kept else None
        invocation = facts["invocation"]["id"] if facts["invocation"] else None
        began = facts["first_record_at"]
        is_known = (
            (began is None or self._in_time(parse_time(began)))
            and _fits(self.agents, [facts["agent_name"], facts["agent_id"]])
            and _fits(self.statuses, [facts["status"]])
            and _fits([text.lower() for text in self.invocations], [invocation])
        )
        did_it = _fits(self.tools, facts["tools"]) and _fits(
            list(map(plain_host, self.hosts)), map(plain_host, facts["hosts"])
        )
        if is_known and did_it:
            return "possible" if began is None and (self.since, self.until) != (None, None) else "certain"
        may_fit = (is_known and facts["status"] == "incomplete") or result.has(rules.MISSING.code)
        return "possible" if may_fit else None

    def _in_time(self, began: int) -> bool:
        return (self.since is None or began >= self.since) and (self.until is None or began <= self.until)


def _fits(globs: Sequence[str], names: Iterable[str | None]) -> bool:
    return not globs or any(fnmatchcase(name, glob) for name in names if name for glob in globs)


def list_runs(report: Report, filters: Filters, by: Grouping | None) -> tuple[Report, Layout]:
    """Return the report of the results that fit, in order of time, and how to show it."""
    accounts = open_accounts(report.results)  # before the filter, so that a run's tokens do not depend on it
    results = sorted(report.results, key=_order_of_time)
    headline = None
    if filters != Filters():
        matches = [(result, match) for result in results if (match := filters.match(result))]
        counts = Counter(match for result, match in matches if not result.about_run)
        headline = f"{counts['certain']:,} {'matches' if counts['certain'] == 1 else 'match'}"
        if counts["possible"]:
            headline += f"; {counts['possible']:,} cannot be ruled out"
        results = [replace(result, facts={**result.facts, MATCH: match}) for result, match in matches]
    keys = dict.fromkeys(run_key(facts) for result in results if (facts := facts_of(result)))
    listed = [accounts[key] for key in keys if key in accounts]
    report = replace(report, results=tuple(results))
    if by is None:
        table = _runs_table(results, accounts, filters)
    else:
        report = replace(report, answers={"groups": groups(listed, by)})
        table = groups_table(report.answers["groups"], by)
    return report, Layout([table, _totals(listed, results, has_rows=by is None)], headline, terse=True)


def _order_of_time(result: Result) -> tuple[bool, int]:
    facts = facts_of(result)
    timestamp = facts["first_record_at"] if facts else None
    return timestamp is None, parse_time(timestamp) if timestamp else 0


def _runs_table(results: Sequence[Result], accounts: Mapping[str, Account], filters: Filters) -> Table:
    rows: list[list[str]] = []
    counted: set[str] = set()
    for result in results:
        facts = facts_of(result)
        if facts is None or not facts["agent_id"]:
            continue
        key = run_key(facts)
        rows.append(
            [
                moment(facts["first_record_at"])[:16] if facts["first_record_at"] else "-",
                project_of(result.path) or "",
                facts["agent_name"] or "-",
                key[:8],
                _status(result, facts),
                "copy" if key in counted else _own_tokens(accounts[key]),
                _how_it_fits(facts, filters),
            ]
        )
        counted.add(key)
    width = max((len(row[5]) for row in rows), default=0)
    for row in rows:
        row[5] = row[5].rjust(width)
    columns = ["Started (UTC)", "", "Agent", "Run", "Status", "Tokens", "Match"]
    if len({row[1] for row in rows}) > 1:  # in one column, so that a narrow terminal folds no other
        columns[2] = "Project/agent"
        for row in rows:
            row[2] = f"{row[1]}/{row[2]}"
    shown = [index for index, name in enumerate(columns) if name and any(row[index] for row in rows)]
    return Table("", [columns[index] for index in shown], [[row[index] for index in shown] for row in rows])


def _status(result: Result, facts: JournalFacts) -> str:
    if result.verdict in UNSOUND:
        return result.verdict.upper()
    return f"{facts['status']}{'' if result.verdict is Verdict.PASS else '!'}"


def _own_tokens(account: Account) -> str:
    if account.is_unrecorded and not account.spent:
        return "?"
    return f"{account.used:,}" + ("+" if account.uncertain or account.is_lower_bound else "")


def _how_it_fits(facts: JournalFacts, filters: Filters) -> str:
    if facts.get("match") == "possible":
        return "possible"
    tools = [tool for name, tool in facts["tools"].items() if filters.tools and _fits(filters.tools, [name])]
    fates = {
        "ran": any(tool["dispatched"] for tool in tools),
        "allowed": any(tool["allowed"] > tool["dispatched"] for tool in tools),
        "denied": any(tool["denied"] for tool in tools),
    }
    return ", ".join(fate for fate, holds in fates.items() if holds)


def _totals(accounts: Sequence[Account], results: Sequence[Result], has_rows: bool) -> Fields:
    statuses: Counter[str] = Counter()
    ran: Counter[str] = Counter()
    for account in accounts:
        facts = account.result.facts
        statuses[facts["status"] or "broken"] += 1
        ran.update({name: tool["dispatched"] for name, tool in facts["tools"].items() if tool["dispatched"]})
    unread = [
        result.path
        for result in results
        if result.verdict is not Verdict.PASS and not result.about_run and not result.facts.get("agent_id")
    ]
    has_findings = any(result.verdict is not Verdict.PASS and not result.about_run for result in results)
    which = "a run that is marked ! or INVALID does" if has_rows else "the verdict is"
    return Fields(
        [
            ("Runs", f"{len(accounts):,}: {tally(statuses)}" if accounts else "none fits"),
            ("Tokens", _total_tokens(accounts) if accounts else None),
            ("Tools run", listing(f"{name} ({times:,})" for name, times in ran.most_common())),
            (
                "Not counted",
                f"{count(len(unread), 'file')} with no run to read: {listing(unread, 3)}" if unread else None,
            ),
            ("Findings", f"--details shows why {which} not pass" if has_findings else None),
        ]
    )


def _total_tokens(accounts: Sequence[Account]) -> str:
    text = f"{sum(account.used for account in accounts):,} used"
    if uncertain := sum(account.uncertain for account in accounts):
        text += f", {uncertain:,} uncertain"
    if unrecorded := sum(account.is_unrecorded for account in accounts):
        text += f"; {count(unrecorded, 'run records', 'runs record')} no usage"
    if unfinished := sum(account.is_lower_bound for account in accounts):
        text += f"; a lower bound, as {count(unfinished, 'run is', 'runs are')} unfinished or broken"
    if invalid := sum(account.result.verdict is Verdict.INVALID for account in accounts):
        text += f"; it includes {count(invalid, 'invalid journal')}"
    return text
