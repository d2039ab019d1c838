"""The table of `runs`."""

from collections import Counter
from collections.abc import Sequence

from auditctl.model.report import MATCH, UNSOUND, Report, Verdict
from auditctl.model.views import Fields, Number, Table, without_empty_columns
from auditctl.runs.ids import ShortIds
from auditctl.runs.model import grouped, seconds_since
from auditctl.runs.rows import RunRow, RunTotals
from auditctl.text.wording import count, duration, listing, tally
from auditctl.validators.times import minute
from auditctl.views.charts import groups_table, money
from auditctl.views.common import basis, sheet, who
from auditctl.views.layout import Layout

_MOST_ROWS = 40


def runs_layout(report: Report, by: str | None, is_filtered: bool, *, is_whole: bool = False) -> Layout:
    """Return how to show the answer about runs. A whole list is never cut short, and names no causes."""
    rows: Sequence[RunRow] = report.answers["runs"]
    if by:
        table = groups_table(report.answers["groups"], by)
    else:
        table = _table(rows, report.checked_at_ms or 0)._replace(latest=None if is_whole else _MOST_ROWS)
    totals = _totals(report, rows, report.answers["totals"])
    if any(result.verdict is not Verdict.PASS and not result.about_all for result in report.results):
        which = "the verdict is" if by else "a run that is marked ! or INVALID does"
        totals.append(("Findings", f"--details shows why {which} not pass"))
    lead = _matches(report, rows) if is_filtered else count(len(rows), "run")
    headline = "; ".join(filter(None, (lead, basis(report))))
    return Layout(
        [table, Fields(totals)], headline, terse=is_whole, causes_only=True, sheet=sheet(report, "runs", RunRow)
    )


def _matches(report: Report, rows: Sequence[RunRow]) -> str:
    certain = sum(row.get("match") == "certain" for row in rows)
    possible = len(rows) - certain + len(_without_a_row(report, rows))
    text = f"{certain:,} {'matches' if certain == 1 else 'match'}"
    return f"{text}; {possible:,} cannot be ruled out" if possible else text


def _without_a_row(report: Report, rows: Sequence[RunRow]) -> list[str]:
    """Return the paths of the files that do not pass, and that no row stands for."""
    listed = {row["path"] for row in rows}
    doubtful = (result for result in report.results if result.verdict is not Verdict.PASS and not result.about_all)
    return [result.path for result in doubtful if result.path not in listed and result.facts.get(MATCH) != "certain"]


def _nested(rows: Sequence[RunRow]) -> tuple[list[RunRow], list[int]]:
    """Put each run under its parent, if that is listed too, and say how far below each one is."""
    listed = {row["run_id"] for row in rows} - {None}
    below = grouped(rows, lambda row: row["parent"] if row["parent"] in listed else None)
    ordered, depths = [], []
    while below:  # runs that name each other as parents have no root, and start a family of their own
        pending = [(row, 0) for row in reversed(below.pop(None if None in below else next(iter(below))))]
        while pending:
            row, depth = pending.pop()
            ordered.append(row)
            depths.append(min(depth, 3))
            pending += [(child, depth + 1) for child in reversed(below.pop(row["run_id"], []))]
    return ordered, depths


def _table(rows: Sequence[RunRow], now_ms: float) -> Table:
    rows, depths = _nested(rows)
    heading, names = who(rows)
    ids = ShortIds(row["run_id"] for row in rows)
    cells: list[Sequence[str | int]] = [
        (
            minute(row["started"]),
            name,
            f"{'+' * depth} {ids.shown(row['run_id']).rpartition('/')[2]}" if depth else ids.shown(row["run_id"]),
            status_words(row, now_ms),
            row["counts"]["writes"],
            tokens_cell(row),
            Number(money(row["cost"])) if "cost" in row else "",
            "possible" if row.get("match") == "possible" else ", ".join(row.get("matching_calls", ())),
        )
        for row, name, depth in zip(rows, names, depths, strict=True)
    ]
    columns = "Started (UTC)", heading, "Run", "Status", "Writes", "Tokens", "Cost", "Match"
    return without_empty_columns(Table("", columns, cells, caption="Runs"))


def silence_of(row: RunRow, now_ms: float) -> str | None:
    """Say how long ago a run's last record was, if it has one."""
    return duration(round(max(seconds_since(row["ended"], now_ms), 0))) if row["ended"] else None


def status_words(row: RunRow, now_ms: float) -> str:
    """Say how a run stands. An exclamation mark says that its file does not pass."""
    if row["verdict"] in UNSOUND:
        return row["verdict"].upper()
    silence = silence_of(row, now_ms)
    if row["activity"] == "running":
        words = f"running, last record {silence} ago"
    elif row["activity"] == "stuck":
        words = f"stuck for {silence}" if silence else "stuck"
    else:
        words = row["activity"] or _status(row)
    return words if row["verdict"] == Verdict.PASS else f"{words}!"


def _status(row: RunRow) -> str:
    return (row["status"] or "broken").replace("_", " ")


def tokens_cell(row: RunRow) -> Number:
    """Write what a run used. A plus sign says that it may have used more."""
    if row["tokens"] is None:
        return Number("?")
    is_more = row["tokens"]["uncertain"] or row["lower_bound"]
    return Number(f"{row['tokens']['used']:,}" + ("+" if is_more else ""))


def _totals(report: Report, rows: Sequence[RunRow], totals: RunTotals) -> list[tuple[str, str | None]]:
    statuses = Counter(map(_status, rows))
    unread = _without_a_row(report, rows)
    cost = None
    if "cost" in totals and rows:
        cost = money(totals["cost"])
        if totals["unpriced"]:
            cost += f"; this leaves out {count(totals['unpriced'], 'run')} with no price or no recorded usage"
    return [
        ("Runs", f"{len(rows):,}: {tally(statuses)}" if rows else "none fits"),
        ("Tokens", _total_tokens(rows, totals) if rows else None),
        ("Cost", cost),
        ("Tools run", listing(f"{name} ({times:,})" for name, times in totals["tools"].items())),
        (
            "Not counted",
            f"{count(len(unread), 'file')} with no run to list: {listing(unread, 3)}" if unread else None,
        ),
    ]


def _total_tokens(rows: Sequence[RunRow], totals: RunTotals) -> str:
    text = f"{totals['tokens']:,} used"
    if totals["uncertain"]:
        text += f", {totals['uncertain']:,} uncertain"
    if totals["unrecorded"]:
        text += f"; {count(totals['unrecorded'], 'run records', 'runs record')} no usage"
    if unfinished := sum(row["status"] in (None, "incomplete") for row in rows):
        text += f"; a lower bound, as {count(unfinished, 'run is', 'runs are')} unfinished or broken"
    if invalid := sum(row["verdict"] == Verdict.INVALID for row in rows):
        text += f"; it includes {count(invalid, 'invalid file')}"
    return text
