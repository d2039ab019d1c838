"""Tells what a file is: by its name, then by an archive's signature, then by its first lines, then as JSON."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from auditctl.evidence import limits
from auditctl.evidence.compression import not_read, wrapping_of
from auditctl.evidence.jsontext import first_line_value, parse_commented
from auditctl.evidence.names import is_sidecar, split_name
from auditctl.evidence.signatures import looks_like_database, looks_like_tar, looks_like_zip
from auditctl.evidence.source import Source
from auditctl.evidence.text import to_utf8
from auditctl.evidence.transit import stand_in
from auditctl.kinds import registry
from auditctl.kinds.detector import Detector, Foreign
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.model.seals import SEAL_PREDICATE
from auditctl.validators.pointers import dig, dig_text
from auditctl.validators.shapes import ABSENT

if TYPE_CHECKING:
    from auditctl.evidence.archives import Unpacked


A_SEAL = Foreign(
    "this is a seal, and not evidence itself",
    "To check it, name what it seals: `auditctl inspect PATH --seal SEAL --seal-key KEY`.",
)


class Unparsed(Unreadable):
    """A file is not strict JSON, but is known not to be evidence either. A search skips it."""

    def __init__(self, refusal: Unreadable) -> None:
        super().__init__(refusal.rule, refusal.message, line=refusal.line, advice=refusal.advice)


def recognise(source: Source, any_archive: bool = False) -> Detector | Unpacked | Foreign:
    """Return the file's kind, the archive that it is, or what else it is.

    A file that cannot be parsed raises Unreadable, because it may be damaged evidence. With `any_archive`, an
    archive is searched even if no name in it shows evidence.
    """
    name = split_name(source.name)
    if registry.is_private_key(source.name) or registry.is_private_key(source.resolved().name):
        return Foreign("this is the project's private key, and it was not opened", "Keep it secret.")
    if detector := registry.named_by(source):
        return detector
    head = source.head()
    text = to_utf8(head, "replace")[0]
    if not text or text.isspace():
        if len(head) < limits.HEAD_BYTES:
            raise Unreadable(rules.EMPTY, "the file holds only white space" if text else "the file is empty")
        return _document(source)
    if looks_like_database(head) and (detector := _last_resort(source, head)):
        return detector
    if looks_like_zip(head):
        return _zip(source, any_archive)
    if looks_like_tar(head):
        return _tar(source, any_archive)
    if wrapping := wrapping_of(head):
        raise not_read(f"{wrapping} inside another compression")
    if name.bare.endswith(".zip") and b"PK\x03\x04" in head:
        return _zip(source, any_archive)  # which says that something comes before it
    if detector := registry.first_detector(lambda detector: detector.signs.text(text)):
        return detector
    by_lines = _json_lines(source, text)
    if isinstance(by_lines, Detector):
        return by_lines
    for detector in registry.KINDS.values():
        if damage := detector.traces.transit(text):
            raise Unreadable(rules.DAMAGED, damage)
    if not text.lstrip().startswith((b"{", b"[")) and not stand_in(text[:1000].decode("utf-8", "replace")):
        # An archive that lost its signature gets the diagnosis of an archive, not that of a JSON file.
        if name.bare.endswith(".zip"):
            return _zip(source, any_archive)
        if name.is_tar:
            return _tar(source, any_archive)
    return by_lines or _document_or_last_resort(source, text)


def _claimants(value: Any) -> list[Detector]:
    return [detector for detector in registry.KINDS.values() if detector.signs.json(value)]


def _json_lines(source: Source, text: bytes) -> Detector | Foreign | None:
    if not re.match(rb"\s*+[^\n]++\n\s*+\S", text):
        return None
    value = first_line_value(text)
    if detector := registry.first_detector(lambda detector: detector.signs.first_line(value)):
        return detector
    # A known document with something after it is damaged evidence, and must not be skipped as foreign.
    if value is ABSENT or _claimants(value):
        return None
    damaged = _damaged(value)
    if not damaged and (detector := _last_resort(source, text)):
        return detector
    if split_name(source.name).bare.endswith(".jsonl"):
        return damaged or _near_miss(value) or Foreign("JSON lines, but of no kind that auditctl knows")
    return None


def _last_resort(source: Source, text: bytes) -> Detector | None:
    return registry.first_detector(lambda detector: detector.signs.last_resort(source, text))


def _document_or_last_resort(source: Source, text: bytes) -> Detector | Foreign:
    try:
        found = _document(source)
    except Unreadable:
        first = first_line_value(text)
        if not _claimants(first) and not _damaged(first) and (detector := _last_resort(source, text)):
            return detector
        raise
    is_unknown = isinstance(found, Foreign) and not found.is_damaged
    return (is_unknown and _last_resort(source, text)) or found


def _document(source: Source) -> Detector | Foreign:
    try:
        value = source.json().value
    except Unreadable as refusal:
        if refusal.rule is rules.SYNTAX and _is_foreign_with_comments(source):
            raise Unparsed(refusal) from None
        raise
    claimants = _claimants(value)
    if len(claimants) > 1:
        raise Unreadable(rules.AMBIGUOUS_KIND, f"it could be a {' or a '.join(one.name for one in claimants)}")
    if claimants:
        return claimants[0]
    if (dig_text(value, "schema") or "").startswith("auditctl."):
        return Foreign("auditctl's own output, not evidence", "Give a report to `merge`, a checkpoint to --checkpoint.")
    if is_seal(value):
        return A_SEAL
    return _near_miss(value) or _damaged(value) or Foreign("JSON, but of no kind that auditctl knows")


def _near_miss(value: Any) -> Foreign | None:
    return next(filter(None, (detector.signs.near_miss(value) for detector in registry.KINDS.values())), None)


def is_seal(value: Any) -> bool:
    """Whether a JSON value is a seal's bundle, envelope or statement."""
    return (
        bool(dig(value, "dsseEnvelope") or dig(value, "payloadType")) or dig(value, "predicateType") == SEAL_PREDICATE
    )


def _damaged(value: Any) -> Foreign | None:
    detector = registry.first_detector(lambda detector: detector.traces.are_in(value))
    if detector is None:
        return None
    description = f"it has the members of a {detector.name}, but what identifies one is missing or spoilt"
    return Foreign(
        description, "Treat it as edited or damaged, and get the original.", is_damaged=True, kind=detector.name
    )


def _is_foreign_with_comments(source: Source) -> bool:
    head = source.head()
    if len(head) == limits.HEAD_BYTES:
        return False
    value = parse_commented(to_utf8(head, "replace")[0])
    return value is not ABSENT and not _claimants(value) and not _damaged(value)


def shows_a_kind(source: Source) -> bool:
    """Whether a file that cannot be parsed has a name, a label or members that only evidence has."""
    if registry.named_by(source):
        return True
    text = to_utf8(source.survey(limits.HEAD_BYTES, limits.HEAD_BYTES)[1], "replace")[0].decode("latin-1")
    members = set(re.findall(r'"(\w{1,40})\\?"\s*+:', text))
    for detector in registry.KINDS.values():
        if any(map(members.issuperset, detector.traces.members)) or any(
            f'"{label}' in text for label in detector.traces.labels
        ):
            return True
    # An archive has its members' names in plain text.
    return any(map(registry.is_named_as_evidence, re.findall(r"(?<![\w./-])[\w./-]{20,}+", text)))


def _zip(source: Source, any_archive: bool) -> Detector | Unpacked | Foreign:
    from auditctl.evidence.archives import unpack_zip
    from auditctl.evidence.zips import Zip

    archive = Zip(source.read(limits.ARCHIVE_BYTES), limits.ARCHIVE_ENTRIES)
    names = {"/".join(step for step in entry.name.split("/") if step not in ("", ".")) for entry in archive.entries}
    if detector := registry.first_detector(lambda detector: detector.signs.zip(archive, names)):
        return detector
    names = {name.replace("\\", "/") for name in names}
    if foreign := _unless_a_project(names, "zip", any_archive):
        return foreign
    archive.require_no_gaps()
    return unpack_zip(source.path, archive)


def _tar(source: Source, any_archive: bool) -> Unpacked | Foreign:
    from auditctl.evidence.archives import unpack_tar

    unpacked = unpack_tar(source, keep=lambda name: not registry.is_private_key(name))
    return _unless_a_project(unpacked.plain_names(), "tar", any_archive) or unpacked


def holds_evidence(names: set[str]) -> bool:
    """Whether the names of an archive's members show that it holds evidence."""
    if any(map(registry.is_named_as_evidence, names)):
        return True
    return any(detector.signs.unpacked(names) for detector in registry.KINDS.values())


def _unless_a_project(names: set[str], noun: str, any_archive: bool) -> Foreign | None:
    """Say what an archive is, unless it is one to search like a directory."""
    if holds_evidence(names):
        return None
    if detector := registry.first_detector(lambda detector: detector.traces.archive(names)):
        description = f"a {noun} with part of a {detector.name}, but without what identifies one"
        return Foreign(
            description, "Ask for it again, exactly as it was exported.", is_damaged=True, kind=detector.name
        )
    searched = [split_name(name) for name in names if not is_sidecar(name)]
    if any(name.is_archive or (any_archive and name.is_searched) for name in searched):
        return None
    return Foreign(f"a {noun} that holds no evidence by its names", "Unpack it, and inspect the directory.")
