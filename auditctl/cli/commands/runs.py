"""The commands that list runs and calls: `runs`, `calls` and `journal list`."""

from collections.abc import Sequence
from typing import Annotated, Literal

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import (
    ENGINE_KEYS,
    JOURNALS,
    REPORT,
    SEARCH,
    ListOutput,
    Paths,
    ReportOutput,
)
from auditctl.cli.printing import print_report
from auditctl.cli.watching import watching
from auditctl.config.flags import Flag
from auditctl.config.options import Options
from auditctl.model.report import Report
from auditctl.model.views import Layout
from auditctl.queries.calls import CallFilters, CallKey, list_calls
from auditctl.queries.inspect import OPTIONS_FOR_RUNS
from auditctl.queries.runs import RunFilters, list_runs, list_runs_by_own_record
from auditctl.runs.grouping import RunKey
from auditctl.runs.views.calls import calls_layout
from auditctl.runs.views.runs import runs_layout

_LIST_FILTERS = ("since", "until", "agents", "tools", "hosts", "statuses", "invocations")
Folders = Annotated[
    Sequence[str],
    Argument("[PATH...]", "Files, directories or archives. The default is the list of folders in $AUDITCTL_PATH."),
]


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
    are unfinished ones when you filter by --tool, --host or --model. Tokens count on the day when they were spent.
    """
    output = output.for_a_list()
    with watching(output) as observer:
        inspection = list_runs(paths, options, observer, filters, by)
    is_filtered = filters != RunFilters()
    return print_report(
        inspection, output, lambda report: runs_layout(report, by, is_filtered)._replace(expanded=options.details)
    )


def calls_command(
    filters: Annotated[CallFilters, Uses(CallFilters._fields)],
    options: Annotated[Options, Uses((*OPTIONS_FOR_RUNS, "show_arguments"))],
    output: ListOutput,
    paths: Folders = (),
    by: Annotated[
        CallKey | None, Flag("--by", "KEY", "Count the calls by tool, host, program, approver, agent, project or day.")
    ] = None,
) -> int:
    """List what agents did, and who allowed it.

    Every call of every run is listed once, in order of time, if it fits every filter. The verdict is that of the files
    that may hold such a call: those that have one, and those that are damaged, unproven or unfinished.
    """
    output = output.for_a_list()
    with watching(output) as observer:
        inspection = list_calls(paths, options, observer, filters, by)
    words = {"denied": filters.denied, "unapproved": filters.unapproved}
    noun = " ".join((*(word for word in words if words[word]), "write" if filters.writes else "call"))
    return print_report(
        inspection, output, lambda report: calls_layout(report, by, noun)._replace(expanded=options.details)
    )


def list_command(
    filters: Annotated[RunFilters, Uses(_LIST_FILTERS)],
    options: Annotated[
        Options, Uses((*REPORT, *SEARCH, *JOURNALS, "details"), idle=(*ENGINE_KEYS, "kinds", "transcripts"))
    ],
    output: ReportOutput,
    paths: Paths = (),
    by: Annotated[
        Literal["agent", "project", "model", "day", "status", "tool", "host"] | None,
        Flag("--by", "KEY", "Add up the runs by agent, project, model, day, status, tool or host."),
    ] = None,
) -> int:
    """List journals in order of time, with their cost.

    This is `auditctl runs` with fewer filters. It also inspects files of other kinds, verifies every signature, and
    counts all of a run's tokens on the day when it began.
    """
    with watching(output) as observer:
        inspection = list_runs_by_own_record(paths, options._replace(for_page=output.is_page), observer, filters, by)

    def lay_out(report: Report) -> Layout:
        return runs_layout(report, by, filters != RunFilters(), by_own_record=True)._replace(expanded=options.details)

    return print_report(inspection, output, lay_out, only_drawn=("runs", "totals"))
