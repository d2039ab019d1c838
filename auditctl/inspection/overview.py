"""Prepares a report for people, from its results alone."""

from __future__ import annotations

from collections.abc import Sequence

from auditctl.kinds.base import Detector
from auditctl.kinds.registry import KINDS, find_rule
from auditctl.model import rules
from auditctl.model.findings import NEWER_PRODUCER
from auditctl.model.report import Authenticity, Level, Report, Result, Verdict
from auditctl.model.rules import Rule
from auditctl.model.views import Block, Page, Section, View, faults, is_drawable


def make_page(report: Report, overview: Sequence[Block] = (), *, expanded: bool = False) -> Page:
    """Return the report with a view of each result, and the rule of each finding code that occurs."""
    findings = {finding.code: finding for result in report.results for finding in result.findings}
    known = {}
    for code, finding in sorted(findings.items()):
        # A merged report may come from a later release, with codes that this one does not have.
        known[code] = find_rule(code) or Rule(code, finding.level, code, finding.advice)
    sections = [Section(result, view_of(result)) for result in report.results]
    return Page(report, sections, known, overview, expanded)


def kind_overviews(report: Report) -> list[Block]:
    """Return what each kind has to show about its results together, such as a family tree."""
    blocks: list[Block] = []
    for detector in KINDS.values():
        if own := [result for result in report.results if result.kind == detector.name and not result.merged]:
            blocks += detector.kind.overview(own)
    return blocks


def view_of(result: Result) -> View:
    """Return the view that a result's kind makes of it, or a plain one if it has no facts to show."""
    detector = KINDS.get(result.kind or "")
    if detector is None:
        return View(_plain_headline(result))
    view = _kind_view(detector, result)
    if view is None:
        view = View(_plain_headline(result))
    else:
        if _is_only_novel(result):
            view = view._replace(headline="signed, but not understood; a newer release may have written it")
        view = view._replace(headline="; ".join((view.headline, *_unmet_demands(result))))
    is_sound = result.verdict in (Verdict.PASS, Verdict.ATTENTION)
    return view._replace(only_consistent=is_sound and not detector.signed)


def _is_only_novel(result: Result) -> bool:
    errors = [finding for finding in result.findings if finding.level is Level.ERROR]
    is_signed = result.authenticity is Authenticity.VERIFIED
    return is_signed and bool(errors) and all(finding.advice == NEWER_PRODUCER for finding in errors)


def _kind_view(detector: Detector, result: Result) -> View | None:
    if not result.facts:
        return None
    if not result.merged:
        return detector.kind.view(result.facts, result)
    # A merged report may come from another release, with other facts. Its findings still stand.
    try:
        view = detector.kind.view(result.facts, result)
        return view if is_drawable(view) else None
    except Exception:
        return None


def _unmet_demands(result: Result) -> list[str]:
    """A kind's headline is about the evidence. This adds what the caller demanded beyond that and did not get."""
    codes = {finding.code for finding in result.findings if finding.verdict() is not Verdict.PASS}
    unmet = []
    if rules.UNSIGNED.code in codes:
        unmet.append("a signature was asked for")
    if any(code.startswith("policy/") for code in codes):
        unmet.append("the policy is not met")
    return unmet


def _plain_headline(result: Result) -> str:
    deciding = [finding for finding in result.findings if finding.verdict(result.strict) is result.verdict]
    if result.verdict is Verdict.INVALID:
        return f"this {result.kind or 'file'} has {faults(result)}"
    if result.verdict is Verdict.UNREADABLE:
        return f"not inspected ({deciding[0].code})"
    return ", ".join(dict.fromkeys(finding.code for finding in deciding)) or result.kind or "nothing to report"
