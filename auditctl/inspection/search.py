"""Finds what to inspect in a directory. A search follows no link."""

from collections.abc import Mapping
from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.config.globs import path_matches
from auditctl.evidence.compression import not_read
from auditctl.evidence.disk import open_named
from auditctl.evidence.memory import InMemory
from auditctl.evidence.names import is_sidecar, split_name
from auditctl.evidence.paths import portable
from auditctl.evidence.source import Form, Source
from auditctl.kinds import registry
from auditctl.kinds.detector import Detector, Foreign
from auditctl.model import rules
from auditctl.model.errors import Unreadable

LINKED_FOLDER = Foreign("a link to a directory", reason="link")


class Target(NamedTuple):
    """One piece of work that an inspection has to do."""

    source: Source
    # The kind, if it is known without reading the file, as it is for a directory.
    detector: Detector | None = None
    # The directory whose search found it, or None if the caller named it.
    origin: str | None = None
    # Why it cannot be inspected, if the search has found that out already.
    refusal: Unreadable | None = None
    # What it is, if it is something that a search never opens.
    unopened: Foreign | None = None
    # It is not where evidence usually is, so if it cannot be parsed and shows no kind, it is skipped.
    lenient: bool = False


class Exclusions:
    """The `--exclude` globs. It remembers which of them have matched, and the paths that they left out."""

    def __init__(self, context: Context) -> None:
        self._globs = context.options.exclude
        self.used: set[str] = set()
        self.paths: list[str] = []

    def leave_out(self, path: str) -> bool:
        """Whether a glob leaves this path out."""
        matching = [glob for glob in self._globs if path_matches(path, glob)]
        if matching:
            self.used.update(matching)
            self.paths.append(path)
        return bool(matching)


class Dormant:
    """Sets aside the files that have not been written for a while, if the options ask for that."""

    def __init__(self, context: Context) -> None:
        self._since_ms = context.needs.written_since_ms
        self.targets: list[Target] = []

    def set_aside(self, source: Source, origin: str | None) -> bool:
        """Whether this is such a file. It is then noted, and must not be opened."""
        if self._since_ms is None or source.form is not Form.FILE or not source.is_dormant(self._since_ms):
            return False
        if split_name(source.name).is_database:  # its latest records are in a log beside it
            return False
        self.targets.append(Target(source, origin=origin))
        return True


class _Folder(NamedTuple):
    """A directory that is still to be searched. Inside a claimed directory, `prefix` is its path from there."""

    source: Source
    owner: Detector | None = None
    prefix: str = ""


def locate(path: str, context: Context) -> Target:
    """Return the target for a path that the caller named."""
    forced = registry.first_detector(lambda detector: detector.signs.options(context.options))
    try:
        # A kind that takes the path on the caller's word also judges a link or an absent path itself.
        return Target(open_named(path, context.disk, follow=forced is None), forced)
    except Unreadable as refusal:
        return Target(InMemory(portable(path), Form.ABSENT), forced, refusal=None if forced else refusal)


def is_searchable(target: Target) -> bool:
    """Whether a target is a directory to search, rather than something to inspect as it is."""
    source = target.source
    return target.detector is None and source.form is Form.DIRECTORY and not registry.named_by(source)


def search(root: Source, exclusions: Exclusions, dormant: Dormant | None = None) -> list[Target]:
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
            if (owner and owner.files.reads_member(member)) or exclusions.leave_out(entry.path):
                continue
            if is_folder:
                pending.append(_Folder(entry, owner, member))
            elif dormant and dormant.set_aside(entry, root.path):
                continue
            elif target := _file_target(entry, root.path):
                found.append(target)
    return sorted(found, key=lambda target: target.source.path)


def _claimant(entries: Mapping[str, Source]) -> Detector | None:
    return registry.first_detector(lambda detector: detector.signs.directory(entries))


def _file_target(entry: Source, origin: str) -> Target | None:
    name = split_name(entry.name)
    if entry.form is Form.LINK and (link := _linked_folder(entry, origin)):
        return link
    if not name.is_searched:
        return None
    if is_sidecar(entry.name):
        return Target(entry, origin=origin, unopened=Foreign("a desktop's sidecar file", reason="sidecar"))
    if entry.form is Form.FILE:
        if wrapping := name.unread_wrapping:
            return Target(entry, origin=origin, refusal=not_read(wrapping))
        return Target(entry, origin=origin, lenient=not name.is_usual)
    if detector := registry.named_by(entry):
        refusal = Unreadable(rules.ACCESS, f"it has a {detector.name}'s name, but is {entry.form.value}")
        return Target(entry, origin=origin, refusal=refusal)
    reason = "link" if entry.form is Form.LINK else "unknown-kind"
    return Target(entry, origin=origin, unopened=Foreign(entry.form.value, reason=reason))


def _linked_folder(link: Source, origin: str) -> Target | None:
    """Return the target for a link that may hide a whole directory."""
    name = link.name.lower()
    if detector := registry.first_detector(lambda detector: name in detector.files.folders):
        message = f"{link.name} is a link, so the {detector.name}s behind it were not inspected"
        return Target(link, origin=origin, refusal=Unreadable(rules.LINK, message))
    if link.may_be_directory() and not registry.named_by(link):
        return Target(link, origin=origin, unopened=LINKED_FOLDER)
    return None
