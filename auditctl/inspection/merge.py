"""Joins the stored JSON reports of several runs into one report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from auditctl.config.context import Context
from auditctl.evidence import limits
from auditctl.inspection.across import complete, empty_directory, nothing
from auditctl.inspection.examine import as_refusal, conclude, refused, waived
from auditctl.inspection.search import locate
from auditctl.kinds.registry import find_rule
from auditctl.model import rules
from auditctl.model.errors import Unreadable, UsageError
from auditctl.model.findings import Findings
from auditctl.model.reader import read_report
from auditctl.model.report import Report, Result, Shard, Verdict
from auditctl.wording import listing


def merge(paths: Sequence[str], context: Context) -> Report:
    """Return the report that one run over all the shares would have given."""
    reports: list[Report] = []
    results: list[Result] = []
    for path in paths:
        target = locate(path, context)
        try:
            if target.refusal:
                raise target.refusal
            document = target.source.json(limits.REPORT_BYTES).strict().value
            reports.append(read_report(document, find_rule))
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
    """Return a report's results, without those about the whole run, which are made anew."""
    whole_run = {report.policy_sha256, report.checkpoint_sha256} - {None}
    carried = []
    for result in report.results:
        if result.kind or result.sha256 not in whole_run or result.verdict is Verdict.UNREADABLE:
            findings = waived(result.path, result.findings, context)
            carried.append(replace(result, findings=findings, strict=result.strict or context.options.strict))
    return carried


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
