"""The commands `inspect` and `merge`."""

from typing import Annotated

from auditctl.cli.flags import (
    BACKEND,
    CHECKPOINT,
    DETAILS,
    JOURNALS,
    REPORT,
    SEAL,
    SEARCH,
    SHARD,
    Paths,
    ReportOutput,
    argument,
)
from auditctl.cli.output import complain
from auditctl.cli.printing import print_report
from auditctl.cli.protection import protect
from auditctl.cli.searching import inspect_paths
from auditctl.config.options import Options
from auditctl.inspection.settings import load_settings
from auditctl.model.views import Layout


def inspect_command(
    options: Annotated[Options, DETAILS | BACKEND | SHARD | SEAL | REPORT | SEARCH | JOURNALS],
    output: ReportOutput,
    paths: Paths = None,
) -> int:
    """Check evidence of any kind, and give a verdict.

    Each file is recognised by its content. A directory, or a zip or tar of a project, is searched for evidence.
    """
    report = inspect_paths(paths, load_settings(options), output)
    return print_report(report, output, Layout(expanded=options.details))


def merge_command(
    options: Annotated[Options, REPORT | CHECKPOINT],
    output: ReportOutput,
    reports: Annotated[list[str], argument("REPORT...", "Reports that were written with --format json.")],
) -> int:
    """Join the JSON reports of several runs into one.

    The checks that span files are made again, and each share of a --shard run must be there exactly once. Give the
    same --policy, --checkpoint and --baseline as the runs had.
    """
    from auditctl.inspection.merge import merge

    context = load_settings(options)
    if options.show_text:
        complain("--show-text adds nothing here: merge has only the text that each run was asked to record")
    protect(output, (*reports, *context.settings_paths))
    return print_report(merge(reports, context), output)
