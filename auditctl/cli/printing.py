"""Prints a report in the format that was asked for, and gives the exit code."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from auditctl.cli.flags import Format, Output
from auditctl.cli.main import INTERNAL
from auditctl.cli.output import write
from auditctl.model import rules
from auditctl.model.report import Report
from auditctl.reporters import jsonout

if TYPE_CHECKING:
    from auditctl.model.views import Block, Page
    from auditctl.reporters.canvas import Canvas, Terminal


def print_report(report: Report, output: Output, overview: Sequence[Block] = (), *, expanded: bool = False) -> int:
    """Write the report, and return the exit code of its verdict."""
    write(_rendered(report, output, overview, expanded), output.path)
    return exit_code(report)


def exit_code(report: Report) -> int:
    """Return the exit code of the report's verdict, unless auditctl itself failed on one of the files."""
    if any(result.has(rules.INTERNAL.code) for result in report.results):
        return INTERNAL
    return report.exit_code


def _rendered(report: Report, output: Output, overview: Sequence[Block], expanded: bool) -> bytes:
    if output.format is Format.JSON:
        return jsonout.as_json(report).encode()
    if output.format is Format.JSONL:
        return jsonout.as_jsonl(report).encode()
    from auditctl.inspection.overview import kind_overviews, make_page

    if output.format is Format.HTML and not overview:
        overview = kind_overviews(report)
    page = make_page(report, overview, expanded=expanded)
    if output.format is Format.TABLE:
        from auditctl.reporters import table

        return table.render(page, _terminal(output.path)).encode(_encoding(output.path), "backslashreplace")
    return _renderer(output.format)(page).encode()


def _renderer(format: Format) -> Callable[[Page], str]:
    from auditctl.reporters import github, html, junit, markdown, sarif

    return {
        Format.GITHUB: github.render,
        Format.HTML: html.render,
        Format.JUNIT: junit.render,
        Format.MARKDOWN: markdown.render,
        Format.SARIF: sarif.render,
    }[format]


def print_json(value: Any, path: str | None = None) -> None:
    """Write a JSON document that is not a report."""
    write(jsonout.dump(value).encode(), path)


@contextmanager
def drawing() -> Iterator[Canvas]:
    """Yield a canvas for text that is not a report, and print it to standard output afterwards."""
    from auditctl.reporters.canvas import Canvas

    canvas = Canvas(_terminal(None))
    yield canvas
    write(canvas.text().encode(_encoding(None), "backslashreplace"))


def _encoding(path: str | None) -> str:
    return "utf-8" if path or sys.stdout is None else sys.stdout.encoding


def _terminal(path: str | None) -> Terminal:
    from auditctl.reporters.canvas import Terminal

    is_live = not path and sys.stdout is not None and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    is_forced = not path and bool(os.environ.get("FORCE_COLOR"))
    colour = (is_live or is_forced) and not os.environ.get("NO_COLOR")
    width = 80
    if is_live or "COLUMNS" in os.environ:
        width = max(shutil.get_terminal_size().columns, 40)
    return Terminal(width, colour, _encoding(path).lower().startswith("utf"))
