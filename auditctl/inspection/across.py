"""Makes the findings that span files. They rest on results alone, so `merge` can make them as well as one run can."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from auditctl.config.context import Context
from auditctl.inspection.examine import conclude, waived
from auditctl.kinds.registry import KINDS
from auditctl.model import rules
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity, Report, Result, Shard


def complete(
    results: Sequence[Result],
    context: Context,
    skipped: int = 0,
    shard: Shard | None = None,
    amendments: Amendments | None = None,
) -> Report:
    """Return the report of these results. A share leaves to `merge` what only the whole set can show."""
    out = amendments or Amendments()
    for detector in KINDS.values():
        own = [result for result in results if result.kind == detector.name]
        if own or detector.is_expected(context):
            detector.kind.across(own, context, out)
    policy = context.policy
    if policy.sha256:
        about_policy = out.on_file(policy.path, policy.sha256)
        if shard is None:
            _check_sections_are_met(results, context, about_policy)
        _check_waivers(context, about_policy)

    final = [_amended(result, out, context) for result in results]
    for (path, sha256), findings in out.by_file.items():
        if findings.listed:
            final.append(conclude(path, findings, context, sha256=sha256))
    checkpoint_sha256 = context.checkpoint.sha256 if context.checkpoint else None
    return Report(tuple(final), skipped, shard, policy.sha256, checkpoint_sha256)


def nothing(path: str, message: str, context: Context) -> Result:
    """Return the result that keeps a run without any evidence from passing."""
    out = Findings()
    out.add(rules.NOTHING, message)
    return conclude(path, out, context)


def empty_directory(path: str, context: Context) -> Result:
    """Return the result of a directory in which a search found no evidence."""
    return nothing(path, "no evidence was found in this directory", context)


def _amended(result: Result, amendments: Amendments, context: Context) -> Result:
    if amendments.is_distrusted(result):
        changed = replace(result, authenticity=Authenticity.FAILED, signer=None)
    else:
        changed = result
    added = amendments.findings_for(result)
    if added is None:
        return changed
    # A share may have made such a finding already, from fewer files than the whole set has.
    codes = {finding.code for finding in added.listed}
    kept = tuple(finding for finding in result.findings if finding.code not in codes)
    findings = kept + waived(result.path, added.listed, context)
    return replace(changed, findings=findings, omitted=result.omitted | added.omitted)


def _check_sections_are_met(results: Sequence[Result], context: Context, out: Findings) -> None:
    met = set()
    for result in results:
        detector = KINDS.get(result.kind or "")
        if detector and not result.has(rules.UNEXPECTED_KIND.code) and detector.kind.meets_section(result.facts):
            met.add(detector.section_name)
    for name in context.policy.sections:
        if name not in met:
            out.add(rules.POLICY_REQUIRED, f"the policy has a [{name}] section, but no {name} was inspected")


def _check_waivers(context: Context, out: Findings) -> None:
    for waiver in context.policy.waivers:
        if waiver.expired(context.now_ms):
            message = f"the waiver of {waiver.code} expired on {waiver.expires}; its reason was: {waiver.reason}"
            out.add(rules.WAIVER_EXPIRED, message)
