"""The format `markdown`, for a job summary or a pull request."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from auditctl.model.views import Block, Fields, Page, Section, Table, Timeline
from auditctl.reporters import common
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert_markdown as safe


def render(page: Page) -> str:
    """Return the report as GitHub-flavoured Markdown."""
    lines = [f"## auditctl: {page.report.verdict}", "", safe(common.totals(page.report)), ""]
    whole = common.is_lone(page) or page.expanded
    sections = common.worst_first(page.sections)
    lines += _blocks([Fields(coverage_lines(page.report)), *page.overview])
    if not whole and sections:
        rows = ((s.result.verdict, s.result.path, s.result.authenticity, common.summary(s)) for s in sections)
        lines += _table(("Verdict", "File", "Authenticity", "Summary"), rows)
    for section in sections:
        if whole or section.result.findings:
            lines += _section(section, whole)
    return "\n".join(lines)


def _section(section: Section, whole: bool) -> Iterator[str]:
    result, view = section
    yield from (f"### {safe(result.path)}", "", f"**{result.verdict}**: {safe(view.headline)}", "")
    if view.only_consistent:
        yield from (common.UNSIGNED, "")
    yield from _blocks(view.blocks if whole else ())
    for finding in common.gravest_first(result.findings):
        where = common.place(finding.location)
        heading = safe(f"{finding.code}, {where}" if where else finding.code)
        yield f"- **{common.level_name(finding)}** {heading}: {safe(finding.message)}"
        yield f"  - Next: {safe(finding.advice)}"
    yield from (f"- {safe(text)}" for text in common.omissions(result))
    yield ""


def _blocks(blocks: Sequence[Block]) -> Iterator[str]:
    for block in common.filled(blocks):
        if block.title:
            yield from (f"#### {safe(block.title)}", "")
        if isinstance(block, Fields):
            yield from (*(f"- **{safe(label)}**: {safe(str(text))}" for label, text in block.rows), "")
        elif isinstance(block, Table):
            yield from _table(block.columns, block.rows)
        elif isinstance(block, Timeline):
            rows = ((span.label, f"{span.start:.3f}", common.span_text(span)) for span in block.spans)
            yield from _table(("What", "Start (s)", "Took"), rows)
        else:
            # The entity keeps text that starts like a list or a heading from being one.
            yield from (*(f"{'  ' * node.depth}- &#8203;{safe(node.text)}" for node in block.nodes), "")


def _table(columns: Sequence[str], rows: Iterable[Sequence[str | int]]) -> Iterator[str]:
    yield "| " + " | ".join(map(safe, columns)) + " |"
    yield "|" + " --- |" * len(columns)
    yield from ("| " + " | ".join(safe(common.cell(value)) for value in row) + " |" for row in rows)
    yield ""
