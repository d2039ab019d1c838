"""The format `github`: one workflow annotation for each finding, and a closing line with the verdict."""

from __future__ import annotations

from auditctl.model.report import Finding, Level, Result, Verdict
from auditctl.model.views import Page
from auditctl.reporters import common
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert


def render(page: Page) -> str:
    """Return the report as commands for the log of a GitHub Actions step."""
    # GitHub shows only the first few annotations of a step, so the worst come first.
    lines = []
    for result, _ in common.worst_first(page.sections):
        lines += [_annotation(result, finding) for finding in common.gravest_first(result.findings)]
        lines += [f"auditctl: {inert(f'{result.path}: {text}')}" for text in common.omissions(result)]
    lines += [f"auditctl: {inert(f'{label}: {text}')}" for label, text in coverage_lines(page.report)]
    return "\n".join([*lines, f"auditctl: {page.report.verdict}; {common.totals(page.report)}\n"])


def _data(text: str) -> str:
    return inert(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _annotation(result: Result, finding: Finding) -> str:
    if finding.verdict(result.strict) is not Verdict.PASS:
        command = "error"
    else:
        command = "warning" if finding.level is Level.WARNING and not finding.waived else "notice"
    where = finding.location
    line = f",line={where.line}" if where.line and not where.member else ""
    text = _data(f"{result.path}: {common.one_line(finding)}") + "%0A" + _data(f"Next: {finding.advice}")
    return f"::{command} file={_property(result.path)}{line},title={_property(finding.code)}::{text}"
