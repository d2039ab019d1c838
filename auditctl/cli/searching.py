"""Shared steps of the commands that search many paths."""

from __future__ import annotations

from auditctl.cli.flags import Format, Output
from auditctl.cli.progress import progress_bar
from auditctl.cli.protection import protect
from auditctl.config.context import Context
from auditctl.inspection.run import Plan, carry_out, plan
from auditctl.kinds.registry import companion_of
from auditctl.model.errors import UsageError
from auditctl.model.report import Report

_MOST_DRAWN = 50  # an HTML report of up to this many files draws their timelines without being asked


def inspect_paths(paths: list[str] | None, context: Context, output: Output, replaceable: str | None = None) -> Report:
    """Inspect the paths with a progress bar, after making sure that the output would overwrite none of them."""
    if context.options.seal is not None:
        from auditctl.seals.run import carry_out_witnessed, witnessing

        context, seal = witnessing(paths or [], context)
        work = checked_plan(paths, context, output)
        with progress_bar() as progress:
            return carry_out_witnessed(work.name, work, context._replace(compact=True), seal, progress).report
    work = checked_plan(paths, context, output, replaceable)
    # The further facts would show in a table or in JSON too, so they are gathered only for a page by itself.
    is_page = output.format is Format.HTML and not output.reports
    if is_page and sum(not companion_of(target.source) for target in work.targets) <= _MOST_DRAWN:
        context = context._replace(options=context.options._replace(details=True, timeline=True))
    with progress_bar() as progress:
        return carry_out(work, context._replace(compact=True), progress)


def checked_plan(paths: list[str] | None, context: Context, output: Output, replaceable: str | None = None) -> Plan:
    """Find what the paths name, and make sure that the output would overwrite none of it."""
    if not paths and not context.options.files_from:
        raise UsageError("give a PATH to inspect: a file, a directory, or - for standard input")
    work = plan(paths or [], context)
    protect(output, context.settings_paths, work.targets, replaceable)
    return work
