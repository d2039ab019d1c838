"""The format `junit`: one test case for each result, which fails unless its verdict is `pass`."""

from auditctl.model.report import Verdict
from auditctl.model.views import Agenda, Fields, Table
from auditctl.reporters import common
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert_markup
from auditctl.views.advice import next_step
from auditctl.views.page import Page, Section


def render(page: Page) -> str:
    """Return the report as JUnit XML. An unreadable file is an error, and any other bad verdict is a failure."""
    verdicts = [result.verdict for result in page.report.results]
    errors = verdicts.count(Verdict.UNREADABLE)
    failures = len(verdicts) - verdicts.count(Verdict.PASS) - errors
    counts = f'tests="{len(verdicts)}" failures="{failures}" errors="{errors}"'
    lines = [f"{label}: {text}" for label, text in coverage_lines(page.report)]
    if len(verdicts) > 1:
        causes = (f"{view.cause.results:,}: {view.words} [{view.cause.code}]" for view in page.causes)
        lines = [f"{page.report.verdict}: {common.headline(page)}", *causes, *lines]
    for block in common.filled(page.layout.overview):
        if isinstance(block, Table):
            lines += [" | ".join(map(common.cell, row)) for row in (block.columns, *block.rows)]
        elif isinstance(block, Agenda):
            lines += [f"{block.title}: {entry.text}" for entry in block.entries]
        elif isinstance(block, Fields):
            lines += [f"{label}: {text}" for label, text in block.rows]
    coverage = "\n".join(map(inert_markup, lines))
    return "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            f'<testsuites name="auditctl" {counts}>',
            f'  <testsuite name="auditctl" {counts} skipped="0">',
            *map(_case, page.sections),
            *([f"    <system-out>{coverage}</system-out>"] if coverage else []),
            "  </testsuite>",
            "</testsuites>\n",
        ]
    )


def _case(section: Section) -> str:
    result = section.result
    headline = f"{result.verdict}: {section.view.headline}"
    lines = [headline]
    if section.view.only_consistent:
        lines.append(common.UNSIGNED)
    for story in section.view.stories:
        lines += [common.one_line(story.lead), *(f"  With it: {common.one_line(one)}" for one in story.consequences)]
        lines.append("  " + ": ".join(next_step(story.lead)))
    body = "\n".join(map(inert_markup, lines + common.omissions(result)))
    if result.verdict is Verdict.PASS:
        inner = f"<system-out>{body}</system-out>"
    else:
        tag = "error" if result.verdict is Verdict.UNREADABLE else "failure"
        inner = f'<{tag} type="{result.verdict}" message="{inert_markup(headline)}">{body}</{tag}>'
    names = f'classname="auditctl.{inert_markup(result.kind or "input")}" name="{inert_markup(result.path)}"'
    return f"    <testcase {names}>\n      {inner}\n    </testcase>"
