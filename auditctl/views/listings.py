"""What the HTML pages of `runs`, `calls` and `status` list."""

from collections.abc import Sequence

from auditctl.model.report import UNSOUND, Report, Verdict
from auditctl.model.views import MOST_IN_FULL, Fields, Number, Table, Tone
from auditctl.runs.ids import short_id
from auditctl.runs.model import grouped
from auditctl.runs.rows import CallMembers, CallRow, Origin, RunRow
from auditctl.runs.wording import call_deeds, call_name, call_result, token_parts
from auditctl.text.wording import listing, tally
from auditctl.validators.times import minute, second
from auditctl.views.calls import approver_words
from auditctl.views.charts import money
from auditctl.views.common import sheet_of, who
from auditctl.views.layout import Layout
from auditctl.views.listing import Listing, ListRow, PageBlock, with_own_keys
from auditctl.views.runs import status_words, tokens_cell
from auditctl.views.timeline import MARKS, calls_in_time, effect_of, mark_of

_MOST_RUNS = 10_000
_MOST_CALLS = 50_000
_MOST_AT_THE_TOP = 3  # the time lines of up to this many runs are shown without being opened
_NO_TIME_LINE = (
    f"To keep this page small, only the latest {MOST_IN_FULL} runs have one. "
    "For this run, give `auditctl calls` its file, --run with its id, and --format html."
)
_TONES: dict[str, Tone] = {
    "invalid": "bad",
    "unreadable": "bad",
    "unproven": "doubt",
    "attention": "doubt",
    "pass": "good",
}


def _left_out(noun: str, most: int, total: int) -> str:
    if total <= most:
        return ""
    return (
        f"This page lists the latest {most:,} of {total:,} {noun}s, and saves only those. "
        "--format csv has all, and --since and --until choose others."
    )


def _charts_and_totals(layout: Layout) -> list[PageBlock]:
    """Return a command's overview without its plain table, which the listing replaces."""
    return [block for block in layout.overview if not isinstance(block, Table) or block.bars]


def runs_listing(report: Report, layout: Layout) -> Listing:
    """Return a row for each run, the latest first. Opening it shows its calls on a time line."""
    rows: Sequence[RunRow] = report.answers["runs"]
    heading, names = who(rows)
    now_ms, listed = report.checked_at_ms or 0, []
    latest = list(zip(rows, names, report.answers["timelines"], strict=True))[::-1]
    latest = sorted(latest, key=lambda entry: entry[0]["started"] is None)[:_MOST_RUNS]
    for row, name, doings in latest:
        cells = (
            row["verdict"],
            short_id(row["run_id"]),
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
        listed.append(run_row(row, cells, _TONES[row["verdict"]], doings["names"], doings["calls"]))
    columns = "Verdict", "Run", "Started (UTC)", heading or "Agent", "Status", "Model"
    return Listing(
        "run",
        (*columns, "Calls", "Writes", "Denied", "Tokens", "Cost", "Match"),
        with_own_keys(listed),
        facet="Verdict",
        facet_values=list(_TONES),
        link="Run",
        overview=_charts_and_totals(layout),
        sheet=sheet_of([row for row, _, _ in latest], RunRow),
        note=_left_out("run", _MOST_RUNS, len(rows)),
    )


def run_row(
    row: RunRow, cells: Sequence[str | int], tone: Tone, names: Sequence[str], calls: Sequence[CallMembers] | None
) -> ListRow:
    """Return the row of one run. `names` are its tools, hosts and programs, and `calls` is None if left out."""
    tokens = row["tokens"]
    parts = tokens and {**token_parts(tokens), "uncertain": tokens["uncertain"]}
    fields = [
        *_origin(row),
        ("Parent", row["parent"]),
        ("Runtime", row["runtime"]),
        ("Time", f"{second(row['started'])} to {second(row['ended'])} UTC" if row["started"] else None),
        ("Model", listing(row["models"])),
        ("Mode", listing(row["modes"])),
        ("Branch", row["branch"]),
        ("Tokens", tally(parts) if parts else "not recorded"),
    ]
    blocks: list[PageBlock] = [Fields(fields)]
    if calls:
        blocks.append(calls_in_time("Calls", calls))
    elif row["counts"]["calls"]:
        blocks.append(Fields([("Time line", _NO_TIME_LINE)]))
    words = [*names, *row["models"], *row["modes"], row["runtime"], row["branch"] or "", row["project"] or ""]
    run_ids = [row["run_id"]] if row["run_id"] else []
    return ListRow(row["run_id"] or row["path"], cells, tone, row["path"], words, run_ids, blocks)


def _origin(row: Origin) -> list[tuple[str, str | None]]:
    return [
        ("Run", row["run_id"]),
        ("Agent", row["agent"]),
        ("Project", row["project"]),
        ("File", row["path"]),
        ("Verdict", f"{row['verdict']}, {row['authenticity'].replace('_', ' ')}"),
    ]


def calls_listing(report: Report, layout: Layout) -> Listing:
    """Return a row for each call, in order of time. Opening it shows the listed calls of its run on a time line."""
    every: Sequence[CallRow] = report.answers["calls"]
    rows = every[-_MOST_CALLS:]
    heading, names = who(rows)
    by_run = grouped(rows, _run_of)
    latest = {*list(dict.fromkeys(map(_run_of, reversed(rows))))[:MOST_IN_FULL]}
    blocks = {run: _run_blocks(calls, run in latest) for run, calls in by_run.items()}
    has_doubts = any(row["verdict"] != Verdict.PASS for row in rows)
    listed = []
    for row, name in zip(rows, names, strict=True):
        cells = (
            effect_of(row),
            second(row["time"]),
            name,
            short_id(row["run_id"]),
            call_name(row),
            call_deeds(row, in_full=True),
            approver_words(row),
            call_result(row),
            (row["verdict"].upper() if row["verdict"] in UNSOUND else row["verdict"]) if has_doubts else "",
        )
        key = f"{row['run_id'] or row['path']}/{row['id'] or row['line']}"
        words = [row["run_id"] or "", row["id"] or "", row["access"] or "", *(one["url"] for one in row["requests"])]
        words += [mark_of(row), *row["programs"], *row["reads"], *row["writes"]]
        listed.append(ListRow(key, cells, MARKS[mark_of(row)], row["path"], words, blocks=blocks[_run_of(row)]))
    overview = _charts_and_totals(layout)
    for calls in by_run.values() if len(by_run) <= _MOST_AT_THE_TOP else ():
        run = " ".join(filter(None, (calls[0]["agent"], short_id(calls[0]["run_id"]))))
        overview.append(calls_in_time(f"Time line of the run {run}", calls))
    columns = (
        "Effect",
        "Time (UTC)",
        heading or "Agent",
        "Run",
        "Call",
        "What it named",
        "Approved by",
        "Result",
        "File",
    )
    return Listing(
        "call",
        columns,
        with_own_keys(listed),
        facet="Effect",
        facet_values=("denied", "write", "may write", "read"),
        link="Run",
        overview=overview,
        sheet=sheet_of(rows, CallRow),
        note=_left_out("call", _MOST_CALLS, len(every)),
        prints_details=False,
    )


def _run_of(row: CallRow) -> tuple[str, str | None]:
    return row["path"], row["run_id"]


def _run_blocks(calls: Sequence[CallRow], is_drawn: bool) -> list[PageBlock]:
    if not is_drawn:
        return [Fields([*_origin(calls[0]), ("Time line", _NO_TIME_LINE)])]
    return [Fields(_origin(calls[0])), calls_in_time("The listed calls of this run", calls)]
