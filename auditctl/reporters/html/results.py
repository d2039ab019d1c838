"""Draws one result with its findings, and makes the listing of many."""

from collections.abc import Iterator, Sequence

from auditctl.model.report import UNSOUND, Finding, Verdict
from auditctl.model.stories import Story
from auditctl.model.views import MOST_IN_FULL, Fields, View
from auditctl.reporters import common
from auditctl.reporters.html.blocks import Blocks
from auditctl.reporters.html.markup import (
    command_line,
    copy_button,
    mixed,
    next_step,
    prose,
    verdict_badge,
    with_whole_ids,
)
from auditctl.reporters.inert import inert_markup as safe
from auditctl.reporters.rows import Rows
from auditctl.runs.terms import OF_ANYTHING
from auditctl.text.wording import count
from auditctl.views import advice
from auditctl.views.listing import Listing, ListRow, with_own_keys
from auditctl.views.opened_runs import OpenedRuns
from auditctl.views.page import Page, Section

_MOST_RESULTS = 10_000
_MOST_UNLISTED = 200
_MOST_RUNS_OF_A_FILE = 10


def list_results(page: Page) -> Listing:
    """Return a row for each result, the worst first."""
    sections, names = common.worst_first(page.sections), Rows(page)
    has_kinds = len({section.result.kind for section in sections if not section.result.about_all}) > 1
    runs = OpenedRuns(page.report)
    rows = [_row(section, names, has_kinds, runs) for section in sections[:_MOST_RESULTS]]
    columns = "Verdict", *names.headings, "Kind", "Time (UTC)", "Status", "Tokens", "Summary"
    notes = [f"The files are in {names.folder}."] if names.folder else []
    if len(sections) > _MOST_RESULTS:
        notes.append(
            f"This page lists the worst {_MOST_RESULTS:,} of {len(sections):,} results. --format json has all."
        )
    verdicts = [verdict.value for verdict in Verdict]
    are_runs = "Run" in names.headings and all(one.view.summary.run_ids or one.result.about_all for one in sections)
    return Listing(
        "result",
        list(columns),
        with_own_keys(rows),
        facet="Verdict",
        facet_values=verdicts,
        link="Run" if are_runs else names.headings[0],
        overview=page.layout.overview,
        note=" ".join(notes),
    )


def _row(section: Section, names: Rows, has_kinds: bool, runs: OpenedRuns) -> ListRow:
    result, summary = section.result, section.view.summary
    own = [] if result.about_all else runs.in_file(result.path)
    # A file's own count may include its children's tokens, which have their own rows.
    spent = [sum(run["tokens"].values()) for run in own if run["tokens"] is not None]
    tokens = (sum(spent) if spent else None) if own else summary.tokens
    cells: list[str | int] = [
        result.verdict.value,
        *names.cells(section),
        (result.kind or "") if has_kinds else "",
        summary.time or "",
        (summary.status or "").replace("_", " "),
        "" if tokens is None else tokens,
        names.summary(section),
    ]
    key = summary.run_ids[0] if summary.run_ids else result.path
    tone = common.tone(result.verdict, section.view.troubled)
    row = ListRow(key, cells, tone, result.path, [result.kind or "", *summary.keywords], summary.run_ids)
    row = row._replace(status=summary.status or ("broken" if own else "no run"))
    if not own:
        day = summary.time and summary.time[:10]
        terms = OF_ANYTHING if result.verdict in UNSOUND else ()
        return row._replace(terms=terms, days=(day, day), tokens=[(day or "", tokens)] if tokens else ())
    blocks = [block for run in own[:_MOST_RUNS_OF_A_FILE] if run["calls"] for block in runs.time_line(run)]
    return runs.as_runs(row._replace(blocks=blocks), own, result.verdict)


def draw_in_full(section: Section, blocks: Blocks, is_named: bool) -> Iterator[str]:
    """Draw a result that is not in a listing. One of several has its verdict and headline as a heading."""
    result, view = section
    yield '<section class="result">'
    if is_named:
        yield blocks.heading(f"{verdict_badge(result.verdict, view.troubled)} {safe(view.headline)}")
    yield from draw_details(section, blocks.below() if is_named else blocks)
    yield "</section>"


def draw_unlisted(page: Page, listing: Listing, blocks: Blocks) -> Iterator[str]:
    """Draw the results that need a look and have no row, such as a file from which no run could be read."""
    if not page.layout.listing:
        return
    listed = {row.path for row in listing.rows}
    others = [one for one in page.sections if one.result.path not in listed and not common.needs_no_look(one)]
    if others:
        yield f"<h2>Files with no {listing.noun} in the list</h2>"
    for section in common.worst_first(others)[:_MOST_UNLISTED]:
        result, view = section
        title = f"{verdict_badge(result.verdict, view.troubled)} {safe(view.headline)}"
        yield f'<details class="result"><summary>{title}<span class="path">{safe(result.path)}</span></summary>'
        yield from (*draw_findings(section, blocks), "</details>")
    if len(others) > _MOST_UNLISTED:
        text = f"These are the worst {_MOST_UNLISTED} of {len(others):,}. --format json has all."
        yield f'<p class="quiet">{prose(text)}</p>'


def draw_details(section: Section, blocks: Blocks) -> Iterator[str]:
    """Draw all that is known of a result: the reply to its sender, its findings, and what the file says."""
    result, view = section
    yield f'<p class="path">{with_whole_ids(safe(result.path))}</p>'
    if view.reply:
        yield from _reply(view, blocks)
    if view.only_consistent:
        yield f'<p class="quiet">{common.UNSIGNED}</p>'
    leading = 1 if view.blocks and isinstance(view.blocks[0], Fields) else 0
    yield from blocks.draw(view.blocks[:leading])
    yield from draw_findings(section, blocks)
    yield from blocks.draw(view.blocks[leading:])
    if view.is_abridged:
        yield from _how_to_see_more(result.path)
    digest = f", SHA-256 {with_whole_ids(safe(result.sha256))}" if result.sha256 else ""
    yield f'<p class="quiet path">Authenticity: {result.authenticity}{digest}</p>'


def _how_to_see_more(path: str) -> Iterator[str]:
    text = (
        f"To keep this page small, only the worst {MOST_IN_FULL} results show what their files say. "
        "For this one, inspect it alone with the same keys, or make the page again with --details."
    )
    yield f'<p class="notice">{prose(text)}</p>'
    if argument := advice.as_argument(path):
        yield command_line(f"auditctl inspect {argument}")


def _reply(view: View, blocks: Blocks) -> Iterator[str]:
    yield blocks.heading("Reply to the customer")
    parts = ("<br>".join((f"<b>{safe(heading)}</b>", *map(safe, paragraphs))) for heading, paragraphs in view.reply)
    text = "".join(f"<p>{part}</p>" for part in parts)
    yield f'<div class="reply"><blockquote>{text}</blockquote>{copy_button("Copy the reply")}</div>'
    yield from blocks.draw([Fields(view.hand_off, "For engineering, and not part of the reply")])


def draw_findings(section: Section, blocks: Blocks) -> Iterator[str]:
    """Draw each cause with what followed from it, and with its next step."""
    result, view = section
    if not result.findings:
        return
    yield blocks.heading("Findings") + '<ul class="cards">'
    yield from (_story(story, result.path) for story in view.stories)
    for code, number in result.omitted.items():
        yield f"<li><p>{count(number, 'more finding')} of <code>{safe(code)}</code></p></li>"
    yield "</ul>"


def _story(story: Story, path: str) -> str:
    lead = story.lead
    label, text = advice.next_step(lead)
    if lead.waiver:
        step = f'<p class="advice"><b>{label}:</b> {safe(text)}</p>'
    else:
        step = next_step(lead.general_advice, path, lead.follow_up)
    return (
        f'<li class="{common.story_tone(story)}"><p><b class="level">{common.level_name(lead)}</b> {_name(lead)}</p>'
        f"<p>{mixed(lead.message)}</p>{_consequences(story.consequences)}{step if text else ''}</li>"
    )


def _consequences(findings: Sequence[Finding]) -> str:
    return "".join(f"<p><b>With it:</b> {mixed(finding.message)} {_name(finding)}</p>" for finding in findings)


def _name(finding: Finding) -> str:
    return f'<code>{safe(finding.code)}</code> <span class="quiet">{safe(common.place(finding.location))}</span>'
