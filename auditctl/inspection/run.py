"""One run over the paths that a caller names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from auditctl.config.context import Context
from auditctl.inspection.across import complete, empty_directory, nothing
from auditctl.inspection.examine import examine
from auditctl.inspection.search import Target, excluded, expand, locate
from auditctl.inspection.targets import Progress, inspect_target, inspect_targets
from auditctl.kinds import marks
from auditctl.kinds.registry import KINDS, Kind
from auditctl.model.errors import UsageError
from auditctl.model.report import Report, Result, Shard
from auditctl.validators.digests import sha256_hex

if TYPE_CHECKING:
    from auditctl.kinds.registry import Check


class Plan(NamedTuple):
    """What there is to inspect, and the directories that were searched for it."""

    targets: list[Target]
    directories: list[str]


def plan(paths: Sequence[str], context: Context) -> Plan:
    if list(paths).count("-") > 1:
        raise UsageError("standard input can be read only once")
    targets: list[Target] = []
    directories: dict[str, None] = {}
    for path in paths:
        if not excluded(path, context):
            target = locate(path, context)
            found = expand(target, context)
            targets += [target] if found is None else found
            if found is not None:
                directories[path] = None
    return Plan(targets, list(directories))


def run(paths: Sequence[str], context: Context) -> Report:
    return carry_out(plan(paths, context), context)


def carry_out(
    work: Plan,
    context: Context,
    *,
    share: tuple[int, int] | None = None,
    progress: Progress | None = None,
    list_name: str = ".",
) -> Report:
    targets = _share(work.targets, *share) if share else work.targets
    parts = inspect_targets(targets, context._replace(memo={}), progress)
    results = [result for part in parts for result in part.results]
    fruitful = {target.origin for target, part in zip(targets, parts, strict=True) if part.results}
    empty = [path for path in work.directories if path not in fruitful]
    skipped = sum(part.skipped for part in parts)
    if share:
        listed = "\0".join(sorted(target.source.path for target in work.targets)).encode("utf-8", "surrogateescape")
        return complete(results, context, skipped, Shard(*share, sha256_hex(listed), tuple(empty)))
    results += [empty_directory(path, context) for path in empty]
    return complete(results or [nothing(list_name, "no path is left to inspect", context)], context, skipped)


def _share(targets: list[Target], index: int, count: int) -> list[Target]:
    """Dealt round in order of path, so a share does not depend on the order of the arguments.

    Companions are dealt last: they cost little, and between the journals they would unbalance the deal.
    """
    order = sorted(
        range(len(targets)), key=lambda at: (bool(marks.companion_name(targets[at].source)), targets[at].source.path)
    )
    return [targets[at] for at in sorted(order[index - 1 :: count])]


def inspect_one(path: str, kind: str, context: Context, check: Check) -> Result:
    """For a command that asks its own question of one file.

    A `kind` that is no kind of evidence, such as an OpenAPI document, is taken on the caller's word.
    """
    target = locate(path, context)
    if kind in KINDS or target.refusal:
        return inspect_target(target, context._replace(kinds=frozenset([kind])), check).results[0]
    return examine(target.source, Kind(kind, ""), context, check)
