"""Checks what an operator signs: the resolution of an unknown outcome, and the receipt of a finished publication."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from auditctl.config.trust.keys import Key
from auditctl.kinds.journal.companions.claims import Claim
from auditctl.kinds.journal.read.events import TIME, U32
from auditctl.validators.canonical import python_form
from auditctl.validators.digests import python_digest
from auditctl.validators.ed25519 import verifier
from auditctl.validators.pointers import Json
from auditctl.validators.shapes import (
    ANY,
    NOT_BLANK,
    OBJECT,
    STRING,
    TRUE,
    Array,
    OneOf,
    Pattern,
    Record,
    each,
    integer,
    record,
)

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import Resolution


# The runtime signs a prefix followed by the payload, so that the signature is good for nothing else.
_RESOLUTION_PREFIX = b"symbi-invocation-resolution:v1\n"
_RECEIPT_PREFIX = b"symbi-file-publication-recovery:v1\n"
_REVIEW = record(
    snapshot_hash=STRING,
    outcome=OneOf("completed", "failed", "no_effects"),
    effects_stopped=TRUE,
    rationale=NOT_BLANK,
    evidence=Array(record(reference=NOT_BLANK, sha256=Pattern("64 hex digits", "[0-9a-fA-F]{64}")), 1, 32),
)
_SNAPSHOT = record(**each(STRING, "scope id request_hash agent_id claim_sha256 journal_sha256"))
_SIGNED = {"version": integer(1, 1), "operator_uid": U32, "recorded_at": TIME, "snapshot": _SNAPSHOT}
_SIGNATURE = Pattern("128 hex digits", "[0-9a-fA-F]{128}")
_RESOLUTION = record(payload=record(**_SIGNED, review=_REVIEW), signature=_SIGNATURE)
_RECEIPT = record(payload=record(**_SIGNED, publication=OBJECT, created_files=Array(ANY)), signature=_SIGNATURE)


class Unsound(ValueError):
    """A resolution or a receipt cannot be relied on. The message says why."""


class Seen(NamedTuple):
    """What the operator must have seen: the claim, and the journal by its digests as stored and as restored."""

    claim: Claim
    journal_digests: Sequence[str | None]


def check_resolution(document: Json | None, seen: Seen, keys: Sequence[Key]) -> tuple[Resolution, Key | None]:
    """Return a resolution's facts and the key that signed it, or raise Unsound."""
    payload, signer = _signed_payload(document, _RESOLUTION, _RESOLUTION_PREFIX, seen, keys)
    review = payload["review"]
    if review["snapshot_hash"] != "sha256:" + python_digest(payload["snapshot"]):
        raise Unsound("its review is of another snapshot")
    facts: Resolution = {
        "outcome": review["outcome"],
        "rationale": review["rationale"],
        "evidence": [{"reference": one["reference"], "sha256": one["sha256"]} for one in review["evidence"]],
        "operator_uid": payload["operator_uid"],
        "recorded_at": payload["recorded_at"],
    }
    return facts, signer


def check_receipt(document: Json | None, intent: Json, seen: Seen, keys: Sequence[Key]) -> int:
    """Return the uid of the operator who finished this publication, or raise Unsound."""
    payload, _ = _signed_payload(document, _RECEIPT, _RECEIPT_PREFIX, seen, keys)
    if payload["publication"] != intent:
        raise Unsound("it is of another publication than the one that the journal prepared")
    return int(payload["operator_uid"])


def _signed_payload(
    document: Json | None, shape: Record, prefix: bytes, seen: Seen, keys: Sequence[Key]
) -> tuple[Json, Key | None]:
    """With no keys, the signature is not checked."""
    if document is None:
        raise Unsound("it is not a JSON object")
    for fault in shape.faults(document):
        raise Unsound(fault.message)
    payload, signature = document["payload"], bytes.fromhex(document["signature"])
    message = prefix + python_form(payload, sort=False)
    signer = next((key for key in keys if verifier(key.material)(signature, message)), None)
    if keys and not signer:
        raise Unsound("its signature was not made by the trusted key")
    snapshot = payload["snapshot"]
    claimed = {**seen.claim.lines[0], "audit": seen.claim.reference or snapshot.get("audit")}
    for name in ("scope", "id", "request_hash", "agent_id", "audit"):
        if snapshot.get(name) != claimed[name]:
            raise Unsound(f"its snapshot has another {name} than the claim")
    for name, digests in (("claim", seen.claim.digests), ("journal", seen.journal_digests)):
        if snapshot[f"{name}_sha256"] not in digests:
            raise Unsound(f"the {name} is not the one that the operator saw")
    return payload, signer
