"""Reads a stored JSON report back into the report's types."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.model.report import SCHEMA, Authenticity, Finding, Level, Location, Report, Result, Shard, Verdict
from auditctl.model.rules import Rule
from auditctl.validators.pointers import Json
from auditctl.validators.shapes import (
    BOOLEAN,
    OBJECT,
    STRING,
    Array,
    MapOf,
    Maybe,
    Nullable,
    OneOf,
    Pattern,
    integer,
    record,
)

_LARGEST = 2**53
_FINDING = record(
    code=Pattern("a finding code", "[a-z0-9-]+/[a-z0-9-]+"),
    level=OneOf(*Level),
    waived=Maybe(BOOLEAN),
    message=STRING,
    advice=Maybe(STRING),
    location=Maybe(record(line=Maybe(integer(1, _LARGEST)), pointer=Maybe(STRING), member=Maybe(STRING))),
)
_RESULT = record(
    path=STRING,
    kind=Nullable(STRING),
    verdict=OneOf(*Verdict),
    authenticity=OneOf(*Authenticity),
    signer=Maybe(STRING),
    sha256=Maybe(STRING),
    omitted=Maybe(MapOf(integer(0, _LARGEST))),
    findings=Array(_FINDING),
    facts=Maybe(OBJECT),
)
_SHARD = record(index=integer(1, 10**6), count=integer(1, 10**6), paths_sha256=STRING, empty=Maybe(Array(STRING)))
_REPORT = record(
    schema=OneOf(SCHEMA),
    verdict=OneOf(*Verdict),
    skipped=integer(0, _LARGEST),
    shard=Maybe(_SHARD),
    policy_sha256=Maybe(STRING),
    checkpoint_sha256=Maybe(STRING),
    results=Array(_RESULT),
)

RuleFinder = Callable[[str], Rule | None]


def read_report(document: Any, find_rule: RuleFinder) -> Report:
    """Turn the JSON of a report into a Report, or raise Unreadable.

    Verdicts are derived again, and a report whose stated verdicts do not follow from its findings is refused.
    """
    for fault in _REPORT.faults(document):
        advice = "Give the files that `auditctl inspect --format json` wrote."
        raise Unreadable(rules.UNKNOWN_KIND, f"not an auditctl report: {fault.message}", advice=advice)
    report = Report(
        tuple(_result(item, find_rule) for item in document["results"]),
        document["skipped"],
        _shard(document.get("shard")),
        document.get("policy_sha256"),
        document.get("checkpoint_sha256"),
    )
    stated = [item["verdict"] for item in (document, *document["results"])]
    if stated != [report.verdict, *(result.verdict for result in report.results)]:
        raise _edited("a verdict in this report does not follow from its findings")
    return report


def _edited(message: str) -> Unreadable:
    return Unreadable(rules.SYNTAX, message, advice="The report was edited. Run that share again.")


def _shard(item: Json | None) -> Shard | None:
    if item is None:
        return None
    return Shard(item["index"], item["count"], item["paths_sha256"], tuple(item.get("empty") or ()))


def _result(item: Json, find_rule: RuleFinder) -> Result:
    result = Result(
        item["path"],
        item["kind"],
        Authenticity(item["authenticity"]),
        item.get("signer"),
        item.get("sha256"),
        tuple(_finding(finding, find_rule) for finding in item["findings"]),
        item.get("omitted") or {},
        item.get("facts") or {},
        merged=True,
    )
    if result.verdict == item["verdict"]:
        return result
    # A report does not record --strict, which is the one honest reason for a worse verdict.
    return replace(result, strict=True)


def _finding(item: Json, find_rule: RuleFinder) -> Finding:
    place = item.get("location") or {}
    location = Location(place.get("line"), place.get("pointer"), place.get("member"))
    rule = find_rule(item["code"])
    advice = item.get("advice") or (rule.advice if rule else "")
    return Finding(item["code"], Level(item["level"]), item["message"], advice, location, bool(item.get("waived")))
