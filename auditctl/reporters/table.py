"""The format `table`: the verdict first, then what the file says, then each finding with its place and next step."""

import re
from collections import Counter
from collections.abc import Sequence

from auditctl.model.report import Finding, Level, Verdict
from auditctl.model.stories import Story
from auditctl.model.views import Fields
from auditctl.reporters import common, fleet
from auditctl.reporters.canvas import STYLES, Canvas, Terminal
from auditctl.reporters.coverage import gap_lines, held_to_lines, waiver_lines
from auditctl.reporters.inert import inert
from auditctl.reporters.rows import Rows
from auditctl.text.wording import listing, shorten
from auditctl.views.advice import next_step
from auditctl.views.page import Page, Section

_MOST_OF_A_CODE = 10  # of one file; the other formats list up to 100


def render(page: Page, terminal: Terminal) -> str:
    """Return the report as text for a terminal."""
    canvas, layout = Canvas(terminal), page.layout
    if layout.most_lines and not layout.expanded:
        return _one_screen(canvas, page, layout.most_lines).text()
    footer = _footer(canvas, page)
    if len(page.sections) == 1 and not layout.overview:
        _whole(canvas, page.sections[0], common.headline(page), held_to_lines(page.report))
    else:
        _top(canvas, page)
        canvas.blocks(layout.overview)
        if common.is_lone(page) or layout.expanded:
            for section in page.sections:
                _whole(canvas, section, section.view.headline)
        elif page.sections:
            _several(canvas, page, footer)
    canvas.extend(footer)
    return canvas.text()


def _one_screen(empty: Canvas, page: Page, most_lines: int) -> Canvas:
    """Draw the overview with as many entries of each agenda as there is room for."""
    for most in range(most_lines // 2, 0, -1):
        canvas = empty.scratch()
        _top(canvas, page)
        canvas.blocks(page.layout.overview, most_entries=most)
        canvas.fields([(label, shorten(text, 140)) for label, text in gap_lines(page.report)])
        if canvas.height <= most_lines:
            break
    return canvas


def render_summary(page: Page, terminal: Terminal) -> str:
    """Return only the headline and the causes, for the log of a job whose report went to a file."""
    canvas = Canvas(terminal)
    _top(canvas, page)
    fleet.draw_causes(canvas, page, Rows(page), most_lines=40)
    return canvas.text()


def _top(canvas: Canvas, page: Page) -> None:
    troubled = any(section.view.troubled for section in page.sections)
    _headline(canvas, page.report.verdict, shorten(common.headline(page), 300), troubled)
    canvas.fields(held_to_lines(page.report))


def _footer(canvas: Canvas, page: Page) -> Canvas:
    footer = canvas.scratch()
    unsigned = sorted({result.kind or "" for result, view in page.sections if view.only_consistent})
    if unsigned and not common.is_lone(page) and not page.layout.expanded:
        footer.line()
        footer.paragraph(f"These kinds are not signed, so nothing shows who wrote them: {', '.join(unsigned)}.")
    waivers = [] if common.is_lone(page) or page.layout.expanded else waiver_lines(page.report)
    footer.blocks([Fields([(label, shorten(text, 800)) for label, text in (*waivers, *gap_lines(page.report))])])
    return footer


def _several(canvas: Canvas, page: Page, footer: Canvas) -> None:
    sections, rows = common.worst_first(page.sections), Rows(page)
    if page.layout.terse:
        _findings_of_many(canvas, [section for section in sections if section.result.about_all], set())
    elif page.layout.causes_only or (page.layout.overview and len(sections) > fleet.MANY):
        fleet.draw_causes(canvas, page.beside_overview(), rows, most_lines=30)
    elif len(sections) > fleet.MANY:
        fleet.draw_many(canvas, page, rows, sections, footer)
    elif page.layout.overview:
        _findings_of_many(canvas, sections, set())
    else:
        fleet.draw_causes(canvas, page, rows)
        fleet.draw_rows(canvas, page, rows, sections)
        _findings_of_many(canvas, sections, None)


def _headline(canvas: Canvas, verdict: Verdict, text: str, troubled: bool) -> None:
    canvas.paragraph(text, f"{verdict.upper()}  ", STYLES[common.tone(verdict, troubled)])


def _path(canvas: Canvas, path: str, style: str = "") -> None:
    """Draw a path, broken only after a slash so that a file's name can be copied whole."""
    line = ""
    for step in re.findall(r"[^/]*/|[^/]+", inert(path)):
        if line and len(line) + len(step) > canvas.width:
            canvas.line((line, style))
            line = ""
        line += step
    canvas.line((line, style))


def _whole(canvas: Canvas, section: Section, headline: str, held_to: Sequence[tuple[str, str]] = ()) -> None:
    result, view = section
    canvas.line()
    _headline(canvas, result.verdict, headline, view.troubled)
    canvas.fields(held_to)
    _path(canvas, result.path)
    if view.only_consistent:
        canvas.paragraph(common.UNSIGNED)
    advised: set[str] = set()
    # The cause that explains other findings comes before what the file says.
    leading = 1 if view.stories and (view.stories[0].consequences or view.stories[0].words) else 0
    _stories(canvas, view.stories[:leading], {}, advised, spaced=True)
    canvas.blocks(view.blocks)
    _stories(canvas, view.stories[leading:], result.omitted, advised, spaced=True)


def _findings_of_many(canvas: Canvas, sections: Sequence[Section], advised: set[str] | None) -> None:
    """Draw the findings file by file. One that more than two files share is drawn once, at the end.

    `advised` collects the advice that was given. If it is None, the causes have given the advice already.
    """
    by_result = list(map(_worth_listing, sections))
    placeless = ({story.lead for story in found if not common.place(story.lead.location)} for found in by_result)
    files = Counter(finding for findings in placeless for finding in findings)
    shared = {story.lead: None for found in by_result for story in found if files[story.lead] > 2}
    for section, stories in zip(sections, by_result, strict=True):
        if own := [story for story in stories if story.lead not in shared or story.consequences]:
            canvas.line()
            _path(canvas, section.result.path, "bold")
            _stories(canvas, own, section.result.omitted, advised)
    for finding in shared:
        canvas.line()
        canvas.line((f"In {files[finding]:,} files", "bold"))
        _stories(canvas, [Story(finding)], {}, advised)


def _worth_listing(section: Section) -> Sequence[Story]:
    """Notes about a file are left to that file's own report, but notes about the whole inspection are kept."""
    if section.result.kind is None:
        return section.view.stories
    return [story for story in section.view.stories if story.level is not Level.NOTE and not story.lead.baselined]


def _stories(
    canvas: Canvas, stories: Sequence[Story], omitted: dict[str, int], advised: set[str] | None, spaced: bool = False
) -> None:
    seen: Counter[str] = Counter()
    for story in stories:
        finding = story.lead
        seen[finding.code] += 1
        if seen[finding.code] > _MOST_OF_A_CODE:
            continue
        if spaced:
            canvas.line()
        heading = f"{finding.code}  {common.place(finding.location)}"
        canvas.paragraph(heading, f"{common.level_name(finding)}  ", STYLES[common.story_tone(story)])
        canvas.paragraph(finding.message, "  ")
        for other in story.consequences[:_MOST_OF_A_CODE]:
            where = ", ".join(filter(None, (other.code, common.place(other.location))))
            canvas.paragraph(f"{other.message} [{where}]", "  With it: ", "bold")
        if rest := story.consequences[_MOST_OF_A_CODE:]:
            canvas.paragraph(f"{len(rest):,} more: {listing(dict.fromkeys(one.code for one in rest))}", "  With it: ")
        if finding.waiver:
            canvas.paragraph(next_step(finding)[1], "  Reason: ", "bold")
        elif advised is not None and finding.advice and not finding.waived:
            _advice(canvas, finding, advised)
    for code, number in (seen | Counter(dict.fromkeys(omitted, 1))).items():
        if more := max(number - _MOST_OF_A_CODE, 0) + omitted.get(code, 0):
            canvas.paragraph(f"... and {more:,} more of {code} (JSON lists up to 100)")


def _advice(canvas: Canvas, finding: Finding, advised: set[str]) -> None:
    """Draw advice. If it ends in a command to run, that gets lines of its own so that it can be pasted."""
    if finding.advice in advised:
        canvas.paragraph("As above.", "  Next: ", "bold")
        return
    advised.add(finding.advice)
    follow_up = finding.follow_up
    if follow_up is None or follow_up.command in advised:
        canvas.paragraph(finding.general_advice, "  Next: ", "bold")
        return
    command, indent = follow_up.command, " " * 10
    advised.add(command)
    canvas.paragraph(f"{finding.general_advice} {follow_up.lead}:", "  Next: ", "bold")
    start, _, last_flag = command.rpartition(" --")
    if len(indent + command) <= canvas.width or not start:
        canvas.line((indent + command, ""))
    else:
        canvas.line((f"{indent}{start} \\", ""))
        canvas.line((f"{indent}  --{last_flag}", ""))
