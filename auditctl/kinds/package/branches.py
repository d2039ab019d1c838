"""Stage 4: the branches form a tree, and each one's checkpoints a chain from its head to its base."""

from __future__ import annotations

from collections import Counter

from auditctl.kinds.package import rules
from auditctl.kinds.package.references import is_blank
from auditctl.kinds.package.session import Session
from auditctl.validators.pointers import Json, dig_text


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
