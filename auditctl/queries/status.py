"""What needs a person now? Only the files that were written lately are opened, so this is a view and no gate."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import NamedTuple

from auditctl.config.needs import Keep
from auditctl.config.options import Options
from auditctl.evidence.names import is_searched, split_name
from auditctl.inspection.plans import Gathered, Observer, Plan, gather, plan
from auditctl.inspection.search import Target
from auditctl.inspection.single import kind_of
from auditctl.inspection.targets import runs_in
from auditctl.inspection.whole import Inspection, complete, empty_directory, nothing
from auditctl.kinds import registry
from auditctl.model.report import Level
from auditctl.queries.filters import RunFilters, Window
from auditctl.queries.inspect import paths_for_runs, settings_for_runs
from auditctl.queries.runs import ListedRun, drawn_for_page, run_row, run_totals
from auditctl.runs.accounts import open_accounts, own_calls
from auditctl.runs.model import Recorded
from auditctl.runs.prices import load_prices
from auditctl.validators import times

_DAY, _WEEK = "24h", "7d"
_MOST_TO_SEARCH_AGAIN = 2000  # files. Past this, a command about one run is given that run's file and not its folder


class Status(NamedTuple):
    """The runs of a window of time, with what it takes to tell a person about them."""

    inspection: Inspection
    not_opened: int
    folders: Sequence[str]  # those that were searched, and that are small enough to search again for one run


def recent_runs(
    paths: Sequence[str], options: Options, observer: Observer, since: str | None, for_page: bool
) -> Status:
    """Answer as `runs` does, about the runs that had a record in the window or that their runtime still holds.

    Without `since`, the runs of the last week that still need a person are added, and the answer `earlier` counts
    them. The answer `waiting_on` has, for each run, the tool of its last call without a result.
    """
    paths = paths_for_runs(paths, options)
    context = settings_for_runs(options, Keep.EFFECTS if for_page else Keep.COUNTS)
    window, opened = (Window.of(since or default, None, context.now_ms) for default in (_DAY, _WEEK))
    context = context.needing(written_since_ms=(opened.since or 0) / times.MILLISECOND, flags_high_risks=True)
    prices = None if options.prices is None else load_prices(options.prices)
    work = _with_evidence_in_use(plan(paths, context, observer))
    gathered = gather(work, context)
    runs = runs_in(gathered.parts)
    # The accounts are those of all that was opened, so that a run's tokens do not depend on the window.
    accounts = open_accounts(Recorded(run, result) for result in gathered.results for run in runs.get(result.path, ()))
    recent = {copy.result.path for one in accounts for copy in one.copies if _is_recent(copy, opened)}
    results = [result for result in gathered.results if result.path in recent or result.path not in runs]
    results += [empty_directory(path, context, gathered.coverage) for path in _without_runs(work, gathered)]
    if not results and not work.targets and not work.dormant:
        results.append(nothing(work.name, "no path is left to inspect", context))
    inspection = complete(results, context, gathered.coverage, name=work.name)._replace(unused=())
    judged = {result.path: result for result in inspection.results if not result.about_all}
    calls, listed, earlier = own_calls(accounts), [], 0
    for account in accounts:
        copies = [Recorded(one.run, judged[one.result.path]) for one in account.copies if _is_recent(one, opened)]
        if copies := [one for one in copies if _is_recent(one, window) or _needs_a_person(one)]:
            account.copies = copies
            listed.append(ListedRun(account, calls[account], None))
            earlier += not any(_is_recent(one, window) for one in copies)
    shown = {copy.result.path for one in listed for copy in one.account.copies}
    inspection = inspection.narrowed_to(
        [one for one in inspection.results if one.path in shown or one.path not in runs]
    )
    answers = {
        "earlier": earlier,
        "runs": [run_row(one, RunFilters(), prices, context.now_ms) for one in listed],
        "totals": run_totals(listed, prices),
        "waiting_on": list(map(_waiting_on, listed)),
    }
    if for_page:
        answers |= drawn_for_page(accounts, listed)
    folders = work.directories if len(work.targets) + len(work.dormant) <= _MOST_TO_SEARCH_AGAIN else ()
    not_opened = sum(is_searched(target.source.path) for target in work.dormant)
    return Status(inspection._replace(answers=answers), not_opened, folders)


def _is_recent(copy: Recorded, window: Window) -> bool:
    """The times in a file that is not sound prove nothing, so that it was written lately is enough."""
    return not copy.is_sound or window.overlaps(None, copy.run.latest)


def _needs_a_person(copy: Recorded) -> bool:
    """That no key vouches for a run is no reason to keep it listed, since that holds for all its neighbours too."""
    return any(one.level is not Level.UNPROVEN and one.run_id in (None, copy.run.id) for one in copy.result.deciding())


def _waiting_on(listed: ListedRun) -> str | None:
    return next((call.tool for call in reversed(listed.calls) if call.outcome == "unknown"), None)


def _with_evidence_in_use(work: Plan) -> Plan:
    """Open a dormant file after all, if its runtime still holds the companion that goes with it."""
    in_use = set()
    for target in work.targets if work.dormant else ():
        owner = registry.companion_of(target.source)
        finder = owner and owner.files.evidence_in_use
        if finder and (evidence := resolve_name(finder)(target.source)):
            in_use.add(evidence.name)
    if not in_use:
        return work
    woken = [target for target in work.dormant if target.source.name in in_use]
    dormant = [target for target in work.dormant if target.source.name not in in_use]
    return work._replace(targets=[*work.targets, *woken], dormant=dormant)


def _without_runs(work: Plan, gathered: Gathered) -> list[str]:
    """Return the folders that have no runs of any age. A quiet day passes, but a wrong folder must not."""
    return [path for path in gathered.empty if not _may_hold_runs([one for one in work.dormant if one.origin == path])]


def _may_hold_runs(dormant: Sequence[Target]) -> bool:
    """Names are asked first. Only if none tells is a file looked into, and then just to learn its kind."""
    if any(registry.named_by(target.source) or split_name(target.source.path).is_archive for target in dormant):
        return True
    for target in (target for target in dormant if is_searched(target.source.path)):
        detector = kind_of(target)
        target.source.release()
        if detector and detector.runtimes:
            return True
    return False
