"""The table of `calls`, and the words for one call."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from auditctl.model.layout import Layout
from auditctl.model.report import UNSOUND, Report
from auditctl.model.views import Fields, Table, without_empty_columns
from auditctl.runs.rows import CallMembers, CallRow, CallTotals, Request
from auditctl.runs.views.charts import groups_table
from auditctl.runs.views.common import basis, sheet, short_id, who
from auditctl.text.wording import count, listing, short_request, shorten, tally
from auditctl.validators.times import minute


def calls_layout(report: Report, by: str | None, noun: str) -> Layout:
    """Return how to show the answer about calls. `noun` is what the filters make of a call, such as "write"."""
    rows: Sequence[CallRow] = report.answers["calls"]
    totals: CallTotals = report.answers["totals"]
    table = groups_table(report.answers["groups"], by) if by else _table(rows)
    lead = f"{count(len(rows), noun)} in {count(totals['runs'], 'run')}" if rows else f"no {noun}s"
    headline = "; ".join(filter(None, (lead, basis(report, totals["incomplete"]))))
    words = {"write": "wrote", "unknown": "could have done anything", "read": "only read", None: "denied"}
    access = Counter(words[row["access"]] for row in rows)
    fields = Fields([("Calls", tally({text: access[text] for text in words.values()}) or "none fits")])
    return Layout([table, fields], headline, causes_only=True, sheet=sheet(report, "calls", CallRow))


def _table(rows: Sequence[CallRow]) -> Table:
    """What all the rows have in common, their day or their run, stands once in the title."""
    heading, names = who(rows)
    runs = [f"{name} {short_id(row['run_id'])}".strip() for row, name in zip(rows, names, strict=True)]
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
            call_label(row),
            approver_words(row),
            call_result(row) + (f" ({row['verdict'].upper()} file)" if row["verdict"] in UNSOUND else ""),
        )
        for row, moment, run in zip(rows, moments, runs, strict=True)
    ]
    columns = "UTC", f"{heading}, run" if heading else "Run", "Call", "Approved by", "Result"
    return without_empty_columns(
        Table(f"Calls of {', on '.join(common)}" if common else "", columns, cells, caption="Calls")
    )


def approver_words(row: CallRow) -> str:
    """Say who approved a call, or that nobody did, or that its format does not record approvers."""
    if row["decision"] == "denied":
        return "-"
    return row["approver"] or ("nobody" if row["approver_recorded"] else "not recorded")


def call_label(call: CallMembers) -> str:
    """Write a call's tool, followed by what it named."""
    return ": ".join(filter(None, (call_name(call), call_targets(call))))


def call_name(call: CallMembers) -> str:
    """Write a call's tool, followed by its arguments if they were asked for."""
    name, arguments = call["tool"] or "(unnamed)", call.get("arguments")
    if type(arguments) is dict:
        return " ".join((name, *(f"{key}={_value(value)}" for key, value in arguments.items())))
    return name if arguments is None else f"{name} {_value(arguments)}"


def _value(value: Any) -> str:
    return shorten(value if type(value) is str else json.dumps(value, ensure_ascii=False), 200)


def call_targets(call: CallMembers, in_full: bool = False) -> str:
    """Write the first few of the programs that a call ran, the requests that it sent and the files that it named."""
    sent = (_request(request, in_full) for request in call["requests"])
    # A stored report of 0.2.0 has no programs or files under these names.
    written = (f"wrote {path}" for path in call.get("writes", ()))
    named = (*call.get("programs", ()), *sent, *written, *call.get("reads", ()))
    return listing((shorten(text, 300 if in_full else 100) for text in named if text), 20 if in_full else 4)


def _request(request: Request, with_host: bool) -> str:
    method, url = request["method"], request["url"]
    if method is None:
        return url
    return f"{method} {url}" if with_host else short_request(method, url)


def call_result(call: CallMembers) -> str:
    """Say in a word or two what came of a call."""
    statuses = dict.fromkeys(f"HTTP {request['http_status']}" for request in call["requests"] if request["http_status"])
    if call["outcome"] == "unknown":
        return f"UNKNOWN ({listing(statuses, 3)})" if statuses else "UNKNOWN"
    if denier := call.get("denied_by"):
        return f"denied by {denier}"
    return listing(statuses, 3) or ("error" if call.get("error") else call["outcome"])
