"""Runs one check, and makes a Result of what it found: masked, gated on signatures, and with waivers applied."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from auditctl.config.context import Context, Outcome
from auditctl.evidence.source import Source
from auditctl.model import rules
from auditctl.model.errors import Failure, Unreadable, describe_bug
from auditctl.model.findings import Enough, Findings
from auditctl.model.report import Authenticity, Finding, Result
from auditctl.validators.secrets import mask_json

if TYPE_CHECKING:
    from auditctl.kinds.registry import Check, Kind


def examine(source: Source, kind: Kind, context: Context, check: Check | None = None) -> Result:
    """`check` stands in for the kind's own, for a command that asks another question of the file."""
    out = Findings()
    unjudged = Authenticity.NO_KEY if kind.signed else Authenticity.UNSIGNED
    try:
        outcome = (check or kind.check)(source, context, out)
    except Enough:
        outcome = Outcome(authenticity=unjudged)
    except Exception as error:
        return replace(refused(source, as_refusal(error), context, kind.name), authenticity=unjudged)
    if not kind.signed and (reason := _why_signed(source, context)):
        out.add(rules.UNSIGNED, f"this kind of file carries no signature, but {reason}")
    return conclude(source.path, out, context, kind.name, outcome, source.sha256())


def _why_signed(source: Source, context: Context) -> str | None:
    if context.policy.require_signed:
        return "the policy has require_signed"
    if context.unsigned_is_fine:
        return None
    if context.trust.explicit:
        return "a key, an identity or a trust file was given"
    if context.trust.keys and source.name.lower().endswith((".jsonl", ".jsonl.gz")):
        return "it is named like a journal, and the trust file has keys"
    return None


def as_refusal(error: Exception) -> Unreadable:
    """Whatever goes wrong with one file is a finding, so that the others are still inspected."""
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, MemoryError):
        return Unreadable(rules.LIMIT, "it needs more memory than this process may use")
    if isinstance(error, Failure):
        raise error
    return Unreadable(rules.INTERNAL, describe_bug(error))


def refused(source: Source, refusal: Unreadable, context: Context, kind: str | None = None) -> Result:
    out = Findings()
    out.add_refusal(refusal)
    return conclude(source.path, out, context, kind, sha256=source.sha256())


def conclude(
    path: str,
    out: Findings,
    context: Context,
    kind: str | None = None,
    outcome: Outcome | None = None,
    sha256: str | None = None,
) -> Result:
    facts, authenticity, signer = outcome or Outcome()
    signer = signer if authenticity is Authenticity.VERIFIED else None
    result = Result(path, kind, authenticity, signer, sha256, (), out.omitted, mask_json(dict(facts)), context.strict)
    return replace(result, findings=waived(path, out.listed, context)) if out.listed else result


def amend(result: Result, context: Context, add: Callable[[Findings], None]) -> Result:
    """The result with findings that only other files could show."""
    out = Findings()
    add(out)
    findings = result.findings + waived(result.path, out.listed, context)
    return replace(result, findings=findings, omitted=result.omitted | out.omitted)


def waived(path: str, findings: list[Finding], context: Context) -> tuple[Finding, ...]:
    codes = context.allow | {waiver.code for waiver in context.policy.waivers if waiver.covers(path, context.now_ms)}
    return tuple(replace(finding, waived=True) if finding.code in codes else finding for finding in findings)
