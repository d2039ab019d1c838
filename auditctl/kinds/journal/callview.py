"""Shows the calls of a run, or of a whole family, as a table."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from auditctl.kinds.journal.results import facts_of
from auditctl.kinds.journal.retry import retry_line, short_request
from auditctl.model.report import Result, Verdict
from auditctl.model.views import Block, Fields, Table
from auditctl.text.wording import listing, shorten
from auditctl.validators.times import parse_time

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import CallFacts, JournalFacts


def calls_table(runs: Sequence[JournalFacts]) -> Table:
    """Return a row for each call. With several runs, each row says whose call it is."""
    rows: list[tuple[str | int, ...]] = []
    for run in runs:
        who = [run["agent_name"] or (run["run_id"] or "")[:8]] if len(runs) > 1 else []
        rows += [
            (*who, call["line"], _name(call), call["approver"] or "", _effects(call), _result(call))
            for call in run.get("calls", ())
        ]
    columns = ["Agent"] * (len(runs) > 1) + ["Line", "Call", "Approved by", "Request", "Result"]
    filled = [index for index in range(len(columns)) if any(row[index] for row in rows)]
    return Table("", [columns[index] for index in filled], [[row[index] for index in filled] for row in rows])


def family_calls(members: Sequence[Result], others: Sequence[Result]) -> list[Block]:
    """Return the Retry line and the calls of a family. `others` are reported beside it, and may cast doubt on it."""
    doubtful = [result for result in others if not result.about_run and result.verdict is not Verdict.PASS]
    line = retry_line([*members, *(replace(result, facts={}) for result in doubtful)], whole_family=True)
    runs = [facts for result in members if (facts := facts_of(result))]
    runs.sort(key=lambda run: (parse_time(run["first_record_at"] or "1970-01-01"), run["run_id"] or ""))
    return [Fields([("Retry", line)]), calls_table(runs)]


def _name(call: CallFacts) -> str:
    name, arguments = call["tool"] or "(unnamed)", call.get("arguments")
    if type(arguments) is dict:
        return " ".join((name, *(f"{key}={_value(value)}" for key, value in arguments.items())))
    return name if arguments is None else f"{name} {_value(arguments)}"


def _value(value: Any) -> str:
    return shorten(value if type(value) is str else json.dumps(value, ensure_ascii=False), 200)


def _effects(call: CallFacts) -> str:
    requests = (short_request(request["method"], request["url"]) for request in call["requests"])
    return listing([*requests, *(f"file {path}" for path in call["files"])], 3)


def _result(call: CallFacts) -> str:
    statuses = dict.fromkeys(f"HTTP {request['http_status']}" for request in call["requests"] if request["http_status"])
    if call["outcome"] == "unknown":
        return f"UNKNOWN ({listing(statuses, 3)})" if statuses else "UNKNOWN"
    return listing(statuses, 3) or call["outcome"]
