"""What the commands that take many paths share: the list of paths, and a progress bar."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from auditctl.cli.flags import Format, ReportFlags, SearchFlags
from auditctl.cli.protection import protect
from auditctl.config.context import Context
from auditctl.evidence.disk import read_setting, setting_text
from auditctl.evidence.limits import FILE_BYTES
from auditctl.inspection import settings
from auditctl.inspection.run import carry_out, plan
from auditctl.inspection.targets import Progress
from auditctl.kinds import marks
from auditctl.model.errors import UsageError
from auditctl.model.report import Report

_MOST_DRAWN = 50  # files whose timelines an HTML report draws unasked
_BAR_DELAY = 0.3


def inspect_paths(
    paths: list[str] | None, context: Context, flags: ReportFlags, search: SearchFlags, shard: str | None = None
) -> Report:
    share = None if shard is None else settings.parse_shard(shard)
    if not paths and search.files_from is None:
        raise UsageError("give a PATH to inspect: a file, a directory, or - for standard input")
    if search.files_from == "-" and "-" in (paths or ()):
        raise UsageError("standard input can be read only once")
    context = context._replace(
        kinds=context.kinds or settings.parse_kinds(search.kind or ()),
        exclude=tuple(search.exclude or ()),
        jobs=search.jobs or context.jobs,
    )
    work = plan([*(paths or ()), *_listed(search.files_from)], context)
    protect(flags.output, (*context.settings_files, search.files_from), work.targets)
    if flags.format is Format.HTML and sum(not marks.companion_name(t.source) for t in work.targets) <= _MOST_DRAWN:
        context = context._replace(details=True, timeline=True)
    with _progress_bar() as progress:
        return carry_out(
            work, context, share=share, progress=progress, list_name=search.files_from or (paths or ["."])[0]
        )


def _listed(path: str | None) -> list[str]:
    """One path a line, or ended by NULs as `find -print0` writes them."""
    if path is None:
        return []
    text = setting_text(read_setting(path, "the list", FILE_BYTES), f"the list {path}", "surrogateescape")
    names = text.split("\0") if "\0" in text else [line.removesuffix("\r") for line in text.split("\n")]
    return ["./-" if name == "-" else name for name in names if name.strip()]


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    """Shown on a terminal only, and only once the run has lasted a moment."""
    if sys.stderr is None or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    due = time.monotonic() + _BAR_DELAY
    bars: list[Any] = []
    with ExitStack() as stack:

        def advance(done: int, total: int) -> None:
            nonlocal due
            if time.monotonic() < due or done == total:
                return
            due = time.monotonic() + 0.1
            if not bars:
                from rich import console, progress

                columns = (
                    "Inspecting",
                    progress.BarColumn(),
                    progress.MofNCompleteColumn(),
                    progress.TimeRemainingColumn(),
                )
                # Without auto_refresh there is no thread, so workers can still be forked safely.
                bar = progress.Progress(
                    *columns, console=console.Console(stderr=True), transient=True, auto_refresh=False
                )
                bars.append((stack.enter_context(bar), bar.add_task("")))
            bar, task = bars[0]
            bar.update(task, completed=done, total=total, refresh=True)

        yield advance
