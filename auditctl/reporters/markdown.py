"""The format `markdown`, for a job summary or a pull request."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from auditctl.model.report import Finding
from auditctl.model.views import Agenda, Block, Fields, Table, Timeline, View
from auditctl.reporters import common
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert_markdown as safe
from auditctl.reporters.rows import Rows
from auditctl.text.wording import count, listing, shorten
from auditctl.views.advice import next_step
from auditctl.views.page import Page, Section

_MOST_BYTES = (1 << 20) - 4096  # GitHub drops a job summary of over 1 MiB
_MOST_CAUSES = 100
_MOST_ROWS = 1000


def render(page: Page) -> str:
    """Return the report as GitHub-flavoured Markdown. What matters most comes first, and the rest is cut to fit."""
    page = page.beside_overview()
    kept: list[str] = []
    room = _MOST_BYTES
    sections = common.worst_first(page.sections)
    details = [section for section in sections if _is_whole(page) or _is_worth_telling(section, page)]
    pieces = chain(
        [(0, _summary(page, sections))],
        ((number, _section(one, _is_whole(page))) for number, one in enumerate(details)),
    )
    for done, lines in pieces:
        for line in lines:
            room -= len(line.encode()) + 1
            if room < 0:
                rest = count(len(details) - done, "result")
                return "\n".join(
                    [*kept, "", f"To stay within 1 MiB, this leaves out the details of {rest}. JSON has all.\n"]
                )
            kept.append(line)
    return "\n".join(kept)


def _is_whole(page: Page) -> bool:
    return common.is_lone(page) or page.layout.expanded


def _is_worth_telling(section: Section, page: Page) -> bool:
    """Beside the answer to a question, a file's notes are left out, and so is what the answer tells already."""
    findings, layout = section.result.findings, page.layout
    if layout.causes_only:
        findings = tuple(one for one in findings if (one.is_cause or one.waiver) and one.code not in layout.told_codes)
    return bool(findings) and not layout.terse


def _summary(page: Page, sections: Sequence[Section]) -> Iterator[str]:
    view = page.sections[0].view if common.is_lone(page) else View("")
    for heading, paragraphs in view.reply:
        yield from (f"### {safe(heading)}", "", *(f"- {safe(text)}" for text in paragraphs), "")
    if view.reply:
        yield from ("---", "", "## For engineering, and not part of the reply", "")
        yield from _blocks([Fields(view.hand_off)])
    yield from (f"## auditctl: {page.report.verdict}", "")
    if len(sections) != 1 or not _is_whole(page) or page.report.baseline_sha256:
        yield from (safe(common.headline(page)), "")
    yield from _blocks([Fields(coverage_lines(page.report))])
    rows = Rows(page)
    if page.causes and len(sections) > 1 and not page.layout.terse and not common.is_lone(page):
        yield from _causes(page, rows)
    yield from _blocks(page.layout.overview)
    if sections and not _is_whole(page) and not page.layout.overview:
        cells = (
            (one.result.verdict, *rows.cells(one), one.result.authenticity, rows.summary(one))
            for one in sections[:_MOST_ROWS]
        )
        yield from (f"In {safe(rows.folder)}", "") if rows.folder else ()
        yield from _table(("Verdict", *rows.headings, "Authenticity", "Summary"), cells)
        yield from _rest(len(sections), _MOST_ROWS, "results")


def _causes(page: Page, rows: Rows) -> Iterator[str]:
    advised: set[str] = set()
    cells: list[tuple[str | int, ...]] = []
    for view in page.causes[:_MOST_CAUSES]:
        advice = "As above." if view.advice in advised else view.advice
        advised.add(view.advice)
        along = f"; with it, {listing(view.along, 3)}" if view.along else ""
        which = "; in ".join(filter(None, (rows.which(view, 5), rows.first_file(view))))
        cells.append((f"{shorten(view.words, 300)} [{view.cause.code}]{along}", view.cause.results, which, advice))
    yield from _table(("Cause", common.noun_of(page).capitalize() + "s", "Which", "Next"), cells)
    yield from _rest(len(page.causes), _MOST_CAUSES, "causes")


def _rest(total: int, shown: int, what: str) -> Iterator[str]:
    if total > shown:
        yield from (f"These are the worst {shown:,} of {total:,} {what}.", "")


def _section(section: Section, whole: bool) -> Iterator[str]:
    result, view = section
    yield from (f"### {safe(result.path)}", "", f"**{result.verdict}**: {safe(view.headline)}", "")
    if view.only_consistent:
        yield from (common.UNSIGNED, "")
    yield from _blocks(view.blocks if whole else ())
    for story in view.stories:
        yield f"- {_finding(story.lead)}"
        yield from (f"  - With it: {_finding(finding)}" for finding in story.consequences)
        yield f"  - {safe(': '.join(next_step(story.lead)))}"
    yield from (f"- {safe(text)}" for text in common.omissions(result))
    yield ""


def _finding(finding: Finding) -> str:
    heading = ", ".join(filter(None, (finding.code, common.place(finding.location))))
    return f"**{common.level_name(finding)}** {safe(heading)}: {safe(finding.message)}"


def _blocks(blocks: Sequence[Block]) -> Iterator[str]:
    for block in common.filled(blocks):
        if block.title:
            yield from (f"#### {safe(block.title)}", "")
        if isinstance(block, Fields):
            yield from (*(f"- **{safe(label)}**: {safe(str(text))}" for label, text in block.rows), "")
        elif isinstance(block, Table):
            yield from _table(block.columns, block.rows)
        elif isinstance(block, Agenda):
            for entry in block.entries:
                yield f"- &#8203;{safe(': '.join(filter(None, (entry.label, entry.text))))}"
                yield from [f"  - {safe(entry.command)}"] if entry.command else ()
            yield ""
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
