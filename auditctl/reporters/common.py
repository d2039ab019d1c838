"""The sentences and orders that the formats for people share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from auditctl.model.report import Finding, Level, Location, Report, Result, Verdict
from auditctl.model.views import Block, Fields, Page, Section, Span, Table, Timeline, Tone
from auditctl.wording import count, duration, tally

UNSIGNED = "This format is not signed, so nothing shows who wrote the file."
_LEVELS = {level: rank for rank, level in enumerate(Level)}


def place(location: Location) -> str:
    """Describe a location as its member, line and pointer."""
    line = location.line and f"line {location.line}"
    return ", ".join(part for part in (location.member, line, location.pointer) if part)


def level_name(finding: Finding) -> str:
    """Return the word that introduces a finding: its level, or "waived"."""
    return "waived" if finding.waived else finding.level.value


def one_line(finding: Finding) -> str:
    """Describe a finding on one line."""
    where = place(finding.location)
    return f"{level_name(finding)} {finding.code}{f' ({where})' if where else ''}: {finding.message}"


def gravest_first(findings: Sequence[Finding]) -> list[Finding]:
    """Sort findings by level and line, with the waived ones last."""
    return sorted(findings, key=lambda finding: (finding.waived, _LEVELS[finding.level], finding.location.line or 0))


def omissions(result: Result) -> list[str]:
    """Say how many findings of each code a result counts but does not list."""
    return [f"and {number:,} more of {code}" for code, number in result.omitted.items()]


def worst_first(sections: Sequence[Section]) -> list[Section]:
    """Sort sections by verdict. Within a verdict, the records of a failure come first."""
    return sorted(sections, key=lambda section: (section.result.verdict.rank, not section.view.troubled))


def totals(report: Report) -> str:
    """Count a report's results by verdict, in one line."""
    verdicts = Counter(result.verdict for result in report.results)
    text = count(len(report.results), "result")
    if verdicts:
        text += f": {tally({verdict: verdicts[verdict] for verdict in Verdict})}"
    if report.skipped:
        text += f"; {count(report.skipped, 'other file')} skipped"
    if report.shard:
        text += f"; share {report.shard.index} of {report.shard.count}"
    return text


def summary(section: Section) -> str:
    """Return a section's headline, preceded by its subject if it has one."""
    view = section.view
    return f"{view.subject}: {view.headline}" if view.subject else view.headline


def tone(verdict: Verdict, troubled: bool = False) -> Tone:
    """Return the tone in which a verdict is coloured."""
    if verdict is Verdict.PASS and not troubled:
        return "good"
    return "bad" if verdict in (Verdict.INVALID, Verdict.UNREADABLE) else "doubt"


def finding_tone(finding: Finding) -> Tone:
    """Return the tone in which a finding is coloured."""
    return "plain" if finding.waived or finding.level is Level.NOTE else tone(finding.verdict(strict=True))


def is_lone(page: Page) -> bool:
    """Whether the page is about one file, apart from any results about the run as a whole."""
    return not page.overview and sum(not result.about_run for result in page.report.results) == 1


def filled(blocks: Sequence[Block]) -> list[Block]:
    """Return the blocks without empty rows, leaving out those that then have nothing to show."""
    kept: list[Block] = []
    for block in blocks:
        content: Sequence[object]
        if isinstance(block, Fields):
            block = block._replace(rows=[row for row in block.rows if row[1]])
            content = block.rows
        elif isinstance(block, Table):
            content = block.rows
        elif isinstance(block, Timeline):
            content = block.spans
        else:
            content = block.nodes
        if content:
            kept.append(block)
    return kept


def cell(value: str | int) -> str:
    """Return the text of a table's cell."""
    return f"{value:,}" if isinstance(value, int) else str(value)


def span_text(span: Span) -> str:
    """Say how long a span took, followed by its note."""
    took = "no end" if span.end is None else duration(span.end - span.start)
    return f"{took}, {span.note}" if span.note else took


def extent(span: Span, length: float) -> tuple[float, float]:
    """Return where a span starts and ends, from 0 to 1. Clocks can step back, so both are clamped."""

    def position(seconds: float) -> float:
        return min(max(seconds / length, 0), 1) if length > 0 else 0

    start = position(span.start)
    return start, 1 if span.end is None else max(position(span.end), start)
