"""Which runs were there, and at what cost? A run is listed unless it is known not to fit the filters."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from auditctl.config.context import Context
from auditctl.config.needs import Keep
from auditctl.config.options import Options
from auditctl.inspection.plans import Observer
from auditctl.inspection.whole import Inspection
from auditctl.kinds.registry import require_rule
from auditctl.model.report import MATCH, UNSOUND, Result, Verdict
from auditctl.model.views import MOST_IN_FULL
from auditctl.queries.drawing import drawn_runs
from auditctl.queries.filters import RunFilters, Window
from auditctl.queries.inspect import paths_for_runs, settings_for_runs
from auditctl.queries.ledger import Ledger, counts_in_any_answer
from auditctl.queries.matching import Deeds, all_of, any_of, fits, match_if, match_recorded
from auditctl.runs.accounts import Account, order_of_time, own_calls
from auditctl.runs.grouping import RunKey, group_by_calls, group_by_tokens, tools_run, total_cost
from auditctl.runs.model import Aspect, Call, Recorded, Run, add_up
from auditctl.runs.prices import Prices, cost_of, load_prices
from auditctl.runs.risks import mode_risk
from auditctl.runs.rows import Match, RunRow, RunTotals, count_calls, origin
from auditctl.runs.story import Storyteller


class ListedRun(NamedTuple):
    """A run that the filters keep, with its calls counted once. Without filters, it has no match."""

    account: Account
    calls: Sequence[Call]
    match: Match | None


class RunsQuestion(NamedTuple):
    """Which runs to list, and by which key to add them up. A page also draws the calls of each."""

    filters: RunFilters = RunFilters()
    by: RunKey | None = None
    for_page: bool = False
    with_stories: bool = False

    @property
    def keep(self) -> Keep:
        """How much of each call the answer rests on."""
        needs_effects = self.for_page or self.with_stories or self.by == "host" or any(_deeds(self.filters))
        return Keep.EFFECTS if needs_effects else Keep.COUNTS


def list_runs(paths: Sequence[str], options: Options, observer: Observer, question: RunsQuestion) -> Inspection:
    """Answer with `runs`, their `totals`, and `groups` if they are to be added up by a key."""
    return answer_runs(paths_for_runs(paths, options), settings_for_runs(options, question.keep), observer, question)


def answer_runs(paths: Sequence[str], context: Context, observer: Observer, question: RunsQuestion) -> Inspection:
    """Answer likewise, under a context that keeps the runs."""
    filters, by = question.filters, question.by
    for code in filters.causes:
        require_rule(code)
    if filters.causes:
        context = context.needing(looks_for_secrets=True)
    prices = None if context.options.prices is None else load_prices(context.options.prices)
    ledger = Ledger(paths, context, observer, filters)
    calls = own_calls(ledger.accounts)
    matches = {account: _matches(ledger, account, filters) for account in ledger.accounts if filters != RunFilters()}
    listed = [ListedRun(one, calls[one], any_of(matches.get(one, ()))) for one in ledger.accounts]
    listed = [one for one in listed if one.match or not matches]
    rows = [run_row(one, filters, prices, context.now_ms) for one in listed]
    answers: dict[str, Any] = {"runs": rows, "totals": run_totals(listed, prices)}
    told: set[Account] = set()
    if question.with_stories:
        teller = Storyteller(ledger.accounts, calls)
        roots = set(teller.families.roots(one.account.run.key for one in listed))
        for row, (account, _, _) in zip(rows, listed, strict=True):
            if account.run.key in roots:
                row["story"] = teller.story_of(account)
                told.update(teller.family_of(account))
    if question.for_page:
        answers |= drawn_for_page(ledger.accounts, listed)
    if by in ("tool", "host"):
        answers["groups"] = group_by_calls((one.calls for one in listed), by)
    elif by:
        answers["groups"] = group_by_tokens((one.account for one in listed), by, prices)
    results = _in_order_of_time(ledger.inspection)
    if filters != RunFilters():
        results = _matching_results(results, matches, told)
    return ledger.answer(results, answers)


def _deeds(filters: RunFilters) -> Deeds:
    return Deeds(does=filters.does, files=filters.files, hosts=filters.hosts, risks=filters.risks)


def _matches(ledger: Ledger, account: Account, filters: RunFilters) -> list[Match | None]:
    """Say for each file of a run whether it fits. A damaged or unfinished record might."""
    run, window = account.run, ledger.window
    is_candidate = (
        window.overlaps(run.started, run.started or run.latest)
        and fits(filters.statuses, [run.status])
        and fits([text.lower() for text in filters.invocations], [run.invocation])
    )
    of_run = [match_if(is_candidate), ledger.match_run(account), match_if(run.started or window == Window(), True)]
    if filters.branches:
        of_run.append(match_recorded(filters.branches, run.branches, Aspect.BRANCHES, run))

    def match(copy: Recorded) -> Match | None:
        if copy.result.verdict in UNSOUND:
            return "possible"
        has_cause = not filters.causes or copy.result.has(*filters.causes)
        found = all_of(of_run) and all_of([*of_run, match_if(has_cause), _match_calls(copy.run, filters)])
        return found or match_if(False, counts_in_any_answer(copy.result))

    return list(map(match, account.copies))


def _match_calls(run: Run, filters: RunFilters) -> Match | None:
    """Each filter on calls may be met by another call."""
    matches = [match_if(fits(filters.tools, (name for call in run.calls for name in call.tool_names)))]
    for deeds in _deeds(filters).each_alone():
        calls = [call for call in run.calls if call.is_gated] if deeds.hosts else run.calls
        of_mode = match_if((risk := mode_risk(run)) and risk.name in deeds.risks)
        matches.append(of_mode or any_of(deeds.match(call, run) for call in calls))
    return all_of(matches) or match_if(False, not run.is_whole)


def _in_order_of_time(inspection: Inspection) -> list[Result]:
    def start_of(result: Result) -> tuple[bool, int]:
        return min((order_of_time(run.started) for run in inspection.runs.get(result.path, ())), default=(True, 0))

    return sorted(inspection.results, key=start_of)


def _matching_results(
    results: Sequence[Result], matches: Mapping[Account, Sequence[Match | None]], told: set[Account]
) -> list[Result]:
    """Return the results that the answer rests on. A file that has no run is kept unless it is sound evidence."""
    by_path: defaultdict[str, list[Match | None]] = defaultdict(list)
    for account, of_copies in matches.items():
        for copy, match in zip(account.copies, of_copies, strict=True):
            by_path[copy.result.path].append(match or match_if(account in told))
    kept = []
    for result in results:
        is_in_doubt = result.verdict is not Verdict.PASS or result.kind is None or counts_in_any_answer(result)
        if match := any_of(by_path[result.path]) if result.path in by_path else match_if(False, is_in_doubt):
            kept.append(replace(result, facts={**result.facts, MATCH: match}))
    return kept


def run_row(listed: ListedRun, filters: RunFilters, prices: Prices | None, now_ms: float) -> RunRow:
    """Return a run as the report gives it."""
    account, calls, match = listed
    run, tokens = account.run, account.tokens
    members = {
        **origin(account.best, account.project),
        "runtime": run.runtime,
        "parent": run.parent,
        "started": run.started,
        "ended": run.ended,
        "status": run.status,
        "activity": run.activity(now_ms),
        "models": account.models,
        "modes": list(run.modes),
        "branch": run.branch,
        "branches": list(run.branches),
        "pull_requests": list(run.pull_requests),
        "tokens": None if tokens is None else tokens._asdict(),
        "lower_bound": account.is_lower_bound,
        "counts": count_calls(calls),
    }
    row = cast(RunRow, members)
    if prices is not None:
        row["cost"] = cost_of(account, account.spent, prices)
    if match:
        row["match"] = match
    if filters.tools or filters.does or filters.files:
        deeds = Deeds(filters.does, filters.files)
        fitting = (one for one in calls if fits(filters.tools, one.tool_names) and deeds.match(one, run) == "certain")
        row["matching_calls"] = sorted(set(map(_fate, fitting)))
    return row


def drawn_for_page(accounts: Sequence[Account], listed: Sequence[ListedRun]) -> Mapping[str, Any]:
    """Return what a page shows of the listed runs. The latest have their calls too."""
    shown = [one.account for one in listed]
    return drawn_runs(accounts, shown, set(shown[-MOST_IN_FULL:]))


def _fate(call: Call) -> str:
    if not call.is_allowed:
        return "denied"
    return "allowed" if call.ran_as is None else "ran"


def run_totals(listed: Sequence[ListedRun], prices: Prices | None) -> RunTotals:
    """Return the sums over some runs."""
    own = [one.account.tokens for one in listed]
    tokens = add_up(filter(None, own))
    totals: RunTotals = {
        "runs": len(listed),
        "calls": sum(len(one.calls) for one in listed),
        "tokens": tokens.used,
        "uncertain": tokens.uncertain,
        "unrecorded": own.count(None),
        "tools": dict(tools_run(call for one in listed for call in one.calls).most_common()),
    }
    if prices is not None:
        costs = [cost_of(one.account, one.account.spent, prices) for one in listed]
        totals["cost"], totals["unpriced"] = total_cost(costs)
    return totals
