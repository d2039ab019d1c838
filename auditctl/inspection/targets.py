"""Inspects one target: a file, a package's or backend's directory, or an archive and all that it holds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from auditctl.config.context import Context
from auditctl.evidence import limits
from auditctl.inspection.examine import as_refusal, conclude, examine, refused
from auditctl.inspection.recognise import Foreign, is_private_key, recognise
from auditctl.inspection.search import Target, excluded, search
from auditctl.kinds import marks
from auditctl.kinds.registry import KINDS, Kind
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.parallel.workers import spread
from auditctl.wording import size

if TYPE_CHECKING:
    from auditctl.evidence.archives import Unpacked
    from auditctl.kinds.registry import Check

Progress = Callable[[int, int], None]  # (done, total)


class Inspected(NamedTuple):
    results: Sequence[Result] = ()
    skipped: int = 0


def inspect_targets(targets: Sequence[Target], context: Context, progress: Progress | None = None) -> list[Inspected]:
    """In the order given, however many workers there are."""
    weights = [target.source.stored_size() for target in targets]
    lone = progress if len(targets) == 1 else None
    return spread(
        lambda index, jobs: inspect_target(targets[index], context._replace(jobs=jobs), progress=lone),
        weights,
        context.jobs,
        None if lone else progress,
    )


def inspect_target(
    target: Target, context: Context, check: Check | None = None, progress: Progress | None = None
) -> Inspected:
    try:
        return _inspect(target, context._replace(searched=True) if target.origin else context, check, progress)
    except Exception as error:
        return Inspected([refused(target.source, as_refusal(error), context)])
    finally:
        target.source.release()


def _inspect(target: Target, context: Context, check: Check | None, progress: Progress | None) -> Inspected:
    source = target.source
    if target.refusal:
        raise target.refusal
    found: Kind | Unpacked | Foreign
    if target.role == "unopened":
        found = Foreign("macOS metadata" if source.name.startswith("._") else source.form.value)
    elif target.role != "file":
        found = KINDS[target.role]
    elif check is None and marks.companion_name(source):
        from auditctl.kinds.journal.strays import check_stray

        result = examine(source, KINDS["journal"], context._replace(searched=bool(target.origin)), check_stray)
        return Inspected([result] if result.findings else [])
    else:
        found = recognise(source)
    if isinstance(found, Foreign):
        if target.origin and not context.kinds:
            return Inspected(skipped=1)
        if not context.kinds:
            raise Unreadable(rules.UNKNOWN_KIND, found.description, advice=found.advice)
        raise _unexpected(found.description, context)
    if not isinstance(found, Kind):
        if check is not None:
            raise _unexpected("an archive of a project", context)
        return _inspect_archive(target, found, context, progress)
    if context.kinds and found.name not in context.kinds:
        return Inspected([refused(source, _unexpected(f"a {found.name}", context), context, found.name)])
    return Inspected([examine(source, found, context, check)])


def _unexpected(description: str, context: Context) -> Unreadable:
    return Unreadable(rules.UNEXPECTED_KIND, f"expected a {' or a '.join(sorted(context.kinds))}; found {description}")


def _inspect_archive(target: Target, unpacked: Unpacked, context: Context, progress: Progress | None) -> Inspected:
    if target.source.archived:
        raise Unreadable(rules.LIMIT, "this project's archive is inside another, and only one level is opened")
    targets, room = search(unpacked.root, context), limits.ARCHIVE_BYTES
    for member in targets:  # gzip inside an archive would multiply the limit
        room -= member.source.content_size(room) if member.role == "file" else 0
        if room < 0:
            raise Unreadable(rules.LIMIT, f"its gzipped members unpack to more than {size(limits.ARCHIVE_BYTES)}")
    parts = inspect_targets(targets, context, progress)
    results = [result for part in parts for result in part.results]
    out = Findings()
    if not results and not target.origin:
        out.add(rules.NOTHING, "every journal in the archive is excluded")
    for name in filter(is_private_key, unpacked.names):
        if not excluded(f"{unpacked.root.path}/{name}", context):
            out.add(rules.PRIVATE_KEY, "whoever made this archive packed the private key with it", member=name)
    if out.listed:
        results.append(conclude(target.source.path, out, context))
    return Inspected(results, sum(part.skipped for part in parts))
