"""The findings that span files. They use Results alone, so `merge` can make them as well as one run can."""

from __future__ import annotations

from collections.abc import Sequence

from auditctl.config.context import Context
from auditctl.inspection.examine import conclude
from auditctl.model import rules
from auditctl.model.findings import Findings
from auditctl.model.report import Report, Result, Shard


def complete(results: Sequence[Result], context: Context, skipped: int = 0, shard: Shard | None = None) -> Report:
    """The report of these results. A share leaves to `merge` what only the whole can show."""
    if sum(result.kind == "capsule" for result in results) > 1:
        from auditctl.kinds.capsule.reuse import mark_key_reuse

        results = mark_key_reuse(results)
    policy, checkpoint = context.policy, context.checkpoint
    last = []
    if checkpoint:
        last.append((checkpoint.path, checkpoint.sha256, _missing_journals(results, context, shard)))
    if policy.sha256:
        last.append((policy.path, policy.sha256, _unmet_policy(results, context, shard)))
    whole_run = [conclude(path, out, context, sha256=digest) for path, digest, out in last if out.listed]
    return Report((*results, *whole_run), skipped, shard, policy.sha256, checkpoint.sha256 if checkpoint else None)


def nothing(path: str, message: str, context: Context) -> Result:
    out = Findings()
    out.add(rules.NOTHING, message)
    return conclude(path, out, context)


def empty_directory(path: str, context: Context) -> Result:
    return nothing(path, "no evidence was found in this directory", context)


def _missing_journals(results: Sequence[Result], context: Context, shard: Shard | None) -> Findings:
    from auditctl.kinds.journal.rules import MISSING

    out = Findings()
    if shard:
        out.add(rules.DEFERRED, "whether every journal of the checkpoint is still there is left to `merge`")
    elif context.checkpoint:
        for entry in context.checkpoint.unmatched(results):
            name = ".".join(filter(None, (entry.agent_id, entry.run_id, "jsonl")))
            out.add(MISSING, f"the checkpoint lists {name} with {entry.records:,} records, and it was not found")
    return out


def _unmet_policy(results: Sequence[Result], context: Context, shard: Shard | None) -> Findings:
    out = Findings()
    seen = {result.kind for result in results if not result.has(rules.UNEXPECTED_KIND.code)}
    if any(result.kind == "package" and result.facts.get("auto_mode") for result in results):
        seen.add("projection")
    for name in () if shard else context.policy.sections:
        if name not in seen:
            out.add(rules.POLICY_REQUIRED, f"the policy has a [{name}] section, but no {name} was inspected")
    for waiver in context.policy.waivers:
        if waiver.expired(context.now_ms):
            message = f"the waiver of {waiver.code} expired on {waiver.expires}; its reason was: {waiver.reason}"
            out.add(rules.WAIVER_EXPIRED, message)
    return out
