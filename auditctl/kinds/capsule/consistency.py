"""The parts of a capsule agree with each other and with their digests. A check with a malformed input is skipped."""

from __future__ import annotations

from typing import Any

from auditctl.config.trust.keys import Trust
from auditctl.kinds.capsule import rules
from auditctl.kinds.shared.engine.form import check_digest, check_identity
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.validators.digests import without
from auditctl.validators.pointers import Json, dig
from auditctl.validators.shapes import ABSENT, STRING, Array, Nullable, record

_PACKET = "resume_packet"
_NAME = Nullable(STRING)
_SORTABLE = Array(record(entity_type=STRING, node_id=STRING))


def check_consistency(capsule: Json, version: int, trust: Trust, out: Findings) -> None:
    """Report each part of a capsule that contradicts another part, its digest, or the expected identity."""
    _agree(capsule, rules.LINEAGE, ("lineage", "exported_from_session"), ("source", "session_id"), out)
    _agree(capsule, rules.LINEAGE, ("lineage", "event_watermark"), (_PACKET, "project_state_at"), out)
    packet = capsule.get(_PACKET)
    if type(packet) is dict:
        if version == 2:
            for key in ("tenant_id", "project_id"):
                _agree(capsule, rules.PACKET_IDENTITY, (_PACKET, key), (key,), out)
            _check_controls(packet, out.within(_PACKET))
        body = without(packet, "packet_digest", "signature")
        check_digest(rules.PACKET_DIGEST, packet, "packet_digest", body, out.within(_PACKET))
    check_digest(rules.CONTENT_DIGEST, capsule, "content_digest", without(capsule, "content_digest", "signature"), out)
    check_identity(capsule, trust, rules.ENGINE, out)


def _member(capsule: Json, path: tuple[str, ...]) -> Any:
    holder = dig(capsule, *path[:-1])
    return holder.get(path[-1], ABSENT) if type(holder) is dict else ABSENT


def _agree(capsule: Json, rule: Rule, copy: tuple[str, ...], original: tuple[str, ...], out: Findings) -> None:
    found, expected = _member(capsule, copy), _member(capsule, original)
    if _NAME.holds(found) and _NAME.holds(expected) and found != expected:
        out.add(rule, f"{copy[-1]} is {quote(found)}, but {'.'.join(original)} is {quote(expected)}", copy)


def _check_controls(packet: Json, out: Findings) -> None:
    controls = packet.get("mandatory_control")
    if type(controls) is not list:
        return
    if _SORTABLE.holds(controls):
        order = [(control["entity_type"], control["node_id"]) for control in controls]
        if late := next((index for index in range(1, len(order)) if order[index] < order[index - 1]), None):
            message = "this control sorts before the one ahead of it, by entity_type and then node_id"
            out.add(rules.CONTROL_ORDER, message, ("mandatory_control", late))
    check_digest(rules.AUTHORITY_DIGEST, packet, "authority_set_digest", controls, out)
