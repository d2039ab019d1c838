"""Who did what, and who allowed it? The answer is the ledger of every call of every run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, cast

from auditctl.config.globs import plain_host
from auditctl.config.needs import Keep
from auditctl.config.options import Options
from auditctl.effects.model import ON_FILES
from auditctl.inspection.plans import Observer
from auditctl.inspection.whole import Inspection
from auditctl.model.report import UNSOUND, Result, Verdict
from auditctl.queries.drawing import drawn_runs
from auditctl.queries.filters import CallFilters, Window
from auditctl.queries.inspect import paths_for_runs, settings_for_runs
from auditctl.queries.ledger import Ledger, counts_in_any_answer
from auditctl.queries.matching import Deeds, all_of, fits, match_if, match_recorded
from auditctl.runs.accounts import Account, day, distinct_calls, order_of_time
from auditctl.runs.grouping import by_key
from auditctl.runs.model import Aspect, Call, Recorded, Run
from auditctl.runs.rows import DRAWN_TERMS, MOST_CALLS_DRAWN, CallRow, CallTotals, Group, Match, call_members, origin
from auditctl.runs.story import count_unseen
from auditctl.runs.terms import call_terms

CallKey = Literal["tool", "host", "program", "approver", "agent", "project", "day", "does", "file"]


class Entry(NamedTuple):
    """A call that the filters keep, with the run and file under which it counts. Without filters, it has no match."""

    account: Account
    copy: Recorded
    call: Call
    match: Match | None


class Selection:
    """The calls of a ledger that fit some filters."""

    def __init__(self, ledger: Ledger, filters: CallFilters) -> None:
        self.ledger, self._filters = ledger, filters
        self.is_filtered = filters != CallFilters()
        self._deeds = Deeds(filters.does, filters.files, filters.hosts, filters.commands, filters.risks)
        self.wanted = {account: match for account in ledger.accounts if (match := ledger.match_run(account))}

    @cached_property
    def entries(self) -> list[Entry]:
        """Each call that fits, once, in order of time."""
        every = distinct_calls(self.ledger.accounts)
        if self.is_filtered:
            entries = [Entry(*one, match) for one in every if (match := self.match(*one))]
        else:
            entries = [Entry(*one, None) for one in every]
        return sorted(entries, key=lambda entry: (order_of_time(entry.call.time), entry.copy.result.path))

    def match(self, account: Account, copy: Recorded, call: Call) -> Match | None:
        """Say how a call fits all the filters."""
        run, filters, window = copy.run, self._filters, self.ledger.window
        first, last = (call.time, call.time) if call.time else (run.started, run.ended)
        if account not in self.wanted or not window.overlaps(first, last):
            return None
        if (filters.denied and call.is_allowed) or not fits(filters.tools, (call.tool, *call.tool_names)):
            return None
        if (filters.unapproved or filters.approvers) and not call.is_allowed:
            return None
        matches = [self.wanted[account], self._deeds.match(call, run)]
        if window != Window():
            matches.append(match_if(call.time, True))
        if filters.writes:
            matches.append(match_if(call.access == "write", call.access == "unknown"))
        if filters.unapproved:
            matches.append(match_if(call.approver is None))
        if filters.approvers:
            matches.append(match_recorded(filters.approvers, [call.approver], Aspect.APPROVERS, run))
        if filters.branches:
            matches.append(match_recorded(filters.branches, [call.branch], Aspect.BRANCHES, run))
        return all_of(matches)

    @cached_property
    def _unfinished(self) -> list[Recorded]:
        copies = (copy for account in self.ledger.accounts for copy in account.copies)
        return [copy for copy in copies if not copy.run.is_whole and self.may_reach(copy.run)]

    def may_reach(self, run: Run) -> bool:
        """Whether a run's times allow it a call in the window. One that the runtime holds may be making one now."""
        return self.ledger.window.overlaps(run.started, run.latest)

    def results(self, also: Iterable[str] = ()) -> list[Result]:
        """Return the results of the files that may hold a matching call, which decide the verdict, and of these."""
        if not self.is_filtered:
            return list(self.ledger.inspection.results)
        paths = {*also, *(entry.copy.result.path for entry in self.entries)}
        paths.update(copy.result.path for copy in self._unfinished)
        for account in self.wanted:  # a copy holds its calls too, though they are listed under another
            for copy in account.copies:
                if copy.result.path not in paths and any(self.match(account, copy, call) for call in copy.run.calls):
                    paths.add(copy.result.path)
        return [one for one in self.ledger.inspection.results if one.path in paths or self._is_in_doubt(one)]

    def _is_in_doubt(self, result: Result) -> bool:
        """Whether a file might lack a matching call because it is not sound, or says something of the whole answer."""
        if result.verdict in UNSOUND or result.about_all or counts_in_any_answer(result):
            return True
        runs = self.ledger.inspection.runs.get(result.path)
        if runs is None:
            return result.verdict is not Verdict.PASS
        return result.verdict is Verdict.UNPROVEN and any(map(self.may_reach, runs))

    def totals(self) -> CallTotals:
        """Count the calls, and what the records do not show."""
        runs = [account.run for account in self.wanted if self.may_reach(account.run)]
        unread = sum(len(self.ledger.families.unread_children(run)) for run in runs if run.children)
        return {
            "calls": len(self.entries),
            "runs": len({entry.account for entry in self.entries}),
            "incomplete": len({copy.run.key for copy in self._unfinished}),
            "unseen": count_unseen((entry.call for entry in self.entries), unread),
        }


def list_calls(
    paths: Sequence[str],
    options: Options,
    observer: Observer,
    filters: CallFilters,
    by: CallKey | None = None,
    for_page: bool = False,
) -> Inspection:
    """Answer with `calls`, their `totals`, and `groups` if they are to be counted by a key."""
    context = settings_for_runs(options, Keep.WORDS if filters.commands else Keep.EFFECTS)
    selection = Selection(Ledger(paths_for_runs(paths, options), context, observer, filters), filters)
    rows = [call_row(entry, options.show_arguments) for entry in selection.entries]
    answers: dict[str, Any] = {"calls": rows, "totals": selection.totals()}
    if by:
        counts = Counter(key for entry in selection.entries for key in _keys(entry, by) or [None])
        answers["groups"] = [Group(key=key, calls=number) for key, number in by_key(counts)]
    if for_page:
        latest = selection.entries[-MOST_CALLS_DRAWN:]
        accounts = dict.fromkeys(entry.account for entry in latest)
        answers |= drawn_runs(selection.ledger.accounts, accounts, (), are_rows=False)
        answers[DRAWN_TERMS] = [call_terms(entry.call, entry.copy.run) for entry in latest]
    return selection.ledger.answer(selection.results(), answers)


def call_row(entry: Entry, with_arguments: bool) -> CallRow:
    """Return a call as the report gives it."""
    members = {
        **origin(entry.copy, entry.account.project),
        **call_members(entry.call, with_arguments),
        "approver_recorded": Aspect.APPROVERS in entry.copy.run.recorded,
        "branch": entry.call.branch,
    }
    if entry.match:
        members["match"] = entry.match
    return cast(CallRow, members)


def _keys(entry: Entry, by: CallKey) -> Iterable[str | None]:
    account, copy, call, _ = entry
    match by:
        case "host":
            return {plain_host(request.host) for request in call.requests if request.host}
        case "program":
            return call.action.programs
        case "does":
            return {effect.does.value for effect in call.action.effects}
        case "file":
            return call.action.targets(*ON_FILES)
        case "day":
            return [day(call.time)]
    return [{"tool": call.tool, "approver": call.approver, "agent": copy.run.agent, "project": account.project}[by]]
