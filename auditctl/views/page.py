"""Prepares a report for people, from its results alone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from typing import NamedTuple

from auditctl.kinds.base import Related
from auditctl.kinds.detector import Detector
from auditctl.kinds.registry import KINDS, find_rule
from auditctl.model import rules
from auditctl.model.report import MATCH, Authenticity, Cause, Finding, Level, Origin, Report, Result, Verdict
from auditctl.model.rules import LOSSES, Rule, cause_words
from auditctl.model.stories import Story, all_stories
from auditctl.model.views import MOST_IN_FULL, PROJECT, Summary, View, faults, is_drawable
from auditctl.runs.projects import project_names
from auditctl.text.wording import listing
from auditctl.views.layout import Layout

_NO_SUMMARY = Summary()
_NOT_UNDERSTOOD = "signed, but not understood; a newer release may have written it"


class Section(NamedTuple):
    """One result, together with its view."""

    result: Result
    view: View


class CauseView(NamedTuple):
    """A cause as people read it: in words, with its advice and the results that have it."""

    cause: Cause
    words: str
    advice: str
    sections: Sequence[Section]
    stories: Sequence[Story]  # one for each section
    along: Sequence[str]  # the causes that it explains, in words and with their codes


class Page(NamedTuple):
    """A report that is ready to be drawn."""

    report: Report
    sections: Sequence[Section]
    rules: Mapping[str, Rule]  # of every code that occurs
    causes: Sequence[CauseView]
    layout: Layout

    def beside_overview(self) -> "Page":
        """Return the page without the causes that its overview tells already."""
        return self._replace(causes=[view for view in self.causes if view.cause.code not in self.layout.told_codes])


def make_page(report: Report, layout: Layout | None = None) -> Page:
    """Return the report with a view of each result, its causes in words, and the rule of each code that occurs."""
    layout = layout or Layout()
    findings = {finding.code: finding for result in report.results for finding in result.findings}
    known = {code: _rule_of(finding) for code, finding in sorted(findings.items())}
    worst = {id(result) for result in nsmallest(MOST_IN_FULL, report.results, key=_interest)}
    sections = []
    for result in report.results:
        view = view_of(result)
        if view.blocks and not layout.expanded and id(result) not in worst:
            view = view._replace(blocks=(), hand_off=(), is_abridged=True)
        if layout.listing:  # its rows are not made from the views
            view = view._replace(summary=_NO_SUMMARY)
        sections.append(Section(result, view))
    sections = _with_project_names(sections)
    return Page(report, sections, known, _cause_views(sections, known), layout)


def _interest(result: Result) -> tuple[int, bool]:
    return result.verdict.rank, not result.findings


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


def _cause_views(sections: Sequence[Section], known: Mapping[str, Rule]) -> list[CauseView]:
    """Group the results by their causes. A finding that another one explains is counted with that."""
    having: defaultdict[tuple[str, str | None, str], dict[int, tuple[Section, Story]]] = defaultdict(dict)
    for section in sections:
        for story in section.view.stories:
            if story.lead.is_cause:
                subject = None if story.words else story.lead.subject
                having[story.lead.code, subject, story.words or ""].setdefault(id(section), (section, story))
    views = []
    for (code, subject, _), found in having.items():
        own, stories = zip(*found.values(), strict=True)
        level = min((story.level for story in stories), key=lambda level: level.rank)
        # Advice that differs from file to file, or names a command for one run, belongs with that file.
        advice = {story.lead.general_advice for story in stories}
        shared = advice.pop() if len(advice) == 1 else known[code].advice
        along = dict.fromkeys(
            (one.code, one.subject) for story in stories for one in story.consequences if one.is_cause
        )
        along.pop((code, stories[0].lead.subject), None)
        named = [f"{cause_words(known[other], about)} [{other}]" for other, about in along]
        views.append(
            CauseView(Cause(code, subject, level, len(own)), words_of(stories[0]), shared, own, stories, named)
        )
    return sorted(views, key=_urgency)


def _urgency(view: CauseView) -> tuple[bool, int, int, str, str]:
    cause = view.cause
    return cause.code not in LOSSES, cause.level.rank, -cause.results, cause.code, view.words


def words_of(story: Story) -> str:
    """Name the cause of a story in a few words."""
    return story.words or cause_words(_rule_of(story.lead), story.lead.subject)


def with_relatives(page: Page) -> Page:
    """Return the page with what each kind has to say about its results together, such as how a family stands."""
    views = {id(result): view for result, view in page.sections}
    overview = list(page.layout.overview)
    for detector in KINDS.values():
        own = [section for section in page.sections if section.result.kind == detector.name]
        if len(own) < 2 or not isinstance(detector.kind, Related):
            continue
        try:
            blocks, changed = detector.kind.together(own)
        except Exception:
            if not any(result.merged for result, _ in own):  # stored facts may be those of another release
                raise
        else:
            overview += blocks if is_drawable(View("", blocks)) else []
            views.update((id(result), view) for result, view in changed if is_drawable(view))
    sections = [Section(result, views[id(result)]) for result, _ in page.sections]
    return page._replace(sections=sections, layout=page.layout._replace(overview=overview))


def view_of(result: Result) -> View:
    """Return the view that a result's kind makes of it, or a plain one if it has no facts to show."""
    detector = KINDS.get(result.kind or "")
    own = detector and _kind_view(detector, result)
    view = own or View(_plain_headline(result), reply=_reply_if_unreadable(result))
    view = view._replace(stories=all_stories(result, view.stories) if result.findings else ())
    if detector is None:
        return view
    if own:
        headline = _NOT_UNDERSTOOD if _is_only_novel(result) else own.headline
        view = view._replace(headline="; ".join((headline, *_unmet_demands(result, view.stories))))
    if result.authenticity is Authenticity.SEALED:
        return view._replace(headline=f"sealed; {view.headline}")
    return view._replace(only_consistent=result.verdict in (Verdict.PASS, Verdict.ATTENTION) and not detector.signed)


def _reply_if_unreadable(result: Result) -> Sequence[tuple[str, Sequence[str]]]:
    if result.verdict is not Verdict.UNREADABLE:
        return ()
    return next(filter(None, (detector.reply_if_unreadable(result) for detector in KINDS.values())), ())


def _is_only_novel(result: Result) -> bool:
    errors = [finding for finding in result.findings if finding.level is Level.ERROR]
    is_signed = result.authenticity is Authenticity.VERIFIED
    return is_signed and bool(errors) and all(finding.origin is Origin.NEWER_PRODUCER for finding in errors)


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


def _unmet_demands(result: Result, stories: Sequence[Story]) -> list[str]:
    """A kind's headline is about the evidence. This adds what the caller demanded beyond that and did not get."""
    deciding = [story for story in stories if story.lead.verdict(result.strict) is not Verdict.PASS]
    unmet = ["a signature was asked for"] if any(story.lead.code == rules.UNSIGNED.code for story in deciding) else []
    broken = dict.fromkeys(words_of(story) for story in deciding if story.lead.code.startswith(("policy/", "seal/")))
    return [*unmet, listing(broken, 2)] if broken else unmet


def _in_words(findings: Iterable[Finding]) -> str:
    return listing(dict.fromkeys(cause_words(_rule_of(finding), finding.subject) for finding in findings), 2)


def _plain_headline(result: Result) -> str:
    deciding = [finding for finding in result.findings if finding.verdict(result.strict) is result.verdict]
    if result.verdict is Verdict.INVALID:
        return f"this {result.kind or 'file'} has {faults(result)}"
    if result.verdict is Verdict.UNREADABLE:
        return f"not inspected ({deciding[0].code})"
    return _in_words(deciding) or result.kind or "nothing to report"
