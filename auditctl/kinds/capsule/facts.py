"""What a capsule says of itself. What cannot be read from a damaged one is null."""

from __future__ import annotations

from typing import Any

from auditctl.config.context import Json
from auditctl.kinds.capsule.signature import Signed
from auditctl.validators.pointers import dig, dig_text

_COUNTED = {
    "assumptions": ("observable_state", "active_assumptions"),
    "open_invalidations": ("observable_state", "open_invalidations"),
    "open_tasks": ("resume_packet", "open_work", "tasks"),
    "blockers": ("resume_packet", "open_work", "blockers"),
    "omissions": ("resume_packet", "omissions"),
    "mandatory_controls": ("resume_packet", "mandatory_control"),
}


def capsule_facts(capsule: Json, signed: Signed, challenge: Json | None) -> Json:
    packet, source, signature = (capsule.get(key) for key in ("resume_packet", "source", "signature"))
    plain = "schema_version", "capsule_id", "created_at", "tenant_id", "project_id", "content_digest"
    signing = {
        **{key: dig_text(signature, key) for key in ("algorithm", "key_id")},
        "fingerprint": signed.fingerprint,
        "message_sha256": signed.message_sha256,
    }
    return {
        **{key: dig_text(capsule, key) for key in plain},
        "source": {key: dig_text(source, key) for key in ("session_id", "model", "runtime")}
        if type(source) is dict
        else None,
        "target_adapter": dig_text(capsule, "target", "adapter"),
        "event_watermark": dig_text(capsule, "lineage", "event_watermark"),
        "event_seq": _integer(dig(packet, "project_state_basis", "event_seq")),
        "control_basis_digest": dig_text(packet, "project_state_basis", "control_basis_digest"),
        "autonomy_level": _integer(dig(packet, "trust", "autonomy_level")),
        "signature": signing if type(signature) is dict else None,
        "packet_signed": "signature" in packet if type(packet) is dict else None,
        "counts": {name: _length(dig(capsule, *path)) for name, path in _COUNTED.items()},
        "challenge": challenge,
    }


def _integer(value: Any) -> int | None:
    return value if type(value) is int else None


def _length(value: Any) -> int | None:
    return len(value) if type(value) is list else None
