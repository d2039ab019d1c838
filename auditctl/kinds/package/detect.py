"""Recognises Session packages, zipped or unpacked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from auditctl.evidence import limits
from auditctl.evidence.jsontext import parse_json
from auditctl.evidence.source import Form, Source
from auditctl.kinds.detector import Detector, FileRules, Foreign, Signs, Traces
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.report import Result
from auditctl.validators.pointers import dig_text

if TYPE_CHECKING:
    from auditctl.evidence.zips import Zip

PACKAGE_FORMAT = "openai4s.session"
MANIFEST = "manifest.json"
_MANIFEST_BYTES = 8 * limits.MIB  # far more than the rows of the most members that a package may have
# With both of these it is a package, even if its manifest is gone.
_DOCUMENTS = frozenset(("session.json", "ledger.json"))


def _is_manifest(value: Any) -> bool:
    return dig_text(value, "format") == PACKAGE_FORMAT


def _claims_directory(entries: Mapping[str, Source]) -> bool:
    if entries.keys() >= _DOCUMENTS:
        return True
    manifest = entries.get(MANIFEST)
    if manifest is None or manifest.form is not Form.FILE:
        return False
    try:
        return _is_manifest(manifest.json(_MANIFEST_BYTES).value)
    except (Unreadable, MemoryError):
        return False  # the search meets the file again, and reports it
    finally:
        manifest.release()


def _claims_zip(archive: Zip, names: set[str]) -> bool:
    from auditctl.evidence.zips import Damaged

    if names >= _DOCUMENTS:
        return True
    if MANIFEST not in names:
        return False
    entry = next(entry for entry in archive.entries if entry.name.strip("./") == MANIFEST)
    if entry.size > limits.FILE_BYTES:
        raise Unreadable(general.LIMIT, "the zip's manifest.json is larger than the limit of 64 MiB")
    try:
        return _is_manifest(parse_json(archive.inflate(entry)).value)
    except (Damaged, Unreadable):
        return False


def _is_unpacked_in(names: set[str]) -> bool:
    folders = (name.removesuffix("session.json") for name in names if name.rpartition("/")[2] == "session.json")
    return any(folder + "ledger.json" in names for folder in folders)


def _resembles_archive(names: set[str]) -> bool:
    return any(name.count("/") < 2 and name.rpartition("/")[2] == "session.json" for name in names)


def _near_miss(value: Any) -> Foreign | None:
    if _is_manifest(value):
        return Foreign("a Session package's manifest", "Inspect the whole package: the zip, or its directory.")
    return None


def _reads_member(member: str) -> bool:
    return True


def _reply_if_unreadable(result: Result) -> list[tuple[str, list[str]]] | None:
    is_a_zip = result.kind is None and result.path.lower().endswith(".zip")
    is_our_fault = result.has(general.MISSING.code, general.ACCESS.code, general.INTERNAL.code)
    if is_our_fault or result.has(general.UNEXPECTED_KIND.code) or not (is_a_zip or result.kind == "package"):
        return None
    happened = "The file is damaged or incomplete, so we could not read it. A transfer may have cut it short."
    to_try = "Export the session again, and check that the download finishes."
    if result.has(general.UNKNOWN_KIND.code, general.NOTHING.code):
        happened = "The file is not the export of a session, so it does not show us what went wrong."
    elif result.has(general.LIMIT.code):
        happened = "The file is larger than the limits within which we can read a package."
        to_try = "Make the problem happen again in a new, short session, and export that one."
    to_send = "A new export, exactly as it is downloaded: not unpacked, edited, encrypted or zipped again."
    return [("What happened", [happened]), ("What to try", [to_try]), ("What to send next", [to_send])]


PACKAGE = Detector(
    name="package",
    producer="OpenAI4S",
    implementation="auditctl.kinds.package.kind:PackageKind",
    facts_type="auditctl.kinds.package.schema:AnyFacts",
    signs=Signs(directory=_claims_directory, zip=_claims_zip, unpacked=_is_unpacked_in, near_miss=_near_miss),
    traces=Traces(labels=(PACKAGE_FORMAT,), archive=_resembles_archive),
    files=FileRules(reads_member=_reads_member, guards_member=_reads_member),
    policy_of="projection",
    reply_if_unreadable=_reply_if_unreadable,
)
