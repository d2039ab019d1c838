"""The format `github`: a workflow annotation for each cause, and a closing line with the verdict."""

from collections import Counter
from dataclasses import replace

from auditctl.model.report import Finding, Result, Verdict
from auditctl.reporters import common
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert
from auditctl.reporters.rows import Rows
from auditctl.text.wording import count, listing
from auditctl.views.page import Page

_MOST_OF_A_COMMAND = 10  # GitHub shows no more errors than this for a step, and no more warnings


def render(page: Page) -> str:
    """Return the report as commands for the log of a GitHub Actions step."""
    rows, used = Rows(page), Counter[str]()
    lines, left_out = [], []
    for view in page.causes:
        result, finding = view.sections[0].result, view.stories[0].lead
        is_mild = replace(finding, level=view.cause.level).verdict(result.strict) is Verdict.PASS
        command = "warning" if is_mild else "error"
        used[command] += 1
        if used[command] > _MOST_OF_A_COMMAND:
            left_out.append(view)
            continue
        # The annotation has the whole path, so its text has only the short name that a reader of the log needs.
        text = [f"{rows.short_name(view.sections[0])}: {common.one_line(finding)}"]
        text += [f"With it: {listing(view.along, 5)}"] * bool(view.along) + [f"Next: {finding.advice}"]
        if view.cause.results > 1:
            text.insert(
                0, f"{count(view.cause.results, common.noun_of(page))}: {view.words}. They are {rows.which(view, 5)}."
            )
        lines.append(_annotation(command, result, finding, text))
    plain = [f"also {view.words} [{view.cause.code}]: {rows.which(view, 5)}" for view in left_out[:100]]
    if left_out:
        plain.append(f"{count(len(left_out), 'cause has', 'causes have')} no annotation, because GitHub shows only ten")
    plain += [f"{label}: {text}" for label, text in coverage_lines(page.report)]
    plain.append(f"{page.report.verdict}; {common.headline(page)}")
    return "\n".join([*lines, *(f"auditctl: {inert(text)}" for text in plain), ""])


def _data(text: str) -> str:
    return inert(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _annotation(command: str, result: Result, finding: Finding, text: list[str]) -> str:
    where = finding.location
    line = f",line={where.line}" if where.line and not where.member else ""
    place = f"file={_property(result.path.removeprefix('./'))}{line},title={_property(finding.code)}"
    return f"::{command} {place}::{'%0A'.join(map(_data, text))}"
