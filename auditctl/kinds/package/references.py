"""Stage 4: every reference names a record of this session, the branches form a tree, and their checkpoints chains."""

from collections import Counter
from typing import Any

from auditctl.kinds.package import rules
from auditctl.kinds.package.session import LISTS, Session
from auditctl.text.quoting import named
from auditctl.validators.pointers import Json, Path, dig, dig_text

# For each list, the fields that name a record of another. A field that ends in ! is required.
_REFERENCES = {
    "groups": {"branch_id!": "branches"},
    "generations": {"branch_id!": "branches"},
    "execution_attempts": {
        "group_id!": "groups",
        "producing_cell_id!": "cells",
        "replayed_from_cell_id": "cells",
        "generation_id": "generations",
    },
    "versions": {"producing_cell_id": "cells", "env_snapshot_id": "artifact_environment_snapshots"},
    "completion_deliveries": {"message_id!": "messages", "branch_id!": "branches"},
    "edges": {"input_version_id!": "versions", "output_version_id!": "versions", "producing_cell_id": "cells"},
    "plans": {"artifact_id": "artifacts"},
    "annotations": {"artifact_id!": "artifacts"},
    "branches": {"head_checkpoint_id": "checkpoints"},
    "checkpoints": {"branch_id!": "branches", "parent_checkpoint_id": "checkpoints"},
    "operations": {
        "branch_id!": "branches",
        "source_checkpoint_id": "checkpoints",
        "target_checkpoint_id": "checkpoints",
    },
    "recovery_journal": {
        "branch_id!": "branches",
        "source_generation_id": "generations",
        "candidate_generation_id": "generations",
    },
}
_OWNED = ("groups", "generations", "branches", "checkpoints", "operations", "recovery_journal")


def is_blank(reference: Any) -> bool:
    """Whether a reference is left out, which the exporter writes as null or as an empty string."""
    return reference is None or reference == ""


def check_references(session: Session) -> None:
    """Report each reference to a record that the package lacks, and each record of another session."""
    for key, branch in (("root_frame_id", session.root), ("active_branch_id", session.active_branch)):
        if not session.find("branches", branch):
            message = f"the package has no branch {named(branch)}"
            session.out.add(rules.REFERENCE, message, ("source", key), member="session.json")
    for at, record in session.placed("messages"):
        _require(session, "branches", record.get("branch_id", session.root), (*at, "branch_id"))
    for name, fields in _REFERENCES.items():
        for field, target in fields.items():
            key = field.removesuffix("!")
            for at, record in session.placed(name):
                if key != field or not is_blank(record.get(key)):
                    _require(session, target, record.get(key), (*at, key))
    _check_checkpoints(session)
    for name in _OWNED:
        for at, record in session.placed(name):
            if record.get("root_frame_id") not in (None, session.root):
                message = f"this {LISTS[name].noun} is of the session {named(record['root_frame_id'])}"
                session.add(rules.FOREIGN_RECORD, f"{message}, not of {named(session.root)}", (*at, "root_frame_id"))


def _require(session: Session, target: str, reference: Any, at: Path) -> None:
    if session.find(target, reference) is None:
        noun = LISTS[target].noun
        message = f"it names no {noun}" if is_blank(reference) else f"the package has no {noun} {named(reference)}"
        session.add(rules.REFERENCE, message, at)


def _check_checkpoints(session: Session) -> None:
    trees = dig(session.documents["snapshots.json"], "workspace", "tree_map")
    for at, checkpoint in session.placed("checkpoints"):
        tree, versions = checkpoint.get("workspace_tree_id"), checkpoint.get("artifact_versions")
        if not is_blank(tree) and not (type(tree) is str and type(trees) is dict and tree in trees):
            session.add(rules.REFERENCE, f"the workspace has no tree {named(tree)}", (*at, "workspace_tree_id"))
        if type(versions) is list:
            for index, version in enumerate(versions):
                _require(session, "versions", version, (*at, "artifact_versions", index))
        elif not is_blank(versions):
            session.add(rules.REFERENCE, "expected a list of versions", (*at, "artifact_versions"))


def check_cursors(session: Session, cursors: set[int]) -> None:
    """Report each checkpoint that remembers an Auto Mode event which is not among `cursors`."""
    for at, checkpoint in session.placed("checkpoints"):
        cursor = checkpoint.get("auto_event_cursor")
        if cursor not in (None, 0) and not (isinstance(cursor, int | float) and cursor in cursors):
            message = "the Auto Mode history has no event with this checkpoint's cursor"
            session.add(rules.AUTO_CURSOR, message, (*at, "auto_event_cursor"))


def check_branches(session: Session) -> None:
    """Report each branch that is misplaced in the tree, or whose checkpoints do not form a chain."""
    owned = Counter(dig_text(checkpoint, "branch_id") for checkpoint in session.records("checkpoints"))
    for at, branch in session.placed("branches"):
        if problem := _misplaced(branch, session) or _broken_chain(branch, owned[branch["branch_id"]], session):
            session.add(rules.BRANCH_GRAPH, problem, at)


def _misplaced(branch: Json, session: Session) -> str | None:
    parent, base = branch.get("parent_branch_id"), branch.get("base_checkpoint_id")
    if branch["branch_id"] == session.root:
        return None if is_blank(parent) and is_blank(base) else "the root branch has a parent or a base checkpoint"
    if is_blank(parent) or is_blank(base) or is_blank(branch.get("head_checkpoint_id")):
        return "a branch other than the root needs a parent, a base checkpoint and a head checkpoint"
    if (session.find("checkpoints", base) or {}).get("branch_id") != parent:
        return "its base is not a checkpoint of its parent"
    for _ in session.records("branches"):
        if parent == session.root:
            return None
        parent = (session.find("branches", parent) or {}).get("parent_branch_id")
    return "its parents do not lead to the root branch"


def _broken_chain(branch: Json, owned: int, session: Session) -> str | None:
    """So many steps through its own checkpoints can end at the base only if none was met twice."""
    base, current = branch.get("base_checkpoint_id"), branch.get("head_checkpoint_id")
    for _ in range(owned):
        checkpoint = session.find("checkpoints", current)
        if checkpoint is None or checkpoint.get("branch_id") != branch["branch_id"]:
            return "the way back from its head does not pass through all of its own checkpoints"
        current = checkpoint.get("parent_checkpoint_id")
    arrived = is_blank(current) if is_blank(base) else current == base
    return None if arrived else "the way back from its head does not end at its base"
