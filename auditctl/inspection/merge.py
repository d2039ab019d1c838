"""One report from the stored JSON reports of several runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from auditctl.config.context import Context
from auditctl.evidence import limits
from auditctl.inspection.across import complete, empty_directory, nothing
from auditctl.inspection.examine import as_refusal, conclude, refused, waived
from auditctl.inspection.search import locate
from auditctl.kinds.registry import find_rule
from auditctl.model import rules
from auditctl.model.errors import Unreadable, UsageError
from auditctl.model.findings import Findings
from auditctl.model.report import SCHEMA, Authenticity, Finding, Level, Location, Report, Result, Shard, Verdict
from auditctl.validators import shapes
from auditctl.validators.shapes import BOOLEAN, OBJECT, STRING, Array, MapOf, Maybe, Nullable, OneOf, integer, record
from auditctl.wording import listing

_FINDING = record(
    code=shapes.Pattern("a finding code", "[a-z0-9-]+/[a-z0-9-]+"),
    level=OneOf(*Level),
    waived=Maybe(BOOLEAN),
    message=STRING,
    advice=Maybe(STRING),
    location=Maybe(record(line=Maybe(integer(1, 2**53)), pointer=Maybe(STRING), member=Maybe(STRING))),
)
_RESULT = record(
    path=STRING,
    kind=Nullable(STRING),
    verdict=OneOf(*Verdict),
    authenticity=OneOf(*Authenticity),
    signer=Maybe(STRING),
    sha256=Maybe(STRING),
    omitted=Maybe(MapOf(integer(0, 2**53))),
    findings=Array(_FINDING),
    facts=Maybe(OBJECT),
)
_SHARD = record(index=integer(1, 10**6), count=integer(1, 10**6), paths_sha256=STRING, empty=Maybe(Array(STRING)))
_REPORT = record(
    schema=OneOf(SCHEMA),
    verdict=OneOf(*Verdict),
    skipped=integer(0, 2**53),
    shard=Maybe(_SHARD),
    policy_sha256=Maybe(STRING),
    checkpoint_sha256=Maybe(STRING),
    results=Array(_RESULT),
)


def merge(paths: Sequence[str], context: Context) -> Report:
    reports: list[Report] = []
    results: list[Result] = []
    for path in paths:
        target = locate(path, context)
        try:
            if target.refusal:
                raise target.refusal
            reports.append(read_report(target.source.json(limits.REPORT_BYTES).strict().value))
        except (Unreadable, MemoryError) as error:
            results.append(refused(target.source, as_refusal(error), context))
        else:
            _require_same_settings(path, reports[-1], context)
            results += _carried_over(reports[-1], context)
        target.source.release()
    results.sort(key=lambda result: result.path)
    shards = [report.shard for report in reports if report.shard]
    if gaps := _gaps(shards, len(reports)):
        out = Findings()
        out.add(rules.SHARD_MISSING, gaps)
        results.append(conclude(paths[0], out, context))
    elif shards:
        results += [empty_directory(path, context) for path in shards[0].empty if all(path in s.empty for s in shards)]
    results = results or [nothing(paths[0], "the reports hold no result", context)]
    return complete(results, context, sum(report.skipped for report in reports))


def _require_same_settings(path: str, report: Report, context: Context) -> None:
    given = {"policy": context.policy.sha256, "checkpoint": context.checkpoint and context.checkpoint.sha256}
    for name, used in (("policy", report.policy_sha256), ("checkpoint", report.checkpoint_sha256)):
        if used != given[name]:
            made = f"with the {name} whose SHA-256 starts {used[:12]}" if used else f"without a {name}"
            raise UsageError(f"{path} was made {made}; give `merge` the same --{name} as every share had")


def _carried_over(report: Report, context: Context) -> list[Result]:
    """Without the results about the whole run, which are made anew."""
    whole_run = {report.policy_sha256, report.checkpoint_sha256} - {None}
    return [
        replace(
            result, findings=waived(result.path, list(result.findings), context), strict=result.strict or context.strict
        )
        for result in report.results
        if result.kind or result.sha256 not in whole_run or result.verdict is Verdict.UNREADABLE
    ]


def _gaps(shards: list[Shard], reports: int) -> str | None:
    if not shards:
        return None
    if len(shards) < reports or len({(shard.count, shard.paths_sha256) for shard in shards}) > 1:
        return "the reports are not all shares of one list: their paths or their N differ"
    seen, count = Counter(shard.index for shard in shards), shards[0].count
    problems = {
        "missing": [index for index in range(1, count + 1) if index not in seen],
        "given more than once": [index for index, times in seen.items() if times > 1],
        "out of range": [index for index in seen if index > count],
    }
    found = "; ".join(f"{problem}: {listing(indices)}" for problem, indices in problems.items() if indices)
    return f"expected each of {count} shares once; {found}" if found else None


def read_report(document: Any) -> Report:
    """Verdicts are derived again, and a report whose own disagree with its findings is refused."""
    for fault in _REPORT.faults(document):
        advice = "Give the files that `auditctl inspect --format json` wrote."
        raise Unreadable(rules.UNKNOWN_KIND, f"not an auditctl report: {fault.message}", advice=advice)
    shard = document.get("shard")
    report = Report(
        tuple(map(_result, document["results"])),
        document["skipped"],
        shard and Shard(shard["index"], shard["count"], shard["paths_sha256"], tuple(shard.get("empty") or ())),
        document.get("policy_sha256"),
        document.get("checkpoint_sha256"),
    )
    stated = [item["verdict"] for item in (document, *document["results"])]
    if stated != [report.verdict, *(result.verdict for result in report.results)]:
        advice = "The report was edited. Run that share again."
        raise Unreadable(rules.SYNTAX, "a verdict in this report does not follow from its findings", advice=advice)
    return report


def _result(item: dict[str, Any]) -> Result:
    result = Result(
        item["path"],
        item["kind"],
        Authenticity(item["authenticity"]),
        item.get("signer"),
        item.get("sha256"),
        tuple(map(_finding, item["findings"])),
        item.get("omitted") or {},
        item.get("facts") or {},
        merged=True,
    )
    return result if result.verdict == item["verdict"] else replace(result, strict=True)


def _finding(item: dict[str, Any]) -> Finding:
    place, rule = item.get("location") or {}, find_rule(item["code"])
    location = Location(place.get("line"), place.get("pointer"), place.get("member"))
    advice = item.get("advice") or (rule.advice if rule else "")
    return Finding(item["code"], Level(item["level"]), item["message"], advice, location, bool(item.get("waived")))
