"""`inspect` and `merge`."""

from enum import StrEnum
from typing import Annotated

from auditctl.cli.flags import CheckpointFile, Details, JournalFlags, Paths, ReportFlags, SearchFlags, argument, option
from auditctl.cli.printing import print_report
from auditctl.cli.protection import protect
from auditctl.cli.searching import inspect_paths


class Backend(StrEnum):
    SHARED = "shared"
    LOCAL = "local"


def inspect_command(
    flags: ReportFlags,
    search: SearchFlags,
    journal: JournalFlags,
    paths: Paths = None,
    details: Details = False,
    backend: Annotated[
        Backend | None,
        option("--backend", "MODE", "Take each PATH for a portfolio backend, shared or local, whatever it holds."),
    ] = None,
    shard: Annotated[
        str | None, option("--shard", "I/N", "Inspect share I of N, from 1. Join the JSON reports with merge.")
    ] = None,
) -> int:
    """Check evidence of any kind, and give a verdict.

    Each file is recognised by its content. A directory, or a zip or tar of a project, is searched.
    """
    context = journal.context(flags)._replace(details=details, backend=backend and backend.value)
    return print_report(inspect_paths(paths, context, flags, search, shard), flags, expanded=details)


def merge_command(
    flags: ReportFlags,
    reports: Annotated[list[str], argument("REPORT...", "Reports written with --format json.")],
    checkpoint: CheckpointFile = None,
) -> int:
    """Join the JSON reports of several runs into one.

    The checks that span files are made again, and each share of a --shard run must be there once. Give the same
    --policy and --checkpoint as the runs had.
    """
    from auditctl.inspection.merge import merge

    context = flags.context(checkpoint)
    protect(flags.output, (*reports, *context.settings_files))
    return print_report(merge(reports, context), flags)
