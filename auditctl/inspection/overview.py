"""Makes a report ready for people, from its Results alone."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress

from auditctl.kinds.registry import KINDS, find_rule
from auditctl.model.report import Report, Result, Verdict
from auditctl.model.rules import UNSIGNED, Rule
from auditctl.model.views import Block, Page, Section, View, faults, is_drawable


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
        # A merged report may come from another release, with other facts. Its findings still stand.
        with suppress(Exception) if result.merged else nullcontext():
            shown = _with_demands(kind.view(result), result)
            if not result.merged or is_drawable(shown):
                return shown
    return View(_plain_headline(result))


def _with_demands(shown: View, result: Result) -> View:
    """A kind's headline is about the evidence. This adds what the caller demanded beyond that, if it is unmet."""
    codes = {finding.code for finding in result.findings if finding.verdict() is not Verdict.PASS}
    unmet = ["a signature was asked for"] * (UNSIGNED.code in codes)
    unmet += ["the policy is not met"] * any(code.startswith("policy/") for code in codes)
    return shown._replace(headline="; ".join((shown.headline, *unmet))) if unmet else shown


def _plain_headline(result: Result) -> str:
    deciding = [finding for finding in result.findings if finding.verdict(result.strict) is result.verdict]
    if result.verdict is Verdict.INVALID:
        return f"this {result.kind or 'file'} has {faults(result)}"
    if result.verdict is Verdict.UNREADABLE:
        return f"not inspected ({deciding[0].code})"
    return ", ".join(dict.fromkeys(finding.code for finding in deciding)) or result.kind or "nothing to report"
