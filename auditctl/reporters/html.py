"""The format `html`: one file that needs no network. Its content security policy lets no script run but our own."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files

from auditctl import __version__
from auditctl.model.report import Finding, Verdict
from auditctl.model.views import Block, Fields, Number, Page, Section, Table, Timeline, Tree
from auditctl.reporters import common
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert_markup as safe
from auditctl.reporters.rows import Rows
from auditctl.text.wording import count, duration
from auditctl.validators import times

_MOST_ROWS = 2000  # of one table or timeline, to keep the file small enough to attach
_OPEN_ROWS = 25  # a longer table starts folded
_FIRST_ROWS = 100  # of the results; the script shows more on request, because laying out thousands is slow
_MOST_CAUSES = 200
_OPEN_CAUSES = 12
_OPEN_RESULTS = 3


def render(page: Page) -> str:
    """Return the report as one HTML page."""
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("report.css", "report.js"))
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    report, sections = page.report, common.worst_first(page.sections)
    many = len(sections) > 1 and not common.is_lone(page)
    troubled = any(section.view.troubled for section in sections)
    headline, rows = common.headline(page), Rows(page)
    checked = None if report.checked_at_ms is None else times.format_milliseconds(report.checked_at_ms)
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; """
        f"""script-src 'sha256-{script_hash}'; base-uri 'none'; form-action 'none'">""",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>auditctl: {report.verdict}</title>\n<style>{style}</style>\n</head>\n<body>",
        f"<h1>{_badge(report.verdict, troubled)} {safe(headline)}</h1>",
        *_blocks([Fields([*coverage_lines(report), ("Checked", checked)])]),
        *(_causes(page) if many else ()),
        *_overview(page.layout.overview),
        *(_index(page, sections, rows) if many else ()),
    ]
    for number, section in enumerate(sections):
        parts += _section(number, section, rows.summary(section) if len(sections) > 1 else None, many)
    parts += [
        f"<footer>auditctl {__version__}. The verdict judges the evidence, not how the run went.</footer>",
        f"<script>{script}</script>\n</body>\n</html>\n",
    ]
    return "\n".join(parts)


def _badge(verdict: Verdict, troubled: bool) -> str:
    return f'<span class="badge {common.tone(verdict, troubled)}">{verdict}</span>'


def _with_code(text: str) -> str:
    """Set the commands and flags in our own advice as code."""
    return re.sub(
        r"`([^`]+)`|(?<![\w-])(--[a-z][a-z-]+)", lambda match: f"<code>{match[1] or match[2]}</code>", safe(text)
    )


def _causes(page: Page) -> Iterator[str]:
    if not page.causes:
        return
    yield '<h2>Causes <span class="quiet hint">Choose one to see only its rows.</span></h2><div class="causes">'
    most, advised = max(view.cause.results for view in page.causes), set()
    for number, view in enumerate(page.causes[:_MOST_CAUSES]):
        if number == _OPEN_CAUSES:
            yield f"<details><summary>{count(len(page.causes) - number, 'more cause')}</summary>"
        tone = common.finding_tone(Finding(view.cause.code, view.cause.level, ""))
        yield (
            f'<button class="cause {tone}" data-cause="{number}" aria-pressed="false">'
            f'<span>{safe(view.words)} <code class="quiet">{safe(view.cause.code)}</code></span>'
            f'<span class="meter"><span style="width:{view.cause.results / most:.1%}"></span></span>'
            f'<b class="number">{view.cause.results:,}</b></button>'
        )
        if view.advice not in advised:
            advised.add(view.advice)
            yield f'<p class="quiet advice">Next: {_with_code(view.advice)}</p>'
    if len(page.causes) > _MOST_CAUSES:
        yield f'<p class="quiet">The worst {_MOST_CAUSES} of {len(page.causes):,}.</p>'
    yield "</details>" * (len(page.causes) > _OPEN_CAUSES) + "</div>"


def _overview(blocks: Sequence[Block]) -> Iterator[str]:
    """Draw charts side by side where there is room, and then the other blocks."""
    charts = [block for block in common.filled(blocks) if isinstance(block, Table) and block.bars]
    yield '<div class="charts">'
    for chart in charts:
        yield from ("<section>", *_blocks([chart]), "</section>")
    yield "</div>"
    yield from _blocks([block for block in blocks if block not in charts])


def _index(page: Page, sections: Sequence[Section], rows: Rows) -> Iterator[str]:
    numbers: dict[int, list[int]] = {}
    for number, view in enumerate(page.causes):
        for section in view.sections:
            numbers.setdefault(id(section), []).append(number)
    present = dict.fromkeys(section.result.verdict for section in sections)
    folder = f' <span class="quiet path">in {safe(rows.folder)}</span>' if rows.folder else ""
    yield f'<h2>Results{folder}</h2><p class="controls">'
    yield '<input id="filter" type="search" aria-label="Filter" placeholder="Filter by file, text or code">'
    yield '<select id="verdict" aria-label="Verdict"><option value="">every verdict</option>'
    yield "".join(f"<option>{verdict}</option>" for verdict in present) + '</select><output id="shown"></output></p>'
    names = "Verdict", *rows.headings, "Kind", "Summary", "Findings"
    headers = "".join(f'<th scope="col"><button>{name}</button></th>' for name in names)
    yield f'<div class="scroll"><table id="results"><thead><tr>{headers}</tr></thead><tbody>'
    for number, section in enumerate(sections):
        result = section.result
        words = " ".join((result.path, *dict.fromkeys(finding.code for finding in result.findings)))
        causes = numbers.get(id(section), [])
        findings = len(result.findings) + sum(result.omitted.values())
        first, *others = map(safe, rows.cells(section))
        numbered = " ".join(map(str, causes))
        yield (
            f'<tr data-verdict="{result.verdict}" data-words="{safe(words)}" data-causes="{numbered}" '
            f'data-section="r{number}"{_beyond(number)}>'
            f'<td data-order="{result.verdict.rank}">{_badge(result.verdict, section.view.troubled)}</td>'
            f'<td class="name"><a href="#r{number}">{first}</a></td>{"".join(f"<td>{text}</td>" for text in others)}'
            f"<td>{safe(result.kind or '')}</td><td>{safe(rows.summary(section))}</td>"
            f'<td class="number" data-order="{findings}">{findings:,}</td></tr>'
        )
    yield '</tbody></table></div><p><button id="more" hidden>Show more rows</button></p>'
    yield "<noscript><style>.beyond { display: revert; }</style></noscript>"


def _beyond(number: int) -> str:
    return ' class="beyond"' * (number >= _FIRST_ROWS)


def _section(number: int, section: Section, summary: str | None, many: bool) -> Iterator[str]:
    result, view = section
    title = "" if summary is None else f"{_badge(result.verdict, view.troubled)} {safe(summary)}"
    folded = many and (result.verdict is Verdict.PASS or number >= _OPEN_RESULTS)
    classes = "result beyond" if many and number >= _FIRST_ROWS else "result"
    yield f'<details class="{classes}" id="r{number}"{"" if folded else " open"}>'
    yield f'<summary>{title}<span class="path">{safe(result.path)}</span></summary>'
    if view.only_consistent:
        yield f'<p class="quiet">{common.UNSIGNED}</p>'
    yield from _blocks(view.blocks[:1])
    if result.findings:
        yield '<h2>Findings</h2><ul class="findings">'
        yield from (_finding(one) for story in view.stories for one in (story.lead, *story.consequences))
        yield from (f"<li>{safe(text)}</li>" for text in common.omissions(result))
        yield "</ul>"
    yield from _blocks(view.blocks[1:])
    digest = f", SHA-256 {safe(result.sha256)}" if result.sha256 else ""
    yield f'<p class="quiet path">Authenticity: {result.authenticity}{digest}</p></details>'


def _finding(finding: Finding) -> str:
    return (
        f'<li class="{common.finding_tone(finding)}"><p><b>{common.level_name(finding)}</b> '
        f"<code>{safe(finding.code)}</code> "
        f'<span class="quiet">{safe(common.place(finding.location))}</span></p><p>{safe(finding.message)}</p>'
        f'<p class="quiet">Next: {_with_code(finding.advice)}</p></li>'
    )


def _blocks(blocks: Sequence[Block]) -> Iterator[str]:
    for block in common.filled(blocks):
        if block.title:
            yield f"<h2>{safe(block.title)}</h2>"
        if isinstance(block, Fields):
            rows = "".join(f"<dt>{safe(label)}</dt><dd>{safe(str(text))}</dd>" for label, text in block.rows)
            yield f"<dl>{rows}</dl>"
        elif isinstance(block, Table):
            yield from _table(block)
        elif isinstance(block, Timeline):
            yield from _timeline(block)
        elif isinstance(block, Tree):
            yield from _tree(block)


def _rest(total: int) -> str:
    return f'<p class="quiet">The first {_MOST_ROWS:,} of {total:,}.</p>' if total > _MOST_ROWS else ""


def _table(block: Table) -> Iterator[str]:
    classes = [' class="number"' if isinstance(value, int | Number) else "" for value in block.rows[0]]
    folded = len(block.rows) > _OPEN_ROWS and not block.bars
    if folded:
        yield f'<details class="rows"><summary>{len(block.rows):,} rows: {safe(", ".join(block.columns))}</summary>'
    tones = dict(block.bars) if len(block.bars) > 1 else {}
    keys = [f'<i class="key {tones[index]}"></i>' if index in tones else "" for index in range(len(classes))]
    names = [f"<th{kind}>{key}{safe(name)}</th>" for kind, key, name in zip(classes, keys, block.columns, strict=True)]
    headers = "".join([names[0], "<td></td>" * bool(block.bars), *names[1:]])
    yield f'<div class="scroll" tabindex="0"><table><thead><tr>{headers}</tr></thead><tbody>'
    for row, parts in zip(block.rows[:_MOST_ROWS], common.bar_parts(block), strict=False):
        cells = [f"<td{kind}>{safe(common.cell(value))}</td>" for kind, value in zip(classes, row, strict=True)]
        if block.bars:
            bar = "".join(f'<span class="{tone}" style="width:{share:.1%}"></span>' for share, tone in parts)
            cells.insert(1, f'<td class="chart"><span class="meter">{bar}</span></td>')
        yield f"<tr>{''.join(cells)}</tr>"
    yield "</tbody></table></div>" + _rest(len(block.rows)) + ("</details>" if folded else "")


def _timeline(block: Timeline) -> Iterator[str]:
    yield '<div class="timeline">'
    yield f'<i></i><div class="axis quiet"><span>0</span><span>{duration(block.length)}</span></div><i></i>'
    for span in block.spans[:_MOST_ROWS]:
        start, end = common.extent(span, block.length)
        position = f"left:{start:.2%};width:{end - start:.2%}"
        bar = f'<div class="bar {span.tone}{" open" * (span.end is None)}" style="{position}"></div>'
        yield f'<div>{safe(span.label)}</div><div class="track">{bar}</div><div>{safe(common.span_text(span))}</div>'
    yield "</div>" + _rest(len(block.spans))


def _tree(block: Tree) -> Iterator[str]:
    depth = -1
    for node in block.nodes:
        opening = '<ul class="tree">' if node.depth > depth else "</li></ul>" * (depth - node.depth) + "</li>"
        yield f'{opening}<li><span class="{node.tone}">{safe(node.text)}</span>'
        depth = node.depth
    yield "</li></ul>" * (depth + 1)
