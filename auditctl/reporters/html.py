"""The format `html`: one file that needs no network. Its content security policy lets no script run but our own."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files

from auditctl import __version__
from auditctl.model.report import Finding, Verdict
from auditctl.model.views import Block, Fields, Page, Section, Table, Timeline, Tree
from auditctl.reporters import common
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert_markup as safe
from auditctl.validators import times
from auditctl.wording import duration

_MOST_ROWS = 2000  # of one table or timeline, to keep the file small enough to attach
_OPEN_ROWS = 25  # a longer table starts folded


def render(page: Page) -> str:
    """Return the report as one HTML page."""
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("report.css", "report.js"))
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    report, sections = page.report, common.worst_first(page.sections)
    many = len(sections) > 1 and not common.is_lone(page)
    troubled = any(section.view.troubled for section in sections)
    headline = sections[0].view.headline if len(sections) == 1 else common.totals(report)
    checked = None if report.checked_at_ms is None else times.format_milliseconds(report.checked_at_ms)
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; """
        f"""script-src 'sha256-{script_hash}'; base-uri 'none'; form-action 'none'">""",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>auditctl: {report.verdict}</title>\n<style>{style}</style>\n</head>\n<body>",
        f"<h1>{_badge(report.verdict, troubled)} {safe(headline)}</h1>",
        *_blocks([Fields([*coverage_lines(report), ("Checked", checked)])]),
        *(_index(sections) if many else ()),
        *_blocks(page.overview),
    ]
    for number, section in enumerate(sections):
        parts += _section(number, section, many, len(sections) == 1)
    parts += [
        f"<footer>auditctl {__version__}. The verdict judges the evidence, not how the run went.</footer>",
        f"<script>{script}</script>\n</body>\n</html>\n",
    ]
    return "\n".join(parts)


def _badge(verdict: Verdict, troubled: bool) -> str:
    return f'<span class="badge {common.tone(verdict, troubled)}">{verdict}</span>'


def _index(sections: Sequence[Section]) -> Iterator[str]:
    present = dict.fromkeys(section.result.verdict for section in sections)
    yield '<p class="controls">'
    yield '<input id="filter" type="search" aria-label="Filter" placeholder="Filter by file, text or code">'
    yield '<select id="verdict" aria-label="Verdict"><option value="">every verdict</option>'
    yield "".join(f"<option>{verdict}</option>" for verdict in present) + '</select><output id="shown"></output></p>'
    headers = "".join(
        f'<th scope="col"><button>{name}</button></th>' for name in ("Verdict", "File", "Kind", "Summary", "Findings")
    )
    yield f'<div class="scroll"><table id="results"><thead><tr>{headers}</tr></thead><tbody>'
    for number, section in enumerate(sections):
        result = section.result
        codes = " ".join(dict.fromkeys(finding.code for finding in result.findings))
        findings = len(result.findings) + sum(result.omitted.values())
        yield (
            f'<tr data-verdict="{result.verdict}" data-codes="{safe(codes)}" data-section="r{number}">'
            f'<td data-order="{result.verdict.rank}">{_badge(result.verdict, section.view.troubled)}</td>'
            f'<td class="path"><a href="#r{number}">{safe(result.path)}</a></td><td>{safe(result.kind or "")}</td>'
            f'<td>{safe(common.summary(section))}</td><td class="number" data-order="{findings}">{findings:,}</td></tr>'
        )
    yield "</tbody></table></div>"


def _section(number: int, section: Section, many: bool, only: bool) -> Iterator[str]:
    result, view = section
    title = "" if only else f"{_badge(result.verdict, view.troubled)} {safe(common.summary(section))}"
    folded = many and (result.verdict is Verdict.PASS or number >= _OPEN_ROWS)
    yield f'<details class="result" id="r{number}"{"" if folded else " open"}>'
    yield f'<summary>{title}<span class="path">{safe(result.path)}</span></summary>'
    if view.only_consistent:
        yield f'<p class="quiet">{common.UNSIGNED}</p>'
    yield from _blocks(view.blocks[:1])
    if result.findings:
        yield '<h2>Findings</h2><ul class="findings">'
        yield from map(_finding, common.gravest_first(result.findings))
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
        f'<p class="quiet">Next: {safe(finding.advice)}</p></li>'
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
        else:
            yield from _tree(block)


def _rest(total: int) -> str:
    return f'<p class="quiet">The first {_MOST_ROWS:,} of {total:,}.</p>' if total > _MOST_ROWS else ""


def _table(block: Table) -> Iterator[str]:
    classes = [' class="number"' if isinstance(value, int) else "" for value in block.rows[0]]
    folded = len(block.rows) > _OPEN_ROWS
    if folded:
        yield f'<details class="rows"><summary>{len(block.rows):,} rows: {safe(", ".join(block.columns))}</summary>'
    headers = "".join(f"<th{kind}>{safe(name)}</th>" for kind, name in zip(classes, block.columns, strict=True))
    yield f'<div class="scroll"><table><thead><tr>{headers}</tr></thead><tbody>'
    for row in block.rows[:_MOST_ROWS]:
        cells = (f"<td{kind}>{safe(common.cell(value))}</td>" for kind, value in zip(classes, row, strict=True))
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
