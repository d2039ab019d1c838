"""What the HTML pages of `runs`, `show`, `calls` and `risks` list."""

from collections.abc import Sequence
from functools import partial
from sys import intern
from typing import Any

from auditctl.model.report import UNSOUND, Finding, Report, Verdict
from auditctl.model.views import Fields, Number, Table, Tone
from auditctl.runs import rules
from auditctl.runs.model import grouped
from auditctl.runs.rows import DRAWN_TERMS, MOST_CALLS_DRAWN, CallRow, Origin, RiskRow, RunRow
from auditctl.runs.wording import call_deeds, call_name, call_result, token_parts, with_arguments
from auditctl.text.wording import listing, tally
from auditctl.validators.times import minute, second
from auditctl.views.calls import SORTS, approver_words, sort_of
from auditctl.views.charts import money
from auditctl.views.common import sheet_of, short_projects, who
from auditctl.views.layout import Layout
from auditctl.views.listing import Listing, ListRow, PageBlock, with_own_keys
from auditctl.views.opened_runs import VERDICT_TONES, OpenedRuns
from auditctl.views.runs import status_words, tokens_cell
from auditctl.views.timeline import MARKS, call_key, calls_in_time, marks_of

_MOST_RUNS = 10_000
_MOST_AT_THE_TOP = 3  # the time lines of up to this many runs are shown without being opened
_SEVERITY_TONES: dict[str, Tone] = {"high": "bad", "medium": "doubt", "low": "faint"}


def _left_out(which: str, noun: str, most: int, total: int) -> str:
    if total <= most:
        return ""
    return (
        f"This page lists the {which} {most:,} of {total:,} {noun}s, and saves only those. "
        "--format csv has all, and --since and --until choose others."
    )


def _of_the_whole(layout: Layout) -> list[PageBlock]:
    """Return the chart that --by asked for, and what was not seen. The page makes the other totals from its rows."""
    blocks: list[PageBlock] = []
    for block in layout.overview:
        if isinstance(block, Table) and block.bars:
            blocks.append(block._replace(caption=f"{block.caption}, whatever the filters below are"))
        elif isinstance(block, Fields) and not block.title:
            blocks.append(Fields([row for row in block.rows if row[0] in ("Not seen", "Not counted")]))
    return blocks


def runs_listing(report: Report, layout: Layout) -> Listing:
    """Return a row for each run, the latest first. Opening it shows its story, and its calls on a time line."""
    rows: Sequence[RunRow] = report.answers["runs"]
    heading, names = who(rows)
    now_ms, runs, listed = report.checked_at_ms or 0, OpenedRuns(report), []
    latest = sorted(zip(rows, names, strict=True), key=lambda pair: pair[0]["started"] is not None)[::-1]
    for row, name in latest[:_MOST_RUNS]:
        cells = (
            row["verdict"],
            runs.ids.shown(row["run_id"]),
            minute(row["started"]).removeprefix("-"),
            name,
            status_words(row, now_ms).removesuffix("!").lower(),
            listing(row["models"], 2),
            row["counts"]["calls"],
            row["counts"]["writes"],
            row["counts"]["denied"],
            tokens_cell(row),
            Number(money(row["cost"])) if "cost" in row else "",
            "possible" if row.get("match") == "possible" else ", ".join(row.get("matching_calls", ())),
        )
        listed.append(run_row(row, cells, VERDICT_TONES[row["verdict"]], runs))
    columns = "Verdict", "Run", "Started (UTC)", heading or "Agent", "Status", "Model"
    return Listing(
        "run",
        [*columns, "Calls", "Writes", "Denied", "Tokens", "Cost", "Match"],
        with_own_keys(listed),
        facet="Verdict",
        facet_values=list(VERDICT_TONES),
        link="Run",
        overview=_of_the_whole(layout),
        sheet=sheet_of([row for row, _ in latest[:_MOST_RUNS]], RunRow),
        note=_left_out("latest", "run", _MOST_RUNS, len(rows)),
    )


def run_row(row: RunRow, cells: Sequence[str | int], tone: Tone, runs: OpenedRuns) -> ListRow:
    """Return the row of one run."""
    tokens, run = row["tokens"], runs.of(row)
    parts = tokens and {**token_parts(tokens), "uncertain": tokens["uncertain"]}
    fields = [
        *_origin(row),
        ("Parent", row["parent"]),
        ("Runtime", row["runtime"]),
        ("Time", f"{second(row['started'])} to {second(row['ended'])} UTC" if row["started"] else None),
        ("Model", listing(row["models"])),
        ("Mode", listing(row["modes"])),
        ("Branch", listing(row["branches"])),
        ("Tokens", tally(parts) if parts else "not recorded"),
    ]
    blocks = [*runs.story(run), Fields(fields, "The record"), *runs.time_line(run)]
    run_ids = [row["run_id"]] if row["run_id"] else []
    listed = ListRow(row["run_id"] or row["path"], [*cells], tone, row["path"], row["modes"], run_ids, blocks)
    listed = listed._replace(status=row["status"] or "broken", is_about=partial(_is_about_run, row["run_id"]))
    return runs.as_runs(listed, [run], row["verdict"])


def _is_about_run(run_id: str | None, finding: Finding) -> bool:
    return finding.run_id in (None, run_id)


def _origin(row: Origin) -> list[tuple[str, str | None]]:
    return [
        ("Run", row["run_id"]),
        ("Agent", row["agent"]),
        ("Project", row["project"]),
        ("File", row["path"]),
        ("Verdict", f"{row['verdict']}, {row['authenticity'].replace('_', ' ')}"),
    ]


def _of_one_call(row: CallRow | RiskRow, terms: Sequence[str], runs: OpenedRuns) -> dict[str, Any]:
    """Return the members that the rows of a call and of a risk have in common."""
    run, day = runs.of(row), intern(second(row["time"])[:10])
    days = (day, day) if day else (run["days"][0], run["days"][1])
    return {"path": row["path"], "terms": terms, "shared_terms": run["terms"], "days": days, "call": call_key(row)}


def calls_listing(report: Report, layout: Layout) -> Listing:
    """Return a row for each call, in order of time. Opening it marks it among the listed calls of its run."""
    every: Sequence[CallRow] = report.answers["calls"]
    rows, runs = every[-MOST_CALLS_DRAWN:], OpenedRuns(report)
    heading, names = who(rows)
    by_run = grouped(rows, lambda row: (row["path"], row["run_id"]))
    lines = {run: calls_in_time("The listed calls of this run", calls) for run, calls in by_run.items()}
    blocks = {
        run: [*runs.story(runs.of(calls[0])), lines[run], Fields(_origin(calls[0]), "The record")]
        for run, calls in by_run.items()
    }
    has_doubts = any(row["verdict"] != Verdict.PASS for row in rows)
    listed = []
    for row, name, terms in zip(rows, names, report.answers[DRAWN_TERMS], strict=True):
        cells = (
            sort_of(row),
            second(row["time"]),
            name,
            runs.ids.shown(row["run_id"]),
            call_name(row),
            call_deeds(row, in_full=True) + (" (cannot be ruled out)" if row.get("match") == "possible" else ""),
            row["risk"] or "",
            approver_words(row),
            call_result(row),
            (row["verdict"].upper() if row["verdict"] in UNSOUND else row["verdict"]) if has_doubts else "",
        )
        key = f"{row['run_id'] or row['path']}/{call_key(row)}"
        words = [row["run_id"] or "", row["id"] or "", *marks_of(row), *(one["url"] for one in row["requests"])]
        own = {"words": words, "blocks": blocks[row["path"], row["run_id"]], **_of_one_call(row, terms, runs)}
        listed.append(ListRow(key, [*cells], MARKS[sort_of(row)], is_about=partial(_is_about_call, row, terms), **own))
    overview = _of_the_whole(layout)
    for run, calls in by_run.items() if len(by_run) <= _MOST_AT_THE_TOP else ():
        name = " ".join(filter(None, (calls[0]["agent"], runs.ids.shown(calls[0]["run_id"]))))
        overview.append(lines[run]._replace(title=f"Time line of the run {name}"))
    columns = "Effect", "Time (UTC)", heading or "Agent", "Run", "Call", "What it did", "Risk", "Approved by", "Result"
    return Listing(
        "call",
        [*columns, "File"],
        with_own_keys(listed),
        facet="Effect",
        facet_values=list(SORTS),
        link="Run",
        overview=overview,
        sheet=sheet_of(rows, CallRow),
        note=_left_out("latest", "call", MOST_CALLS_DRAWN, len(every)),
        prints_details=False,
    )


def _is_about_call(row: CallRow, terms: Sequence[str], finding: Finding) -> bool:
    """A finding names only the first line of its sort, so the other calls are known by its code and its subject."""
    if finding.run_id not in (None, row["run_id"]):
        return False
    name, subject = finding.code.partition("/")[2], finding.subject
    is_named = subject is None or any(term.partition(":")[2] == subject for term in terms)
    if name == "unknown-effect":
        return row["outcome"] == "unknown" and (is_named or finding.location.line is not None)
    if name in ("denied", "opaque-command"):
        return is_named and ("is:denied" if name == "denied" else "is:unreadable") in terms
    if not finding.code.startswith("policy/") or row["decision"] == "denied":
        return False
    return (subject is not None and is_named) or (row["line"] is not None and row["line"] == finding.location.line)


def risks_listing(report: Report, layout: Layout) -> Listing:
    """Return a row for each risk, the gravest first. Opening it marks its call among all the calls of its run."""
    every: Sequence[RiskRow] = report.answers["risks"]
    rows, runs = every[:MOST_CALLS_DRAWN], OpenedRuns(report)
    blocks: dict[str, list[PageBlock]] = {}
    listed = []
    for row, project, terms in zip(rows, short_projects(rows), report.answers[DRAWN_TERMS], strict=True):
        run = runs.of(row)
        if run["key"] not in blocks:
            record = Fields([("Run", row["run_id"]), ("Project", row["project"]), ("File", row["path"])], "The record")
            blocks[run["key"]] = [*runs.story(run), *runs.time_line(run), record]
        cells = (
            row["severity"],
            second(row["time"]),
            project,
            runs.ids.shown(row["run_id"]) + (f":{row['line']}" if row["line"] else ""),
            row["risk"],
            row["message"] + (" (waived)" if row["waived"] else ""),
            with_arguments(row["tool"] or "", row.get("arguments")),
        )
        key = f"{row['run_id'] or row['path']}/{call_key(row)}/{row['risk']}"
        words, tone = [row["run_id"] or "", row["id"] or ""], _SEVERITY_TONES[row["severity"]]
        own = {"words": words, "blocks": blocks[run["key"]], "guide": row["risk"], **_of_one_call(row, terms, runs)}
        listed.append(ListRow(key, [*cells], tone, is_about=partial(_is_about_risk, row), **own))
    return Listing(
        "risk",
        ["Severity", "Time (UTC)", "Project", "Run", "Risk", "What it did", "Call"],
        with_own_keys(listed),
        facet="Severity",
        facet_values=list(_SEVERITY_TONES),
        link="Run",
        overview=_of_the_whole(layout),
        sheet=sheet_of(rows, RiskRow),
        note=_left_out("gravest", "risk", MOST_CALLS_DRAWN, len(every)),
        prints_details=False,
    )


def _is_about_risk(row: RiskRow, finding: Finding) -> bool:
    return (finding.code, finding.subject, finding.run_id) == (rules.RISK.code, row["risk"], row["run_id"])
