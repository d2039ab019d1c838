"""Makes the report from what an inspection found. This is where secrets are masked, and then long text is cut.

Every check, filter, group and comparison has seen the true text by now, so masking cannot change an answer. The API and
the reporters are given only the report, which holds no secret.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from heapq import nsmallest
from typing import Any

from auditctl.inspection.whole import Inspection
from auditctl.kinds.registry import KINDS
from auditctl.model.report import (
    LONGEST_TEXT,
    MOST_NOT_INSPECTED,
    Excuse,
    Finding,
    Location,
    Report,
    Result,
    count_causes,
)
from auditctl.text.masking import is_harmless, mask, mask_json, mask_pointer, withhold_json
from auditctl.text.wording import shorten

_AT_ONCE = 200


def publish(inspection: Inspection) -> Report:
    """Return the report of an inspection."""
    context, coverage, shard, seal = inspection.context, inspection.coverage, inspection.shard, inspection.seal
    causes = [cause._replace(subject=_subject(cause.subject)) for cause in count_causes(inspection.results)]
    report = Report(
        tuple(_results(inspection.results)),
        coverage.skipped,
        shard and replace(shard, empty=_masked(shard.empty)),
        context.policy.sha256,
        context.checkpoint.sha256 if context.checkpoint else None,
        _masked(tuple(nsmallest(MOST_NOT_INSPECTED, coverage.not_inspected, key=lambda file: file.path))),
        _masked(tuple(inspection.unused)),
        context.baseline.sha256 if context.baseline else None,
        publish_answers(inspection.answers),
        _masked(seal),
        _masked(tuple(inspection.held_to)),
        context.now_ms,
        tuple(causes),
        context.options.strict,
        context.options.max_risk,
    )
    _text.cache_clear()
    return report


def _results(results: Sequence[Result]) -> Iterator[Result]:
    """Most results have no finding and nothing to mask, which one look at many of them shows."""
    for start in range(0, len(results), _AT_ONCE):
        batch = results[start : start + _AT_ONCE]
        texts = [{"facts": one.facts, "path": one.path, "signer": one.signer} for one in batch if _may_be_plain(one)]
        are_plain = is_harmless(texts)
        for result in batch:
            yield result if are_plain and _may_be_plain(result) else publish_result(result)


def _may_be_plain(result: Result) -> bool:
    return not result.findings and not _withholds_secrets(result)


def _withholds_secrets(result: Result) -> bool:
    detector = KINDS.get(result.kind or "")
    return detector is not None and detector.withholds_secrets


def publish_result(result: Result) -> Result:
    """Return one result as a report gives it."""
    facts = result.facts
    shown = mask_json(withhold_json(facts) if _withholds_secrets(result) else facts)
    path, signer, findings = mask(result.path), _masked(result.signer), tuple(map(_finding, result.findings))
    if shown is facts and (path, signer, findings) == (result.path, result.signer, result.findings):
        return result
    return replace(result, path=path, signer=signer, findings=findings, facts=shown)


def publish_answers(answers: Mapping[str, Any]) -> dict[str, Any]:
    """Return the answers to a question as a report gives them."""
    return {name: _answer(answer) for name, answer in answers.items()}


def _answer(value: Any) -> Any:
    """Mask a long list in parts, so that only the parts with something to mask are copied."""
    if not isinstance(value, list):
        return mask_json(value)
    return [row for start in range(0, len(value), _AT_ONCE) for row in mask_json(value[start : start + _AT_ONCE])]


def _finding(finding: Finding) -> Finding:
    place = finding.location
    return replace(
        finding,
        message=shorten(_text(finding.message), LONGEST_TEXT),
        advice=_text(finding.advice),
        location=Location(place.line, place.pointer and mask_pointer(place.pointer), _masked(place.member)),
        subject=_subject(finding.subject),
        run_id=finding.run_id and _text(finding.run_id),
        follow_up=_masked(finding.follow_up),
        waiver=finding.waiver and _excuse(finding.waiver),
    )


def _excuse(excuse: Excuse) -> Excuse:
    return excuse._replace(reason=shorten(_text(excuse.reason), LONGEST_TEXT), by=_subject(excuse.by))


def _subject(subject: str | None) -> str | None:
    return subject and _text(subject)[:LONGEST_TEXT]


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    return mask(text)


def _masked(value: Any) -> Any:
    """Mask a string, or each string in lists and tuples of any depth."""
    if isinstance(value, str):
        return mask(value)
    if hasattr(value, "_make"):
        return value._make(map(_masked, value))
    return type(value)(map(_masked, value)) if isinstance(value, list | tuple) else value
