"""The format `table`: the verdict first, then what the file says, then each finding with its place and next step."""

from __future__ import annotations

import os.path
import re
from collections import Counter
from collections.abc import Sequence

from auditctl.model.report import Finding, Level, Result, Verdict
from auditctl.model.views import Fields, Page, Section, Table
from auditctl.reporters import common
from auditctl.reporters.canvas import STYLES, Canvas, Terminal
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert

_MOST_OF_A_CODE = 10  # of one file; the other formats list up to 100
_CLOSING_COMMAND = re.compile(r"(?s)(?P<advice>.*?) (?P<lead>Then,[\w ,]* run) `(?P<command>.*)`")
_UUID = r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def render(page: Page, terminal: Terminal) -> str:
    """Return the report as text for a terminal."""
    canvas = Canvas(terminal)
    lone = common.is_lone(page)
    if len(page.sections) != 1 or page.overview:
        troubled = any(section.view.troubled for section in page.sections)
        _headline(canvas, page.report.verdict, common.totals(page.report), troubled)
    if lone or page.expanded:
        canvas.blocks(page.overview)
        for section in page.sections:
            _whole(canvas, section)
    else:
        sections = common.worst_first(page.sections)
        if page.overview:
            canvas.blocks(page.overview)
        elif sections:
            _listing(canvas, sections)
        _findings_of_many(canvas, sections)
    canvas.blocks([Fields(coverage_lines(page.report))])
    return canvas.text()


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


def _whole(canvas: Canvas, section: Section) -> None:
    result, view = section
    canvas.line()
    _headline(canvas, result.verdict, view.headline, view.troubled)
    _path(canvas, result.path)
    if view.only_consistent:
        canvas.paragraph(common.UNSIGNED)
    canvas.blocks(view.blocks)
    _findings(canvas, common.gravest_first(result.findings), result.omitted, set(), spaced=True)


def _listing(canvas: Canvas, sections: Sequence[Section]) -> None:
    paths = [section.result.path for section in sections]
    folder = os.path.commonprefix(paths).rpartition("/")[0]  # noqa: RUF071 (the paths are as reported, not normalised)
    canvas.line()
    if folder:
        _path(canvas, f"In {folder}/")
        paths = [path.removeprefix(folder + "/") for path in paths]
    rows, styles = [], []
    for section, path in zip(sections, paths, strict=True):
        # A name made of UUIDs would fill a line, so each UUID is cut to a pattern that a shell expands.
        rows.append((section.result.verdict.value, re.sub(_UUID, r"\1*", path), common.summary(section)))
        styles.append(STYLES[common.tone(section.result.verdict, section.view.troubled)])
    canvas.table(Table("", ("Verdict", "File", "Summary"), rows), styles)
    if unsigned := sorted({result.kind or "" for result, view in sections if view.only_consistent}):
        canvas.line()
        canvas.paragraph(f"These kinds are not signed, so nothing shows who wrote them: {', '.join(unsigned)}.")


def _findings_of_many(canvas: Canvas, sections: Sequence[Section]) -> None:
    """Draw the findings file by file. One that more than two files share is drawn once, at the end."""
    by_result = [_worth_listing(section.result) for section in sections]
    files = Counter(finding for found in by_result for finding in set(found) if not common.place(finding.location))
    shared = {finding: None for found in by_result for finding in found if files[finding] > 2}
    advised: set[str] = set()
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
    return [finding for finding in findings if finding.level is not Level.NOTE]


def _findings(
    canvas: Canvas, findings: Sequence[Finding], omitted: dict[str, int], advised: set[str], spaced: bool = False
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
        if finding.advice and not finding.waived and finding.advice not in advised:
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
