"""Stage 2, inside a package: what the history names outside itself is in that package."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import NamedTuple

from auditctl.kinds.projection import rules
from auditctl.kinds.projection.history import History
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Json, Path

_GROUP_SCOPE = ("root_frame_id", "branch_id", "turn_id")


class Surroundings(NamedTuple):
    """The ids of everything in a package that its history may refer to."""

    root: str
    branches: Container[str]
    turns: Container[str]
    artifacts: Container[str]
    versions: Container[str]
    cells: Container[str]
    groups: Mapping[str, Json]


def check_closure(history: History, around: Surroundings) -> None:
    """Report each reference from the history to something that its package does not have."""
    targets: dict[str, tuple[str, Container[str]]] = {
        "root_frame_id": ("session", {around.root}),
        "branch_id": ("branch", around.branches),
        "turn_id": ("turn", around.turns),
        "cell_ids": ("cell", around.cells),
        **dict.fromkeys(("artifact_ids", "candidate_artifact_ids"), ("artifact", around.artifacts)),
        **{f"{kind}version_ids": ("version", around.versions) for kind in ("", "candidate_", "before_", "after_")},
        **dict.fromkeys(("execution_group_ids", "action_group_id"), ("action group", around.groups)),
    }

    def check(fields: Json, at: Path) -> None:
        for key in filter(targets.__contains__, fields):
            noun, known = targets[key]
            for identity in (fields[key],) if type(fields[key]) is str else fields[key]:
                if identity not in known:
                    history.fault(rules.EXTERNAL_REFERENCE, f"the package has no {noun} {quote(identity)}", (*at, key))

    for name in history.lists:
        for index, record in history.judged(name):
            check(record, (name, index))
            if name == "events":
                check(record["payload"], (name, index, "payload"))
                if group := record["payload"].get("action_group_id"):
                    _check_group(record, around.groups.get(group), (name, index, "payload", "action_group_id"), history)
            for group in record.get("execution_group_ids", ()):
                _check_group(record, around.groups.get(group), (name, index, "execution_group_ids"), history)


def _check_group(record: Json, group: Json | None, at: Path, history: History) -> None:
    if group and (other := [key for key in _GROUP_SCOPE if group.get(key) != record[key]]):
        message = f"the action group {quote(group['group_id'])} has another {other[0]} than this repair"
        history.fault(rules.EXTERNAL_REFERENCE, message, at)
