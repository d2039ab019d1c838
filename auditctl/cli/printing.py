"""Prints a report in the format that was asked for, and gives the exit code."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TextIO

from auditctl.cli.flags import Format, Output
from auditctl.cli.main import INTERNAL
from auditctl.cli.output import descriptor_of, tell, write
from auditctl.model import rules
from auditctl.model.report import Report
from auditctl.model.views import Layout
from auditctl.reporters import jsonout

if TYPE_CHECKING:
    from auditctl.model.views import Page
    from auditctl.reporters.canvas import Canvas, Terminal


def print_report(report: Report, output: Output, layout: Layout | None = None) -> int:
    """Write the report in each format that was asked for, and return the exit code of its verdict."""
    renderer = _Renderer(report, layout or Layout())
    destinations = output.destinations()
    for format, path in destinations:
        write(renderer.pieces(format, path), path)
    if all(descriptor_of(path) != 1 for _, path in destinations):
        from auditctl.reporters import table

        tell(table.render_summary(renderer.page, _terminal(sys.stderr)))  # so that a failed job's log is never empty
    return exit_code(report)


def write_further_reports(report: Report, output: Output) -> None:
    """Write the `--report` files of a command whose main output is not its report."""
    renderer = _Renderer(report, Layout())
    for format, path in output.destinations()[1:]:
        write(renderer.pieces(format, path), path)


def exit_code(report: Report) -> int:
    """Return the exit code of the report's verdict, unless auditctl itself failed on one of the files."""
    if any(result.has(rules.INTERNAL.code) for result in report.results):
        return INTERNAL
    return report.exit_code


class _Renderer:
    """Renders one report in several formats. Its page is made once, and only if a format for people needs it."""

    def __init__(self, report: Report, layout: Layout) -> None:
        self._report, self._layout = report, layout

    @cached_property
    def page(self) -> Page:
        from auditctl.inspection.overview import make_page

        return make_page(self._report, self._layout)

    def pieces(self, format: Format, path: str | None) -> Iterable[bytes]:
        if format is Format.JSON:
            return [jsonout.as_json(self._report).encode()]
        if format is Format.JSONL:
            return map(str.encode, jsonout.as_jsonl(self._report))
        if format is Format.TABLE:
            from auditctl.reporters import table

            stream = sys.stdout if descriptor_of(path) == 1 else None
            return [table.render(self.page, _terminal(stream)).encode(_encoding(stream), "backslashreplace")]
        page = self.page
        if format is Format.HTML and not self._layout.overview:
            from auditctl.inspection.overview import kind_overviews

            page = page._replace(layout=self._layout._replace(overview=kind_overviews(self._report)))
        return [_renderer(format)(page).encode()]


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

    canvas = Canvas(_terminal(sys.stdout))
    yield canvas
    write(canvas.text().encode(_encoding(sys.stdout), "backslashreplace"))


def _encoding(stream: TextIO | None) -> str:
    return "utf-8" if stream is None else stream.encoding


def _terminal(stream: TextIO | None) -> Terminal:
    """Say what a standard stream can show. None stands for a file."""
    from auditctl.reporters.canvas import Terminal

    is_live = stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"
    is_forced = stream is not None and bool(os.environ.get("FORCE_COLOR"))
    colour = (is_live or is_forced) and not os.environ.get("NO_COLOR")
    if colour and not is_forced and sys.platform == "win32":
        from rich.console import detect_legacy_windows

        colour = not detect_legacy_windows()  # the old console would print the escape sequences as text
    width = 80
    if is_live or "COLUMNS" in os.environ:
        width = max(shutil.get_terminal_size().columns, 40)
    return Terminal(width, colour, _encoding(stream).lower().startswith("utf"))
