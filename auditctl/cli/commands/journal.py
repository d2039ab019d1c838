"""The commands `journal calls`, `timeline`, `tree` and `checkpoint`."""

import os
import re
from typing import Annotated

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import (
    ENGINE_KEYS,
    JOURNALS,
    REPORT,
    SEARCH,
    Paths,
    ReportOutput,
)
from auditctl.cli.output import complain, descriptor_of
from auditctl.cli.printing import print_json, print_report, print_summary, write_further_reports
from auditctl.cli.watching import watching
from auditctl.config.flags import Flag
from auditctl.config.options import Options, Text
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.model.views import Layout
from auditctl.queries.select_run import Choice
from auditctl.workflows.checkpoint import inspect_journals, new_checkpoint
from auditctl.workflows.one_run import family_layout, show_family, show_run

_ONE_RUN = (*REPORT, *JOURNALS)
PathOfRun = Annotated[str, Argument("PATH", "A journal, or a directory to pick one from. Use - for standard input.")]
RunPrefix = Annotated[Text, Flag("--run", "PREFIX", "Pick the run whose id starts with these four or more digits.")]
Last = Annotated[bool, Flag("--last", None, "Pick the latest of the runs that have no parent.")]


def calls_command(
    path: PathOfRun,
    options: Annotated[Options, Uses((*_ONE_RUN, "show_arguments"), idle=ENGINE_KEYS)],
    output: ReportOutput,
    run: RunPrefix = None,
    last: Last = False,
) -> int:
    """List a run's calls, and say what a retry would repeat.

    Each call comes with its decision, its approver, its requests and its outcome.
    """
    with watching(output) as observer:
        inspection = show_run(path, _choice(run, last), options._replace(calls=True), observer)
    return print_report(inspection, output, Layout(expanded=True))


def timeline_command(
    path: PathOfRun,
    options: Annotated[Options, Uses(_ONE_RUN, idle=ENGINE_KEYS)],
    output: ReportOutput,
    run: RunPrefix = None,
    last: Last = False,
) -> int:
    """Show a run record by record, with a bar for each effect."""
    with watching(output) as observer:
        inspection = show_run(path, _choice(run, last), options._replace(details=True, timeline=True), observer)
    return print_report(inspection, output, Layout(expanded=True))


def tree_command(
    path: PathOfRun,
    options: Annotated[Options, Uses((*_ONE_RUN, "details"), idle=ENGINE_KEYS)],
    output: ReportOutput,
    run: RunPrefix = None,
    last: Last = False,
) -> int:
    """Verify and draw a run's whole family.

    Links are followed up to the root and down to every child, and each parent is compared with its children. The
    calls and the Retry line are those of the whole family.
    """
    gathering = options._replace(details=True, timeline=True) if output.is_page else options
    with watching(output) as observer:
        inspection, names = show_family(path, _choice(run, last), gathering, observer)
    return print_report(inspection, output, lambda report: family_layout(report, names, options.details))


def _choice(prefix: str | None, last: bool) -> Choice:
    if prefix is not None and not re.fullmatch(r"[0-9a-fA-F]{4}[0-9a-fA-F-]{0,32}", prefix):
        raise UsageError("--run takes the start of a run's id, which is four hex digits or more")
    return Choice.of(prefix, last)


def checkpoint_command(
    options: Annotated[Options, Uses((*REPORT, *SEARCH, *JOURNALS), idle=(*ENGINE_KEYS, "transcripts"))],
    output: ReportOutput,
    paths: Paths = (),
) -> int:
    """Record each journal's length and last hash.

    Keep the output where the runtime cannot change it, and give it back with --checkpoint. A journal may then grow,
    but not be cut, rewritten or deleted. To roll a checkpoint forward, give it as both --checkpoint and --output.
    Unless the verdict is pass or attention, the report goes to standard output and --output is left as it was.
    """
    with watching(output, replaceable=options.checkpoint) as observer:
        inspection = inspect_journals(paths, options, observer)
    if not inspection.is_sound:
        complain(f"the verdict is {inspection.verdict}, so no checkpoint was made")
        return print_report(inspection, output._replace(path=None))
    is_replaced = descriptor_of(output.path) is None and os.path.isfile(output.path or "")
    document, notes = new_checkpoint(inspection, output.path if is_replaced else None)
    print_json(document, output.path)
    for note in notes:
        complain(note)
    if inspection.verdict is Verdict.ATTENTION:
        print_summary(inspection)
        complain("the checkpoint was written, but the evidence needs attention")
    return write_further_reports(inspection, output)
