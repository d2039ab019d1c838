"""Checks a backend's directory. Nothing in it is created, locked, renamed or removed."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.evidence.limits import MIB
from auditctl.evidence.source import Form, Source
from auditctl.kinds.portfolio import rules
from auditctl.kinds.portfolio.detect import LEDGER_FILE, MARKER_FILE, STORE_FILE
from auditctl.kinds.portfolio.files import check_json, listing, load
from auditctl.kinds.portfolio.leases import check_lease, check_lock
from auditctl.kinds.portfolio.ledger import check_ledger
from auditctl.kinds.portfolio.store import check_store, store_facts
from auditctl.kinds.shared.agentic_security import SCHEMA_PREFIX
from auditctl.kinds.shared.documents import check_members
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.validators.canonical import utf16_order
from auditctl.validators.pointers import Json, dig_text
from auditctl.validators.shapes import OneOf, record

if TYPE_CHECKING:
    from auditctl.kinds.portfolio.schema import BackendFacts, LedgerFacts, StoreFacts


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
