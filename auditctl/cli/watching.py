"""Watches an inspection: it protects the inputs from the output, and shows progress on standard error."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from auditctl.cli.flags import Output
from auditctl.cli.output import complain
from auditctl.cli.protection import protect
from auditctl.inspection.plans import Observer
from auditctl.inspection.search import Target
from auditctl.inspection.targets import Progress

if TYPE_CHECKING:
    import rich.progress

_FIRST_DELAY = 0.3  # seconds; a short inspection shows no bar at all
_REDRAW_DELAY = 0.1


@contextmanager
def watching(*outputs: Output, replaceable: str | None = None) -> Iterator[Observer]:
    """Yield the observer of a command with these outputs. `replaceable` is a setting that `--output` may replace."""

    def check_inputs(named: Sequence[str | None], targets: Sequence[Target]) -> None:
        for output in outputs:
            protect(output, named, targets, replaceable)

    with _progress_bar() as progress:
        yield Observer(check_inputs, progress, complain, only_prints=True)


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    """Yield a function that advances the bar, or None if standard error is not a terminal."""
    if sys.stderr is None or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    due = time.monotonic() + _FIRST_DELAY
    bar: rich.progress.Progress | None = None
    with ExitStack() as stack:

        def advance(done: int, total: int) -> None:
            nonlocal due, bar
            if time.monotonic() < due or done == total:
                return
            due = time.monotonic() + _REDRAW_DELAY
            if bar is None:
                bar = stack.enter_context(_new_bar())
                bar.add_task("")
            bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)

        yield advance


def _new_bar() -> rich.progress.Progress:
    from rich import console, progress

    columns = "Inspecting", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    # Without auto_refresh there is no thread, so workers can still be forked safely.
    return progress.Progress(*columns, console=console.Console(stderr=True), transient=True, auto_refresh=False)
