"""The twelve documents, and the lists of records in them."""

from __future__ import annotations

from typing import NamedTuple

from auditctl.validators.shapes import NOT_EMPTY, OBJECT, Array, Maybe, Omissible, Record, Scalar, Shape, record


class Listed(NamedTuple):
    """A list of records. `noun` is what a message calls one."""

    document: str
    noun: str
    most: int
    identity: str | None = None
    optional: bool = False


LISTS = {
    "messages": Listed("session.json", "message", 50_000, "message_id"),
    "groups": Listed("ledger.json", "group", 50_000, "group_id"),
    "execution_attempts": Listed("ledger.json", "attempt", 100_000, "attempt_id"),
    "cells": Listed("notebook.json", "cell", 25_000, "producing_cell_id"),
    "branches": Listed("snapshots.json", "branch", 512, "branch_id"),
    "checkpoints": Listed("snapshots.json", "checkpoint", 25_000, "checkpoint_id"),
    "checkpoint_states": Listed("snapshots.json", "state", 25_000, optional=True),
    "operations": Listed("snapshots.json", "operation", 25_000),
    "recovery_journal": Listed("snapshots.json", "recovery entry", 100_000),
    "artifacts": Listed("artifacts.json", "artifact", 10_000, "artifact_id"),
    "versions": Listed("artifacts.json", "version", 50_000, "version_id"),  # inside the artifacts
    "completion_deliveries": Listed("artifacts.json", "delivery", 50_000, "delivery_id", optional=True),
    "generations": Listed("environment.json", "generation", 25_000, "generation_id"),
    "artifact_environment_snapshots": Listed("environment.json", "environment snapshot", 50_000, "snapshot_id"),
    "edges": Listed("lineage.json", "edge", 100_000),
    "plans": Listed("plans.json", "plan", 5_000),
    "annotations": Listed("review.json", "annotation", 25_000),
    "activity_steps": Listed("review.json", "step", 25_000, optional=True),
    "memories": Listed("memory.json", "memory", 25_000),
    "project": Listed("permissions.json", "rule", 25_000),  # these two share their limit
    "conversation": Listed("permissions.json", "rule", 25_000),
    "states": Listed("capabilities.json", "state", 25_000),
}
IDENTITY = Scalar("a string of 1 to 512 characters", "type(x) is str and 0 < len(x) <= 512")

_ONE = Scalar("1", "x == 1")
_ITEMS = {"groups": record(events=Array(OBJECT)), "artifacts": record(versions=Array(OBJECT))}
_OTHER_MEMBERS: dict[str, dict[str, Shape]] = {
    "session.json": {"schema_version": _ONE, "source": record(project_id=NOT_EMPTY, root_frame_id=NOT_EMPTY)},
    "review.json": {"auto_mode": Maybe(record(schema_version=Omissible(_ONE)))},
}


def _document(name: str) -> Record:
    members = dict(_OTHER_MEMBERS.get(name, {}))
    for key, listed in LISTS.items():
        if listed.document == name and key != "versions":
            shape = Array(_ITEMS.get(key, OBJECT))
            members[key] = Omissible(shape) if listed.optional else shape
    return Record(members)


DOCUMENTS = {name: _document(name) for name in dict.fromkeys(listed.document for listed in LISTS.values())}
