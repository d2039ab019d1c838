"""A backend's named leases and its locks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.evidence.source import Source
from auditctl.kinds.portfolio import rules
from auditctl.kinds.portfolio.files import check_json, load
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import duration
from auditctl.validators import times
from auditctl.validators.pointers import dig
from auditctl.validators.shapes import NOT_EMPTY, NULL, NUMBER, STRING, Chosen, number, record

if TYPE_CHECKING:
    from auditctl.kinds.portfolio.schema import Lock, NamedLease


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
