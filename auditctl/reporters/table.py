"""The format `table`: the verdict first, then what the file says, then each finding with its place and next step."""

import re
from collections import Counter
from collections.abc import Sequence

from auditctl.model.report import Finding, Level, Result, Verdict
from auditctl.model.views import Fields, Page, Section
from auditctl.reporters import common, fleet
from auditctl.reporters.canvas import STYLES, Canvas, Terminal
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert
from auditctl.reporters.rows import Rows
from auditctl.text.wording import shorten

_MOST_OF_A_CODE = 10  # of one file; the other formats list up to 100
_CLOSING_COMMAND = re.compile(r"(?s)(?P<advice>.*?) (?P<lead>Then,[\w ,]* run) `(?P<command>.*)`")


def render(page: Page, terminal: Terminal) -> str:
    """Return the report as text for a terminal."""
    canvas, layout = Canvas(terminal), page.layout
    footer = _footer(canvas, page)
    if len(page.sections) == 1 and not layout.overview:
        _whole(canvas, page.sections[0], common.headline(page))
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


def render_summary(page: Page, terminal: Terminal) -> str:
    """Return only the headline and the causes, for the log of a job whose report went to a file."""
    canvas = Canvas(terminal)
    _top(canvas, page)
    fleet.draw_causes(canvas, page, Rows(page), most_lines=40)
    return canvas.text()


def _top(canvas: Canvas, page: Page) -> None:
    troubled = any(section.view.troubled for section in page.sections)
    _headline(canvas, page.report.verdict, shorten(common.headline(page), 300), troubled)


def _footer(canvas: Canvas, page: Page) -> Canvas:
    footer = canvas.scratch()
    unsigned = sorted({result.kind or "" for result, view in page.sections if view.only_consistent})
    if unsigned and not common.is_lone(page) and not page.layout.expanded:
        footer.line()
        footer.paragraph(f"These kinds are not signed, so nothing shows who wrote them: {', '.join(unsigned)}.")
    footer.blocks([Fields([(label, shorten(text, 800)) for label, text in coverage_lines(page.report)])])
    return footer


def _several(canvas: Canvas, page: Page, footer: Canvas) -> None:
    sections, rows = common.worst_first(page.sections), Rows(page)
    if page.layout.terse:
        _findings_of_many(canvas, [section for section in sections if section.result.about_run], set())
    elif page.layout.causes_only or (page.layout.overview and len(sections) > fleet.MANY):
        fleet.draw_causes(canvas, page, rows, most_lines=30)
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


def _whole(canvas: Canvas, section: Section, headline: str) -> None:
    result, view = section
    canvas.line()
    _headline(canvas, result.verdict, headline, view.troubled)
    _path(canvas, result.path)
    if view.only_consistent:
        canvas.paragraph(common.UNSIGNED)
    advised: set[str] = set()
    if view.lead:
        _findings(canvas, [view.lead], {}, advised, spaced=True)
        for finding in view.consequences[:_MOST_OF_A_CODE]:
            canvas.paragraph(f"{finding.message} [{finding.code}]", "  With it: ", "bold")
    canvas.blocks(view.blocks)
    drawn = (view.lead, *view.consequences[:_MOST_OF_A_CODE])
    rest = [finding for finding in common.gravest_first(result.findings) if finding not in drawn]
    _findings(canvas, rest, result.omitted, advised, spaced=True)


def _findings_of_many(canvas: Canvas, sections: Sequence[Section], advised: set[str] | None) -> None:
    """Draw the findings file by file. One that more than two files share is drawn once, at the end.

    `advised` collects the advice that was given. If it is None, the causes have given the advice already.
    """
    by_result = [_worth_listing(section.result) for section in sections]
    files = Counter(finding for found in by_result for finding in set(found) if not common.place(finding.location))
    shared = {finding: None for found in by_result for finding in found if files[finding] > 2}
    for section, findings in zip(sections, by_result, strict=True):
        if own := [finding for finding in findings if finding not in shared]:
            canvas.line()
            _path(canvas, section.result.path, "bold")
            _findings(canvas, own, section.result.omitted, advised)
    for finding in shared:
        canvas.line()
        canvas.line((f"In {files[finding]:,} files", "bold"))
        _findings(canvas, [finding], {}, advised)


def _worth_listing(result: Result) -> list[Finding]:
    """Notes about a file are left to that file's own report, but notes about the whole run are kept."""
    findings = common.gravest_first(result.findings)
    if result.kind is None:
        return findings
    return [finding for finding in findings if finding.level is not Level.NOTE and not finding.baselined]


def _findings(
    canvas: Canvas, findings: Sequence[Finding], omitted: dict[str, int], advised: set[str] | None, spaced: bool = False
) -> None:
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[finding.code] += 1
        if seen[finding.code] > _MOST_OF_A_CODE:
            continue
        if spaced:
            canvas.line()
        heading = f"{finding.code}  {common.place(finding.location)}"
        canvas.paragraph(heading, f"{common.level_name(finding)}  ", STYLES[common.finding_tone(finding)])
        canvas.paragraph(finding.message, "  ")
        if advised is not None and finding.advice and not finding.waived and finding.advice not in advised:
            advised.add(finding.advice)
            _advice(canvas, finding.advice, advised)
    for code, number in seen.items():
        if rest := max(number - _MOST_OF_A_CODE, 0) + omitted.get(code, 0):
            canvas.paragraph(f"... and {rest:,} more of {code} (JSON lists up to 100)")


def _advice(canvas: Canvas, advice: str, advised: set[str]) -> None:
    """Draw advice. If it ends in a command to run, that gets lines of its own so that it can be pasted."""
    match = _CLOSING_COMMAND.fullmatch(advice)
    if match is None or match["command"] in advised:
        canvas.paragraph(match["advice"] if match else advice, "  Next: ", "bold")
        return
    command, indent = match["command"], " " * 10
    advised.add(command)
    canvas.paragraph(f"{match['advice']} {match['lead']}:", "  Next: ", "bold")
    start, _, last_flag = command.rpartition(" --")
    if len(indent + command) <= canvas.width or not start:
        canvas.line((indent + command, ""))
    else:
        canvas.line((f"{indent}{start} \\", ""))
        canvas.line((f"{indent}  --{last_flag}", ""))
