"""Refuses an --output that would destroy evidence or a setting, before any work is done."""

from __future__ import annotations

import os
from collections.abc import Iterable

from auditctl.evidence.disk import open_named
from auditctl.inspection.recognise import is_private_key
from auditctl.inspection.search import Target
from auditctl.kinds import marks
from auditctl.model.errors import Unreadable, UsageError

_OUR_MARKS = (b'"schema": "auditctl.', b'"name": "auditctl"')


def protect(output: str | None, named: Iterable[str | None], targets: Iterable[Target] = ()) -> None:
    if output is None or output == "-":
        return
    place = os.path.realpath(output)
    if not output or os.path.isdir(place) or not os.path.isdir(os.path.dirname(place)):
        raise UsageError(f"--output needs a file in a directory that exists, and '{output}' is not one")
    targets = list(targets)
    for target in targets:
        if target.role in ("package", "backend") and _belongs(place, target):
            raise UsageError(f"--output {output} would change the {target.role} {target.source.path}")
    if not os.path.isfile(place):
        return
    given = [*named, *(target.source.path for target in targets if not target.origin)]
    # A report that an earlier run left in a searched directory is no evidence, and may be replaced.
    found = [] if _is_our_own(place) else [target.source.path for target in targets if target.origin]
    if any(_same(place, path) for path in (*given, *found) if path) or _is_a_project_file(place):
        raise UsageError(f"--output {output} would overwrite an input; give it another name")


def _belongs(place: str, target: Target) -> bool:
    steps = os.path.relpath(place, os.path.realpath(target.source.path)).split(os.sep)
    owned = (
        marks.BACKEND_MARKER,
        marks.BACKEND_STORE,
        marks.BACKEND_LEDGER,
        marks.BACKEND_STORE + ".lock",
        "leases",
        ".locks",
    )
    return steps[0] != os.pardir if target.role == "package" else steps[0] in owned


def _same(place: str, path: str) -> bool:
    try:
        return os.path.samestat(os.stat(place), os.fstat(0) if path == "-" else os.stat(path))
    except (OSError, ValueError):
        return False


def _is_a_project_file(place: str) -> bool:
    """Links and companions lead to files that nobody named."""
    source = open_named(place)
    return bool(is_private_key(place) or marks.journal_name(source) or marks.companion_name(source))


def _is_our_own(place: str) -> bool:
    try:
        start = open_named(place).head()[:4096]
    except Unreadable:
        return False
    return any(mark in start[:300] for mark in _OUR_MARKS) or (
        start.startswith(b'{"path":') and b'"authenticity":' in start
    )
