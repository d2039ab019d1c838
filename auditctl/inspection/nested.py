"""Finds what to inspect in the archive of a project, and in the archives inside it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.evidence import limits
from auditctl.evidence.signatures import BLOCK, looks_like_tar, looks_like_zip
from auditctl.evidence.source import Source
from auditctl.inspection.recognise import holds_evidence, recognise
from auditctl.inspection.search import Exclusions, Target, search
from auditctl.kinds import registry
from auditctl.kinds.detector import Detector, Foreign
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.text.wording import size

if TYPE_CHECKING:
    from auditctl.evidence.archives import Unpacked


class Contents:
    """The targets in an archive. One allowance of bytes and entries holds for it and for all that is nested in it."""

    def __init__(self, exclusions: Exclusions, any_archive: bool) -> None:
        self._any_archive = any_archive
        self.targets: list[Target] = []
        self.private_keys: list[str] = []  # their paths
        self._exclusions = exclusions
        self._bytes = self._entries = 0

    def add(self, unpacked: Unpacked, lenient: bool, depth: int = 1) -> None:
        """Search an archive, or raise Unreadable if that takes the whole past a limit."""
        self._entries += len(unpacked.names)
        if self._entries > limits.ARCHIVE_ENTRIES:
            raise Unreadable(rules.LIMIT, f"its archives have more than {limits.ARCHIVE_ENTRIES:,} entries in all")
        names = unpacked.plain_names()
        keys = (f"{unpacked.root.path}/{name}" for name in sorted(names) if registry.is_private_key(name))
        self.private_keys += [path for path in keys if not self._exclusions.leave_out(path)]
        lenient = lenient or not holds_evidence(names)
        for target in search(unpacked.root, self._exclusions):
            target = target._replace(lenient=target.lenient or lenient)
            if target.detector or target.unopened or target.refusal or not self._is_archive(target.source):
                self.targets.append(target)
            else:
                self._add_inner(target, depth + 1)

    def has_evidence(self) -> bool:
        """Whether any target that was found so far is known to be evidence."""
        return any(target.detector or registry.named_by(target.source) for target in self.targets)

    def _is_archive(self, source: Source) -> bool:
        """Count a member's content, because compression inside an archive would multiply the limit."""
        length, start = source.survey(limits.ARCHIVE_BYTES - self._bytes, BLOCK)
        self._bytes += length
        if self._bytes > limits.ARCHIVE_BYTES:
            raise Unreadable(rules.LIMIT, f"its members unpack to more than {size(limits.ARCHIVE_BYTES)} in all")
        return looks_like_zip(start) or looks_like_tar(start)

    def _add_inner(self, target: Target, depth: int) -> None:
        try:
            found = recognise(target.source, self._any_archive)
        except Unreadable as refusal:
            self.targets.append(target._replace(refusal=refusal))
            return
        finally:
            target.source.release()
        if isinstance(found, Detector):
            self.targets.append(target._replace(detector=found))
        elif isinstance(found, Foreign):
            self.targets.append(target._replace(unopened=found))
        elif depth > limits.ARCHIVE_DEPTH:
            message = f"this archive lies inside {limits.ARCHIVE_DEPTH} others, and no deeper one is opened"
            self.targets.append(target._replace(refusal=Unreadable(rules.LIMIT, message), lenient=False))
        else:
            before = len(self.targets)
            self.add(found, target.lenient, depth)
            if len(self.targets) == before:
                self.targets.append(target._replace(unopened=NO_EVIDENCE))


NO_EVIDENCE = Foreign("an archive in which no evidence was found", "Unpack it, and inspect the directory.")
