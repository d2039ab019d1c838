"""The table of `risks`: the high ones one by one, and the rest counted."""

from collections.abc import Sequence

from auditctl.model.report import Level, Report
from auditctl.model.views import Agenda, Block, Entry, Fields, Table, without_empty_columns
from auditctl.runs import rules
from auditctl.runs.accounts import order_of_time
from auditctl.runs.ids import ShortIds
from auditctl.runs.model import grouped
from auditctl.runs.rows import CallTotals, RiskCounts, RiskRow
from auditctl.runs.story_view import unseen_words
from auditctl.runs.wording import with_arguments
from auditctl.text.wording import count
from auditctl.validators.times import minute
from auditctl.views.common import basis, sheet, short_projects
from auditctl.views.follow_up import Asked
from auditctl.views.layout import Layout

_MOST_HIGH = 30
_MOST_IN_ALL = 15  # a lower severity is listed one by one too, while the list stays this short


def risks_layout(report: Report, asked: Asked, lists_all: bool) -> Layout:
    """Return how to show the answer about risks."""
    rows: Sequence[RiskRow] = report.answers["risks"]
    totals: CallTotals = report.answers["totals"]
    ids, blocks, listed = ShortIds(row["run_id"] for row in rows), list[Block](), 0
    for severity, same in grouped(rows, lambda row: row["severity"]).items():
        deeds = _deeds(same)
        listed += len(deeds)
        if lists_all or severity == "high" or listed <= _MOST_IN_ALL:
            blocks.append(_one_by_one(severity, deeds, ids)._replace(latest=None if lists_all else _MOST_HIGH))
        else:
            blocks.append(_counted(severity, same))
    is_counted = any(isinstance(block, Table) and "Runs" in block.columns for block in blocks)
    gaps = basis(report, totals["incomplete"], only_gaps=True)
    all_seen = "" if gaps else "nothing: each call shows what it did"
    blocks += [
        Fields([("Not seen", unseen_words(totals["unseen"]) or all_seen)]),
        Agenda("Next", _next_steps(rows, ids, asked, is_counted)),
    ]
    headline = f"{count(totals['runs'], 'run')}, {count(totals['calls'], 'call')}: {risk_tally(totals['risks'])}"
    return Layout(
        blocks,
        "; ".join(filter(None, (headline, gaps))),
        causes_only=True,
        told_codes=(rules.RISK.code, *_beside_the_point(report)),
        sheet=sheet(report, "risks", RiskRow),
    )


def _beside_the_point(report: Report) -> set[str]:
    """Return the codes of the warnings that bear neither on the verdict nor on a risk, as that of a secret does."""
    warnings = {cause.code for cause in report.causes if cause.level is Level.WARNING and not report.strict}
    return {code for code in warnings if code.startswith("transcript/") and not code.endswith("/secret")}


def risk_tally(counts: RiskCounts) -> str:
    """Say how many risks there are, as in "2 high risks, 14 medium"."""
    numbers = {"high": counts["high"], "medium": counts["medium"], "low": counts["low"]}
    found = [(number, severity) for severity, number in numbers.items() if number]
    if not found:
        return "no risks"
    first = count(found[0][0], f"{found[0][1]} risk")
    return ", ".join((first, *(f"{number:,} {severity}" for number, severity in found[1:])))


def _deeds(rows: Sequence[RiskRow]) -> list[list[RiskRow]]:
    """Group the calls of a run that did the same thing, in order of the latest of each."""
    same = grouped(
        rows, lambda row: (row["path"], row["run_id"], row["risk"], row["message"], str(row.get("arguments")))
    )
    return sorted(same.values(), key=lambda calls: order_of_time(calls[-1]["time"]))


def _one_by_one(severity: str, deeds: Sequence[Sequence[RiskRow]], ids: ShortIds) -> Table:
    names = short_projects([calls[0] for calls in deeds])
    cells = []
    for calls, project in zip(deeds, names, strict=True):
        row = calls[-1]
        notes = [count(len(calls), "time")] if len(calls) > 1 else []
        notes += ["waived"] * row["waived"] + ["it may not fit the filters"] * (row.get("match") == "possible")
        words = row["message"] + (f" ({', '.join(notes)})" if notes else "")
        if "arguments" in row:
            words += f": {with_arguments(row['tool'] or '', row['arguments'])}"
        place = ids.shown(row["run_id"]) + (f":{row['line']}" if row["line"] else "")
        cells.append((minute(row["time"]).removeprefix("-"), project, place, f"{words} [{row['risk']}]"))
    return without_empty_columns(Table(severity.capitalize(), ("UTC", "Project", "Run:line", "What was done"), cells))


def _counted(severity: str, rows: Sequence[RiskRow]) -> Table:
    cells: list[Sequence[str | int]] = []
    for name, same in sorted(grouped(rows, lambda row: row["risk"]).items(), key=lambda item: -len(item[1])):
        latest = next((row for row in reversed(same) if row["time"]), same[-1])
        runs = len({(row["path"], row["run_id"]) for row in same})
        cells.append((name, len(same), runs, minute(latest["time"])[:10].removeprefix("-"), latest["message"]))
    return Table(severity.capitalize(), ("Risk", "Times", "Runs", "Latest", "What that did"), cells)


def _next_steps(rows: Sequence[RiskRow], ids: ShortIds, asked: Asked, is_counted: bool) -> list[Entry]:
    open_rows = [row for row in rows if not row["waived"] and row["severity"] != "low"]
    steps = []
    if open_rows:
        gravest = [row for row in open_rows if row["severity"] == open_rows[0]["severity"]]
        row = next((row for row in reversed(gravest) if row["time"]), gravest[-1])
        root = row["run_id"] and ids.prefix(row["run_id"].partition("/")[0])
        if command := asked.command("show", row["path"], root):
            steps.append(Entry("", "See all that the latest such run did:", command))
        steps.append(
            Entry("", "Read why that risk matters, and how to recover:", f"auditctl explain risk/{row['risk']}")
        )
    if is_counted:
        steps.append(Entry("", "--risk NAME lists the calls behind one count, and --details lists them all."))
    return steps
