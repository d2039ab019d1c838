"""Inspects one target: a file, a directory that is one piece of evidence, or an archive with all that it holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from auditctl.config.context import Context
from auditctl.evidence import limits
from auditctl.inspection.examine import as_refusal, conclude, examine, refused
from auditctl.inspection.recognise import recognise
from auditctl.inspection.search import Target, excluded, search
from auditctl.kinds import registry
from auditctl.kinds.base import Detector, Foreign
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.parallel.workers import spread
from auditctl.wording import size

if TYPE_CHECKING:
    from auditctl.evidence.archives import Unpacked

Progress = Callable[[int, int], None]  # is told how many targets are done, and how many there are


class Inspected(NamedTuple):
    """What came of one target. An archive can give many results, and a skipped file gives none."""

    results: Sequence[Result] = ()
    skipped: int = 0


def inspect_targets(targets: Sequence[Target], context: Context, progress: Progress | None = None) -> list[Inspected]:
    """Inspect each target, and return what came of them in the order given, however many workers there are."""
    if len(targets) == 1:
        # If it is an archive, the progress to show is that of its members.
        return [inspect_target(targets[0], context, progress)]

    def work(index: int, jobs: int) -> Inspected:
        return inspect_target(targets[index], context._replace(jobs=jobs))

    return spread(work, [target.source.stored_size() for target in targets], context.jobs, progress)


def inspect_target(target: Target, context: Context, progress: Progress | None = None) -> Inspected:
    """Inspect one target. Whatever goes wrong with it becomes a finding."""
    if target.origin:
        context = context._replace(searched=True)
    try:
        return _inspect(target, context, progress)
    except Exception as error:
        return Inspected([refused(target.source, as_refusal(error), context)])
    finally:
        target.source.release()


def _inspect(target: Target, context: Context, progress: Progress | None) -> Inspected:
    source, wanted = target.source, context.options.kinds
    if target.refusal:
        raise target.refusal
    if not target.detector and (owner := registry.companion_of(source)):
        # A companion whose evidence is there has no findings: it is judged together with that evidence.
        result = examine(source, owner, owner.load_companion_checker(), context).result
        return Inspected([result] if result.findings else [])

    found = Foreign(target.unopened) if target.unopened else target.detector or recognise(source)
    if isinstance(found, Foreign):
        if wanted:
            raise unexpected(found.description, wanted)
        if target.origin:
            return Inspected(skipped=1)
        raise Unreadable(rules.UNKNOWN_KIND, found.description, advice=found.advice)
    if not isinstance(found, Detector):
        return _inspect_archive(target, found, context, progress)
    if wanted and found.name not in wanted:
        return Inspected([refused(source, unexpected(f"a {found.name}", wanted), context, found.name)])
    return Inspected([examine(source, found, found.kind, context).result])


def unexpected(description: str, wanted: Iterable[str]) -> Unreadable:
    """Return the refusal of a file that is not of a kind that was asked for."""
    return Unreadable(rules.UNEXPECTED_KIND, f"expected a {' or a '.join(sorted(set(wanted)))}; found {description}")


def _inspect_archive(target: Target, unpacked: Unpacked, context: Context, progress: Progress | None) -> Inspected:
    if target.source.archived:
        raise Unreadable(rules.LIMIT, "this project's archive is inside another, and only one level is opened")
    targets, room = search(unpacked.root, context), limits.ARCHIVE_BYTES
    for member in targets:  # gzip inside an archive would multiply the limit
        if not member.detector and not member.unopened:
            room -= member.source.content_size(room)
        if room < 0:
            raise Unreadable(rules.LIMIT, f"its gzipped members unpack to more than {size(limits.ARCHIVE_BYTES)}")
    parts = inspect_targets(targets, context, progress)
    results = [result for part in parts for result in part.results]
    out = Findings()
    if not results and not target.origin:
        out.add(rules.NOTHING, "all the evidence in the archive is excluded")
    for name in filter(registry.is_private_key, unpacked.names):
        if not excluded(f"{unpacked.root.path}/{name}", context):
            out.add(rules.PRIVATE_KEY, "whoever made this archive packed the private key with it", member=name)
    if out.listed:
        results.append(conclude(target.source.path, out, context))
    return Inspected(results, sum(part.skipped for part in parts))
