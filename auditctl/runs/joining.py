"""Joins the stored answers of `risks`, for `merge`."""

from collections.abc import Sequence
from typing import Any

from auditctl.effects.model import RiskName, Severity
from auditctl.model.errors import UsageError
from auditctl.runs.accounts import order_of_time
from auditctl.runs.model import grouped
from auditctl.runs.rows import RiskRow, Unseen
from auditctl.validators import times
from auditctl.validators.pointers import Json
from auditctl.validators.shapes import BOOLEAN, STRING, Array, Nullable, OneOf, each, integer, record, text_that

_ANSWER = record(
    risks=Array(
        record(
            risk=OneOf(*RiskName),
            severity=OneOf(*Severity),
            **each(STRING, "message path"),
            **each(Nullable(STRING), "run_id project id tool"),
            line=Nullable(integer(1)),
            time=Nullable(text_that("a time", times.is_time)),
            waived=BOOLEAN,
        )
    ),
    totals=record(
        **each(integer(0), "calls runs incomplete"), unseen=record(**dict.fromkeys(Unseen.__annotations__, integer(0)))
    ),
)


def joined_risks(answers: Sequence[Json]) -> dict[str, Any]:
    """Return the risks of all the reports, each once, or nothing if none of them is an answer of `risks`.

    The totals are sums, so a call that was copied into the files of two shares counts twice there.
    """
    if not any("risks" in answer for answer in answers):
        return {}
    if not all(map(_ANSWER.holds, answers)):
        raise UsageError("the reports are not all answers of `auditctl risks`, so they cannot be merged")
    rows: list[RiskRow] = [row for answer in answers for row in answer["risks"]]
    rows.sort(key=lambda row: (order_of_time(row["time"]), row["path"], row["line"] or 0, row["risk"]))
    copies = grouped(rows, lambda row: (row["id"] or row["run_id"] or row["path"], row["time"], row["message"]))
    first_path = {id(row) for same in copies.values() for row in same if row["path"] == same[0]["path"]}
    rows = sorted((row for row in rows if id(row) in first_path), key=lambda row: -Severity(row["severity"]).rank)
    parts = [answer["totals"] for answer in answers]
    totals: dict[str, Any] = {name: sum(part[name] for part in parts) for name in ("calls", "runs", "incomplete")}
    totals["unseen"] = {name: sum(part["unseen"][name] for part in parts) for name in Unseen.__annotations__}
    totals["risks"] = {one.value: sum(row["severity"] == one for row in rows) for one in reversed(Severity)}
    return {"risks": rows, "totals": totals}
