"""The table of `calls`, and the words for one call."""

from collections import Counter
from collections.abc import Sequence

from auditctl.model.report import UNSOUND, Report
from auditctl.model.views import Fields, Table, without_empty_columns
from auditctl.runs.ids import ShortIds
from auditctl.runs.rows import CallMembers, CallRow, CallTotals
from auditctl.runs.story_view import unseen_words
from auditctl.runs.wording import call_deeds, call_name, call_result
from auditctl.text.wording import count, tally
from auditctl.validators.times import minute
from auditctl.views.charts import groups_table
from auditctl.views.common import basis, sheet, who
from auditctl.views.layout import Layout

SORTS = {
    "write": "wrote",
    "may write": "could have done anything",
    "read": "changed nothing",
    "failed": "failed and did nothing",
    "denied": "denied",
}


def calls_layout(report: Report, by: str | None, noun: str, has_table: bool = True) -> Layout:
    """Return how to show the answer about calls. `noun` is what the filters make of a call, such as "write"."""
    rows: Sequence[CallRow] = report.answers["calls"]
    totals: CallTotals = report.answers["totals"]
    table = groups_table(report.answers["groups"], by) if by else _table(rows if has_table else ())
    headline = _headline(rows, totals, noun), basis(report, totals["incomplete"], totals["unseen"]["sub_agents"])
    sorts = Counter(map(sort_of, rows))
    calls = tally({words: sorts[sort] for sort, words in SORTS.items()}) or "none fits"
    fields = Fields([("Calls", calls), ("Not seen", unseen_words(totals["unseen"]))])
    return Layout(
        [table, fields], "; ".join(filter(None, headline)), causes_only=True, sheet=sheet(report, "calls", CallRow)
    )


def _headline(rows: Sequence[CallRow], totals: CallTotals, noun: str) -> str:
    """Count the calls that are known to fit apart from those that cannot be ruled out."""
    certain = [row for row in rows if row.get("match") != "possible"]
    possible = len(rows) - len(certain)
    if not certain:
        return f"no certain {noun}s; {possible:,} cannot be ruled out" if possible else f"no {noun}s"
    runs = len({row["run_id"] or row["path"] for row in certain}) if possible else totals["runs"]
    found = f"{count(len(certain), noun)} in {count(runs, 'run')}"
    return f"{found}; {possible:,} more cannot be ruled out" if possible else found


def sort_of(call: CallMembers) -> str:
    """Say in a word or two what a call can have changed."""
    if call["decision"] == "denied":
        return "denied"
    if not call["took_effect"]:
        return "failed"
    return {"write": "write", "read": "read"}.get(call["access"] or "", "may write")


def _table(rows: Sequence[CallRow]) -> Table:
    """What all the rows have in common, their day or their run, stands once in the title."""
    heading, names = who(rows)
    ids = ShortIds(row["run_id"] for row in rows)
    runs = [f"{name} {ids.shown(row['run_id'])}".strip() for row, name in zip(rows, names, strict=True)]
    moments = [minute(row["time"]) for row in rows]
    common = []
    if len(set(runs)) == 1:
        common.append(f"the run {runs[0]}")
        runs = [""] * len(rows)
    if len({moment[:10] for moment in moments}) == 1 and rows[0]["time"]:
        common.append(moments[0][:10])
        moments = [moment[11:] for moment in moments]
    cells = [
        (
            moment,
            run,
            call_label(row) + (" (cannot be ruled out)" if row.get("match") == "possible" else ""),
            approver_words(row),
            call_result(row) + (f" ({row['verdict'].upper()} file)" if row["verdict"] in UNSOUND else ""),
        )
        for row, moment, run in zip(rows, moments, runs, strict=True)
    ]
    columns = "UTC", f"{heading}, run" if heading else "Run", "What it did", "Approved by", "Result"
    return without_empty_columns(
        Table(f"Calls of {', on '.join(common)}" if common else "", columns, cells, caption="Calls")
    )


def approver_words(row: CallRow) -> str:
    """Say who approved a call, or that nobody did, or that its format does not record approvers."""
    if row["decision"] == "denied":
        return "-"
    return row["approver"] or ("nobody" if row["approver_recorded"] else "not recorded")


def call_label(call: CallMembers) -> str:
    """Write a call's tool, followed by what it did."""
    return ": ".join(filter(None, (call_name(call), call_deeds(call))))
