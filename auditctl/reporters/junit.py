"""The format `junit`: a test case a result, which fails unless its verdict is `pass`."""

from __future__ import annotations

from auditctl.model.report import Verdict
from auditctl.model.views import Page, Section
from auditctl.reporters import common
from auditctl.reporters.inert import inert_markup


def render(page: Page) -> str:
    verdicts = [result.verdict for result in page.report.results]
    errors = verdicts.count(Verdict.UNREADABLE)
    counts = (
        f'tests="{len(verdicts)}" failures="{len(verdicts) - verdicts.count(Verdict.PASS) - errors}" errors="{errors}"'
    )
    return "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            f'<testsuites name="auditctl" {counts}>',
            f'  <testsuite name="auditctl" {counts} skipped="0">',
            *map(_case, page.sections),
            "  </testsuite>",
            "</testsuites>\n",
        ]
    )


def _case(section: Section) -> str:
    result = section.result
    headline = f"{result.verdict}: {section.view.headline}"
    lines = [headline, *([common.UNSIGNED] if common.only_consistent(result) else [])]
    for finding in common.gravest_first(result.findings):
        lines += [common.one_line(finding), f"  Next: {finding.advice}"]
    body = "\n".join(map(inert_markup, lines + common.omissions(result)))
    if result.verdict is Verdict.PASS:
        inner = f"<system-out>{body}</system-out>"
    else:
        tag = "error" if result.verdict is Verdict.UNREADABLE else "failure"
        inner = f'<{tag} type="{result.verdict}" message="{inert_markup(headline)}">{body}</{tag}>'
    names = f'classname="auditctl.{inert_markup(result.kind or "input")}" name="{inert_markup(result.path)}"'
    return f"    <testcase {names}>\n      {inner}\n    </testcase>"
