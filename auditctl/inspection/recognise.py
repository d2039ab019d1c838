"""Tells what a file is: by a journal's name, an archive's signature, a journal's content, then the JSON kinds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.config.trust.material import PRIVATE_KEY_FILE
from auditctl.evidence import limits
from auditctl.evidence.jsontext import parse_json
from auditctl.evidence.source import Source
from auditctl.evidence.text import to_utf8
from auditctl.kinds import marks
from auditctl.kinds.registry import KINDS, Kind
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.validators.pointers import dig, dig_text
from auditctl.validators.shapes import ABSENT

if TYPE_CHECKING:
    from auditctl.evidence.archives import Unpacked
    from auditctl.evidence.zips import Zip


class Foreign(NamedTuple):
    """Readable, and of no known kind."""

    description: str
    advice: str = ""


def recognise(source: Source) -> Kind | Unpacked | Foreign:
    """Raises Unreadable for what cannot be parsed, since that may be damaged evidence."""
    name = source.name.lower()
    if name == PRIVATE_KEY_FILE:
        return Foreign("this is the project's private key, and it was not opened", "Keep it secret.")
    if marks.journal_name(source):
        return KINDS["journal"]
    head = source.head()
    text = to_utf8(head, "replace")[0]
    if not text.strip():
        if len(head) < limits.HEAD_BYTES:
            raise Unreadable(rules.EMPTY, "the file holds only white space" if text else "the file is empty")
    elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip(source)
    elif head[257:265].startswith((b"ustar\0", b"ustar  \0")):
        return _tar(source)
    elif marks.has_journal_content(text):
        return KINDS["journal"]
    elif not text.lstrip().startswith((b"{", b"[", b"<")) and name.removesuffix(".gz").endswith(
        (".zip", ".tar", ".tgz")
    ):
        return _zip(source) if name.removesuffix(".gz").endswith(".zip") else _tar(source)
    return _json_lines(name, text) or _json(source)


def _claimants(value: Any) -> list[Kind]:
    return [kind for kind in KINDS.values() if kind.claims and kind.claims(value)]


def _json_lines(name: str, text: bytes) -> Kind | Foreign | None:
    if b"\n" not in text.strip():
        return None
    value = marks.first_line_value(text)
    if marks.portfolio_form(value) == "retention-log":
        return KINDS["portfolio"]
    # A known document with something after it is damaged evidence, and must not be skipped as foreign.
    if value is not ABSENT and name.endswith((".jsonl", ".jsonl.gz")) and not _claimants(value):
        return Foreign("JSON lines, but neither a journal nor a retention log")
    return None


def _json(source: Source) -> Kind | Foreign:
    value = source.json().value
    kinds = _claimants(value)
    if len(kinds) > 1:
        raise Unreadable(rules.AMBIGUOUS_KIND, f"it could be a {' or a '.join(kind.name for kind in kinds)}")
    return kinds[0] if kinds else _near_miss(value)


def _near_miss(value: Any) -> Foreign:
    """Names the files that people commonly give in place of evidence."""
    if (dig_text(value, "schema") or "").startswith("auditctl."):
        return Foreign("auditctl's own output, not evidence", "Give a report to `merge`, a checkpoint to --checkpoint.")
    if marks.is_capsule(dig(value, "capsule")):
        return Foreign("an import request that wraps a capsule", "Inspect the value of its member 'capsule'.")
    if dig_text(value, "capsule_id") and dig_text(value, "path"):
        return Foreign("the output of `cce-engine migrate prepare`", "Inspect the file that its member 'path' names.")
    if (dig_text(value, "schema_version") or "").startswith("cce.resume."):
        return Foreign("a bare resume packet", "Export a capsule with `cce-engine migrate prepare`.")
    if dig(value, "format") == marks.PACKAGE_FORMAT:
        return Foreign("a Session package's manifest", "Inspect the whole package: the zip, or its directory.")
    if marks.security_schema(value) in ("portfolio-ledger", "portfolio-backend-marker"):
        return Foreign("one part of a portfolio backend", "Inspect the directory that holds it.")
    return Foreign("JSON, but of no kind that auditctl knows")


def _zip(source: Source) -> Kind | Unpacked | Foreign:
    from auditctl.evidence.archives import unpack_zip
    from auditctl.evidence.zips import Zip

    archive = Zip(source.read(limits.ARCHIVE_BYTES), limits.ARCHIVE_ENTRIES)
    names = {"/".join(step for step in entry.name.split("/") if step not in ("", ".")) for entry in archive.entries}
    if {"session.json", "ledger.json"} <= names or ("manifest.json" in names and _has_package_manifest(archive)):
        return KINDS["package"]
    if any(marks.is_journal_path(name.replace("\\", "/")) for name in names):
        return unpack_zip(source.path, archive)
    if any(name.endswith("/session.json") for name in names):
        return Foreign("a zip of a folder that may be a Session package", "Unzip it, and inspect the directory.")
    return Foreign("a zip, but neither a Session package nor a project with journals")


def _has_package_manifest(archive: Zip) -> bool:
    from auditctl.evidence.zips import Damaged

    entry = next(entry for entry in archive.entries if entry.name.strip("./") == "manifest.json")
    if entry.size > limits.FILE_BYTES:
        raise Unreadable(rules.LIMIT, "the zip's manifest.json is larger than the limit of 64 MiB")
    try:
        return bool(dig(parse_json(archive.inflate(entry)).value, "format") == marks.PACKAGE_FORMAT)
    except (Damaged, Unreadable):
        return False


def _tar(source: Source) -> Unpacked | Foreign:
    from auditctl.evidence.archives import unpack_tar

    unpacked = unpack_tar(source, keep=lambda name: not is_private_key(name))
    if any(map(marks.is_journal_path, unpacked.names)):
        return unpacked
    return Foreign("a tar, but it holds no file with a journal's name", "Unpack it, and inspect the directory.")


def is_private_key(path: str) -> bool:
    return path.lower().rpartition("/")[2] == PRIVATE_KEY_FILE
