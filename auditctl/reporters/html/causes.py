"""Draws the causes of a report as bars. Choosing one keeps only its rows in the listing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from auditctl.model.report import Finding
from auditctl.reporters import common
from auditctl.reporters.html.markup import next_step
from auditctl.reporters.inert import inert_markup as safe
from auditctl.text.wording import count, listing
from auditctl.views.listing import Listing, ListRow
from auditctl.views.page import CauseView, Page, words_of

_MOST_CAUSES = 200
_OPEN_CAUSES = 8


def key_of(view: CauseView) -> str:
    """Return what names a cause in an address. It is the same in a later report."""
    return f"{view.cause.code}: {view.words}"


def causes_of_rows(page: Page, rows: Sequence[ListRow]) -> Iterator[list[CauseView]]:
    """Yield the causes that each row has: those of its file that concern it."""
    by_path = defaultdict(list)
    for view in page.causes:
        for result, own in view.sections:
            stories = (story for story in own.stories if story.lead.code == view.cause.code)
            stories = (story for story in stories if words_of(story) == view.words)
            by_path[result.path].append((view, [one for story in stories for one in (story.lead, *story.consequences)]))
    for row in rows:
        of_file = by_path.get(row.path, ())
        yield [view for view, findings in of_file if not row.is_about or any(map(row.is_about, findings))]


def draw_causes(page: Page, rows: Listing) -> Iterator[str]:
    """Draw the worst causes, and fold the others beneath them."""
    if not page.causes:
        return
    with_rows = {id(view) for own in causes_of_rows(page, rows.rows) for view in own}
    most = max(view.cause.results for view in page.causes)
    yield f'<h2>Causes <span class="quiet hint scripted">Choose one to see only its {rows.noun}s.</span></h2>'
    yield '<div class="causes">'
    for number, view in enumerate(page.causes[:_MOST_CAUSES]):
        if number == _OPEN_CAUSES:
            yield f"<details><summary>{count(len(page.causes) - number, 'more cause')}</summary>"
        yield _bar(view, most, id(view) in with_rows)
        if view.along:
            yield f'<p class="advice"><b>With it:</b> {safe(listing(view.along, 4))}</p>'
        yield next_step(view.advice, view.sections[0].result.path)
    if len(page.causes) > _MOST_CAUSES:
        yield f'<p class="quiet">These are the worst {_MOST_CAUSES} of {len(page.causes):,} causes.</p>'
    yield "</details>" * (len(page.causes) > _OPEN_CAUSES) + "</div>"


def _bar(view: CauseView, most: int, has_rows: bool) -> str:
    tone = common.finding_tone(Finding(view.cause.code, view.cause.level, ""))
    content = (
        f'<span><span class="words">{safe(view.words)}</span> <code class="quiet">{safe(view.cause.code)}</code></span>'
        f'<span class="meter"><span style="width:{view.cause.results / most:.1%}"></span></span>'
        f'<b class="number">{count(view.cause.results, "file")}</b>'
    )
    if not has_rows:
        return f'<div class="cause {tone}">{content}</div>'
    cause = safe(key_of(view))
    return f'<button type="button" class="cause {tone}" data-cause="{cause}" aria-pressed="false">{content}</button>'
