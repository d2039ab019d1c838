"""Stage 4: artifacts, workspace files and deliveries have the bytes that their records name."""

from collections.abc import Iterator
from typing import Any

from auditctl.kinds.package import rules
from auditctl.kinds.package.archive import folded, safe_path
from auditctl.kinds.package.session import Session
from auditctl.validators.canonical import NotCanonical
from auditctl.validators.digests import mismatch, python_digest, sha256_hex
from auditctl.validators.pointers import Json, Path, dig, dig_objects, dig_text


def _stored_wrongly(session: Session, folder: str, digest: Any, size: Any) -> str | None:
    member = session.members.get(f"{folder}/{digest}") if type(digest) is str else None
    if member is None:
        return f"its content is not in {folder}/"
    if member.sha256 != digest:
        return f"its content in {folder}/ does not have the digest that it is named by"
    return None if size == member.size else f"its content has {member.size:,} bytes, and another size is recorded"


def _digest_differs(name: str, value: Any, recorded: Any) -> str | None:
    try:
        return mismatch(name, python_digest(value), recorded)
    except NotCanonical:
        return f"{name}: the content has a value that canonical JSON cannot spell"


def check_artifacts(session: Session) -> None:
    """Report each artifact whose name, versions or stored bytes are wrong."""
    names: set[str] = set()
    for at, artifact in session.placed("artifacts"):
        name = dig_text(artifact, "filename") or "."
        if name in (".", "..") or any(character in name for character in "/\\:"):
            session.add(rules.ARTIFACT, "its filename is missing, or is not a plain file name", (*at, "filename"))
        elif folded(name) in names:
            session.add(rules.NOT_IMPORTABLE, "its file name collides with an earlier artifact's", (*at, "filename"))
        names.add(folded(name))
        available = [version["version_id"] for version in artifact["versions"] if version.get("available")]
        if artifact.get("latest_version_id") not in available:
            message = "its latest version is not one of its available versions"
            session.add(rules.ARTIFACT, message, (*at, "latest_version_id"))
        for index, version in enumerate(artifact["versions"]):
            if problem := _version_problem(version, artifact, session):
                session.add(rules.ARTIFACT, problem, (*at, "versions", index))


def _version_problem(version: Json, artifact: Json, session: Session) -> str | None:
    if version.get("filename") != artifact.get("filename"):
        return "its filename is not its artifact's"
    if not version.get("available"):
        return None
    digest, size = version.get("snapshot_sha256"), version.get("size_bytes")
    if version.get("checksum") != digest:
        return "its checksum is not its snapshot_sha256"
    return _stored_wrongly(session, "artifact-data", digest, size if type(size) is int else None)


def check_workspace(session: Session) -> None:
    """Report each listing of the workspace, or file in one, that is missing or wrong."""
    workspace = dig(session.documents["snapshots.json"], "workspace")
    out = session.out.within("workspace", member="snapshots.json")
    trees = dig(workspace, "tree_map")
    if type(trees) is not dict:
        out.add(rules.WORKSPACE, "expected a workspace with an object tree_map", ())
        return
    if workspace.get("active_branch_id") != session.active_branch:
        out.add(rules.WORKSPACE, "it is not of the session's active branch", ("active_branch_id",))
    if dig_text(workspace, "active_source_tree_id") not in trees:
        out.add(rules.WORKSPACE, "the active tree is not in tree_map", ("active_source_tree_id",))
    checked = set()
    for key, tree_id in trees.items():
        member = f"workspace/trees/{tree_id}.json" if type(tree_id) is str else ""
        if member not in session.members:
            out.add(rules.WORKSPACE, "this tree is not in workspace/trees/", ("tree_map", key))
        elif member not in checked:
            checked.add(member)
            tree = session.other(member)
            for at, problem in _tree_problems(tree, tree_id, session):
                session.out.add(rules.WORKSPACE, problem, at, member=member)
            if any(entry.get("size") == 0 for entry in dig_objects(tree, "entries")):
                session.out.add(rules.NOT_IMPORTABLE, "the workspace has an empty file", ("entries",), member=member)


def _tree_problems(tree: Json, tree_id: str, session: Session) -> Iterator[tuple[Path, str]]:
    if tree.get("tree_id") != tree_id:
        yield (), "expected a JSON object whose tree_id is its file's name"
        return
    if wrong := _digest_differs("tree_id", {key: tree.get(key) for key in ("version", "entries", "skipped")}, tree_id):
        yield ("tree_id",), wrong
    entries, names = tree.get("entries"), set()
    if entries is not None and type(entries) is not list:
        yield ("entries",), "expected a list of files"
        return
    for index, entry in enumerate(entries or ()):
        path = safe_path(dig(entry, "path"))
        if path is None:
            yield ("entries", index), "its path is missing, or could lead out of the workspace"
            continue
        if folded(path) in names:
            yield ("entries", index, "path"), "its path collides with an earlier one"
        names.add(folded(path))
        if problem := _stored_wrongly(session, "workspace/blobs", entry.get("blob"), entry.get("size")):
            yield ("entries", index), problem


def check_deliveries(session: Session) -> None:
    """Report each delivered answer that differs from the message and artifacts that it was made of."""
    digests: dict[str, str | None] = {}  # by message, so that many deliveries of a long one cost no more than one
    for at, delivery in session.placed("completion_deliveries"):
        if message := session.find("messages", delivery.get("message_id")):
            if message["message_id"] not in digests:
                digests[message["message_id"]] = _text_digest(message.get("content"))
            digest = digests[message["message_id"]]
            if digest is None or digest != delivery.get("content_sha256"):
                session.add(rules.DELIVERY, "its message is not the text that was delivered", (*at, "content_sha256"))
        if wrong := _digest_differs("manifest_sha256", delivery.get("manifest"), delivery.get("manifest_sha256")):
            session.add(rules.DELIVERY, wrong, (*at, "manifest_sha256"))
        delivered = dig(delivery, "manifest", "artifacts")
        if type(delivered) is not list or not delivered:
            session.add(rules.DELIVERY, "its manifest lists no artifact", (*at, "manifest"))
            continue
        for index, item in enumerate(delivered):
            version = session.find("versions", dig(item, "version_id")) or {}
            if not version.get("available") or version.get("snapshot_sha256") != item.get("sha256"):
                problem = "it names no available version with this sha256"
                session.add(rules.DELIVERY, problem, (*at, "manifest", "artifacts", index))


def _text_digest(text: Any) -> str | None:
    try:
        return sha256_hex(text.encode()) if type(text) is str else None
    except UnicodeEncodeError:
        return None
