"""Who did what, and who allowed it? The answer is the ledger of every call of every run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, NamedTuple, cast

from auditctl.config.flags import FILTERS, Flag
from auditctl.config.globs import plain_host
from auditctl.config.needs import Keep
from auditctl.config.options import Options, Text, Texts
from auditctl.inspection.run import Observer
from auditctl.inspection.whole_run import Inspection, nothing
from auditctl.model.report import UNSOUND, Result, Verdict
from auditctl.queries.filters import Window, check_filters, counts_in_any_answer, fits, is_run_of, reaches
from auditctl.queries.inspect import inspect_paths, paths_for_runs, settings_for_runs
from auditctl.queries.select_run import Choice, select_run, with_descendants
from auditctl.runs.accounts import Account, day, distinct_calls, open_accounts, order_of_time
from auditctl.runs.grouping import by_key
from auditctl.runs.model import Call, Recorded, Run, Script
from auditctl.runs.paths import matching_glob
from auditctl.runs.rows import CallRow, CallTotals, Group, call_members, origin
from auditctl.runs.shell.matching import has_words

CallKey = Literal["tool", "host", "program", "approver", "agent", "project", "day"]


class CallFilters(NamedTuple):
    """The filters of calls."""

    since: Annotated[
        Text,
        Flag(
            "--since",
            "TIME",
            "Keep calls that were made at this date or time, or later. It is in UTC unless it has an offset. "
            "It may also be a time before now, such as 30m, 12h or 7d.",
            FILTERS,
        ),
    ] = None
    until: Annotated[
        Text,
        Flag(
            "--until",
            "TIME",
            "Keep calls that were made at this time or earlier. A date includes its whole day.",
            FILTERS,
        ),
    ] = None
    run: Annotated[
        Text, Flag("--run", "PREFIX", "Keep the calls of the run whose id starts so, and of its descendants.", FILTERS)
    ] = None
    last: Annotated[
        bool,
        Flag("--last", None, "Keep the calls of the latest run without a parent, and of its descendants.", FILTERS),
    ] = False
    agents: Annotated[
        Texts, Flag("--agent", "GLOB", "Keep the calls of agents with a matching name or id.", FILTERS)
    ] = ()
    projects: Annotated[
        Texts, Flag("--project", "GLOB", "Keep the calls in projects with a matching name or folder.", FILTERS)
    ] = ()
    runtimes: Annotated[Texts, Flag("--runtime", "NAME", "Keep the calls that this runtime recorded.", FILTERS)] = ()
    tools: Annotated[Texts, Flag("--tool", "GLOB", "Keep calls of a matching tool.", FILTERS)] = ()
    hosts: Annotated[Texts, Flag("--host", "GLOB", "Keep calls with a request to a matching host.", FILTERS)] = ()
    files: Annotated[
        Texts, Flag("--file", "GLOB", "Keep calls that name a matching file as read or written.", FILTERS)
    ] = ()
    commands: Annotated[
        Texts,
        Flag(
            "--command",
            "WORDS",
            "Keep shell commands that have these words in order, such as 'git push', and those that cannot be read.",
            FILTERS,
        ),
    ] = ()
    approvers: Annotated[Texts, Flag("--approver", "GLOB", "Keep calls that a matching person approved.", FILTERS)] = ()
    writes: Annotated[
        bool, Flag("--writes", None, "Keep allowed calls that wrote, or that could have, as any command can.", FILTERS)
    ] = False
    denied: Annotated[bool, Flag("--denied", None, "Keep calls that were denied.", FILTERS)] = False
    unapproved: Annotated[
        bool, Flag("--unapproved", None, "Keep calls that were allowed with no recorded approver.", FILTERS)
    ] = False


class _Entry(NamedTuple):
    account: Account
    copy: Recorded
    call: Call


def list_calls(
    paths: Sequence[str], options: Options, observer: Observer, filters: CallFilters, by: CallKey | None = None
) -> Inspection:
    """Answer with `calls`, their `totals`, and `groups` if they are to be counted by a key.

    The results that are kept, and so decide the verdict, are those of the files that may hold a matching call.
    """
    paths, context = paths_for_runs(paths, options), settings_for_runs(options, Keep.CALLS)
    check_filters(filters)
    choice, window = Choice.of(filters.run, filters.last), Window.of(filters.since, filters.until, context.now_ms)
    inspection = inspect_paths(paths, context, observer)
    recorded = inspection.recorded()
    accounts = open_accounts(recorded)
    wanted = {one for one in accounts if is_run_of(one, filters.agents, filters.projects, filters.runtimes)}
    none_chosen = []
    if choice != Choice():
        key = select_run([one.copies[0] for one in accounts if one in wanted or choice.prefix], choice, as_family=True)
        family = with_descendants(key, [one.run for one in recorded]) if key else set()
        wanted = {account for account in wanted if account.run.key in family}
        none_chosen = [] if key else [nothing((*paths, *options.files_from)[0], choice.none_fits, context)]

    def is_kept(account: Account, copy: Recorded, call: Call) -> bool:
        first, last = (call.time, call.time) if call.time else (copy.run.started, copy.run.ended)
        return account in wanted and window.overlaps(first, last) and _fits(call, copy.run, filters)

    entries = [_Entry(*entry) for entry in distinct_calls(accounts) if is_kept(*entry)]
    entries.sort(key=lambda entry: (order_of_time(entry.call.time), entry.copy.result.path))
    relevant = {entry.copy.result.path for entry in entries}
    for account in wanted:  # a copy holds its calls too, though they are listed under another
        for copy in account.copies:
            if copy.result.path not in relevant and any(is_kept(account, copy, call) for call in copy.run.calls):
                relevant.add(copy.result.path)
    unfinished = [one for one in recorded if not one.run.is_whole and _may_reach(one.run, window)]
    relevant.update(one.result.path for one in unfinished)
    results = [
        result
        for result in inspection.results
        if filters == CallFilters() or result.path in relevant or _is_in_doubt(result, inspection, window)
    ]
    totals: CallTotals = {
        "calls": len(entries),
        "runs": len({entry.account for entry in entries}),
        "incomplete": len({one.run.key for one in unfinished}),
    }
    answers: dict[str, Any] = {"calls": [_row(entry, options.show_arguments) for entry in entries], "totals": totals}
    if by:
        counts = Counter(key for entry in entries for key in _keys(entry, by) or [None])
        answers["groups"] = [Group(key=key, calls=number) for key, number in by_key(counts)]
    return inspection._replace(results=[*none_chosen, *results], runs={}, answers=answers)


def _fits(call: Call, run: Run, filters: CallFilters) -> bool:
    if filters.writes and call.access not in ("write", "unknown"):
        return False
    if filters.denied and call.is_allowed:
        return False
    if filters.unapproved and not (call.is_allowed and call.approver is None):
        return False
    return (
        fits(filters.tools, (call.tool, *call.tool_names))
        and reaches(filters.hosts, call.requests)
        and (
            not filters.files
            or any(matching_glob(path, filters.files, run.directory) for path in (*call.reads, *call.writes))
        )
        and fits(filters.approvers, (call.approver,))
        and (not filters.commands or _may_run(call, filters.commands))
    )


def _may_run(call: Call, entries: Sequence[str]) -> bool:
    """Whether a call has a matching command, or one that cannot be read or was not recorded."""
    script = call.script or Script()
    is_unknown = script.obstacle is not None or (call.is_unrecorded and call.access != "read")
    return is_unknown or any(has_words(words, entry) for words in script.commands for entry in entries)


def _hosts(call: Call) -> set[str]:
    return {plain_host(request.host) for request in call.requests if request.host}


def _may_reach(run: Run, window: Window) -> bool:
    """Whether a run's times allow it a call in the window. One that the runtime still holds may be making one now."""
    return window.overlaps(run.started, run.latest)


def _is_in_doubt(result: Result, inspection: Inspection, window: Window) -> bool:
    """Whether a file might lack a matching call because it is not sound, or says something of the whole answer."""
    if result.verdict in UNSOUND or result.about_run or counts_in_any_answer(result):
        return True
    runs = inspection.runs.get(result.path)
    if runs is None:
        return result.verdict is not Verdict.PASS
    return result.verdict is Verdict.UNPROVEN and any(_may_reach(run, window) for run in runs)


def _row(entry: _Entry, with_arguments: bool) -> CallRow:
    members = {
        **origin(entry.copy, entry.account.project),
        **call_members(entry.call, with_arguments),
        "approver_recorded": entry.copy.run.records_approvers,
    }
    return cast(CallRow, members)


def _keys(entry: _Entry, by: CallKey) -> Iterable[str | None]:
    account, copy, call = entry
    if by == "host":
        return _hosts(call)
    if by == "program":
        return call.programs
    if by == "day":
        return [day(call.time)]
    return [{"tool": call.tool, "approver": call.approver, "agent": copy.run.agent, "project": account.project}[by]]
