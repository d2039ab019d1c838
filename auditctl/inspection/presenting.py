"""Makes a report ready for people, from its Results alone."""

from __future__ import annotations

from collections.abc import Sequence

from auditctl.kinds.registry import KINDS, find_rule
from auditctl.report import Report, Result, Verdict
from auditctl.rules import Rule
from auditctl.views import Block, Page, Section, View, faults


def page(report: Report, overview: Sequence[Block] = (), *, expanded: bool = False) -> Page:
    found = {finding.code: finding for result in report.results for finding in result.findings}
    rules = {code: find_rule(code) or Rule(code, found[code].level, code, found[code].advice) for code in sorted(found)}
    return Page(report, [Section(result, view(result)) for result in report.results], rules, overview, expanded)


def families(report: Report) -> list[Block]:
    """The tree of those journals that have relatives, if any has."""
    related = [
        result
        for result in report.results
        if result.kind == "journal"
        and not result.merged
        and (result.facts.get("children") or result.facts.get("parent"))
    ]
    if not related:
        return []
    from auditctl.kinds.journal.family import draw

    return [draw(related)]


def view(result: Result) -> View:
    kind = KINDS.get(result.kind or "")
    if kind and result.facts:
        try:
            return kind.view(result)
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
            # A merged report may come from another release, with other facts. Its findings still stand.
            if not result.merged:
                raise
    return View(_plain_headline(result))


def _plain_headline(result: Result) -> str:
    deciding = [finding for finding in result.findings if finding.verdict(result.strict) is result.verdict]
    if result.verdict is Verdict.INVALID:
        return f"this {result.kind or 'file'} has {faults(result)}"
    if result.verdict is Verdict.UNREADABLE:
        return f"not inspected ({deciding[0].code})"
    return ", ".join(dict.fromkeys(finding.code for finding in deciding)) or result.kind or "nothing to report"
