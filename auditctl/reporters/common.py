"""The sentences and orders that the formats for people share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from auditctl.model.report import Authenticity, Finding, Level, Location, Report, Result, Verdict
from auditctl.model.views import Block, Fields, Page, Section, Span, Table, Timeline, Tone
from auditctl.wording import count, duration, tally

UNSIGNED = "This format is unsigned: it can be shown consistent, never authentic."
_LEVELS = {level: rank for rank, level in enumerate(Level)}


def place(location: Location) -> str:
    line = location.line and f"line {location.line}"
    return ", ".join(part for part in (location.member, line, location.pointer) if part)


def level_name(finding: Finding) -> str:
    return "waived" if finding.waived else finding.level.value


def one_line(finding: Finding) -> str:
    where = place(finding.location)
    return f"{level_name(finding)} {finding.code}{f' ({where})' if where else ''}: {finding.message}"


def gravest_first(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.waived, _LEVELS[finding.level], finding.location.line or 0))


def omissions(result: Result) -> list[str]:
    return [f"and {number:,} more of {code}" for code, number in result.omitted.items()]


def worst_first(sections: Sequence[Section]) -> list[Section]:
    return sorted(sections, key=lambda section: (section.result.verdict.rank, not section.view.troubled))


def totals(report: Report) -> str:
    verdicts = Counter(result.verdict for result in report.results)
    text = count(len(report.results), "result")
    text += f": {tally({verdict: verdicts[verdict] for verdict in Verdict})}" if verdicts else ""
    text += f"; {count(report.skipped, 'other file')} skipped" if report.skipped else ""
    return text + (f"; share {report.shard.index} of {report.shard.count}" if report.shard else "")


def summary(section: Section) -> str:
    view = section.view
    return f"{view.subject}: {view.headline}" if view.subject else view.headline


def tone(verdict: Verdict, troubled: bool = False) -> Tone:
    if verdict is Verdict.PASS and not troubled:
        return "good"
    return "bad" if verdict in (Verdict.INVALID, Verdict.UNREADABLE) else "doubt"


def finding_tone(finding: Finding) -> Tone:
    return "plain" if finding.waived or finding.level is Level.NOTE else tone(finding.verdict(strict=True))


def only_consistent(result: Result) -> bool:
    """Whether a reader could take this verdict for proof of who wrote the file."""
    sound = result.verdict in (Verdict.PASS, Verdict.ATTENTION)
    return sound and result.authenticity is Authenticity.UNSIGNED and result.kind not in (None, "journal")


def is_lone(page: Page) -> bool:
    """One file, perhaps with results about the whole run after it."""
    settings = {page.report.policy_sha256, page.report.checkpoint_sha256} - {None}
    return not page.overview and sum(result.sha256 not in settings for result in page.report.results) == 1


def filled(blocks: Sequence[Block]) -> list[Block]:
    """Without empty rows and empty blocks."""
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Fields):
            block = block._replace(rows=[row for row in block.rows if row[1]])
        if (
            block.rows
            if isinstance(block, Fields | Table)
            else block.spans
            if isinstance(block, Timeline)
            else block.nodes
        ):
            kept.append(block)
    return kept


def cell(value: str | int) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)


def span_text(span: Span) -> str:
    took = "no end" if span.end is None else duration(span.end - span.start)
    return f"{took}, {span.note}" if span.note else took


def extent(span: Span, length: float) -> tuple[float, float]:
    """Where a span starts and ends, from 0 to 1. Clocks can step back, so both are clamped."""
    start = min(max(span.start / length, 0), 1) if length > 0 else 0
    return start, 1 if span.end is None else min(max(span.end / length, start), 1) if length > 0 else 0
