"""The commands `inspect`, `diff` and `merge`."""

from collections.abc import Sequence
from typing import Annotated

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import (
    GATE,
    JOURNALS,
    KEYS,
    ON_RUNS,
    REPORT,
    SEAL,
    SEARCH,
    Paths,
    ReportOutput,
)
from auditctl.cli.printing import print_report
from auditctl.cli.protection import protect
from auditctl.cli.watching import watching
from auditctl.config.options import Options
from auditctl.inspection.settings import load_settings
from auditctl.queries.inspect import inspect_paths
from auditctl.views.layout import Layout


def inspect_command(
    options: Annotated[Options, Uses((*REPORT, *SEARCH, *JOURNALS, *SEAL, *ON_RUNS, "details", "backend", "shard"))],
    output: ReportOutput,
    paths: Paths = (),
) -> int:
    """Check evidence of any kind, and give a verdict.

    Each file is recognised by its content. A directory, or a zip or tar of a project, is searched for evidence.
    """
    with watching(output) as observer:
        inspection = inspect_paths(paths, load_settings(options), observer, for_page=output.has_page)
    return print_report(inspection, output, Layout(expanded=options.details))


def diff_command(
    a: Annotated[str, Argument("A", "The earlier file. Use - for standard input.")],
    b: Annotated[str, Argument("B", "The later one, of the same kind.")],
    options: Annotated[Options, Uses((*KEYS, "policy", "allow", "strict", "now", "show_text"))],
    output: ReportOutput,
) -> int:
    """Compare two runs, packages, capsules or catalogs.

    Both files are inspected, and the exit code is that of their verdict. Ids, times and durations are not compared.
    The texts of capsules are given by their digests, unless you pass --show-text.
    """
    from auditctl.views.differences import differences_layout
    from auditctl.workflows.documents import compare_files

    with watching(output) as observer:
        inspection = compare_files(a, b, options, observer)
    return print_report(inspection, output, differences_layout)


def merge_command(
    options: Annotated[Options, Uses((*KEYS, *GATE, "max_risk", "checkpoint", "seal_keys"))],
    output: ReportOutput,
    reports: Annotated[Sequence[str], Argument("REPORT...", "Reports that were written with --format json.")],
) -> int:
    """Join the JSON reports of several runs into one.

    The checks that span files are made again, and each share of a --shard run must be there exactly once. Give the
    same --policy, --checkpoint and --baseline as the runs had. Keys, waivers and ages are judged anew. The runs'
    --strict and --max-risk still hold, and the answers of `risks` are joined.
    """
    from auditctl.inspection.merge import merge
    from auditctl.views.follow_up import Asked
    from auditctl.views.risks import risks_layout

    context = load_settings(options, for_reports=True)
    protect(output, (*reports, *context.settings_paths))
    inspection = merge(reports, context)
    if "risks" not in inspection.answers:
        return print_report(inspection, output)
    return print_report(inspection, output, lambda report: risks_layout(report, Asked(), lists_all=False))
