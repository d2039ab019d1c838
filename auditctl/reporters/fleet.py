"""Draws many results for a terminal: the causes first, then a row for each result, within one screenful or two."""

from collections import Counter
from collections.abc import Sequence

from auditctl.model.report import Finding, Level
from auditctl.model.views import Table
from auditctl.reporters import common
from auditctl.reporters.canvas import STYLES, Canvas
from auditctl.reporters.inert import inert
from auditctl.reporters.rows import Rows
from auditctl.text.wording import count, listing, shorten, tally
from auditctl.views.page import CauseView, Page, Section

MANY = 20  # results; past this, the report is kept to a fixed number of lines
_MOST_LINES = 80
_MOST_CLEAN = 5
_WHICH_WIDTH = 26


def draw_causes(canvas: Canvas, page: Page, rows: Rows, most_lines: int | None = None) -> None:
    """Draw each cause with how widely it occurs, and each piece of advice once."""
    if not page.causes:
        return
    heading = common.noun_of(page).capitalize() + "s"
    which = min(_WHICH_WIDTH, canvas.width // 3)
    widths = min(canvas.width, 120) - len(heading) - which - 4, len(heading), which

    def draw(target: Canvas, view: CauseView, advised: set[str]) -> None:
        names = (rows.which(view, most) for most in (3, 2, 1))
        named = next((text for text in names if len(text) <= which), rows.which(view, 1))
        words = inert(f"{shorten(view.words, 150)} [{view.cause.code}]")
        style = STYLES[common.finding_tone(Finding(view.cause.code, view.cause.level, ""))]
        target.row((words, f"{view.cause.results:,}", inert(shorten(named, 2 * which))), widths, [style], [1])
        if view.along:
            target.paragraph(shorten(listing(view.along, 3), 300), "  With it: ")
        if file := rows.first_file(view):
            target.paragraph(file, "  In: ")
        target.paragraph("As above." if view.advice in advised else view.advice, "  Next: ")
        advised.add(view.advice)

    chosen = set(range(len(page.causes)))
    if most_lines is not None:
        trial, chosen, advised = canvas.scratch(), set(), set[str]()
        for number in _in_turns(page.causes):
            draw(trial, page.causes[number], advised)
            if trial.height > most_lines - 5:
                break
            chosen.add(number)
    canvas.line()
    canvas.row(("Cause", heading, "Which"), widths, ["bold"] * 3, [1])
    advised = set()
    for number in sorted(chosen):
        draw(canvas, page.causes[number], advised)
    if rest := [view.cause.code for number, view in enumerate(page.causes) if number not in chosen]:
        canvas.paragraph(f"... and {count(len(rest), 'more cause')}: {listing(dict.fromkeys(rest), 4)}")


def _in_turns(causes: Sequence[CauseView]) -> list[int]:
    """Order causes so that the levels take turns. A crowd of rare errors then cannot hide the commonest warning."""
    seen: Counter[Level] = Counter()
    turns = []
    for view in causes:
        seen[view.cause.level] += 1
        turns.append(seen[view.cause.level])
    return sorted(range(len(causes)), key=turns.__getitem__)


def draw_rows(
    canvas: Canvas, page: Page, rows: Rows, sections: Sequence[Section], most_lines: int | None = None
) -> None:
    """Draw a row for each result, or for as many as fit. Beside those that need a look, clean ones are only counted."""
    troubled = [section for section in sections if not common.needs_no_look(section)]
    shown = troubled if troubled and len(sections) - len(troubled) > _MOST_CLEAN else sections
    shown = shown[:most_lines]
    while True:
        trial = canvas.scratch()
        _rows_table(trial, rows, shown, is_brief=most_lines is not None)
        if most_lines is None or trial.height <= most_lines or len(shown) == 1:
            break
        shown = shown[:-1]
    canvas.line()
    if rows.folder:
        canvas.line((f"In {_abridged(rows.folder, canvas.width - 3)}", ""))
    canvas.extend(trial)
    drawn = set(map(id, shown))
    if verdicts := Counter(one.result.verdict.value for one in sections if id(one) not in drawn):
        canvas.paragraph(f"... and {tally(verdicts)} not shown")


def _rows_table(canvas: Canvas, rows: Rows, sections: Sequence[Section], is_brief: bool) -> None:
    cells = []
    for section in sections:
        names = rows.cells(section)
        if is_brief:  # the cause matters more than the end of a long name
            names = [_abridged(name, canvas.width // (2 + len(names))) for name in names]
        cells.append((section.result.verdict.value, *names, shorten(rows.summary(section, is_brief), 400)))
    styles = [STYLES[common.tone(one.result.verdict, one.view.troubled)] for one in sections]
    canvas.table(Table("", ("Verdict", *rows.headings, "Summary"), cells), styles)


def _abridged(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most // 3]}..{name[most // 3 + 2 - most :]}"


def draw_many(canvas: Canvas, page: Page, rows: Rows, sections: Sequence[Section], footer: Canvas) -> None:
    """Draw the causes and as many rows as fit, leaving room for the footer."""
    footer.line()
    footer.paragraph("To see one file in full, inspect it alone. --details shows them all, and so does --format html.")
    room = _MOST_LINES - canvas.height - footer.height
    draw_causes(canvas, page, rows, most_lines=room * 3 // 5)
    draw_rows(canvas, page, rows, sections, most_lines=max(_MOST_LINES - canvas.height - footer.height - 3, 2))
