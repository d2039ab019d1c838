"""Shows the answer of `show`: the story of each run that has no parent among those listed."""

from collections.abc import Sequence

from auditctl.model.report import Report, Verdict
from auditctl.model.views import Block, Fields
from auditctl.runs.ids import ShortIds
from auditctl.runs.rows import RunRow
from auditctl.runs.story_view import story_rows
from auditctl.text.wording import count, listing
from auditctl.validators.times import minute
from auditctl.views.common import basis, runtime_title, sheet_of, short_projects
from auditctl.views.layout import Layout
from auditctl.views.runs import status_words

_MOST_TOLD = 10


def stories_layout(report: Report, tells_all: bool) -> Layout:
    """Return how to show the stories. That of a lone run starts in the headline."""
    rows: Sequence[RunRow] = [row for row in report.answers["runs"] if "story" in row]
    dated_last = sorted(rows, key=lambda row: row["started"] is not None)
    told = dated_last if tells_all else dated_last[-_MOST_TOLD:]
    ids, now_ms = ShortIds(row["run_id"] for row in rows), report.checked_at_ms or 0
    headings = [heading(row, name, now_ms) for row, name in zip(told, short_projects(told), strict=True)]
    blocks: list[Block] = []
    for row, title in zip(told, headings, strict=True):
        lines = [*story_rows(row["story"], 50 if tells_all else 8), ("Run", _which(row, ids))]
        blocks.append(Fields(lines, title if len(rows) > 1 else ""))
    if len(told) < len(rows):
        text = f"these are the latest {len(told)} of {len(rows):,} runs. Pick one with --run, or see all with --details"
        blocks.append(Fields([("More", text)]))
    lead = headings[0] if len(rows) == 1 else count(len(rows), "run") if rows else "no run fits"
    headline = "; ".join(filter(None, (lead, basis(report, only_gaps=True))))
    return Layout(blocks or [Fields([])], headline, causes_only=True, sheet=sheet_of(report.answers["runs"], RunRow))


def heading(row: RunRow, project: str, now_ms: float) -> str:
    """Say in one line who worked where and when, and how much."""
    place = runtime_title(row["runtime"]) + (f", as {row['agent']}" if row["agent"] else "")
    if row["project"]:
        place += f"{',' * bool(row['agent'])} in {project}"
    if row["branches"]:
        place += f", on {listing(row['branches'], 3)}"
    first, last = minute(row["started"]), minute(row["ended"])
    until = f" to {last.removeprefix(first[:11])}" if row["ended"] and last != first else ""
    time = f"{first}{until} UTC" if row["started"] else ""
    amounts = [count(row["story"]["calls"], "call")]
    if row["story"]["sub_agents"]:
        amounts.append(count(row["story"]["sub_agents"], "sub-agent"))
    status = "" if row["status"] == "completed" else status_words(row, now_ms).removesuffix("!")
    return "; ".join(filter(None, (place, time, ", ".join(amounts), status)))


def _which(row: RunRow, ids: ShortIds) -> str:
    notes = [] if row["verdict"] == Verdict.PASS else [f"its file's verdict is {row['verdict']}"]
    if row.get("match") == "possible":
        notes.append("it may not fit the filters")
    return "; ".join((ids.prefix(row["run_id"]) if row["run_id"] else row["path"], *notes))
