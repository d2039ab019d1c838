"""Tells what a file is: by its name, then by an archive's signature, then by its first lines, then as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from auditctl.evidence import limits
from auditctl.evidence.jsontext import first_line_value
from auditctl.evidence.source import Source
from auditctl.evidence.text import to_utf8
from auditctl.kinds import registry
from auditctl.kinds.base import Detector, Foreign
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.validators.pointers import dig_text
from auditctl.validators.shapes import ABSENT

if TYPE_CHECKING:
    from auditctl.evidence.archives import Unpacked


def recognise(source: Source) -> Detector | Unpacked | Foreign:
    """Return the file's kind, the archive that it is, or what else it is.

    A file that cannot be parsed raises Unreadable, because it may be damaged evidence.
    """
    name = source.name.lower().removesuffix(".gz")
    if registry.is_private_key(source.name):
        return Foreign("this is the project's private key, and it was not opened", "Keep it secret.")
    if detector := registry.named_by(source):
        return detector
    head = source.head()
    text = to_utf8(head, "replace")[0]
    if not text.strip():
        if len(head) < limits.HEAD_BYTES:
            raise Unreadable(rules.EMPTY, "the file holds only white space" if text else "the file is empty")
        return _document(source)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip(source)
    if head[257:265].startswith((b"ustar\0", b"ustar  \0")):
        return _tar(source)
    if detector := registry.first_detector(lambda detector: detector.claims_text(text)):
        return detector
    if not text.lstrip().startswith((b"{", b"[", b"<")):
        # An archive that lost its signature gets the diagnosis of an archive, not that of a JSON file.
        if name.endswith(".zip"):
            return _zip(source)
        if name.endswith((".tar", ".tgz")):
            return _tar(source)
    return _json_lines(name, text) or _document(source)


def _claimants(value: Any) -> list[Detector]:
    return [detector for detector in registry.KINDS.values() if detector.claims_json(value)]


def _json_lines(name: str, text: bytes) -> Detector | Foreign | None:
    if b"\n" not in text.strip():
        return None
    value = first_line_value(text)
    if detector := registry.first_detector(lambda detector: detector.claims_first_line(value)):
        return detector
    # A known document with something after it is damaged evidence, and must not be skipped as foreign.
    if value is not ABSENT and name.endswith(".jsonl") and not _claimants(value):
        return Foreign("JSON lines, but of no kind that auditctl knows")
    return None


def _document(source: Source) -> Detector | Foreign:
    value = source.json().value
    claimants = _claimants(value)
    if len(claimants) > 1:
        raise Unreadable(rules.AMBIGUOUS_KIND, f"it could be a {' or a '.join(one.name for one in claimants)}")
    if claimants:
        return claimants[0]
    if (dig_text(value, "schema") or "").startswith("auditctl."):
        return Foreign("auditctl's own output, not evidence", "Give a report to `merge`, a checkpoint to --checkpoint.")
    for detector in registry.KINDS.values():
        if near_miss := detector.near_miss(value):
            return near_miss
    return Foreign("JSON, but of no kind that auditctl knows")


def _zip(source: Source) -> Detector | Unpacked | Foreign:
    from auditctl.evidence.archives import unpack_zip
    from auditctl.evidence.zips import Zip

    archive = Zip(source.read(limits.ARCHIVE_BYTES), limits.ARCHIVE_ENTRIES)
    names = {"/".join(step for step in entry.name.split("/") if step not in ("", ".")) for entry in archive.entries}
    if detector := registry.first_detector(lambda detector: detector.claims_zip(archive, names)):
        return detector
    if any(_is_named_as_evidence(name.replace("\\", "/")) for name in names):
        return unpack_zip(source.path, archive)
    return Foreign("a zip that holds no evidence by its names", "Unzip it, and inspect the directory.")


def _tar(source: Source) -> Unpacked | Foreign:
    from auditctl.evidence.archives import unpack_tar

    unpacked = unpack_tar(source, keep=lambda name: not registry.is_private_key(name))
    if any(map(_is_named_as_evidence, unpacked.names)):
        return unpacked
    return Foreign("a tar that holds no evidence by its names", "Unpack it, and inspect the directory.")


def _is_named_as_evidence(path: str) -> bool:
    folder, _, name = path.lower().rpartition("/")
    return any(one.claims_name(name, lambda: folder.rpartition("/")[2]) for one in registry.KINDS.values())
