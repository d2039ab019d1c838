"""Checks one capsule. Every fault that can be judged is reported, and the challenge runs only if there is none."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.config.trust.keys import Trust
from auditctl.evidence.source import Source
from auditctl.kinds.capsule import form, rules
from auditctl.kinds.capsule.challenge import run_challenge
from auditctl.kinds.capsule.consistency import check_consistency
from auditctl.kinds.capsule.shape import VERSIONS
from auditctl.kinds.shared.documents import note_mark
from auditctl.kinds.shared.engine.form import is_strict
from auditctl.kinds.shared.engine.signature import Signed, check_signature, is_well_formed
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Json

if TYPE_CHECKING:
    from auditctl.kinds.capsule.schema import Challenge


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
    if not is_strict(parsed, rules.ENGINE, out, form.short_of_reasoning):
        return Capsule(document, Signed())
    form.check_shape(document, version, out)
    form.check_reasoning(document, out)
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
