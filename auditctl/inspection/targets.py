"""Inspects one target: a file, a directory that is one piece of evidence, or an archive with all that it holds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from auditctl.config.context import Context
from auditctl.inspection.examine import as_refusal, conclude, examine, refused
from auditctl.inspection.recognise import A_SEAL, Unparsed, holds_evidence, recognise, shows_a_kind
from auditctl.inspection.search import LINKED_FOLDER, Exclusions, Target
from auditctl.kinds import registry
from auditctl.kinds.detector import Detector, Foreign
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.model.report import Result, Skipped
from auditctl.parallel import processes
from auditctl.parallel.workers import spread

if TYPE_CHECKING:
    from auditctl.evidence.archives import Unpacked
    from auditctl.evidence.disk import Reading
    from auditctl.runs.model import Run

Progress = Callable[[int, int], None]  # is told how many targets are done, and how many there are
_WORTH_PACKING = 2000  # targets


class Inspected(NamedTuple):
    """What came of one target. An archive can give many results, and a skipped file gives none."""

    results: Sequence[Result] = ()
    skipped: Sequence[Skipped] = ()
    used_globs: Collection[str] = ()  # the `--exclude` globs that matched a member
    readings: Sequence[Reading] = ()  # of the files that were read for it, if a seal needs them
    is_seal: bool = False
    runs: Mapping[str, Sequence[Run]] = {}  # by path, if the options ask to keep them


def inspect_targets(targets: Sequence[Target], context: Context, progress: Progress | None = None) -> list[Inspected]:
    """Inspect each target, and return what came of them in the order given, however many workers there are."""
    if len(targets) == 1:
        # If it is an archive, the progress to show is that of its members.
        return [inspect_target(targets[0], context, progress)]
    work = partial(_inspect_one_of_many, context, context.compact and len(targets) > _WORTH_PACKING)
    return spread(work, targets, _weight, context.jobs, progress)


def _inspect_one_of_many(context: Context, pack: bool, target: Target, jobs: int) -> Inspected:
    inspected = inspect_target(target, context._replace(jobs=jobs))
    if pack:
        from auditctl.model.packed import packed

        return inspected._replace(results=tuple(map(packed, inspected.results)))
    return inspected


def _weight(target: Target) -> int | None:
    # The members of an archive are in this process's memory, which only a forked worker shares.
    return None if target.source.archived and not processes.CAN_FORK else target.source.stored_size()


def inspect_target(target: Target, context: Context, progress: Progress | None = None) -> Inspected:
    """Inspect one target. Whatever goes wrong with it becomes a finding, unless a search may skip it."""
    if target.origin and not context.searched:
        context = context._replace(searched=True)
    if context.disk is None or target.source.archived:
        return _inspect_safely(target, context, progress)
    context.disk.take_readings()  # those of the search belong to no result
    inspected = _inspect_safely(target, context, progress)
    readings = context.disk.take_readings()
    return inspected._replace(readings=readings) if readings else inspected


def _inspect_safely(target: Target, context: Context, progress: Progress | None) -> Inspected:
    try:
        return _inspect(target, context, progress)
    except Exception as error:
        refusal = as_refusal(error)
        if foreign := _as_foreign(target, refusal):
            return _pass_over(target, foreign, context)
        return Inspected([refused(target.source, refusal, context)])
    finally:
        target.source.release()


def _as_foreign(target: Target, refusal: Unreadable) -> Foreign | None:
    """Say what a file is that a search could not read, if nothing suggests that it is evidence."""
    if not target.origin:
        return None
    if refusal.rule == rules.COMPRESSION and not registry.named_by(target.source):
        return Foreign(f"a file that is not read: {refusal.message}", reason="compression")
    is_unparsed = refusal.rule in (rules.SYNTAX, rules.EMPTY, rules.LIMIT)
    if isinstance(refusal, Unparsed) or (target.lenient and is_unparsed and not shows_a_kind(target.source)):
        return Foreign("a file of no kind that auditctl knows")
    return None


def _inspect(target: Target, context: Context, progress: Progress | None) -> Inspected:
    source, wanted = target.source, context.options.kinds
    if target.refusal:
        raise target.refusal
    if not target.detector and not target.unopened and (owner := registry.companion_of(source)):
        # A companion whose evidence is there has no findings: it is judged together with that evidence.
        result = examine(source, owner, resolve_name(owner.files.companion_checker)(), context).result
        return Inspected([result] if any(found.code != rules.UNSIGNED.code for found in result.findings) else [])
    found = target.unopened or target.detector or recognise(source, registry.is_any_asked_for(context))
    if isinstance(found, Foreign):
        return _pass_over(target, found, context)
    if not isinstance(found, Detector):
        return _inspect_archive(target, found, context, progress)
    if target.origin and found.how_to_ask and not found.is_searched_for(context):
        return _pass_over(target, Foreign(f"a {found.name}", found.how_to_ask, kind=found.name), context)
    if wanted and found.name not in wanted:
        return Inspected([refused(source, unexpected(f"a {found.name}", wanted), context, found.name)])
    if context.needs.only_runs and not found.runtimes:
        if target.origin:
            return Inspected(skipped=[Skipped(source.path, "unknown-kind", found.name)])
        recording = [name for name, detector in registry.KINDS.items() if detector.runtimes]
        return Inspected([refused(source, unexpected(f"a {found.name}", recording), context, found.name)])
    result, _, runs = examine(source, found, found.kind, context)
    return Inspected([result], runs={result.path: runs} if runs else {})


def _pass_over(target: Target, foreign: Foreign, context: Context) -> Inspected:
    """Skip a file that is not evidence, unless the caller named it or said what must be there."""
    is_clutter = foreign == LINKED_FOLDER or foreign.reason == "sidecar" or registry.companion_of(target.source)
    is_wanted = not context.needs.only_runs or not foreign.kind or registry.KINDS[foreign.kind].runtimes
    if target.origin and foreign.is_damaged and is_wanted:
        refusal = Unreadable(rules.DAMAGED, foreign.description)
    elif context.options.kinds and not is_clutter:
        refusal = unexpected(foreign.description, context.options.kinds)
    elif target.origin:
        skipped = Skipped(target.source.path, foreign.reason, foreign.kind, foreign.advice if foreign.kind else "")
        return Inspected(skipped=[skipped], is_seal=foreign == A_SEAL)
    else:
        refusal = Unreadable(rules.UNKNOWN_KIND, foreign.description, advice=foreign.advice)
    return Inspected([refused(target.source, refusal, context)])


def unexpected(description: str, wanted: Iterable[str]) -> Unreadable:
    """Return the refusal of a file that is not of a kind that was asked for."""
    return Unreadable(rules.UNEXPECTED_KIND, f"expected a {' or a '.join(sorted(set(wanted)))}; found {description}")


def _inspect_archive(target: Target, unpacked: Unpacked, context: Context, progress: Progress | None) -> Inspected:
    from auditctl.inspection.nested import NO_EVIDENCE, Contents

    exclusions = Exclusions(context)
    contents = Contents(exclusions, registry.is_any_asked_for(context))
    try:
        contents.add(unpacked, target.lenient)
    except Unreadable as refusal:
        if target.origin and not holds_evidence(unpacked.plain_names()) and not contents.has_evidence():
            return _pass_over(target, NO_EVIDENCE, context)
        return Inspected([refused(target.source, refusal, context)])
    parts = inspect_targets(contents.targets, context, progress)
    results = [result for part in parts for result in part.results]
    skipped = [file for part in parts for file in part.skipped]
    if not results and not exclusions.used:
        return _pass_over(target, NO_EVIDENCE, context)
    out = context.collector(target.source.path)
    if not results and not target.origin:
        out.add(rules.NOTHING, "all the evidence in the archive is excluded")
    for path in contents.private_keys:
        member = path.removeprefix(unpacked.root.path + "/")
        out.add(rules.PRIVATE_KEY, "whoever made this archive packed the private key with it", member=member)
    if out.listed:
        results.append(conclude(target.source.path, out, context))
    return Inspected(results, skipped, exclusions.used, runs=runs_in(parts))


def runs_in(parts: Iterable[Inspected]) -> dict[str, Sequence[Run]]:
    """Return the kept runs of several targets, by path."""
    return {path: runs for part in parts for path, runs in part.runs.items()}
