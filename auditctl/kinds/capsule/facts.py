"""What a capsule says of itself. What cannot be read from a damaged one is null."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from auditctl.kinds.capsule.check import Capsule
from auditctl.kinds.shared.engine.form import length
from auditctl.kinds.shared.engine.signature import signature_facts
from auditctl.validators.pointers import dig, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.capsule.schema import CapsuleFacts, CapsuleSource


def capsule_facts(capsule: Capsule) -> CapsuleFacts:
    """Return the facts of a capsule, however damaged it is."""
    document = capsule.document
    packet, state = document.get("resume_packet"), document.get("observable_state")
    return {
        "schema_version": dig_text(document, "schema_version"),
        "capsule_id": dig_text(document, "capsule_id"),
        "created_at": dig_text(document, "created_at"),
        "tenant_id": dig_text(document, "tenant_id"),
        "project_id": dig_text(document, "project_id"),
        "content_digest": dig_text(document, "content_digest"),
        "source": _source(document.get("source")),
        "target_adapter": dig_text(document, "target", "adapter"),
        "event_watermark": dig_text(document, "lineage", "event_watermark"),
        "event_seq": _integer(dig(packet, "project_state_basis", "event_seq")),
        "control_basis_digest": dig_text(packet, "project_state_basis", "control_basis_digest"),
        "autonomy_level": _integer(dig(packet, "trust", "autonomy_level")),
        "signature": signature_facts(document.get("signature"), capsule.signed),
        "packet_signed": "signature" in packet if type(packet) is dict else None,
        "counts": {
            "assumptions": length(dig(state, "active_assumptions")),
            "open_invalidations": length(dig(state, "open_invalidations")),
            "open_tasks": length(dig(packet, "open_work", "tasks")),
            "blockers": length(dig(packet, "open_work", "blockers")),
            "omissions": length(dig(packet, "omissions")),
            "mandatory_controls": length(dig(packet, "mandatory_control")),
        },
        "challenge": capsule.challenge,
    }


def _source(source: Any) -> CapsuleSource | None:
    if type(source) is not dict:
        return None
    return {
        "session_id": dig_text(source, "session_id"),
        "model": dig_text(source, "model"),
        "runtime": dig_text(source, "runtime"),
    }


def _integer(value: Any) -> int | None:
    return value if type(value) is int else None
