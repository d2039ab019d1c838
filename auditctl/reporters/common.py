"""The sentences and orders that the formats for people share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from auditctl.model.report import UNSOUND, Finding, Level, Location, Result, Verdict
from auditctl.model.rules import LOSSES
from auditctl.model.stories import Story
from auditctl.model.views import Agenda, Block, Fields, Span, Table, Timeline, Tone
from auditctl.text.wording import count, duration, tally
from auditctl.views.page import Page, Section

UNSIGNED = "This format is not signed, so nothing shows who wrote the file."


def place(location: Location) -> str:
    """Describe a location as its member, line and pointer."""
    line = location.line and f"line {location.line}"
    return ", ".join(part for part in (location.member, line, location.pointer) if part)


def level_name(finding: Finding) -> str:
    """Return the word that introduces a finding: its level, "waived", or "known" from the baseline."""
    if finding.waived:
        return "known" if finding.baselined else "waived"
    return finding.level.value


def one_line(finding: Finding) -> str:
    """Describe a finding on one line."""
    where = place(finding.location)
    return f"{level_name(finding)} {finding.code}{f' ({where})' if where else ''}: {finding.message}"


def story_tone(story: Story) -> Tone:
    """Return the tone in which a story is coloured."""
    return finding_tone(replace(story.lead, level=story.level))


def needs_no_look(section: Section) -> bool:
    """Whether a result passes, and has neither a failure, a warning nor a waiver to show."""
    if section.view.troubled or section.result.verdict is not Verdict.PASS:
        return False
    return not any(finding.is_cause or finding.waiver for finding in section.result.findings)


def omissions(result: Result) -> list[str]:
    """Say how many findings of each code a result counts but does not list."""
    return [f"and {number:,} more of {code}" for code, number in result.omitted.items()]


def worst_first(sections: Sequence[Section]) -> list[Section]:
    """Sort sections: evidence that is gone, then by verdict, and within a verdict the records of a failure first."""

    def order(section: Section) -> tuple[bool, int, bool, bool]:
        is_loss = any(finding.is_cause and finding.code in LOSSES for finding in section.result.findings)
        return not is_loss, section.result.verdict.rank, not section.view.troubled, needs_no_look(section)

    return sorted(sections, key=order)


def headline(page: Page) -> str:
    """Return what follows the verdict at the top of a report."""
    parts = []
    if page.report.baseline_sha256:
        findings = [finding for result in page.report.results for finding in result.findings]
        new, known = sum(finding.is_cause for finding in findings), sum(finding.baselined for finding in findings)
        parts.append(f"{new:,} new, {known:,} known")
    if len(page.sections) == 1 and not page.layout.overview and not page.report.shard:
        return "; ".join((*parts, page.sections[0].view.headline))
    if any(view.cause.code in LOSSES for view in page.causes):
        parts.append("evidence is gone")
    parts.append(page.layout.headline or _totals(page))
    if page.report.skipped:
        parts.append(f"{count(page.report.skipped, 'other file')} skipped")
    if shard := page.report.shard:
        parts.append(f"share {shard.index} of {shard.count}")
    return "; ".join(parts)


def noun_of(page: Page) -> str:
    """Return what to call one of the results: the name of their kind, if they have only one."""
    kinds = {result.kind for result in page.report.results if not result.about_all}
    if len(kinds - {None}) != 1:
        return "file" if kinds == {None} else "result"
    # A few files of no kind among many of one are most likely damaged files of that kind.
    unknown = sum(result.kind is None and not result.about_all for result in page.report.results)
    return str((kinds - {None}).pop()) if unknown * 4 < len(page.report.results) else "result"


def _totals(page: Page) -> str:
    verdicts = dict.fromkeys(("invalid", "unreadable", "unproven", "to look at"), 0)
    troubles: Counter[str] = Counter()
    others = dict.fromkeys(("with a warning", "clean"), 0)
    about_all = []
    for result, view in page.sections:
        if result.about_all:
            about_all += [view.headline] if result.verdict is not Verdict.PASS else []
        elif result.verdict is not Verdict.PASS:
            verdicts["to look at" if result.verdict is Verdict.ATTENTION else result.verdict] += 1
        elif view.troubled:
            troubles[view.trouble] += 1
        else:
            others["with a warning" if any(finding.is_cause for finding in result.findings) else "clean"] += 1
    counts = {**verdicts, **dict(troubles.most_common()), **others}
    text = count(sum(counts.values()), noun_of(page))
    return "; ".join((f"{text}: {tally(counts, len(counts))}".removesuffix(": "), *about_all[:1]))


def bar_parts(block: Table) -> list[list[tuple[float, Tone]]]:
    """Return, for each row of a table with bars, the length of each part as a share of the longest bar."""
    values = [[(int(row[column]), tone) for column, tone in block.bars] for row in block.rows]
    longest = max((sum(value for value, _ in row) for row in values), default=0) or 1
    return [[(value / longest, tone) for value, tone in row if value] for row in values]


def tone(verdict: Verdict, troubled: bool = False) -> Tone:
    """Return the tone in which a verdict is coloured."""
    if verdict is Verdict.PASS and not troubled:
        return "good"
    return "bad" if verdict in UNSOUND else "doubt"


def finding_tone(finding: Finding) -> Tone:
    """Return the tone in which a finding is coloured."""
    return "plain" if finding.waived or finding.level is Level.NOTE else tone(finding.verdict(strict=True))


def is_lone(page: Page) -> bool:
    """Whether the page is about one file, apart from any results about the inspection as a whole."""
    return not page.layout.overview and sum(not result.about_all for result in page.report.results) == 1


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
        elif isinstance(block, Agenda):
            content = block.entries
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
