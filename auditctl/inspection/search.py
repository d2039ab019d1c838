"""Finds what to inspect in a directory. A search follows no link."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.evidence.disk import open_named
from auditctl.evidence.memory import InMemory
from auditctl.evidence.source import Form, Source
from auditctl.kinds import registry
from auditctl.kinds.base import Detector
from auditctl.model import rules
from auditctl.model.errors import Unreadable

SUFFIXES = tuple(suffix + gz for suffix in (".json", ".jsonl", ".zip", ".tar", ".tgz") for gz in ("", ".gz"))


class Target(NamedTuple):
    """One piece of work that a run has to do."""

    source: Source
    # The kind, if it is known without reading the file, as it is for a directory.
    detector: Detector | None = None
    # The directory whose search found it, or None if the caller named it.
    origin: str | None = None
    # Why it cannot be inspected, if the search has found that out already.
    refusal: Unreadable | None = None
    # What it is, if it is something that a search never opens.
    unopened: str | None = None


class _Folder(NamedTuple):
    """A directory that is still to be searched. Inside a claimed directory, `prefix` is its path from there."""

    source: Source
    owner: Detector | None = None
    prefix: str = ""


def excluded(path: str, context: Context) -> bool:
    """Whether an `--exclude` glob leaves this path out."""
    return any(fnmatchcase(path, glob) for glob in context.options.exclude)


def locate(path: str, context: Context) -> Target:
    """Return the target for a path that the caller named."""
    forced = registry.first_detector(lambda detector: detector.claims_all(context.options))
    try:
        # A kind that takes the path on the caller's word also judges a link or an absent path itself.
        return Target(open_named(path, follow=forced is None), forced)
    except Unreadable as refusal:
        return Target(InMemory(path, Form.ABSENT), forced, refusal=None if forced else refusal)


def is_searchable(target: Target) -> bool:
    """Whether a target is a directory to search, rather than something to inspect as it is."""
    source = target.source
    return target.detector is None and source.form is Form.DIRECTORY and not registry.named_by(source)


def search(root: Source, context: Context) -> list[Target]:
    """Return the targets under a directory, sorted by path."""
    found: list[Target] = []
    pending = [_Folder(root)]
    while pending:
        folder, owner, prefix = pending.pop()
        try:
            entries = folder.children()
        except Unreadable as refusal:
            found.append(Target(folder, origin=root.path, refusal=refusal))
            continue
        if claimant := _claimant(entries):
            found.append(Target(folder, claimant, root.path))
            owner, prefix = claimant, ""
        for name, entry in entries.items():
            is_folder = entry.form is Form.DIRECTORY and not registry.named_by(entry)
            member = prefix + name + ("/" if is_folder else "")
            if excluded(entry.path, context) or (owner and owner.reads_member(member)):
                continue
            if is_folder:
                pending.append(_Folder(entry, owner, member))
            elif target := _file_target(entry, root.path):
                found.append(target)
    return sorted(found, key=lambda target: target.source.path)


def _claimant(entries: Mapping[str, Source]) -> Detector | None:
    return registry.first_detector(lambda detector: detector.claims_directory(entries))


def _file_target(entry: Source, origin: str) -> Target | None:
    name = entry.name
    if not name.lower().endswith(SUFFIXES):
        return None
    if name.startswith("._"):
        return Target(entry, origin=origin, unopened="macOS metadata")
    if entry.form is Form.FILE:
        return Target(entry, origin=origin)
    if detector := registry.named_by(entry):
        refusal = Unreadable(rules.ACCESS, f"it has a {detector.name}'s name, but is {entry.form.value}")
        return Target(entry, origin=origin, refusal=refusal)
    if registry.companion_of(entry):
        return None
    return Target(entry, origin=origin, unopened=entry.form.value)
