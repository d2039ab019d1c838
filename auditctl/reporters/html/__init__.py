"""The format `html`: one file that needs no network. Its content security policy lets no script run but our own.

Markup is made here, in Python, where text from evidence is escaped. What the script draws, it sets as plain text.
"""

from collections.abc import Iterator
from itertools import chain, islice

from auditctl.model.views import Fields
from auditctl.reporters import common
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.html import assets
from auditctl.reporters.html.blocks import Blocks
from auditctl.reporters.html.causes import draw_causes
from auditctl.reporters.html.listing import draw_listing
from auditctl.reporters.html.markup import verdict_badge
from auditctl.reporters.html.results import draw_in_full, draw_unlisted, list_results
from auditctl.reporters.inert import inert_markup as safe
from auditctl.text.wording import shorten
from auditctl.validators import times
from auditctl.version import __version__
from auditctl.views.listing import Listing
from auditctl.views.page import Page


def render(page: Page) -> Iterator[str]:
    """Yield the report as one HTML page, in pieces."""
    report, headline, listing = page.report, common.headline(page), _listing(page)
    troubled = any(section.view.troubled for section in page.sections)
    checked = None if report.checked_at_ms is None else times.format_milliseconds(report.checked_at_ms)
    start = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{assets.security_policy()}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>auditctl: {report.verdict}; {safe(shorten(headline, 100))}</title>",
        f"<style>{assets.styles()}</style>\n</head>\n<body>\n<header>",
        *_shortcuts(listing),
        f"<h1>{verdict_badge(report.verdict, troubled)} {safe(headline)}</h1>",
        *Blocks().draw([Fields([*coverage_lines(report), ("Checked", checked)])]),
        "</header>\n<main>",
    ]
    end = [
        '<p id="said" class="unseen" role="status"></p>\n</main>',
        f"<footer>auditctl {__version__}. The verdict judges the evidence, not how the run went.</footer>",
        f'<script type="module">{assets.script()}</script>\n</body>\n</html>',
    ]
    pending = chain(start, _with_listing(page, listing) if listing else _without_listing(page), end)
    while parts := list(islice(pending, 20)):
        yield "\n".join(parts) + "\n"


def _listing(page: Page) -> Listing | None:
    if page.layout.listing:
        return page.layout.listing()
    files = sum(not result.about_all for result in page.report.results)
    return list_results(page) if files > 1 else None


def _shortcuts(listing: Listing | None) -> Iterator[str]:
    if listing and listing.rows:
        yield f'<a class="skip" id="skip-to-rows" href="#list">Skip to the {safe(listing.noun)}s</a>'
        yield '<a class="skip" id="skip-to-search" href="#list">Skip to the search</a>'


def _with_listing(page: Page, listing: Listing) -> Iterator[str]:
    blocks = Blocks(listing)
    if listing.shows_causes:
        yield from draw_causes(page.beside_overview(), listing)
    yield from blocks.overview(listing.overview)
    yield from draw_listing(page, listing, blocks)
    yield from draw_unlisted(page, listing, blocks.below())


def _without_listing(page: Page) -> Iterator[str]:
    blocks = Blocks()
    yield from blocks.overview(page.layout.overview)
    for section in common.worst_first(page.sections):
        yield from draw_in_full(section, blocks, is_named=len(page.sections) > 1)
