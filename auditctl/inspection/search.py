"""Finds what to inspect. A search follows no link and opens nothing but a `manifest.json`."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from auditctl.config.context import Context
from auditctl.evidence.disk import open_named
from auditctl.evidence.memory import InMemory
from auditctl.evidence.source import Form, Source
from auditctl.kinds import marks
from auditctl.model import rules
from auditctl.model.errors import Unreadable

SUFFIXES = tuple(suffix + gz for suffix in (".json", ".jsonl", ".zip", ".tar", ".tgz") for gz in ("", ".gz"))


class Target(NamedTuple):
    """One piece of work. `origin` is the directory whose search found it."""

    source: Source
    role: Literal["file", "package", "backend", "unopened"] = "file"
    origin: str | None = None
    refusal: Unreadable | None = None


def excluded(path: str, context: Context) -> bool:
    return any(fnmatchcase(path, glob) for glob in context.exclude)


def locate(path: str, context: Context) -> Target:
    """The target that a path names, a directory included."""
    try:
        source = open_named(path, follow=not context.backend)
    except Unreadable as refusal:
        if context.backend:
            return Target(InMemory(path, Form.ABSENT), "backend")
        return Target(InMemory(path, Form.ABSENT), refusal=refusal)
    return Target(source, "backend" if context.backend else "file")


def expand(target: Target, context: Context) -> list[Target] | None:
    """What a search of this target finds, or None if it is not one to search."""
    source = target.source
    if target.role != "file" or source.form is not Form.DIRECTORY or marks.journal_name(source):
        return None
    return search(source, context)


def search(root: Source, context: Context) -> list[Target]:
    """Sorted by path."""
    found: list[Target] = []
    pending: list[tuple[Source, bool]] = [(root, False)]
    while pending:
        folder, holds_leases = pending.pop()
        try:
            entries = folder.children()
        except Unreadable as refusal:
            found.append(Target(folder, origin=root.path, refusal=refusal))
            continue
        if marks.is_package_directory(entries):
            found.append(Target(folder, "package", root.path))
            continue
        owned: tuple[str, ...] = ()
        if marks.is_backend_directory(entries):
            found.append(Target(folder, "backend", root.path))
            owned = (marks.BACKEND_MARKER, marks.BACKEND_STORE, marks.BACKEND_LEDGER)
        for name, entry in entries.items():
            if name in owned or excluded(entry.path, context):
                continue
            if entry.form is Form.DIRECTORY and not marks.journal_name(entry):
                pending.append((entry, bool(owned) and name == "leases"))
            elif not (holds_leases and name.endswith(".json")):
                found.extend(_file(entry, root.path))
    return sorted(found, key=lambda target: target.source.path)


def _file(entry: Source, origin: str) -> Iterator[Target]:
    name = entry.name
    if not name.lower().endswith(SUFFIXES):
        return
    if entry.form is Form.FILE and not name.startswith("._"):
        yield Target(entry, origin=origin)
    elif marks.journal_name(entry):
        refusal = Unreadable(rules.ACCESS, f"it has a journal's name, but is {entry.form.value}")
        yield Target(entry, origin=origin, refusal=refusal)
    elif not marks.companion_name(entry):
        yield Target(entry, "unopened", origin)
