"""Prints a report in the format that was asked for, and gives the exit code."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, TextIO

from auditctl.cli import INTERNAL
from auditctl.cli.flags import Output
from auditctl.cli.output import descriptor_of, tell, write
from auditctl.inspection.whole import Inspection
from auditctl.model import rules
from auditctl.model.report import Report
from auditctl.publish import publish, publish_answers
from auditctl.reporters import jsonout
from auditctl.views.layout import Layout

if TYPE_CHECKING:
    from auditctl.reporters.canvas import Canvas, Terminal
    from auditctl.views.page import Page

LayOut = Callable[[Report], Layout]


def print_report(
    inspection: Inspection, output: Output, layout: Layout | LayOut | None = None, only_drawn: Collection[str] = ()
) -> int:
    """Publish an inspection in each format that was asked for, and return the exit code of its verdict.

    A layout that shows text from the evidence is given as a function, which makes it from the published report.
    The answers that are `only_drawn` are there for that function, and are no members of the JSON.
    """
    renderer = _Renderer(inspection, layout or Layout(), only_drawn)
    destinations = output.destinations()
    for format, path in destinations:
        write(renderer.pieces(format, path), path)
    if all(descriptor_of(path) != 1 or format == "csv" for format, path in destinations):
        renderer.tell_summary()  # so that a failed job's log is never empty
    return exit_code(inspection)


def print_summary(inspection: Inspection) -> None:
    """Print the headline and the causes on standard error, for a command whose main output is not its report."""
    _Renderer(inspection, Layout()).tell_summary()


def write_further_reports(inspection: Inspection, output: Output) -> int:
    """Write the `--report` files of a command whose main output is not its report, and return the exit code."""
    renderer = _Renderer(inspection, Layout())
    for format, path in output.destinations()[1:]:
        write(renderer.pieces(format, path), path)
    return exit_code(inspection)


def exit_code(inspection: Inspection) -> int:
    """Return the exit code of the verdict, unless auditctl itself failed on one of the files."""
    if any(result.has(rules.INTERNAL.code) for result in inspection.results):
        return INTERNAL
    return inspection.verdict.exit_code


class _Renderer:
    """Renders one inspection in several formats. Its report and its page are each made once, and only if needed."""

    def __init__(self, inspection: Inspection, layout: Layout | LayOut, only_drawn: Collection[str] = ()) -> None:
        self._inspection, self._layout, self._only_drawn = inspection, layout, only_drawn

    @cached_property
    def _published(self) -> Report:
        return publish(self._inspection)

    @cached_property
    def report(self) -> Report:
        """The report without the answers and the facts that were gathered only to be drawn."""
        whole, page_facts = self._published, self._inspection.context.needs.page_facts
        hidden = [name for name in whole.answers if name in self._only_drawn or name.startswith("drawn_")]
        report = replace(whole, answers={name: one for name, one in whole.answers.items() if name not in hidden})
        if not page_facts:
            return report
        facts = ({name: fact for name, fact in one.facts.items() if name not in page_facts} for one in whole.results)
        return replace(report, results=tuple(replace(one, facts=next(facts)) for one in whole.results))

    @cached_property
    def layout(self) -> Layout:
        return self._layout(self._published) if callable(self._layout) else self._layout

    @cached_property
    def page(self) -> Page:
        from auditctl.views.page import make_page

        return make_page(self.report, self.layout)

    def tell_summary(self) -> None:
        from auditctl.reporters import table

        tell(table.render_summary(self.page, _terminal(sys.stderr)))

    def pieces(self, format: str, path: str | None) -> Iterable[bytes]:
        if format == "json":
            return map(str.encode, jsonout.as_json(self.report))
        if format == "jsonl":
            return map(str.encode, jsonout.as_jsonl(self.report))
        if format == "csv" and self.layout.sheet:
            from auditctl.reporters.csvout import as_csv

            return map(str.encode, as_csv(self.layout.sheet))
        if format == "html":
            from auditctl.reporters import html

            return map(str.encode, html.render(self._web_page()))
        page = self.page
        if format == "table":
            from auditctl.reporters import table

            stream = sys.stdout if descriptor_of(path) == 1 else None
            return [table.render(page, _terminal(stream)).encode(_encoding(stream), "backslashreplace")]
        return [import_module(f"auditctl.reporters.{format}").render(page).encode()]

    def _web_page(self) -> Page:
        from auditctl.queries.drawing import drawn_results
        from auditctl.views.page import make_page, with_relatives

        if self.layout.listing:
            return self.page._replace(report=self._published)
        drawn = publish_answers(drawn_results(self._inspection))
        page = make_page(replace(self._published, answers=drawn), self.layout)
        return page if self.layout.overview else with_relatives(page)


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
