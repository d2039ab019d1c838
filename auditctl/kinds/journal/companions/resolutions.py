"""Checks a resolution: an operator's signed word on a run whose outcome was unknown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditctl.config.trust.keys import Key
from auditctl.kinds.journal.companions.claims import Claim
from auditctl.kinds.journal.read.events import TIME, U32
from auditctl.validators.canonical import python_form
from auditctl.validators.digests import python_digest
from auditctl.validators.ed25519 import verifier
from auditctl.validators.pointers import Json
from auditctl.validators.shapes import NOT_BLANK, STRING, TRUE, Array, OneOf, Pattern, each, integer, record

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import Resolution


# The runtime signs this prefix followed by the payload, so that the signature is good for nothing else.
_DOMAIN = b"symbi-invocation-resolution:v1\n"
_REVIEW = record(
    snapshot_hash=STRING,
    outcome=OneOf("completed", "failed", "no_effects"),
    effects_stopped=TRUE,
    rationale=NOT_BLANK,
    evidence=Array(record(reference=NOT_BLANK, sha256=Pattern("64 hex digits", "[0-9a-fA-F]{64}")), 1, 32),
)
_SNAPSHOT = record(**each(STRING, "scope id request_hash agent_id claim_sha256 journal_sha256"))
_RESOLUTION = record(
    payload=record(version=integer(1, 1), operator_uid=U32, recorded_at=TIME, snapshot=_SNAPSHOT, review=_REVIEW),
    signature=Pattern("128 hex digits", "[0-9a-fA-F]{128}"),
)


class Unsound(ValueError):
    """A resolution cannot be relied on. The message says why."""


def check_resolution(
    document: Json | None, claim: Claim, journal_digests: Sequence[str | None], keys: Sequence[Key]
) -> tuple[Resolution, Key | None]:
    """Return a resolution's facts and the key that signed it, or raise Unsound.

    With no keys, the signature is not checked.
    """
    if document is None:
        raise Unsound("it is not a JSON object")
    for fault in _RESOLUTION.faults(document):
        raise Unsound(fault.message)
    payload, signature = document["payload"], bytes.fromhex(document["signature"])
    message = _DOMAIN + python_form(payload, sort=False)
    signer = next((key for key in keys if verifier(key.material)(signature, message)), None)
    if keys and not signer:
        raise Unsound("its signature was not made by the trusted key")
    snapshot, review = payload["snapshot"], payload["review"]
    claimed = {**claim.lines[0], "audit": claim.reference or snapshot.get("audit")}
    for name in ("scope", "id", "request_hash", "agent_id", "audit"):
        if snapshot.get(name) != claimed[name]:
            raise Unsound(f"its snapshot has another {name} than the claim")
    for name, digests in (("claim", claim.digests), ("journal", journal_digests)):
        if snapshot[f"{name}_sha256"] not in digests:
            raise Unsound(f"the {name} is not the one that the operator saw")
    if review["snapshot_hash"] != "sha256:" + python_digest(snapshot):
        raise Unsound("its review is of another snapshot")
    facts: Resolution = {
        "outcome": review["outcome"],
        "rationale": review["rationale"],
        "operator_uid": payload["operator_uid"],
        "recorded_at": payload["recorded_at"],
    }
    return facts, signer
