"""Prints a report in the format that was asked for, and gives the exit code."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from auditctl.cli.flags import Format, ReportFlags
from auditctl.cli.main import INTERNAL
from auditctl.cli.output import write
from auditctl.model import rules
from auditctl.model.report import Report
from auditctl.reporters import jsonout

if TYPE_CHECKING:
    from auditctl.model.views import Block
    from auditctl.reporters.canvas import Canvas, Terminal


def print_report(report: Report, flags: ReportFlags, overview: Sequence[Block] = (), *, expanded: bool = False) -> int:
    write(_rendered(report, flags, overview, expanded), flags.output)
    return exit_code(report)


def exit_code(report: Report) -> int:
    return INTERNAL if any(result.has(rules.INTERNAL.code) for result in report.results) else report.exit_code


def _rendered(report: Report, flags: ReportFlags, overview: Sequence[Block], expanded: bool) -> bytes:
    if flags.format in (Format.JSON, Format.JSONL):
        return (jsonout.as_json if flags.format is Format.JSON else jsonout.as_jsonl)(report).encode()
    from auditctl.inspection import overview as presenting

    if flags.format is Format.HTML and not overview:
        overview = presenting.families(report)
    page = presenting.page(report, overview, expanded=expanded)
    render: Callable[..., str] = import_module(f"auditctl.reporters.{flags.format}").render
    if flags.format is not Format.TABLE:
        return render(page).encode()
    return render(page, _terminal(flags.output)).encode(_encoding(flags.output), "backslashreplace")


def print_json(value: Any, output: str | None = None) -> None:
    write(jsonout.dump(value).encode(), output)


def print_drawing(draw: Callable[[Canvas], None]) -> None:
    from auditctl.reporters.canvas import Canvas

    canvas = Canvas(_terminal(None))
    draw(canvas)
    write(canvas.text().encode(_encoding(None), "backslashreplace"))


def _encoding(output: str | None) -> str:
    return "utf-8" if output or sys.stdout is None else sys.stdout.encoding


def _terminal(output: str | None) -> Terminal:
    from auditctl.reporters.canvas import Terminal

    environment = os.environ
    live = not output and sys.stdout is not None and sys.stdout.isatty() and environment.get("TERM") != "dumb"
    colour = bool(live or (environment.get("FORCE_COLOR") and not output)) and not environment.get("NO_COLOR")
    width = max(shutil.get_terminal_size().columns, 40) if live or "COLUMNS" in environment else 80
    return Terminal(width, colour, _encoding(output).lower().startswith("utf"))
