"""The format `table`: the verdict first, then what the file says, then each finding with its place and next step."""

from __future__ import annotations

import os.path
import re
from collections import Counter
from collections.abc import Sequence

from auditctl.model.report import Finding, Level, Verdict
from auditctl.model.views import Page, Section
from auditctl.reporters import common
from auditctl.reporters.canvas import STYLES, Canvas, Terminal, fit
from auditctl.reporters.inert import inert

_MOST_OF_A_CODE = 10  # of one file; the other formats list up to 100
_UUID = r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def render(page: Page, terminal: Terminal) -> str:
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
    return canvas.text()


def _headline(canvas: Canvas, verdict: Verdict, text: str, troubled: bool) -> None:
    canvas.paragraph(text, f"{verdict.upper()}  ", STYLES[common.tone(verdict, troubled)])


def _path(canvas: Canvas, path: str, style: str = "") -> None:
    """Broken only after a slash, so that a file's name can be copied whole."""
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
    if common.only_consistent(result):
        canvas.paragraph(common.UNSIGNED)
    canvas.blocks(view.blocks)
    _findings(canvas, common.gravest_first(result.findings), result.omitted, set(), spaced=True)


def _listing(canvas: Canvas, sections: Sequence[Section]) -> None:
    paths = [section.result.path for section in sections]
    folder = os.path.commonprefix(paths).rpartition("/")[0]  # noqa: RUF071 (the paths are as reported, not normalised)
    canvas.line()
    if folder:
        _path(canvas, f"In {folder}/")
    # A journal's name fills a line, so each UUID is cut to a pattern that a shell expands.
    names = [re.sub(_UUID, r"\1*", path.removeprefix(folder + "/") if folder else path) for path in paths]
    rows = [
        (s.result.verdict.value, inert(name), inert(common.summary(s))) for s, name in zip(sections, names, strict=True)
    ]
    header = "Verdict", "File", "Summary"
    widths = fit([header, *rows], canvas.width)
    canvas.row(header, widths, ["bold"] * 3)
    for (result, view), row in zip(sections, rows, strict=True):
        canvas.row(row, widths, [STYLES[common.tone(result.verdict, view.troubled)]])
    if any(common.only_consistent(section.result) for section in sections):
        canvas.line()
        canvas.paragraph(
            "Only journals and capsules are signed. For other kinds, pass means consistent, not authentic."
        )


def _findings_of_many(canvas: Canvas, sections: Sequence[Section]) -> None:
    """Notes are left to a file's own report, and what many files share is said once."""
    grave = [
        [
            finding
            for finding in common.gravest_first(result.findings)
            if finding.level is not Level.NOTE or not result.kind
        ]
        for result, _ in sections
    ]
    files = Counter(finding for findings in grave for finding in set(findings) if not common.place(finding.location))
    shared = {finding: None for findings in grave for finding in findings if files[finding] > 2}
    advised: set[str] = set()
    for (result, _), findings in zip(sections, grave, strict=True):
        if own := [finding for finding in findings if finding not in shared]:
            canvas.line()
            _path(canvas, result.path, "bold")
            _findings(canvas, own, result.omitted, advised)
    for finding in shared:
        canvas.line()
        canvas.line((f"In {files[finding]:,} files", "bold"))
        _findings(canvas, [finding], {}, advised)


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
    """A closing command gets lines of its own, so that it can be pasted."""
    text, _, command = advice.partition(" Then, in the project, run `")
    fresh = command and command not in advised
    advised.add(command)
    canvas.paragraph(text + (" Then, in the project, run:" if fresh else ""), "  Next: ", "bold")
    if fresh:
        start, flag, end = command.removesuffix("`").rpartition(" --")
        for line in (start + flag + end,) if len(command) + 10 <= canvas.width else (start + " \\", " " + flag + end):
            canvas.line((" " * 10 + line, ""))
