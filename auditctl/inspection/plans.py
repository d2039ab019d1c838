"""Runs an inspection of the paths that a caller names."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.evidence import limits
from auditctl.evidence.paths import portable
from auditctl.evidence.pipes import require_one_reader
from auditctl.evidence.settings import read_setting, setting_text
from auditctl.inspection.search import Dormant, Exclusions, Target, is_searchable, locate, search
from auditctl.inspection.targets import Inspected, Progress, inspect_targets, runs_in
from auditctl.inspection.whole import Coverage, Inspection, complete, empty_directory, nothing
from auditctl.kinds import registry
from auditctl.model import rules
from auditctl.model.amendments import Amendments
from auditctl.model.errors import UsageError
from auditctl.model.report import Result, Shard
from auditctl.validators.digests import sha256_hex


class Observer(NamedTuple):
    """What a caller wants to be told while an inspection goes on. The default wants nothing."""

    # Is given the files of settings and the targets before any is inspected, and may raise UsageError.
    check_inputs: Callable[[Sequence[str | None], Sequence[Target]], None] = lambda named, targets: None
    progress: Progress | None = None
    tell: Callable[[str], None] = lambda message: None
    only_prints: bool = False  # so the results of a large inspection may be kept in a compact form


class Plan(NamedTuple):
    """What there is to inspect, and the directories that were searched for it."""

    targets: list[Target]
    directories: list[str]
    # The path to blame if there turns out to be nothing to inspect.
    name: str
    exclusions: Exclusions
    observer: Observer
    dormant: Sequence[Target] = ()  # the files that are too old to be opened


def plan(paths: Sequence[str], context: Context, observer: Observer) -> Plan:
    """Find the targets that the paths name, searching each directory among them."""
    lists = context.options.files_from
    if not paths and not lists and not context.options.local and observer.only_prints:
        raise UsageError("give a PATH to inspect: a file, a directory, or - for standard input")
    require_one_reader([*paths, *context.settings_paths])
    targets: list[Target] = []
    directories: dict[str, None] = {}
    exclusions, dormant = Exclusions(context), Dormant(context)
    named = list(map(portable, chain(paths, *map(_listed, lists))))
    local = _local(observer, named) if context.options.local else []
    for path in (*named, *local):
        if exclusions.leave_out(path):
            continue
        target = locate(path, context)
        if is_searchable(target):
            targets += search(target.source, exclusions, dormant)
            if path not in local:  # a runtime may have made its folder, and written nothing there yet
                directories[path] = None
        elif not dormant.set_aside(target.source, None):
            targets.append(target)
    observer.check_inputs(context.settings_paths, [*targets, *dormant.targets])
    name = next(chain(lists, paths, local), ".")
    return Plan(targets, list(directories), name, exclusions, observer, dormant.targets)


def _local(observer: Observer, named: Sequence[str]) -> list[str]:
    from auditctl.inspection.local import local_paths

    found = local_paths()
    observer.tell(f"--local found {', '.join(found)}")
    return [path for path in dict.fromkeys(map(portable, chain(*found.values()))) if path not in named]


def _listed(path: str) -> list[str]:
    """Read a list with one path on each line, or with NULs between paths as `find -print0` writes them."""
    text = setting_text(read_setting(path, "the list", limits.FILE_BYTES), f"the list {path}", "surrogateescape")
    names = text.split("\0") if "\0" in text else [line.removesuffix("\r") for line in text.split("\n")]
    return ["./-" if name == "-" else name for name in names if name.strip()]


class Gathered(NamedTuple):
    """The results of some targets, before the checks that span files."""

    results: list[Result]
    coverage: Coverage
    # The directories in which no evidence was met.
    empty: list[str]
    parts: list[Inspected]  # what came of each target


def gather(work: Plan, context: Context) -> Gathered:
    """Inspect the planned targets."""
    parts = inspect_targets(
        work.targets, context._replace(memo={}, compact=work.observer.only_prints), work.observer.progress
    )
    pairs = zip(work.targets, parts, strict=True)
    fruitful = {target.origin for target, part in pairs if any(map(_counts, part.results))}
    return Gathered(
        [result for part in parts for result in part.results],
        _coverage(work, parts, context),
        [path for path in work.directories if path not in fruitful],
        parts,
    )


def carry_out(work: Plan, context: Context) -> Inspection:
    """Inspect the planned targets, or this inspection's share of them."""
    share = _parse_share(context.options.shard)
    if share is None:
        return conclude_inspection(work, gather(work, context), context)
    results, coverage, empty, parts = gather(work._replace(targets=_take_share(work.targets, *share)), context)
    listed = "\0".join(sorted(target.source.path for target in work.targets)).encode("utf-8", "surrogateescape")
    shard = Shard(*share, sha256_hex(listed), tuple(empty))
    return complete(results, context, coverage, shard)._replace(runs=runs_in(parts))


def conclude_inspection(
    work: Plan, gathered: Gathered, context: Context, amendments: Amendments | None = None
) -> Inspection:
    """Complete a whole inspection, which never passes if it met no evidence."""
    results = gathered.results + [empty_directory(path, context, gathered.coverage) for path in gathered.empty]
    if not results:
        results.append(nothing(work.name, "no path is left to inspect", context))
    inspection = complete(results, context, gathered.coverage, amendments=amendments, name=work.name)
    return inspection._replace(runs=runs_in(gathered.parts))


def _counts(result: Result) -> bool:
    """A warning about an archive is a result too, but does not show that the archive held any evidence."""
    return result.kind is not None or not result.has(rules.PRIVATE_KEY.code)


def _coverage(work: Plan, parts: Sequence[Inspected], context: Context) -> Coverage:
    skipped = [file for part in parts for file in part.skipped]
    used = work.exclusions.used.union(*(part.used_globs for part in parts))
    return Coverage(len(skipped), skipped, [glob for glob in context.options.exclude if glob not in used])


def _parse_share(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError("--shard takes I/N, where I runs from 1 to N, such as 2/8")
    return int(match[1]), int(match[2])


def _take_share(targets: list[Target], index: int, shares: int) -> list[Target]:
    """Deal the targets out in order of path, so that a share does not depend on the order of the arguments."""

    def dealing_order(position: int) -> tuple[bool, str]:
        # Companions are dealt last. They cost little, and between the other files they would unbalance the deal.
        source = targets[position].source
        return registry.companion_of(source) is not None, source.path

    order = sorted(range(len(targets)), key=dealing_order)
    return [targets[position] for position in sorted(order[index - 1 :: shares])]
