"""The commands that ask about runs: `risks`, `show`, `status`, `runs`, `calls` and `journal list`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Literal

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import JOURNALS, REPORT, SEARCH, ListOutput, Paths, ReportOutput
from auditctl.cli.printing import print_report
from auditctl.cli.watching import watching
from auditctl.config.flags import Flag
from auditctl.config.options import Options, Text
from auditctl.inspection.settings import load_settings
from auditctl.model.report import Report
from auditctl.queries.calls import CallKey, list_calls
from auditctl.queries.filters import CallFilters, RunFilters
from auditctl.queries.inspect import OPTIONS_FOR_RUNS, paths_for_runs
from auditctl.queries.risks import list_risks
from auditctl.queries.runs import RunsQuestion, answer_runs, list_runs
from auditctl.queries.status import recent_runs
from auditctl.runs.grouping import RunKey
from auditctl.views.calls import calls_layout
from auditctl.views.follow_up import Asked
from auditctl.views.layout import Layout
from auditctl.views.listing import Listing
from auditctl.views.listings import calls_listing, risks_listing, runs_listing
from auditctl.views.risks import risks_layout
from auditctl.views.runs import runs_layout
from auditctl.views.stories import stories_layout

_STATUS_OPTIONS = [name for name in OPTIONS_FOR_RUNS if name not in ("seal", "seal_keys", "checkpoint", "shard")]
_LIST_FILTERS = ("since", "until", "agents", "tools", "hosts", "statuses", "invocations")
Folders = Annotated[
    Sequence[str],
    Argument("[PATH...]", "Files, directories or archives. The default is the list of folders in $AUDITCTL_PATH."),
]


def risks_command(
    filters: Annotated[CallFilters, Uses(CallFilters._fields)],
    options: Annotated[Options, Uses((*OPTIONS_FOR_RUNS, "show_arguments"))],
    output: ListOutput,
    paths: Folders = (),
) -> int:
    """List the calls that a person should look at, the gravest first.

    It needs no policy. A risk goes by what a call did and where, so work in a temporary folder is none. A high risk
    gives the verdict attention, unless --max-risk or the policy sets another limit. --details lists every risk.
    """
    output = output.for_a_list()
    with watching(output) as observer:
        inspection = list_risks(paths, options._replace(details=False), observer, filters, output.has_page)
    asked = Asked.of(options, paths_for_runs(paths, options))
    lists_all = options.details or options.show_arguments or bool(filters.risks)

    def lay_out(report: Report) -> Layout:
        return _with_page(risks_layout(report, asked, lists_all), risks_listing, report, Options())

    return print_report(inspection, output, lay_out)


def show_command(
    filters: Annotated[RunFilters, Uses(RunFilters._fields)],
    options: Annotated[Options, Uses((*OPTIONS_FOR_RUNS, "prices"))],
    output: ReportOutput,
    paths: Folders = (),
) -> int:
    """Tell what a run changed, tested, pushed and fetched.

    A run's story covers its sub-agents, so give the folder that holds them. Of several runs, the latest ten are told,
    or all with --details. --format markdown makes a comment for a pull request. Prompts and answers are never printed.
    """
    question = RunsQuestion(filters, for_page=output.has_page, with_stories=True)
    with watching(output) as observer:
        inspection = list_runs(paths, options._replace(details=False), observer, question)

    def lay_out(report: Report) -> Layout:
        return _with_page(stories_layout(report, options.details), runs_listing, report, Options())

    return print_report(inspection, output, lay_out)


def status_command(
    options: Annotated[Options, Uses((*_STATUS_OPTIONS, "prices"))],
    output: ReportOutput,
    paths: Folders = (),
    since: Annotated[Text, Flag("--since", "TIME", "Start the window at this date, time or age, such as 3d.")] = None,
) -> int:
    """Say on one screen which recent runs need a person.

    It lists the runs that had a record in the window, and any that their runtime still holds. Without --since, the
    window is 24 hours, and a run that needs a person stays listed for seven days. Older files are not opened, so this
    is a view and no gate: it takes no --seal, --checkpoint or --shard.
    """
    from auditctl.views.status import Morning, status_layout

    with watching(output) as observer:
        inspection, not_opened, folders = recent_runs(paths, options, observer, since, output.has_page)
    morning = Morning(Asked.of(options, folders), since, bool(inspection.context.policy.sha256), not_opened)

    def lay_out(report: Report) -> Layout:
        return status_layout(report, morning)._replace(expanded=options.details)

    return print_report(inspection, output, lay_out, only_drawn=("waiting_on", "earlier"))


def runs_command(
    filters: Annotated[RunFilters, Uses(RunFilters._fields)],
    options: Annotated[Options, Uses((*OPTIONS_FOR_RUNS, "prices"))],
    output: ListOutput,
    paths: Folders = (),
    by: Annotated[
        RunKey | None,
        Flag("--by", "KEY", "Add up the runs by agent, project, model, day, status, tool, host or runtime."),
    ] = None,
) -> int:
    """List runs in order of time, with their cost.

    A run is listed if it fits every filter. Damaged and missing records are always listed, because they might fit. So
    are unfinished ones when you filter by what a run did. Tokens count on the day when they were spent.
    """
    output = output.for_a_list()
    with watching(output) as observer:
        inspection = list_runs(paths, options, observer, RunsQuestion(filters, by, output.has_page))

    def lay_out(report: Report) -> Layout:
        return _with_page(runs_layout(report, by, filters != RunFilters()), runs_listing, report, options)

    return print_report(inspection, output, lay_out)


def calls_command(
    filters: Annotated[CallFilters, Uses(CallFilters._fields)],
    options: Annotated[Options, Uses((*OPTIONS_FOR_RUNS, "show_arguments"))],
    output: ListOutput,
    paths: Folders = (),
    by: Annotated[
        CallKey | None,
        Flag("--by", "KEY", "Count the calls by does, file, tool, host, program, approver, agent, project or day."),
    ] = None,
) -> int:
    """List what agents did, and who allowed it.

    Every call is listed once, in order of time, if it fits every filter or if its record cannot rule that out. The
    verdict is that of the files that have such a call, and of those that are damaged, unproven or unfinished.
    """
    output = output.for_a_list()
    with watching(output) as observer:
        inspection = list_calls(paths, options, observer, filters, by, output.has_page)
    has_table = any(format not in ("html", "csv", "json", "jsonl") for format, _ in output.destinations())
    words = {"denied": filters.denied, "unapproved": filters.unapproved}
    noun = " ".join((*(word for word in words if words[word]), "write" if filters.writes else "call"))

    def lay_out(report: Report) -> Layout:
        return _with_page(calls_layout(report, by, noun, has_table), calls_listing, report, options)

    return print_report(inspection, output, lay_out)


def list_command(
    filters: Annotated[RunFilters, Uses(_LIST_FILTERS)],
    options: Annotated[Options, Uses((*REPORT, *SEARCH, *JOURNALS, "details"))],
    output: ReportOutput,
    paths: Paths = (),
    by: Annotated[
        Literal["agent", "project", "model", "day", "status", "tool", "host"] | None,
        Flag("--by", "KEY", "Add up the runs by agent, project, model, day, status, tool or host."),
    ] = None,
) -> int:
    """List journals in order of time, with their cost.

    This is `auditctl runs` with fewer filters. It also inspects files of other kinds, and verifies every signature.
    """
    question = RunsQuestion(filters, by, output.has_page)
    with watching(output) as observer:
        inspection = answer_runs(paths, load_settings(options).needing(keep=question.keep), observer, question)

    def lay_out(report: Report) -> Layout:
        layout = runs_layout(report, by, filters != RunFilters(), is_whole=True)
        return _with_page(layout, runs_listing, report, options)

    return print_report(inspection, output, lay_out, only_drawn=("runs", "totals"))


def _with_page(
    layout: Layout, listing: Callable[[Report, Layout], Listing], report: Report, options: Options
) -> Layout:
    return layout._replace(expanded=options.details, listing=partial(listing, report, layout))
