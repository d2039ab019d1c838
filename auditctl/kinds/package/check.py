"""Checks one package, zipped or unpacked. Nothing is extracted, and no member is believed before its digest holds."""

from typing import NamedTuple

from auditctl.evidence.source import Form, Source
from auditctl.kinds.package import archive, contents, manifest, rules
from auditctl.kinds.package.archive import safe_path
from auditctl.kinds.package.detect import MANIFEST
from auditctl.kinds.package.members import has_no_credential, load_json, measure
from auditctl.kinds.package.references import check_branches, check_cursors, check_references
from auditctl.kinds.package.session import DOCUMENTS, Session, read_session
from auditctl.kinds.package.turns import Turn, gather
from auditctl.kinds.projection.check import Sound, validate
from auditctl.kinds.projection.links import Surroundings
from auditctl.kinds.shared.documents import note_mark
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Enough, Findings
from auditctl.parallel import processes
from auditctl.validators.pointers import dig, dig_text

_MOST_UNVERIFIED_GROUPS = 100_000
_WORTH_A_HELPER = 4_000_000  # bytes in all the members


class Package(NamedTuple):
    """A checked package. If it has an error, it has no session, and only the turns of a ledger that can be read."""

    session: Session | None = None
    history: Sound | None = None
    unverified_turns: list[Turn] | None = None


def check_package(source: Source, out: Findings, trust_state: str | None = None, jobs: int = 1) -> Package:
    """Check that a package and the history inside it are intact. `trust_state` replaces the history's own.

    In a large zip, another core looks for credentials. Unless it finds none, the check is made again without it.
    """
    stored = archive.list_entries(source)
    is_large_zip = source.form is Form.FILE and sum(entry.size for entry in stored) >= _WORTH_A_HELPER
    if is_large_zip and jobs > 1 and processes.CAN_FORK:
        from auditctl.parallel.aside import tested_aside

        trial = out.trial()
        with tested_aside(lambda: has_no_credential(stored)) as is_clean:
            try:
                package = _check(source, stored, trial, trust_state, jobs, scan=False)
            except (Unreadable, Enough):
                if is_clean():
                    out.accept(trial)
                    raise
            else:
                if is_clean():
                    out.accept(trial)
                    return package
                del package  # so that two copies are never held
    return _check(source, stored, out, trust_state, jobs, scan=True)


def _check(
    source: Source, stored: list[archive.Stored], out: Findings, trust_state: str | None, jobs: int, *, scan: bool
) -> Package:
    session, entries = _open(source, stored, out, scan=scan)
    if session is None:
        return _damaged(entries)
    check_references(session)
    check_branches(session)
    contents.check_artifacts(session)
    contents.check_workspace(session)
    contents.check_deliveries(session)
    history = _check_history(session, out.within("auto_mode", member="review.json"), trust_state, jobs)
    return _damaged(entries) if out.errors else Package(session, history)


def _damaged(entries: dict[str, archive.Stored]) -> Package:
    """Read the turns of a package that has an error, because its sender still wants to know what went wrong."""
    groups = dig(load_json(entries.get("ledger.json")).value, "groups")
    if type(groups) is not list or len(groups) > _MOST_UNVERIFIED_GROUPS:
        return Package()
    return Package(unverified_turns=gather([group for group in groups if type(group) is dict]))


def _open(
    source: Source, stored: list[archive.Stored], out: Findings, *, scan: bool
) -> tuple[Session | None, dict[str, archive.Stored]]:
    """Check the archive, the manifest and the documents, in that order, and stop after a stage that has an error."""
    named = (entry for entry in stored if safe_path(entry.name) == MANIFEST and not entry.objection)
    listing = load_json(next(named, None))
    if not listing.problem:
        manifest.require_version(listing.value)
    note_mark(listing.mark, rules.ENCODING, out.within(member=MANIFEST))
    if source.form is Form.DIRECTORY:
        listed = manifest.listed_paths(listing)
        stored = [one for one in stored if one.name in listed or not archive.is_clutter(one.name)]
        archive.require_few(len(stored))
        out.add(rules.UNPACKED, "this is a directory, not the zip that was exported")
    entries = archive.usable_entries(stored, out)
    members, documents = measure(entries, DOCUMENTS, out, scan=scan)
    if not out.errors:
        manifest.check_manifest(listing, members, out)
    return None if out.errors else read_session(entries, members, documents, out), entries


def _check_history(session: Session, out: Findings, trust_state: str | None, jobs: int) -> Sound | None:
    given = session.documents["review.json"].get("auto_mode")
    if given is None:
        check_cursors(session, set())
        return None
    known = session.by_id
    turns = {dig_text(group, "turn_id") or "" for group in session.records("groups")}
    around = Surroundings(
        session.root, known["branches"], turns, known["artifacts"], known["versions"], known["cells"], known["groups"]
    )
    if sound := validate(given, out, trust_state, around=around, jobs=jobs):
        check_cursors(session, {event["event_cursor"] for event in sound.reduced["events"]})
    return sound
