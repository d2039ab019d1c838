"""Stage 2: the manifest lists exactly the members, with their sizes and digests."""

from auditctl.kinds.package import rules
from auditctl.kinds.package.archive import safe_path
from auditctl.kinds.package.detect import MANIFEST, PACKAGE_FORMAT
from auditctl.kinds.package.members import Loaded, Member
from auditctl.kinds.package.session import DOCUMENTS
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators.canonical import NotCanonical
from auditctl.validators.digests import mismatch, python_digest
from auditctl.validators.pointers import Json, dig_objects
from auditctl.validators.shapes import Array, record, text_that

_SEALED = ("format", "schema_version", "files")
_SHAPE = record(files=Array(record(path=text_that("a relative path that stays inside the package", safe_path))))


def require_version(manifest: Json) -> None:
    """Raise Unreadable unless the manifest is of the one format and version that is known."""
    for key, expected in (("format", PACKAGE_FORMAT), ("schema_version", 1)):
        if manifest.get(key) != expected:
            message = f"expected the {key} {quote(expected)}, found {quote(manifest.get(key))}"
            raise Unreadable(rules.UNSUPPORTED_VERSION, message, member=MANIFEST)


def listed_paths(manifest: Loaded) -> set[str | None]:
    """Return the normalised paths that the manifest lists, however damaged it is."""
    return {safe_path(row.get("path")) for row in dig_objects(manifest.value, "files")}


def check_manifest(manifest: Loaded, members: dict[str, Member], out: Findings) -> None:
    """Report a malformed manifest, and each member that is missing, changed or not listed."""
    inside = out.within(member=MANIFEST)
    if manifest.problem:
        inside.add(rules.MANIFEST, f"the manifest cannot be read: {manifest.problem}")
        return
    if not inside.add_faults(rules.MANIFEST, _SHAPE.faults(manifest.value)):
        return
    _check_seal(manifest.value, inside)
    listed = {MANIFEST}
    for index, row in enumerate(manifest.value["files"]):
        path = str(safe_path(row["path"]))
        if path in listed:
            message = "the manifest lists itself" if path == MANIFEST else f"{quote(path)} is listed twice"
            inside.add(rules.MANIFEST, message, ("files", index, "path"))
        elif path not in members:
            out.add(rules.MEMBER_MISSING, "the manifest lists it, but it is not in the package", member=path)
        else:
            _check_member(row, members[path], out.within(member=path))
        listed.add(path)
    for name in DOCUMENTS:
        if name not in listed:
            out.add(rules.MEMBER_MISSING, "every package has this document, but the manifest lacks it", member=name)
    for name in members:
        if name not in listed:
            out.add(rules.MEMBER_UNLISTED, "it is in the package, but the manifest does not list it", member=name)


def _check_seal(manifest: Json, out: Findings) -> None:
    try:
        sealed = python_digest({key: manifest[key] for key in _SEALED})
        wrong = mismatch("manifest_sha256", sealed, manifest.get("manifest_sha256"))
    except NotCanonical:
        wrong = "the list of files holds a value that canonical JSON cannot spell"
    if wrong:
        out.add(rules.MANIFEST_DIGEST, wrong, ("manifest_sha256",))
    if extra := [key for key in manifest if key not in (*_SEALED, "manifest_sha256")]:
        out.add(rules.MANIFEST_EXTRA, "the manifest has more than its four keys", (extra[0],))


def _check_member(row: Json, member: Member, out: Findings) -> None:
    if row.get("size") != member.size:
        out.add(rules.MEMBER_DIGEST, f"it has {member.size:,} bytes, but the manifest lists {quote(row.get('size'))}")
    elif wrong := mismatch("sha256", member.sha256, row.get("sha256")):
        out.add(rules.MEMBER_DIGEST, wrong)
