"""Reads a stored JSON report back into the report's types."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.model.report import (
    SCHEMA,
    Authenticity,
    Excuse,
    Finding,
    FollowUp,
    Level,
    Location,
    Origin,
    Report,
    Result,
    Shard,
    Skipped,
    Unused,
    Verdict,
)
from auditctl.model.rules import Rule, is_waivable
from auditctl.model.seals import SealOutcome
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
    each,
    integer,
    record,
)

_LARGEST = 2**53
_FINDING = record(
    code=Pattern("a finding code", "[a-z0-9-]+/[a-z0-9-]+"),
    level=OneOf(*Level),
    waived=Maybe(BOOLEAN),
    baselined=Maybe(BOOLEAN),
    waiver=Maybe(record(reason=STRING, expires=Nullable(STRING), by=Maybe(STRING), date=Maybe(STRING))),
    subject=Maybe(STRING),
    message=STRING,
    **each(Maybe(STRING), "advice run_id origin"),
    turn=Maybe(integer(0, _LARGEST)),
    follow_up=Maybe(record(lead=STRING, command=STRING)),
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
_SHARD = record(
    **each(integer(1, 10**6), "index count"),
    **each(Maybe(Array(STRING)), "empty unanswered"),
    paths_sha256=STRING,
    results=Maybe(integer(0)),
)
# The levels that earlier releases gave to codes whose level has changed since.
_EARLIER_LEVELS = {"package/stale-diagnosis": Level.WARNING}
_REPORT = record(
    schema=OneOf(SCHEMA),
    verdict=OneOf(*Verdict),
    skipped=integer(0, _LARGEST),
    shard=Maybe(_SHARD),
    policy_sha256=Maybe(STRING),
    checkpoint_sha256=Maybe(STRING),
    baseline_sha256=Maybe(STRING),
    strict=Maybe(BOOLEAN),
    max_risk=Maybe(OneOf("none", "low", "medium", "high")),
    seal=Maybe(
        record(
            sha256=STRING,
            verified=BOOLEAN,
            **each(Nullable(STRING), "signer sealed_at key_id"),
            **each(integer(0, _LARGEST), "subjects unchanged grown changed missing"),
        )
    ),
    not_inspected=Maybe(Array(record(path=STRING, reason=STRING, kind=Maybe(STRING)))),
    unused=Maybe(Array(record(what=STRING, entry=STRING))),
    results=Array(_RESULT),
)

RuleFinder = Callable[[str], Rule | None]


def read_report(document: Any, find_rule: RuleFinder) -> Report:
    """Turn the JSON of a report into a Report, or raise Unreadable.

    Verdicts are derived again, and a report that no run could have written is refused.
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
        tuple(Skipped(item["path"], item["reason"], item.get("kind")) for item in document.get("not_inspected") or ()),
        tuple(Unused(item["what"], item["entry"]) for item in document.get("unused") or ()),
        document.get("baseline_sha256"),
        seal=SealOutcome(*map(document["seal"].get, SealOutcome._fields)) if document.get("seal") else None,
        strict=bool(document.get("strict")),
        max_risk=document.get("max_risk"),
    )
    is_sealed = any(result.authenticity is Authenticity.SEALED for result in report.results)
    if is_sealed and not (report.seal and report.seal.verified):
        raise _edited("a result is marked as sealed, and the report has no verified seal")
    if report.shard and report.shard.results not in (None, len(report.results)):
        raise _edited(f"the share had {report.shard.results:,} results, and this report has {len(report.results):,}")
    stated = [item["verdict"] for item in (document, *document["results"])]
    if stated != [report.verdict, *(result.verdict for result in report.results)]:
        raise _edited("a verdict in this report does not follow from its findings")
    return report


def _edited(message: str) -> Unreadable:
    return Unreadable(rules.SYNTAX, message, advice="The report was edited. Run that share again.")


def _shard(item: Json | None) -> Shard | None:
    if item is None:
        return None
    empty, unanswered = tuple(item.get("empty") or ()), tuple(item.get("unanswered") or ())
    return Shard(item["index"], item["count"], item["paths_sha256"], empty, unanswered, item.get("results"))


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
    if unlisted := result.omitted.keys() - {finding.code for finding in result.findings}:
        raise _edited(f"a result counts further findings of {min(unlisted)}, and lists none")
    if result.authenticity in (Authenticity.FAILED, Authenticity.NO_KEY) and result.verdict is Verdict.PASS:
        raise _edited(f"a result passes although its authenticity is {result.authenticity}")
    if result.verdict == item["verdict"]:
        return result
    # Reports before 0.4.0 do not record --strict, which is the one honest reason for a worse verdict.
    return replace(result, strict=True)


def _finding(item: Json, find_rule: RuleFinder) -> Finding:
    code, level, waived = item["code"], Level(item["level"]), bool(item.get("waived"))
    rule = find_rule(code)
    if rule and level not in (rule.level, _EARLIER_LEVELS.get(code)):
        raise _edited(f"{code} has the level {level} here, which no release gave it")
    if waived and not is_waivable(code, level):
        raise _edited(f"{code} is marked as waived, and a finding of level {level} cannot be")
    place = item.get("location") or {}
    location = Location(place.get("line"), place.get("pointer"), place.get("member"))
    advice = item.get("advice") or (rule.advice if rule else "")
    baselined = waived and bool(item.get("baselined"))
    waiver = Excuse(*map(item["waiver"].get, Excuse._fields)) if waived and item.get("waiver") else None
    finding = Finding(code, level, item["message"], advice, location, waived, item.get("subject"), baselined, waiver)
    follow_up = item.get("follow_up")
    return replace(
        finding,
        run_id=item.get("run_id"),
        turn=item.get("turn"),
        origin=next((origin for origin in Origin if origin == item.get("origin")), None),
        follow_up=FollowUp(follow_up["lead"], follow_up["command"]) if follow_up else None,
    )
