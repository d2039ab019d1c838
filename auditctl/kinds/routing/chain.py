"""A chain of routing receipts: its links, its summary, its shadow decisions and its canaries."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from auditctl.kinds.routing import rules
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators.canonical import same_json
from auditctl.validators.digests import Chain, seal_with_null
from auditctl.validators.pointers import Json, dig, dig_text
from auditctl.validators.shapes import ABSENT, ARRAY, NOT_EMPTY, NULL, Chosen, OneOf, each, number, record

if TYPE_CHECKING:
    from auditctl.kinds.routing.schema import ChainFacts


GENESIS = "sha256:genesis"
_KIND = OneOf("shadow-decision", "replay", "promotion", "drift", "canary", "rollback", "control", "feedback")
_PROPOSALS = {
    "routed": record(model=NOT_EMPTY, via=OneOf("optimized")),
    "fallback": record(model=NOT_EMPTY, via=OneOf("fallback")),
    "blocked": record(model=NULL, via=NULL),
}
_UNKNOWN_PROPOSAL = record(status=OneOf(*_PROPOSALS))
_SHADOW = record(
    paidCalls=number(0, 0),
    proposed=Chosen("an object", lambda it: _PROPOSALS.get(dig_text(it, "status") or "", _UNKNOWN_PROPOSAL)),
)
_TRIAL = record(**each(NOT_EMPTY, "policyCandidate policyKnownGood"))
# A canary receipt's event, with the state that it needs, if any, and the one that it leads to.
_EVENTS = {
    "start": (None, "canary"),
    "observation": ("canary", "canary"),
    "window-complete": ("canary", "canary-complete"),
    "activate": ("canary-complete", "active"),
}
_ROLLBACK_CODES = ("budget-exhausted", "provider-outage", "error-rate", "degraded-quality", "drift-invalidation")
Canaries = dict[tuple[str, str], str]


def check_chain(chain: Json, out: Findings) -> ChainFacts | None:
    """Check a chain's links, summary and canaries. Return its facts, unless it has no list of receipts."""
    receipts = chain.get("receipts", ABSENT)
    if not out.add_faults(rules.SHAPE, ARRAY.faults(receipts, ("receipts",))):
        return None
    links = Chain("hash", seal_with_null, first=0, genesis=GENESIS)
    kinds, blocked = dict.fromkeys(_KIND.values, 0), 0
    canaries: Canaries = {}
    for index, receipt in enumerate(receipts):
        at, kind, body = ("receipts", index), dig(receipt, "kind"), dig(receipt, "body")
        if problem := links.add(receipt):
            out.add(rules.CHAIN, problem, at)
        if type(receipt) is not dict or not out.add_faults(rules.CHAIN, _KIND.faults(kind, (*at, "kind"))):
            continue
        kinds[kind] += 1
        if kind == "shadow-decision":
            out.add_faults(rules.SHADOW, _SHADOW.faults(body, (*at, "body")))
            blocked += dig(body, "proposed", "status") == "blocked"
        elif kind in ("canary", "rollback") and (problem := _advance(canaries, kind, body)):
            out.add(rules.CANARY, problem, at)
    head = dig(receipts[-1], "hash") if receipts else GENESIS
    for name, expected in {"count": len(receipts), "byKind": kinds, "headHash": head}.items():
        if not same_json(chain.get(name), expected):
            shown = "other numbers" if name == "byKind" else f"{quote(expected, 23)}, not {quote(chain.get(name), 23)}"
            out.add(rules.SUMMARY, f"for {name}, the receipts give {shown}", (name,))
    for (candidate, known_good), state in canaries.items():
        if state == "canary":
            out.add(rules.CANARY_OPEN, f"the trial of {quote(candidate)} is still going", ("receipts",))
        elif state == "rolled-back":
            out.add(rules.ROLLED_BACK, f"{quote(candidate)} was rolled back to {quote(known_good)}", ("receipts",))
    return {
        "form": "chain",
        "receipts": len(receipts),
        "kinds": kinds,
        "head": dig_text(head),
        "blocked_proposals": blocked,
        "canaries": [{"candidate": new, "known_good": old, "state": state} for (new, old), state in canaries.items()],
    }


def _advance(canaries: Canaries, kind: str, body: Any) -> str | None:
    """Moves a canary on, or says why the receipt fits no step."""
    if not _TRIAL.holds(body):
        return "its body does not name a policyCandidate and a policyKnownGood"
    trial = body["policyCandidate"], body["policyKnownGood"]
    if kind == "rollback":
        if body.get("restored") != trial[1] or body.get("code") not in _ROLLBACK_CODES:
            return "a rollback restores the known-good policy, with one of the five codes"
        then = "rolled-back"
    else:
        event = dig_text(body, "event") or ""
        if event not in _EVENTS:
            return f"{quote(body.get('event'))} is not an event of a canary"
        needed, then = _EVENTS[event]
        if needed and canaries.get(trial) != needed:
            return f"{event} needs the state {needed}, but the trial's is {canaries.get(trial, 'none')}"
    if body.get("state") != then:
        return f"expected the state '{then}', found {quote(body.get('state'))}"
    canaries[trial] = then
    return None
