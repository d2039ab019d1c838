"""Makes the findings that span files. They rest on results alone, so `merge` can make them too."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.config.context import Context
from auditctl.inspection.examine import conclude
from auditctl.kinds.base import CrossChecked, Gated
from auditctl.kinds.registry import KINDS
from auditctl.model import rules
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import (
    UNSOUND,
    HeldTo,
    Result,
    Shard,
    Skipped,
    Unused,
    Verdict,
    worst,
)
from auditctl.model.seals import SealOutcome
from auditctl.text.wording import count

if TYPE_CHECKING:
    from auditctl.runs.model import Recorded, Run


class Coverage(NamedTuple):
    """What an inspection passed over."""

    skipped: int = 0
    not_inspected: Sequence[Skipped] = ()
    unused_globs: Sequence[str] = ()


class Inspection(NamedTuple):
    """All that an inspection found, in its true text. It is never printed: `publish` makes the report from it."""

    results: Sequence[Result]
    context: Context
    coverage: Coverage = Coverage()
    shard: Shard | None = None
    unused: Sequence[Unused] = ()
    held_to: Sequence[HeldTo] = ()
    seal: SealOutcome | None = None
    # The runs that each path records, if the options asked to keep them.
    runs: Mapping[str, Sequence[Run]] = {}
    # The further members of the JSON with which one command answers its question.
    answers: Mapping[str, Any] = {}

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of its results."""
        return worst(result.verdict for result in self.results)

    @property
    def is_sound(self) -> bool:
        """Whether a policy or a checkpoint may be made from it."""
        return self.verdict in (Verdict.PASS, Verdict.ATTENTION)

    def narrowed_to(self, results: Sequence[Result]) -> Inspection:
        """Return the inspection with only some results, about which alone it then says whether they meet the policy."""
        others = [file for file in self.held_to if file.what != "policy"]
        shard = self.shard and replace(self.shard, results=len(results))
        return self._replace(results=results, held_to=(*_policy_outcome(results, self.context), *others), shard=shard)

    def recorded(self) -> list[Recorded]:
        """Return each kept run with the result of its file."""
        from auditctl.runs.model import Recorded

        return [Recorded(run, result) for result in self.results for run in self.runs.get(result.path, ())]


def complete(
    results: Sequence[Result],
    context: Context,
    coverage: Coverage | None = None,
    shard: Shard | None = None,
    amendments: Amendments | None = None,
    name: str | None = None,
) -> Inspection:
    """Add the findings that span these results. A share leaves to `merge` what only the whole set can show.

    `name` is the path under which to report a finding about the whole inspection, if no file of settings is to blame.
    """
    coverage, out = coverage or Coverage(), amendments or Amendments(context.collector)
    out.all_results = results
    for detector in KINDS.values():
        own = [result for result in results if result.kind == detector.name]
        is_expected = detector.is_checkpointed and context.checkpoint is not None
        if (own or is_expected) and isinstance(detector.kind, CrossChecked):
            detector.kind.across(own, context, out)
    policy = context.policy
    if policy.sha256:
        about_policy = out.on_file(policy.path, policy.sha256)
        if shard is None and context.needs.written_since_ms is None:
            _check_sections_are_met(results, context, about_policy)
        _check_waivers(context, about_policy)
    flags = unanswered(results, context.trust.identities)
    if context.options.max_risk and context.needs.written_since_ms is None:
        flags += unanswered(results, ["--max-risk"])
    if flags and shard is None:
        report_unanswered(flags, out.on_file(name or results[0].path, None))
    final = list(map(out.applied_to, results))
    for (path, sha256), findings in out.by_file.items():
        if findings.listed:
            final.append(replace(conclude(path, findings, context, sha256=sha256), about_all=True))
    unused = [
        *_unused_waivers(final, context),
        *(Unused("exclude", glob) for glob in coverage.unused_globs),
        *out.unused,
    ]
    held_to = *_policy_outcome(final, context), *_baseline_outcome(final, context), *out.held_to
    shard = shard and replace(shard, unanswered=tuple(flags), results=len(final))
    return Inspection(final, context, coverage, shard, unused, held_to)


def unanswered(results: Sequence[Result], flags: Iterable[str]) -> list[str]:
    """Return the flags that none of the results is of a kind to answer."""
    kinds = {result.kind for result in results}
    answered = {flag for name, detector in KINDS.items() if name in kinds for flag in detector.answers_flags}
    return [flag for flag in flags if flag not in answered]


def report_unanswered(flags: Iterable[str], out: Findings) -> None:
    """Report each of these flags as a demand that nothing was held to."""
    for flag in flags:
        kinds = " or ".join(name for name, detector in KINDS.items() if flag in detector.answers_flags)
        out.add(rules.UNANSWERED, f"{flag} was given, but no {kinds} was inspected", subject=flag)


def _unused_waivers(results: Sequence[Result], context: Context) -> list[Unused]:
    waivers = list(context.policy.waivers)
    for result in results if waivers else ():
        for finding in result.findings:
            waivers = [
                waiver
                for waiver in waivers
                if not waiver.fits(finding.code, finding.subject, result.sha256)
                or not waiver.covers(result.path, context.now_ms)
            ]
    return [Unused("waiver", str(waiver)) for waiver in waivers]


def _policy_outcome(results: Sequence[Result], context: Context) -> list[HeldTo]:
    policy = context.policy
    if not policy.sha256:
        return []
    prefixes = ("policy/", rules.UNSIGNED.code) if policy.require_signed else ("policy/",)
    unmet = unjudged = 0
    for result in results:
        unmet += any(finding.code.startswith(prefixes) for finding in result.deciding())
        unjudged += result.verdict in UNSOUND
    if unmet:
        outcome = f"not met by {count(unmet, 'result')}"
    else:
        outcome = f"{count(unjudged, 'result')} could not be held to it" if unjudged else "met"
    return [HeldTo("policy", policy.path, policy.sha256, outcome)]


def _baseline_outcome(results: Sequence[Result], context: Context) -> list[HeldTo]:
    if context.baseline is None:
        return []
    known = sum(finding.baselined for result in results for finding in result.findings)
    return [
        HeldTo(
            "baseline",
            context.baseline.path,
            context.baseline.sha256,
            f"it keeps {count(known, 'known finding')} quiet",
        )
    ]


def nothing(path: str, message: str, context: Context) -> Result:
    """Return the result that keeps an inspection without any evidence from passing."""
    out = Findings()
    out.add(rules.NOTHING, message)
    return conclude(path, out, context)


def empty_directory(path: str, context: Context, coverage: Coverage) -> Result:
    """Return the result of a directory in which a search found no evidence, or none that was asked for."""
    message = "no evidence was found in this directory"
    kinds = Counter(file.kind for file in coverage.not_inspected if file.path.startswith(path))
    for name, detector in KINDS.items():
        if detector.how_to_ask and kinds[name]:
            message += f", but {count(kinds[name], name + ' was', name + 's were')} passed over. {detector.how_to_ask}"
    return nothing(path, message.removesuffix("."), context)


def section_met_by(result: Result) -> str | None:
    """Return the name of the policy section that a result is evidence for, if there is one."""
    detector = KINDS.get(result.kind or "")
    if detector and isinstance(detector.kind, Gated) and detector.kind.meets_section(result.facts):
        return detector.section_name
    return None


def _check_sections_are_met(results: Sequence[Result], context: Context, out: Findings) -> None:
    met = set()
    for result in results:
        if not result.has(rules.UNEXPECTED_KIND.code):
            met.add(section_met_by(result))
    for name in context.policy.sections:
        if name not in met:
            out.add(
                rules.POLICY_REQUIRED, f"the policy has a [{name}] section, but no {name} was inspected", subject=name
            )


def _check_waivers(context: Context, out: Findings) -> None:
    for waiver in context.policy.waivers:
        if waiver.expired(context.now_ms):
            message = f"the waiver of {waiver.code} expired on {waiver.expires}; its reason was: {waiver.reason}"
            out.add(rules.WAIVER_EXPIRED, message)
