"""Stage 3: the documents have their shapes, lengths and identities. They then make a Session."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from auditctl.kinds.package import rules
from auditctl.kinds.package.archive import Stored
from auditctl.kinds.package.members import Member, load_json
from auditctl.kinds.package.shape import DOCUMENTS, IDENTITY, LISTS
from auditctl.kinds.shared.documents import note_mark
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.validators.pointers import Json, Path
from auditctl.validators.shapes import ABSENT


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
            yield from (((name, index), record) for index, record in enumerate(self.records(name)))
            return
        for at, artifact in self.placed("artifacts"):
            yield from (((*at, name, index), version) for index, version in enumerate(artifact[name]))

    def find(self, name: str, identity: Any) -> Json | None:
        """Return the record of a list that has this id, if there is one."""
        return self.by_id[name].get(identity) if type(identity) is str else None

    def other(self, member: str) -> Json:
        """A member that is not one of the documents. It is empty if it is missing or is no JSON object."""
        return load_json(self._entries.get(member)).value or {}

    def add(self, rule: Rule, message: str, at: Path, subject: str | None = None) -> None:
        """Report a finding at a path that starts with the name of a list."""
        self.out.add(rule, message, at, member=LISTS[str(at[0])].document, subject=subject)


def read_session(entries: dict[str, Stored], members: dict[str, Member], out: Findings) -> Session | None:
    """Parse and index the documents. Return None if any of them is malformed."""
    for name, member in members.items():
        if member.credential and name != "manifest.json":
            out.add(rules.SECRET, f"it holds what looks like {member.credential}", member=name)
    documents = {}
    # The largest first: reading one takes several times its size, and then nothing else is held yet.
    for name in sorted(DOCUMENTS, key=lambda name: -members[name].size):
        shape, loaded, inside = DOCUMENTS[name], load_json(entries[name]), out.within(member=name)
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
    for at, record in session.placed(name):
        identity = record.get(key, ABSENT)
        if not IDENTITY.holds(identity):
            session.add(rules.IDENTITY, next(IDENTITY.faults(identity, (key,))).message, (*at, key))
        elif known.setdefault(identity, record) is not record:
            session.add(rules.IDENTITY, f"an earlier {LISTS[name].noun} has this {key} too", (*at, key))
