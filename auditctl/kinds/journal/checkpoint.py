"""A checkpoint: how long each journal was, and its head, when it was last seen."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from auditctl.evidence import limits
from auditctl.evidence.disk import read_setting
from auditctl.evidence.jsontext import parse_json
from auditctl.model.errors import Unreadable, UsageError
from auditctl.model.report import Result
from auditctl.validators.digests import sha256_hex
from auditctl.validators.shapes import HEX_256, UUID, Array, Nullable, OneOf, integer, record

SCHEMA = "auditctl.checkpoint.v1"
_ENTRY = record(agent_id=UUID, run_id=Nullable(UUID), records=integer(0), head=Nullable(HEX_256))
_DOCUMENT = record(schema=OneOf(SCHEMA), journals=Array(_ENTRY))

Identity = tuple[str, str | None]


class Entry(NamedTuple):
    """A journal of version 1 has no run, and an empty one has no head."""

    agent_id: str
    run_id: str | None
    records: int
    head: str | None


class Checkpoint(NamedTuple):
    path: str
    sha256: str
    entries: Mapping[Identity, list[Entry]]

    def unmatched(self, results: Iterable[Result]) -> list[Entry]:
        seen = {(entry.agent_id, entry.run_id) for entry in entries_of(results)}
        return [entry for identity, entries in self.entries.items() if identity not in seen for entry in entries]


def entries_of(results: Iterable[Result]) -> list[Entry]:
    facts = (result.facts for result in results if result.kind == "journal")
    return [Entry(*map(known.__getitem__, Entry._fields)) for known in facts if _ENTRY.holds(known)]


def document(entries: Iterable[Entry]) -> dict[str, Any]:
    ordered = sorted(set(entries), key=lambda entry: (entry.agent_id, entry.run_id or "", entry.records, entry.head))
    return {"schema": SCHEMA, "journals": [entry._asdict() for entry in ordered]}


def load_checkpoint(path: str) -> Checkpoint:
    data = read_setting(path, "the checkpoint", limits.FILE_BYTES)
    try:
        parsed = parse_json(data).strict()
    except Unreadable as error:
        raise UsageError(f"the checkpoint {path} cannot be read: {error.message}") from None
    problem = next((fault.message for fault in _DOCUMENT.faults(parsed.value)), None)
    if problem or any(True for _ in parsed.duplicates()):
        raise UsageError(
            f"{path} is not a checkpoint from `auditctl journal checkpoint`: {problem or 'a repeated name'}"
        )
    entries: dict[Identity, list[Entry]] = {}
    for item in parsed.value["journals"]:
        entry = Entry(*map(item.__getitem__, Entry._fields))
        if (entry.records == 0) != (entry.head is None):
            raise UsageError(f"the checkpoint {path} has an entry whose records and head contradict each other")
        entries.setdefault((entry.agent_id, entry.run_id), []).append(entry)
    return Checkpoint(path, sha256_hex(data), entries)
