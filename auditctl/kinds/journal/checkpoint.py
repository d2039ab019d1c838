"""Checkpoints, which record each journal's length and last hash so that a later cut or deletion shows."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from auditctl.config.context import SettingsFile
from auditctl.evidence.jsontext import parse_json
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.identity import Identity
from auditctl.kinds.journal.read.records import line_hash
from auditctl.model.amendments import Amendments
from auditctl.model.errors import Unreadable, UsageError
from auditctl.model.findings import Findings
from auditctl.model.report import HeldTo, Result
from auditctl.text.wording import tally
from auditctl.validators.pointers import Json
from auditctl.validators.shapes import HEX_256, UUID, Array, Nullable, OneOf, integer, record

SCHEMA = "auditctl.checkpoint.v1"
_ENTRY = record(agent_id=UUID, run_id=Nullable(UUID), records=integer(0), head=Nullable(HEX_256))
_DOCUMENT = record(schema=OneOf(SCHEMA), journals=Array(_ENTRY))


class Entry(NamedTuple):
    """What a checkpoint saw of one journal. A journal of version 1 has no run id, and an empty one has no head."""

    agent_id: str
    run_id: str | None
    records: int
    head: str | None

    @property
    def identity(self) -> Identity:
        """Whose journal it is."""
        return Identity(self.agent_id, self.run_id)


def _entry(item: Json) -> Entry:
    return Entry(item["agent_id"], item["run_id"], item["records"], item["head"])


@lru_cache(maxsize=1)
def read_checkpoint(file: SettingsFile) -> Mapping[Identity, list[Entry]]:
    """Return a checkpoint's entries for each journal, or raise UsageError. Copies of a journal can differ in length."""
    try:
        parsed = parse_json(file.data).strict()
    except Unreadable as error:
        raise UsageError(f"the checkpoint {file.path} cannot be read: {error.message}") from None
    problem = next((fault.message for fault in _DOCUMENT.faults(parsed.value)), None)
    if problem is None and next(parsed.duplicates(), None) is not None:
        problem = "it has a repeated name"
    if problem:
        raise UsageError(f"{file.path} is not a checkpoint from `auditctl journal checkpoint`: {problem}")
    entries: dict[Identity, list[Entry]] = {}
    for entry in map(_entry, parsed.value["journals"]):
        if (entry.records == 0) != (entry.head is None):
            raise UsageError(f"the checkpoint {file.path} has an entry whose records and head contradict each other")
        entries.setdefault(entry.identity, []).append(entry)
    return entries


def check_rollback(file: SettingsFile, identity: Identity, lines: list[bytes], out: Findings) -> None:
    """Report if a journal's sound lines do not begin with those that the checkpoint saw."""
    for entry in read_checkpoint(file).get(identity, ()):
        if entry.records > len(lines):
            out.add(rules.ROLLBACK, f"the checkpoint saw {entry.records:,} records, and {len(lines):,} are left")
        elif entry.records and line_hash(lines[entry.records - 1]) != entry.head:
            out.add(rules.ROLLBACK, f"the first {entry.records:,} records are not those that the checkpoint saw")


def check_presence(file: SettingsFile, results: Sequence[Result], is_share: bool, out: Amendments) -> None:
    """Report each journal of the checkpoint that is not among the results, and say how the checkpoint held."""
    findings = out.on_file(file.path, file.sha256)
    known, seen = read_checkpoint(file), {entry.identity for entry in _entries_of(results)}
    outcome = f"{len(seen & known.keys()):,} of {len(known):,} present"
    changed = sum(result.has(rules.ROLLBACK.code) for result in results)
    if others := tally({"cut or rewritten": changed, "new": len(seen - known.keys())}):
        outcome += f", {others}"
    out.held_to.append(HeldTo("checkpoint", file.path, file.sha256, outcome + " in this share" * is_share))
    if is_share:
        findings.add(rules.DEFERRED, "whether every journal of the checkpoint is still there is left to `merge`")
        return
    for entry in _unmatched(file, results):
        name = entry.identity.file_name
        findings.add(rules.MISSING, f"the checkpoint lists {name} with {entry.records:,} records, and it was not found")


def _entries_of(results: Iterable[Result]) -> list[Entry]:
    return [_entry(result.facts) for result in results if result.kind == "journal" and _ENTRY.holds(result.facts)]


def _unmatched(file: SettingsFile, results: Iterable[Result]) -> list[Entry]:
    seen = {entry.identity for entry in _entries_of(results)}
    return [entry for identity, entries in read_checkpoint(file).items() if identity not in seen for entry in entries]


def next_entries(results: Sequence[Result], old: SettingsFile | None) -> tuple[list[Entry], list[Entry]]:
    """Return the entries of a new checkpoint, and those of the old one whose journals are missing.

    A missing journal stays in the new checkpoint, unless that finding was waived.
    """
    entries = _entries_of(results)
    if old is None:
        return entries, []
    missing = _unmatched(old, results)
    findings = [finding for result in results if result.sha256 == old.sha256 for finding in result.findings]
    return entries if all(finding.waived for finding in findings) else entries + missing, missing


def lost_entries(replaced: SettingsFile, entries: Iterable[Entry], held_to: SettingsFile | None) -> int:
    """Count the entries of a checkpoint that would no longer guard anything if these entries took its place."""
    new = set(entries)
    # If the journals were held to this very checkpoint, a longer journal is known to begin with what it saw.
    grown = {entry.identity for entry in new} if held_to and held_to.sha256 == replaced.sha256 else set()
    old = (entry for group in read_checkpoint(replaced).values() for entry in group)
    return sum(entry not in new and entry.identity not in grown for entry in old)


def document(entries: Iterable[Entry]) -> Json:
    """Return the JSON of a checkpoint with these entries."""
    ordered = sorted(set(entries), key=lambda entry: (entry.agent_id, entry.run_id or "", entry.records, entry.head))
    return {"schema": SCHEMA, "journals": [entry._asdict() for entry in ordered]}
