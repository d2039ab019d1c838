"""Joins the stored JSON reports of several inspections into one report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from auditctl.config.context import Context
from auditctl.evidence import limits
from auditctl.evidence.pipes import require_one_reader
from auditctl.inspection.examine import as_refusal, conclude, refused
from auditctl.inspection.rejudge import check_seal_key, rejudge
from auditctl.inspection.search import locate
from auditctl.inspection.whole import (
    Coverage,
    Inspection,
    complete,
    empty_directory,
    nothing,
    report_unanswered,
    unanswered,
)
from auditctl.kinds.registry import find_rule
from auditctl.model import rules
from auditctl.model.amendments import Amendments
from auditctl.model.errors import Unreadable, UsageError
from auditctl.model.findings import Findings
from auditctl.model.reader import read_report
from auditctl.model.report import Authenticity, HeldTo, Report, Result, Shard, Verdict
from auditctl.model.seals import SealOutcome
from auditctl.runs.joining import joined_risks
from auditctl.text.wording import listing
from auditctl.validators.pointers import Json


def merge(paths: Sequence[str], context: Context) -> Inspection:
    """Return what one inspection of all the shares would have given."""
    reports: list[Report] = []
    results: list[Result] = []
    documents: list[Json] = []
    require_one_reader([*paths, *context.settings_paths])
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
            documents.append({name: document[name] for name in ("risks", "totals") if name in document})
        target.source.release()
    context = _with_flags_of_shares(reports, context)
    amendments = Amendments(context.collector)
    seal = _common_seal(reports, paths[0], context, amendments)
    results += [result for report in reports for result in _carried_over(report, seal, context)]
    results.sort(key=lambda result: result.path)
    shards = [report.shard for report in reports if report.shard]
    if gaps := _gaps(shards, len(reports)):
        out = Findings()
        out.add(rules.SHARD_MISSING, gaps)
        results.append(conclude(paths[0], out, context))
    elif shards:
        empty = [path for path in shards[0].empty if all(path in shard.empty for shard in shards)]
        results += [empty_directory(path, context, _coverage(reports)) for path in empty]
    results = results or [nothing(paths[0], "the reports hold no result", context)]
    if shards:  # a flag that the shares were given stands, even if `merge` is not given it again
        flags = [flag for flag in shards[0].unanswered if flag not in (*context.trust.identities, "--max-risk")]
        report_unanswered(unanswered(results, flags), amendments.on_file(paths[0], None))
    inspection = complete(results, context, _coverage(reports), amendments=amendments, name=paths[0])
    return inspection._replace(seal=seal, answers=joined_risks(documents))


def _with_flags_of_shares(reports: Sequence[Report], context: Context) -> Context:
    """A stored report cannot be held to another limit on risks, because it lists only the risks above its own."""
    options, limits = context.options, {report.max_risk for report in reports}
    if len(limits) > 1 or options.max_risk not in (None, *(limits or [options.max_risk])):
        raise UsageError("--max-risk must be the same for every report, and for `merge` if it is given there")
    strict = options.strict or any(report.strict for report in reports)
    return context._replace(options=options._replace(strict=strict, max_risk=next(iter(limits), None)))


def _common_seal(reports: Sequence[Report], path: str, context: Context, out: Amendments) -> SealOutcome | None:
    """Return how the reports held to their seal, which no longer counts as verified unless its key counts here."""
    if len({report.seal for report in reports}) > 1:
        raise UsageError("the reports were not all held to one seal in the same way, so they cannot be merged")
    seal = reports[0].seal if reports else None
    if seal is None:
        if reports and context.options.seal_keys:
            raise UsageError("--seal-key verifies a seal, and these reports were not held to one")
        return None
    if seal.verified and not check_seal_key(seal, context, out.on_file(path, None)):
        seal = seal._replace(verified=False, signer=None)
    out.held_to.append(HeldTo("seal", f"as in {path}", seal.sha256, str(seal)))
    return seal


def _coverage(reports: Sequence[Report]) -> Coverage:
    unused = [[entry.entry for entry in report.unused if entry.what == "exclude"] for report in reports]
    return Coverage(
        sum(report.skipped for report in reports),
        [file for report in reports for file in report.not_inspected],
        [glob for glob in next(iter(unused), ()) if all(glob in globs for globs in unused)],
    )


def _require_same_settings(path: str, report: Report, context: Context) -> None:
    settings = (
        ("policy", report.policy_sha256, context.policy),
        ("checkpoint", report.checkpoint_sha256, context.checkpoint),
        ("baseline", report.baseline_sha256, context.baseline),
    )
    for name, used, given in settings:
        if used != (given.sha256 if given else None):
            made = f"with the {name} whose SHA-256 starts {used[:12]}" if used else f"without a {name}"
            raise UsageError(f"{path} was made {made}; give `merge` the same --{name} as every share had")


def _carried_over(report: Report, seal: SealOutcome | None, context: Context) -> list[Result]:
    """Return a report's results, without those about the whole inspection, which are made anew."""
    about_all = {report.policy_sha256, report.checkpoint_sha256} - {None}
    carried = []
    for result in report.results:
        if result.authenticity is Authenticity.SEALED and not (seal and seal.verified):
            result = replace(result, authenticity=Authenticity.UNSIGNED, signer=None)
        if result.kind or result.sha256 not in about_all or result.verdict is Verdict.UNREADABLE:
            carried.append(rejudge(result, context))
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
