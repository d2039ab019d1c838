"""The commands `projection reduce` and `timeline`."""

from dataclasses import replace
from enum import StrEnum
from typing import Annotated

from auditctl.cli.flags import ReportOptions, ReportOutput, argument, option
from auditctl.cli.output import write
from auditctl.cli.printing import print_report, write_further_reports
from auditctl.cli.query import Query, note_idle_flags
from auditctl.cli.searching import inspect_paths
from auditctl.inspection.query import kind_of
from auditctl.inspection.search import locate
from auditctl.inspection.settings import load_settings
from auditctl.kinds.package.detect import PACKAGE
from auditctl.kinds.projection.detect import PROJECTION
from auditctl.model.report import Verdict
from auditctl.model.views import Layout


class _TrustState(StrEnum):
    LOCAL = "local"
    QUARANTINED = "quarantined_import"


def reduce_command(
    file: Annotated[
        str, argument("FILE", "A projection, a file that wraps one, or a package. Use - for standard input.")
    ],
    options: ReportOptions,
    output: ReportOutput,
    trust_state: Annotated[
        _TrustState | None,
        option("--trust-state", "STATE", "Use local or quarantined_import in place of the file's own trust state."),
    ] = None,
) -> int:
    """Print the portable form of a history, without its private members.

    The bytes are those that the producer's own export has. Unless the verdict is pass, the report is printed instead.
    """
    from auditctl.kinds.projection.kind import Reducer
    from auditctl.kinds.projection.reduction import pieces

    query = Query(options, output, file)
    target, state = locate(file, query.context), trust_state.value if trust_state else None
    if kind_of(target) is PACKAGE:
        from auditctl.kinds.package.kind import HistoryReducer

        result, history = query.read(target, PACKAGE, HistoryReducer(state))
    else:
        result, history = query.read(target, PROJECTION, Reducer(state))
    if history is not None:
        result = replace(result, kind=PROJECTION.name)  # it is the history that the policy's section asks for
    note_idle_flags(options, PROJECTION)
    report = query.report(result)
    if history is None or report.verdict is not Verdict.PASS:
        return print_report(report, output)
    write(b"".join((*pieces(history.reduced), b"\n")), output.path)
    write_further_reports(report, output)
    return 0


def timeline_command(
    file: Annotated[str, argument("FILE", "A projection or a Session package. Use - for standard input.")],
    options: ReportOptions,
    output: ReportOutput,
) -> int:
    """Show each Auto Mode run event by event.

    Phases, reviews, repairs and permission decisions come in order, with a bar for how long each one took.
    """
    context = load_settings(options._replace(timeline=True, kinds=[PROJECTION.name, PACKAGE.name]))
    return print_report(inspect_paths([file], context, output), output, Layout(expanded=True))
