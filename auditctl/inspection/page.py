"""Prepares a report for people, from its results alone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest

from auditctl.kinds.base import Charted
from auditctl.kinds.detector import Detector
from auditctl.kinds.registry import KINDS, find_rule
from auditctl.model import rules
from auditctl.model.findings import NEWER_PRODUCER
from auditctl.model.report import MATCH, Authenticity, Finding, Level, Report, Result, Verdict
from auditctl.model.rules import LOSSES, Rule, cause_words
from auditctl.model.views import PROJECT, Block, CauseView, Layout, Page, Section, View, faults, is_drawable
from auditctl.runs.projects import project_names
from auditctl.text.wording import listing

_MOST_IN_FULL = 500  # of more results than this, only the worst keep the blocks of their views


def make_page(report: Report, layout: Layout | None = None) -> Page:
    """Return the report with a view of each result, its causes in words, and the rule of each code that occurs."""
    layout = layout or Layout()
    findings = {finding.code: finding for result in report.results for finding in result.findings}
    known = {code: _rule_of(finding) for code, finding in sorted(findings.items())}
    worst = {id(result) for result in nsmallest(_MOST_IN_FULL, report.results, key=lambda result: result.verdict.rank)}
    sections = []
    for result in report.results:
        view = view_of(result)
        sections.append(
            Section(result, view if layout.expanded or id(result) in worst else view._replace(blocks=(), reply=()))
        )
    sections = _with_project_names(sections)
    return Page(report, sections, known, _cause_views(report, sections, known), layout)


def _with_project_names(sections: list[Section]) -> list[Section]:
    """Put a name in place of each project's folder. It depends on which other projects there are."""
    folders = {value for _, view in sections for heading, value in view.identity if heading == PROJECT}
    names = {(PROJECT, folder): (PROJECT, name) for folder, name in project_names(folders).items()}
    return [
        Section(result, view._replace(identity=[names.get(pair, pair) for pair in view.identity]))
        for result, view in sections
    ]


def _rule_of(finding: Finding) -> Rule:
    # A merged report may come from a later release, with codes that this one does not have.
    return find_rule(finding.code) or Rule(finding.code, finding.level, finding.code, finding.advice)


def _cause_views(report: Report, sections: Sequence[Section], known: Mapping[str, Rule]) -> list[CauseView]:
    having: defaultdict[tuple[str, str | None], list[Section]] = defaultdict(list)
    advice: defaultdict[tuple[str, str | None], set[str]] = defaultdict(set)
    for section in sections:
        own = {(finding.code, finding.subject): finding for finding in section.result.findings if finding.is_cause}
        for key, finding in own.items():
            having[key].append(section)
            advice[key].add(finding.advice)
    views = []
    for cause in sorted(report.causes, key=lambda cause: cause.code not in LOSSES):
        rule, key = known[cause.code], (cause.code, cause.subject)
        # Advice that differs from file to file, or names a command for one run, belongs with that file.
        shared = next(iter(advice[key])) if len(advice[key]) == 1 else rule.advice
        views.append(CauseView(cause, cause_words(rule, cause.subject), shared.partition(" Then, ")[0], having[key]))
    return views


def kind_overviews(results: Sequence[Result]) -> list[Block]:
    """Return what each kind has to show about its results together, such as charts or a family tree."""
    blocks: list[Block] = []
    for detector in KINDS.values():
        own = [result for result in results if result.kind == detector.name]
        try:
            made = detector.kind.overview(own) if own and isinstance(detector.kind, Charted) else []
        except Exception:
            if not any(result.merged for result in own):  # stored facts may be those of another release
                raise
        else:
            blocks += made if is_drawable(View("", made)) else []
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
    if result.authenticity is Authenticity.SEALED:
        return view._replace(headline=f"sealed; {view.headline}")
    return view._replace(only_consistent=is_sound and not detector.signed)


def _is_only_novel(result: Result) -> bool:
    errors = [finding for finding in result.findings if finding.level is Level.ERROR]
    is_signed = result.authenticity is Authenticity.VERIFIED
    return is_signed and bool(errors) and all(finding.advice == NEWER_PRODUCER for finding in errors)


def _kind_view(detector: Detector, result: Result) -> View | None:
    if result.facts.keys() <= {MATCH}:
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
    deciding = result.deciding()
    unmet = ["a signature was asked for"] if any(finding.code == rules.UNSIGNED.code for finding in deciding) else []
    if broken := _in_words(finding for finding in deciding if finding.code.startswith(("policy/", "seal/"))):
        unmet.append(broken)
    return unmet


def _in_words(findings: Iterable[Finding]) -> str:
    return listing(dict.fromkeys(cause_words(_rule_of(finding), finding.subject) for finding in findings), 2)


def _plain_headline(result: Result) -> str:
    deciding = [finding for finding in result.findings if finding.verdict(result.strict) is result.verdict]
    if result.verdict is Verdict.INVALID:
        return f"this {result.kind or 'file'} has {faults(result)}"
    if result.verdict is Verdict.UNREADABLE:
        return f"not inspected ({deciding[0].code})"
    return _in_words(deciding) or result.kind or "nothing to report"
