"""Stage 3: the documents have their shapes, lengths and identities. They then make a Session."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from auditctl.kinds.package import rules
from auditctl.kinds.package.archive import Stored
from auditctl.kinds.package.members import Member, load_json, parse_member
from auditctl.kinds.shared.documents import note_mark
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.validators.pointers import Json, Path
from auditctl.validators.shapes import ABSENT, NOT_EMPTY, OBJECT, Array, Maybe, Omissible, Record, Scalar, Shape, record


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


class Session:
    """The twelve documents of a package, with an index of their records by id."""

    def __init__(
        self, documents: dict[str, Json], entries: dict[str, Stored], members: dict[str, Member], out: Findings
    ) -> None:
        self.documents, self.members, self.out = documents, members, out
        self._entries = entries
        source = documents["session.json"]["source"]
        self.root: str = source["root_frame_id"]
        self.active_branch: Any = source.get("active_branch_id") or self.root
        self.by_id: dict[str, dict[str, Json]] = {}

    def records(self, name: str) -> list[Json]:
        """Return the records of one of the lists in `LISTS`."""
        if name == "versions":
            return [version for artifact in self.records("artifacts") for version in artifact["versions"]]
        records: list[Json] = self.documents[LISTS[name].document].get(name, [])
        return records

    def placed(self, name: str) -> Iterator[tuple[Path, Json]]:
        """Each record with its path. The path's first step tells its document."""
        if name != "versions":
            yield from (((name, index), item) for index, item in enumerate(self.records(name)))
            return
        for at, artifact in self.placed("artifacts"):
            yield from (((*at, name, index), version) for index, version in enumerate(artifact[name]))

    def find(self, name: str, identity: Any) -> Json | None:
        """Return the record of a list that has this id, if there is one."""
        return self.by_id[name].get(identity) if type(identity) is str else None

    def other(self, member: str) -> Json:
        """A member that is not one of the documents. It is empty if it is missing or is no JSON object."""
        return load_json(self._entries.get(member)).value or {}

    def add(self, rule: Rule, message: str, at: Path, subject: str | None = None, turn: int | None = None) -> None:
        """Report a finding at a path that starts with the name of a list."""
        self.out.about_turn(turn).add(rule, message, at, member=LISTS[str(at[0])].document, subject=subject)


def read_session(
    entries: dict[str, Stored], members: dict[str, Member], contents: dict[str, bytes], out: Findings
) -> Session | None:
    """Parse and index the documents, taking each out of `contents`. Return None if any of them is malformed."""
    for name, member in members.items():
        if member.credential and name != "manifest.json":
            out.add(rules.SECRET, f"it holds what looks like {member.credential}", member=name)
    documents = {}
    # The largest first: reading one takes several times its size, and then nothing else has been parsed yet.
    for name in sorted(DOCUMENTS, key=lambda name: -members[name].size):
        shape, loaded, inside = DOCUMENTS[name], parse_member(contents.pop(name)), out.within(member=name)
        note_mark(loaded.mark, rules.ENCODING, inside)
        if loaded.problem:
            inside.add(rules.DOCUMENT, loaded.problem)
        elif inside.add_faults(rules.DOCUMENT, shape.faults(loaded.value)):
            documents[name] = loaded.value
    if "session.json" not in documents:
        return None
    session, before = Session(documents, entries, members, out), out.errors
    for name, listed in LISTS.items():
        if listed.document in documents and _within_bounds(session, name) and listed.identity:
            _index(session, name, listed.identity)
    return session if len(documents) == len(DOCUMENTS) and out.errors == before else None


def _within_bounds(session: Session, name: str) -> bool:
    if name == "project":
        return True  # permission rules have one limit for both their lists, which is checked with the second
    together = ("project", name) if name == "conversation" else (name,)
    number, most = sum(len(session.records(part)) for part in together), LISTS[name].most
    if number > most:
        message = f"there are {number:,} records in {' and '.join(together)}; the limit is {most:,}"
        session.add(rules.BOUNDS, message, ("artifacts" if name == "versions" else name,))
    return number <= most


def _index(session: Session, name: str, key: str) -> None:
    known = session.by_id[name] = {}
    for at, item in session.placed(name):
        identity = item.get(key, ABSENT)
        if not IDENTITY.holds(identity):
            session.add(rules.IDENTITY, next(IDENTITY.faults(identity, (key,))).message, (*at, key))
        elif known.setdefault(identity, item) is not item:
            session.add(rules.IDENTITY, f"an earlier {LISTS[name].noun} has this {key} too", (*at, key))
