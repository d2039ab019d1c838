"""Which runs were there, and at what cost? A run is listed unless it is known not to fit the filters."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple, cast

from auditctl.config.context import Context
from auditctl.config.flags import FILTERS, Flag
from auditctl.config.needs import Keep
from auditctl.config.options import Options, Text, Texts
from auditctl.inspection.run import Observer
from auditctl.inspection.whole_run import Inspection
from auditctl.kinds.registry import require_rule
from auditctl.model.report import MATCH, UNSOUND, Result, Verdict
from auditctl.model.views import MOST_IN_FULL
from auditctl.queries.filters import Window, check_filters, counts_in_any_answer, fits, is_run_of, reaches
from auditctl.queries.inspect import inspect_paths, paths_for_runs, settings_for_runs
from auditctl.runs.accounts import Account, distinct_calls, open_accounts, order_of_time
from auditctl.runs.grouping import RunKey, group_by_calls, group_by_tokens, tools_run, total_cost
from auditctl.runs.model import Call, add_up
from auditctl.runs.prices import Prices, cost_of, load_prices
from auditctl.runs.rows import RunRow, RunTotals, call_members, count_calls, origin

Match = Literal["certain", "possible"]
Statuses = Sequence[Literal["completed", "stopped", "unknown_effects", "incomplete"]]


class RunFilters(NamedTuple):
    """The filters of runs."""

    since: Annotated[
        Text,
        Flag(
            "--since",
            "TIME",
            "Keep runs that began at this date or time, or later. It is in UTC unless it has an offset. "
            "It may also be a time before now, such as 30m, 12h or 7d.",
            FILTERS,
        ),
    ] = None
    until: Annotated[
        Text,
        Flag(
            "--until", "TIME", "Keep runs that began at this time or earlier. A date includes its whole day.", FILTERS
        ),
    ] = None
    agents: Annotated[Texts, Flag("--agent", "GLOB", "Keep runs whose agent has a matching name or id.", FILTERS)] = ()
    projects: Annotated[
        Texts, Flag("--project", "GLOB", "Keep runs of a project with a matching name or folder.", FILTERS)
    ] = ()
    runtimes: Annotated[Texts, Flag("--runtime", "NAME", "Keep the runs of this runtime.", FILTERS)] = ()
    models: Annotated[Texts, Flag("--model", "GLOB", "Keep runs that called a matching model.", FILTERS)] = ()
    tools: Annotated[
        Texts, Flag("--tool", "GLOB", "Keep runs in which a matching tool was allowed, denied or run.", FILTERS)
    ] = ()
    hosts: Annotated[Texts, Flag("--host", "GLOB", "Keep runs that sent a request to a matching host.", FILTERS)] = ()
    statuses: Annotated[
        Statuses,
        Flag(
            "--status",
            "STATUS",
            "Keep runs with this status: completed, stopped, unknown_effects or incomplete.",
            FILTERS,
        ),
    ] = ()
    invocations: Annotated[Texts, Flag("--invocation", "ID", "Keep the run of this invocation.", FILTERS)] = ()
    causes: Annotated[Texts, Flag("--cause", "CODE", "Keep runs that have a finding with this code.", FILTERS)] = ()


class ListedRun(NamedTuple):
    """A run that the filters keep, with its calls counted once. Without filters, it has no match."""

    account: Account
    calls: Sequence[Call]
    match: Match | None


class RunsQuestion(NamedTuple):
    """Which runs to list, and by which key to add them up. A page also draws the calls of each."""

    filters: RunFilters = RunFilters()
    by: RunKey | None = None
    with_calls: bool = False

    @property
    def keep(self) -> Keep:
        """How much of each call the answer rests on."""
        return Keep.CALLS if self.with_calls or self.filters.hosts or self.by == "host" else Keep.COUNTS


def list_runs(paths: Sequence[str], options: Options, observer: Observer, question: RunsQuestion) -> Inspection:
    """Answer with `runs`, their `totals`, and `groups` if they are to be added up by a key."""
    return answer_runs(paths_for_runs(paths, options), settings_for_runs(options, question.keep), observer, question)


def answer_runs(paths: Sequence[str], context: Context, observer: Observer, question: RunsQuestion) -> Inspection:
    """Answer likewise, under a context that keeps the runs."""
    filters, by = question.filters, question.by
    check_filters(filters)
    for code in filters.causes:
        require_rule(code)
    window = Window.of(filters.since, filters.until, context.now_ms)
    prices = None if context.options.prices is None else load_prices(context.options.prices)
    inspection = inspect_paths(paths, context, observer)
    results, listed = select_runs(inspection, filters, window)
    answers: dict[str, Any] = {
        "runs": [run_row(one, filters, prices, context.now_ms) for one in listed],
        "totals": run_totals(listed, prices),
    }
    if question.with_calls:
        answers["timelines"] = timelines(listed)
    if by in ("tool", "host"):
        answers["groups"] = group_by_calls((one.calls for one in listed), by)
    elif by:
        answers["groups"] = group_by_tokens((one.account for one in listed), by, prices)
    return inspection._replace(results=results, runs={}, answers=answers)


def select_runs(inspection: Inspection, filters: RunFilters, window: Window) -> tuple[list[Result], list[ListedRun]]:
    """Return the results and the runs that the filters keep, both in order of time."""
    accounts = open_accounts(inspection.recorded())  # before the filters, so that a run's tokens do not depend on them
    calls = own_calls(accounts)

    def start_of(result: Result) -> tuple[bool, int]:
        return min((order_of_time(run.started) for run in inspection.runs.get(result.path, ())), default=(True, 0))

    results = sorted(inspection.results, key=start_of)
    if filters == RunFilters():
        return results, [ListedRun(account, calls[account], None) for account in accounts]
    listed = []
    by_path: defaultdict[str, set[Match | None]] = defaultdict(set)
    for account in accounts:
        matches = [_match(Account([copy], account.project, account.spent), filters, window) for copy in account.copies]
        for copy, match in zip(account.copies, matches, strict=True):
            by_path[copy.result.path].add(match)
        if match := _best(matches):
            listed.append(ListedRun(account, calls[account], match))
    kept = ((result, _best(by_path[result.path]) or _match_without_run(result, inspection.runs)) for result in results)
    return [replace(result, facts={**result.facts, MATCH: match}) for result, match in kept if match], listed


def own_calls(accounts: Sequence[Account]) -> Mapping[Account, Sequence[Call]]:
    """Return the calls that count for each run. An invalid copy adds none to a sound one."""
    calls: dict[Account, list[Call]] = {account: [] for account in accounts}
    for account, copy, call in distinct_calls(accounts):
        if copy is account.copies[0] or copy.is_sound or not account.copies[0].is_sound:
            calls[account].append(call)
    return calls


def _best(matches: Collection[Match | None]) -> Match | None:
    if "certain" in matches:
        return "certain"
    return "possible" if "possible" in matches else None


def _match(account: Account, filters: RunFilters, window: Window) -> Match | None:
    """Say whether a run fits, or None if it is known not to. A damaged or unfinished record might fit."""
    run, result = account.copies[0]
    if result.verdict in UNSOUND:
        return "possible"
    is_candidate = (
        window.overlaps(run.started, run.started or run.latest)
        and is_run_of(account, filters.agents, filters.projects, filters.runtimes)
        and fits(filters.statuses, [run.status])
        and fits([text.lower() for text in filters.invocations], [run.invocation])
        and (not filters.causes or result.has(*filters.causes))
    )
    did_it = (
        fits(filters.tools, (name for call in run.calls for name in call.tool_names))
        and reaches(filters.hosts, run.requests)
        and fits(filters.models, account.models)
    )
    if is_candidate and did_it:
        return "possible" if run.started is None and window != Window() else "certain"
    may_fit = (is_candidate and not run.is_whole) or counts_in_any_answer(result)
    return "possible" if may_fit else None


def _match_without_run(result: Result, runs: Mapping[str, object]) -> Match | None:
    """A file that has no run is kept unless it is sound evidence of something else."""
    if result.path in runs:
        return None
    is_kept = result.verdict is not Verdict.PASS or result.kind is None or counts_in_any_answer(result)
    return "possible" if is_kept else None


def run_row(listed: ListedRun, filters: RunFilters, prices: Prices | None, now_ms: float) -> RunRow:
    """Return a run as the report gives it."""
    account, calls, match = listed
    run, tokens = account.run, account.tokens
    members = {
        **origin(account.copies[0], account.project),
        "runtime": run.runtime,
        "parent": run.parent,
        "started": run.started,
        "ended": run.ended,
        "status": run.status,
        "activity": run.activity(now_ms),
        "models": account.models,
        "modes": list(run.modes),
        "branch": run.branch,
        "tokens": None if tokens is None else tokens._asdict(),
        "lower_bound": account.is_lower_bound,
        "counts": count_calls(calls),
    }
    row = cast(RunRow, members)
    if prices is not None:
        row["cost"] = cost_of(account, account.spent, prices)
    if match:
        row["match"] = match
    if filters.tools:
        row["matching_calls"] = sorted({_fate(call) for call in calls if fits(filters.tools, call.tool_names)})
    return row


def timelines(listed: Sequence[ListedRun]) -> list[dict[str, Any]]:
    """Return, for each run, the names by which a search finds it. The latest runs have their calls too."""
    made = []
    for number, (_, calls, _) in enumerate(listed):
        names = {name for call in calls for name in (call.tool, *call.programs, *call.writes)}
        names |= {request.host for call in calls for request in call.requests}
        is_drawn = number >= len(listed) - MOST_IN_FULL
        drawn = [call_members(call, with_arguments=False) for call in calls] if is_drawn else None
        made.append({"names": sorted(filter(None, names)), "calls": drawn})
    return made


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
