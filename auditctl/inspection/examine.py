"""Runs the steps for one piece of evidence, in order: the check, the policy's gate and the facts.

No kind calls these steps itself, so none can skip one. Waivers are applied as findings are added.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Generic, NamedTuple

from auditctl.config.context import Context
from auditctl.config.needs import Keep
from auditctl.evidence.names import split_name
from auditctl.evidence.source import Source
from auditctl.kinds import registry
from auditctl.kinds.base import Checker, Gated, HasRuns, Model, Outcome
from auditctl.kinds.detector import Detector
from auditctl.model import rules
from auditctl.model.errors import Failure, Unreadable, describe_bug
from auditctl.model.findings import Enough, Findings
from auditctl.model.report import ASKED_FOR, GATE, Authenticity, Level, Result

if TYPE_CHECKING:
    from auditctl.runs.model import Run


class Examined(NamedTuple, Generic[Model]):
    """The result of one piece of evidence, and the model that its check made, if it made one."""

    result: Result
    model: Model | None = None
    runs: Sequence[Run] = ()  # if the options ask to keep them


def examine(source: Source, detector: Detector, checker: Checker[Model], context: Context) -> Examined[Model]:
    """Examine evidence whose kind is known. `checker` is the kind's own, or one that a query command brings."""
    out = context.collector(source.path, source.sha256)
    unjudged = Authenticity.NO_KEY if detector.signed else Authenticity.UNSIGNED
    try:
        outcome = checker.check(source, context, out)
        facts = _gate_and_describe(outcome.model, detector, checker, context, out)
        runs = _kept_runs(outcome.model, checker, context)
    except Enough:
        outcome, facts, runs = Outcome(None, unjudged), {}, []
    except Exception as error:
        result = refused(source, as_refusal(error), context, detector.name)
        return Examined(replace(result, authenticity=unjudged))
    is_asked_for = detector.is_asked_for(context)
    if detector.how_to_ask and facts:
        facts = {**facts, ASKED_FOR: is_asked_for}
    if not detector.signed:
        check_downgrade(source.name, is_asked_for, context, out)
    out.explain_novelties()
    result = Result(
        source.path,
        detector.name,
        outcome.authenticity,
        outcome.signer if outcome.authenticity is Authenticity.VERIFIED else None,
        source.sha256(),
        tuple(out.listed),
        out.omitted,
        dict(facts),
        context.options.strict,
        checked_at_ms=context.now_ms,
    )
    return Examined(result, outcome.model, runs)


def _gate_and_describe(
    model: Model | None, detector: Detector, checker: Checker[Model], context: Context, out: Findings
) -> Mapping[str, object]:
    if model is None:
        if not any(finding.level in (Level.ERROR, Level.UNREADABLE) for finding in out.listed):
            raise AssertionError("a check gave up without a finding, which would read as a pass")
        return {}
    demands = context.policy.sections.get(detector.section_name) or {}
    limits_risks = isinstance(checker, HasRuns) and (context.options.max_risk or context.needs.flags_high_risks)
    kept = None
    if (demands or limits_risks) and not checker.is_side_input:
        if not isinstance(checker, Gated):
            raise AssertionError("a policy section has no gate, which would read as a pass")
        kept = checker.gate(model, demands, context, out)
    facts = checker.facts(model, context)
    return facts if kept is None else {**facts, GATE: kept}


def _kept_runs(model: Model | None, checker: Checker[Model], context: Context) -> list[Run]:
    if model is None or context.needs.keep is Keep.NOTHING or not isinstance(checker, HasRuns):
        return []
    from auditctl.runs.condensing import condensed

    keep, options = context.needs.keep, context.options
    return [condensed(run, keep, options.show_arguments, options.prices is not None) for run in checker.runs(model)]


def check_downgrade(name: str, is_asked_for: bool, context: Context, out: Findings) -> None:
    """Report a file of an unsigned kind where signed evidence is expected, because it may be standing in for some."""
    if reason := _why_signature_is_needed(name, is_asked_for, context):
        out.add(rules.UNSIGNED, f"this kind of file carries no signature, but {reason}")


def _why_signature_is_needed(name: str, is_asked_for: bool, context: Context) -> str | None:
    if context.policy.require_signed:
        return "the policy has require_signed"
    if context.unsigned_is_fine:
        return None
    if context.trust.explicit:
        return "a key, an identity or a trust file was given"
    if is_asked_for:  # then the default trust file alone is no sign that signed evidence was expected
        return None
    name = split_name(name).bare
    for other in registry.KINDS.values():
        ending = other.files.signed_ending
        if context.trust.has_evidence_keys and ending and name.endswith(ending):
            return f"it is named like a {other.name}, and the trust file has keys"
    return None


def as_refusal(error: Exception) -> Unreadable:
    """Turn whatever went wrong with one file into a finding, so that the other files are still inspected."""
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, MemoryError):
        return Unreadable(rules.LIMIT, "it needs more memory than this process may use")
    if isinstance(error, Failure):
        raise error
    return Unreadable(rules.INTERNAL, describe_bug(error))


def refused(source: Source, refusal: Unreadable, context: Context, kind: str | None = None) -> Result:
    """Return the result of a file that could not be inspected."""
    out = Findings()
    out.add_refusal(refusal)
    return conclude(source.path, out, context, kind, source.sha256())


def conclude(path: str, out: Findings, context: Context, kind: str | None = None, sha256: str | None = None) -> Result:
    """Return a result that has findings but no facts."""
    findings = tuple(out.listed)
    return Result(path, kind, sha256=sha256, findings=findings, omitted=out.omitted, strict=context.options.strict)
