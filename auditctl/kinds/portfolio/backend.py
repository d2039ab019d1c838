"""Checks a backend's directory, with its leases and locks. Workers may be changing it, and no link is followed.

Nothing in it is created, locked, renamed or removed.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.config.context import Context
from auditctl.evidence.jsontext import Parsed, parse_json
from auditctl.evidence.limits import MIB
from auditctl.evidence.names import is_sidecar
from auditctl.evidence.source import Form, Source
from auditctl.kinds.portfolio import rules
from auditctl.kinds.portfolio.detect import LEDGER_FILE, MARKER_FILE, STORE_FILE
from auditctl.kinds.portfolio.ledger import check_ledger
from auditctl.kinds.portfolio.store import check_store, store_facts
from auditctl.kinds.shared.agentic_security import SCHEMA_PREFIX
from auditctl.kinds.shared.documents import check_members, check_secrets, note_mark
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.text.wording import duration
from auditctl.validators import times
from auditctl.validators.canonical import utf16_order
from auditctl.validators.pointers import Json, dig, dig_text
from auditctl.validators.shapes import NOT_EMPTY, NULL, NUMBER, STRING, Chosen, OneOf, number, record

if TYPE_CHECKING:
    from auditctl.kinds.portfolio.schema import BackendFacts, LedgerFacts, Lock, NamedLease, StoreFacts


class Loaded(NamedTuple):
    """A backend's file, read as JSON. If it is not JSON, `problem` says why."""

    parsed: Parsed
    problem: str | None = None

    @property
    def value(self) -> Any:
        """The file's JSON value."""
        return self.parsed.value


def load(file: Source | None, member: str, limit: int | None = None) -> Loaded | None:
    """Read a backend's file, or return None if it is absent.

    A file past `limit` raises Unreadable. Without a limit, a file of more than 1 MiB counts as not JSON.
    """
    if file is None:
        return None
    if file.form is not Form.FILE:
        return Loaded(Parsed(), f"it is {file.form.value}, not a regular file")
    try:
        return Loaded(parse_json(file.read_stored(limit or MIB)).strict())
    except Unreadable as refusal:
        if refusal.rule is general.MISSING:
            return None
        if refusal.rule is general.SYNTAX or (refusal.rule is general.LIMIT and limit is None):
            return Loaded(Parsed(), refusal.message)
        refusal.member = member
        raise


def check_json(loaded: Loaded, corrupt: Rule, out: Findings) -> bool:
    """Whether it is JSON. If so, a byte-order mark and any secrets in it are reported."""
    if loaded.problem:
        out.add(corrupt, loaded.problem)
        return False
    note_mark(loaded.parsed.mark, rules.BACKEND_ENCODING, out)
    check_secrets(loaded.value, rules.SECRET, out)
    return True


def listing(folder: Source | None) -> dict[str, Source]:
    """The entries of a directory inside the backend, by name."""
    if folder is None or folder.form is not Form.DIRECTORY:
        return {}
    try:
        return {name: entry for name, entry in folder.children().items() if not is_sidecar(name)}
    except Unreadable as refusal:
        if refusal.rule is general.MISSING:
            return {}
        refusal.member = folder.name
        raise


_LONGEST_GRANT_MS = 6 * 3600 * 1000
_STALE_MS = 30_000
_FENCED = {"resource": STRING, "fence": number(1, whole=True)}
_HELD = record(**_FENCED, holder=NOT_EMPTY, acquiredAt=NUMBER, expiresAt=NUMBER)
_RELEASED = record(**_FENCED, holder=NULL, expiresAt=number(0, 0))
_LEASE = Chosen("an object", lambda lease: _RELEASED if dig(lease, "holder") is None else _HELD)


def check_lease(file: Source, now_ms: float, out: Findings) -> NamedLease | None:
    """Check a named lease, and return its facts if it is well-formed."""
    member = f"leases/{file.name}"
    loaded, out = load(file, member), out.within(member=member)
    if loaded is None or not check_json(loaded, rules.LEASE_CORRUPT, out):
        return None
    lease = loaded.value
    if not out.add_faults(rules.LEASE_SHAPE, _LEASE.faults(lease)):
        return None
    if lease["resource"] != file.name.removesuffix(".json"):
        out.add(rules.LEASE_SHAPE, f"its resource is {quote(lease['resource'])}, not its file's name", ("resource",))
        return None
    holder, expires_at = lease["holder"], lease["expiresAt"]
    state = "expired" if expires_at <= now_ms else "live"
    if holder is None:
        state = "released"
    until = times.format_milliseconds(expires_at)
    if state == "expired":
        out.add(rules.NAMED_LEASE_EXPIRED, f"the lease of {quote(holder)} ran out at {until}", ("expiresAt",))
    if holder and (lease["acquiredAt"] > now_ms or expires_at > now_ms + _LONGEST_GRANT_MS):
        span = f"from {times.format_milliseconds(lease['acquiredAt'])} to {until}"
        out.add(rules.LEASE_CLOCK, f"it runs {span}, and now it is {times.format_milliseconds(now_ms)}", ())
    return {
        "resource": lease["resource"],
        "holder": holder,
        "fence": lease["fence"],
        "expires_at": expires_at,
        "state": state,
    }


def check_lock(file: Source, member: str, now_ms: float, out: Findings) -> Lock | None:
    """Report whether a lock is held or stale, and return its facts unless it has gone meanwhile."""
    modified = file.modified_ms()
    if modified is None and not file.archived:
        return None
    if modified is not None and now_ms - modified <= _STALE_MS:
        out.add(rules.LOCK_HELD, "it was taken within the last 30 s", member=member)
        return {"member": member, "stale": False}
    age = "is in an archive, so nobody holds it"
    if modified is not None:
        age = f"is {duration((now_ms - modified) / 1000)} old"
    loaded = load(file, member) if member.startswith(".locks/") else None
    if loaded and type(loaded.value) is not dict:
        out.add(rules.LOCK_WEDGED, f"it {age}, and is not a JSON object", member=member)
    else:
        out.add(rules.LOCK_STALE, f"it {age}", member=member)
    return {"member": member, "stale": True}


STORE_BYTES = 32 * MIB
LEDGER_BYTES = 16 * MIB
_MARKER = record(schema=OneOf(SCHEMA_PREFIX + "portfolio-backend-marker"), kind=OneOf("shared-dir"))
_LEFTOVER = r"\A\.probe-|\.(?:tmp-[0-9]+|lock\.broken-[0-9]+-[0-9a-fA-F]+)\Z"


def check_backend(source: Source, context: Context, out: Findings) -> BackendFacts:
    """Check a backend's marker, store, ledger, leases and locks, and return its facts."""
    entries, now_ms = _entries(source), context.now_ms
    mode = context.options.backend or ("shared" if MARKER_FILE in entries else "local")
    identity = _check_marker(entries, out) if mode == "shared" else None
    if not source.writable() and not source.archived:
        out.add(rules.NOT_WRITABLE, "the inspecting user has no write access to it")
    store, ledger = _check_state(entries, now_ms, out)
    folders = {"": entries, "leases/": listing(entries.get("leases")), ".locks/": listing(entries.get(".locks"))}
    for name, rule in (("leases", rules.LEASE_CORRUPT), (".locks", rules.LOCK_WEDGED)):
        if name in entries and entries[name].form is not Form.DIRECTORY:
            out.add(rule, f"it is {entries[name].form.value}, not a directory, so nothing in it was read", member=name)
    files = {prefix + name: file for prefix, folder in folders.items() for name, file in folder.items()}
    leases, locks = [], []
    for member, file in sorted(files.items()):
        if re.search(_LEFTOVER, file.name):
            out.add(rules.LEFTOVER, "an interrupted write left this behind", member=member)
        elif member.startswith("leases/") and member.endswith(".json"):
            leases.append(check_lease(file, now_ms, out))
        elif member == STORE_FILE + ".lock" or (member.startswith(".locks/") and member.endswith(".lock")):
            locks.append(check_lock(file, member, now_ms, out))
    return {
        "mode": mode,
        "id": identity,
        "now": now_ms,
        "store": store,
        "ledger": ledger,
        "leases": sorted(filter(None, leases), key=lambda lease: utf16_order(lease["resource"])),
        "locks": list(filter(None, locks)),
    }


def _entries(source: Source) -> dict[str, Source]:
    if source.form is Form.ABSENT:
        raise Unreadable(rules.MISSING, "there is no such directory")
    if source.form is not Form.DIRECTORY:
        rule = rules.SYMLINK if source.form is Form.LINK else rules.NOT_A_DIRECTORY
        raise Unreadable(rule, f"expected a directory, found {source.form.value}")
    try:
        return source.children()
    except Unreadable as refusal:
        raise Unreadable(rules.MISSING, refusal.message) from None


def _check_marker(entries: dict[str, Source], out: Findings) -> str | None:
    marker, out = load(entries.get(MARKER_FILE), MARKER_FILE), out.within(member=MARKER_FILE)
    if marker is None:
        raise Unreadable(rules.NOT_INITIALIZED, f"it has no {MARKER_FILE}")
    if not check_json(marker, rules.MARKER_INVALID, out):
        return None
    if not out.add_faults(rules.MARKER_INVALID, _MARKER.faults(marker.value)):
        return None
    return dig_text(marker.value, "id")


def _check_state(
    entries: dict[str, Source], now_ms: float, out: Findings
) -> tuple[StoreFacts | None, LedgerFacts | None]:
    in_store, in_ledger = out.within(member=STORE_FILE), out.within(member=LEDGER_FILE)
    stored, store = load(entries.get(STORE_FILE), STORE_FILE, STORE_BYTES), None
    if stored is None:
        if LEDGER_FILE in entries:
            in_ledger.add(rules.LEDGER_ORPHAN, f"there is no {STORE_FILE} beside it, so it was not read")
        else:
            out.add(rules.NO_STORE, "it has no store and no ledger")
        return None, None
    if check_json(stored, rules.STORE_CORRUPT, in_store):
        check_members(stored.parsed, rules.DUPLICATE_KEY, in_store)
        store = check_store(stored.value, now_ms, in_store)
    return store_facts(store, now_ms), check_ledger_file(entries.get(LEDGER_FILE), LEDGER_FILE, store, out)


def check_ledger_file(file: Source | None, name: str, store: Json | None, out: Findings) -> LedgerFacts | None:
    """Check the ledger that lies beside a store, if there is one."""
    ledger, out = load(file, name, LEDGER_BYTES), out.within(member=name)
    if ledger is None or not check_json(ledger, rules.LEDGER_CORRUPT, out):
        return None
    check_members(ledger.parsed, rules.DUPLICATE_KEY, out)
    return check_ledger(ledger.value, store, out)
