"""Checks one capsule: its shape, that its parts agree with each other and with their digests, and its signature.

Every fault that can be judged is reported. No finding points into hidden reasoning, or quotes it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.config.trust.keys import Trust
from auditctl.evidence.source import Source
from auditctl.kinds.capsule import rules, shape
from auditctl.kinds.capsule.challenge import run_challenge
from auditctl.kinds.capsule.shape import VERSIONS
from auditctl.kinds.shared.documents import note_mark
from auditctl.kinds.shared.engine.form import check_digest, check_identity, is_strict, rule_for
from auditctl.kinds.shared.engine.signature import Signed, check_signature, is_well_formed
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.validators.digests import without
from auditctl.validators.pointers import Json, Path, containers, dig, dig_text
from auditctl.validators.shapes import ABSENT, STRING, Array, Nullable, record

if TYPE_CHECKING:
    from auditctl.kinds.capsule.schema import Challenge

HIDDEN = frozenset(
    ("chain_of_thought", "hidden_reasoning", "reasoning_trace", "internal_monologue", "scratchpad", "thinking")
)
_BY_TAG = {"packet-version": rules.PACKET_VERSION, "packet-scope": rules.PACKET_SCOPE}


def short_of_reasoning(path: Path) -> Path:
    """Cut a path after the first member that is named for hidden reasoning."""
    return next((path[: index + 1] for index, step in enumerate(path) if step in HIDDEN), path)


def check_shape(capsule: Json, version: int, out: Findings) -> None:
    """Report each member that is missing, unknown or malformed, and each repeated id."""
    for fault in shape.capsule(version).faults(capsule):
        if fault.problem != "value" or HIDDEN.isdisjoint(fault.path):
            own = _BY_TAG.get(fault.shape.tag) if fault.problem == "value" else None
            out.add_fault(own or rule_for(fault, rules.ENGINE), fault)
    for path, key in shape.UNIQUE.items():
        items, seen = dig(capsule, *path), set()
        for index, item in enumerate(items if type(items) is list else ()):
            identity = dig_text(item, key) if key else dig_text(item)
            if identity is not None and identity in seen:
                out.add(rules.DUPLICATE_ID, f"{quote(identity)} is in {path[-1]} twice", (*path, index))
            seen.add(identity)


def check_reasoning(capsule: Json, out: Findings) -> None:
    """Report each member that is named for hidden reasoning, at any depth."""
    for trail, container in containers(capsule):
        if type(container) is dict and not HIDDEN.isdisjoint(container) and HIDDEN.isdisjoint(trail):
            for name in filter(HIDDEN.__contains__, container):
                out.add(rules.HIDDEN_REASONING, f"it has a member named '{name}'", (*trail, name))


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


class Capsule(NamedTuple):
    """A checked capsule. If it has an error, `challenge` is None and the document may have any shape."""

    document: Json
    signed: Signed
    challenge: Challenge | None = None


def check_capsule(source: Source, trust: Trust, out: Findings, newer: Capsule | None = None) -> Capsule:
    """Check a capsule's form, digests and signature, and then challenge it. `newer` must be a sound capsule."""
    parsed = source.json().strict()
    document = parsed.value
    version = VERSIONS.get(document["schema_version"])
    if version is None:
        message = f"expected {' or '.join(VERSIONS)}, found {quote(document['schema_version'])}"
        raise Unreadable(rules.ENGINE.unsupported_version, message)
    note_mark(parsed.mark, rules.ENGINE.encoding, out)
    if not is_strict(parsed, rules.ENGINE, out, short_of_reasoning):
        return Capsule(document, Signed())
    check_shape(document, version, out)
    check_reasoning(document, out)
    check_consistency(document, version, trust, out)
    _note_packet_signature(document.get("resume_packet"), out.within("resume_packet", "signature"))
    capsule = Capsule(document, check_signature(document, "created_at", trust, rules.ENGINE, out))
    if out.errors:
        return capsule
    compared = newer.document if newer and _is_comparable(capsule, newer, out) else None
    return capsule._replace(challenge=run_challenge(document, compared, out))


def _note_packet_signature(packet: Any, out: Findings) -> None:
    if type(packet) is dict and "signature" in packet and is_well_formed(packet["signature"], rules.ENGINE, out):
        out.add(rules.PACKET_SIGNATURE_UNCHECKED, "the packet's own signature was not verified", ())


def _is_comparable(own: Capsule, newer: Capsule, out: Findings) -> bool:
    same_key = own.signed.fingerprint == newer.signed.fingerprint
    if same_key and own.signed.message_sha256 != newer.signed.message_sha256:
        return False  # the check across files reports that a one-time key signed both
    for key in ("tenant_id", "project_id"):
        if own.document[key] != newer.document[key]:
            message = f"its {key} is {quote(own.document[key])}, but the other's is {quote(newer.document[key])}"
            out.add(rules.AGAINST_IDENTITY, message, (key,))
            return False
    own_time, other_time = own.document["created_at"], newer.document["created_at"]
    if other_time < own_time:
        message = f"it was created at {own_time}, and the other one earlier, at {other_time}"
        out.add(rules.AGAINST_OLDER, message, ("created_at",))
    return True
