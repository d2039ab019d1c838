"""Refuses an --output that would destroy evidence or a setting, before any work is done."""

import os
from collections.abc import Sequence

from auditctl.cli.flags import Output
from auditctl.cli.output import descriptor_of
from auditctl.evidence.disk import open_named
from auditctl.evidence.paths import identity, real_path
from auditctl.evidence.source import Source
from auditctl.inspection.search import Target
from auditctl.kinds import registry
from auditctl.kinds.detector import Detector
from auditctl.model.errors import Unreadable, UsageError

_OUR_MARKS = (b'"schema": "auditctl.', b'"name": "auditctl"')


def protect(
    output: Output, named: Sequence[str | None], targets: Sequence[Target] = (), replaceable: str | None = None
) -> None:
    """Raise UsageError if any output would change one of the named files, any of the targets, or another output.

    `replaceable` is one of the named files that `--output` is meant to replace.
    """
    paths = [path for _, path in output.destinations()]
    named_files = [path for path in paths if path and descriptor_of(path) is None]
    files = [identity(path) for path in named_files if os.path.isfile(path) or not os.path.exists(path)]
    if len(set(files)) < len(files) or list(map(descriptor_of, paths)).count(1) > 1:
        raise UsageError("two reports would go to one place; give --output and each --report a file of its own")
    _protect("--output", paths[0], [path for path in named if path != replaceable], targets)
    for path in paths[1:]:
        _protect("--report", path, named, targets)


def _protect(flag: str, output: str | None, named: Sequence[str | None], targets: Sequence[Target]) -> None:
    if output is None or output == "-" or os.path.normcase(output) == os.devnull:
        return
    place = real_path(output)
    is_open = descriptor_of(output) is not None
    if not is_open and (not output or os.path.isdir(place) or not os.path.isdir(os.path.dirname(place))):
        raise UsageError(f"{flag} needs a file in a directory that exists, and '{output}' is not one")
    for target in targets:
        if target.detector and _is_guarded(place, target.source, target.detector):
            raise UsageError(f"{flag} {output} would change the {target.detector.name} {target.source.path}")
    if not os.path.isfile(place):
        return
    inputs = [*named, *(target.source.path for target in targets if not target.origin)]
    # A report that an earlier inspection left in a searched directory is not evidence, and may be replaced.
    if not _is_our_own(place):
        inputs += [target.source.path for target in targets if target.origin]
    if any(_same(place, path) for path in inputs if path) or _is_a_project_file(place):
        raise UsageError(f"{flag} {output} would overwrite an input; give it another name")


def _is_guarded(place: str, directory: Source, detector: Detector) -> bool:
    member, root = identity(place), identity(directory.path).rstrip("/") + "/"
    return f"{member}/".startswith(root) and detector.files.guards_member(member[len(root) :])


def _same(place: str, path: str) -> bool:
    try:
        return os.path.samestat(os.stat(place), os.fstat(0) if path == "-" else os.stat(path))
    except (OSError, ValueError):
        return False


def _is_a_project_file(place: str) -> bool:
    """Evidence can lead to files that nobody named, such as its companions, so those are protected by their names."""
    source = open_named(place)
    return bool(registry.is_never_sealed(place) or registry.named_by(source) or registry.companion_of(source))


def _is_our_own(place: str) -> bool:
    try:
        start = open_named(place).head()[:4096]
    except Unreadable:
        return False
    is_json_lines_report = start.startswith(b'{"path":') and b'"authenticity":' in start
    return is_json_lines_report or any(mark in start[:300] for mark in _OUR_MARKS)
