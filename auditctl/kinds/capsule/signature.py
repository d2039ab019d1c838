"""Who vouches for a capsule. Keys come from the caller: `key_id` is outside the signed bytes, and only a label."""

from __future__ import annotations

from typing import Any, NamedTuple

from auditctl.config.trust.keys import Algorithm, Key, Trust
from auditctl.kinds.capsule import rules, shape
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity
from auditctl.validators import signatures
from auditctl.validators.canonical import rfc8785
from auditctl.validators.digests import sha256_hex, without
from auditctl.validators.pointers import Json, dig, dig_text
from auditctl.validators.quoting import named
from auditctl.wording import count


class Signed(NamedTuple):
    """What a capsule's signature shows. The fingerprint and the digest are set only for a Lamport signature."""

    authenticity: Authenticity
    signer: str | None = None
    fingerprint: str | None = None
    message_sha256: str | None = None
    verified_by: str | None = None


def check_signature(capsule: Json, trust: Trust, out: Findings) -> Signed:
    """Verify a capsule's signature against the trusted keys, and report what is wrong with it."""
    packet = capsule.get("resume_packet")
    if type(packet) is dict and "signature" in packet:
        inside = out.within("resume_packet", "signature")
        if _is_well_formed(packet["signature"], inside):
            inside.add(rules.PACKET_SIGNATURE_UNCHECKED, "the packet's own signature was not verified", ())
    out = out.within("signature")
    if "signature" not in capsule:
        out.add(rules.SIGNATURE_MISSING, "there is no member 'signature'", ())
    elif _is_well_formed(capsule["signature"], out):
        return _verify(capsule, trust, out)
    return Signed(Authenticity.FAILED)


def _is_well_formed(signature: Any, out: Findings) -> bool:
    if type(signature) is not dict:
        out.add(rules.SIGNATURE_SHAPE, "expected an object", ())
        return False
    form = shape.SIGNATURES.get(dig_text(signature, "algorithm") or "")
    if form is None:
        found = named(signature.get("algorithm"))
        out.add(rules.ALGORITHM, f"expected the algorithm {shape.HMAC} or {shape.LAMPORT}, found {found}", ())
        return False
    return out.add_faults(rules.SIGNATURE_SHAPE, form.faults(signature))


def _verify(capsule: Json, trust: Trust, out: Findings) -> Signed:
    signature, message, before = capsule["signature"], rfc8785(without(capsule, "signature")), out.errors
    algorithm: Algorithm = "hmac" if signature["algorithm"] == shape.HMAC else "lamport"
    keys, signed = trust.candidates(algorithm), Signed(Authenticity.FAILED)
    if algorithm == "hmac":
        value = bytes.fromhex(signature["value"])
        key = next((key for key in keys if signatures.hmac_holds(key.material, message, value)), None)
        distrust = rules.SIGNATURE, f"the HMAC does not match the content under {_secrets(keys)}"
    else:
        fingerprint, holds = _check_lamport(signature, message, out)
        signed = signed._replace(
            fingerprint=f"sha256:{fingerprint.hex()}", message_sha256=sha256_hex(message) if holds else None
        )
        key = next((key for key in keys if key.material == fingerprint), None)
        distrust = (
            rules.UNTRUSTED_KEY,
            f"its key has the fingerprint sha256:{fingerprint.hex()[:16]}..., which is not trusted",
        )
    gap = trust.gap_in_secrets(key) if algorithm == "hmac" else None
    if gap:
        out.add(rules.NO_KEY, gap, (), advice="Restore that file, or take its entry out of the trust file.")
        key = None
    elif key is None and trust.has_key(algorithm):
        out.add(*distrust, ())
    elif key is None:
        what = "HMAC secret" if algorithm == "hmac" else "Lamport fingerprint"
        out.add(rules.NO_KEY, f"no {what} was given, so nothing shows who made this capsule", ())
    if out.errors > before:
        return signed
    if key is None:
        return signed._replace(authenticity=Authenticity.NO_KEY)
    created_at = dig(capsule, "created_at")
    key.judge(created_at if shape.STAMP.holds(created_at) else None, out)
    return signed._replace(authenticity=Authenticity.VERIFIED, signer=key.name, verified_by=key.id)


def _secrets(keys: list[Key]) -> str:
    return "the given secret" if len(keys) == 1 else f"any of the {count(len(keys), 'given secret')}"


def _check_lamport(signature: Json, message: bytes, out: Findings) -> tuple[bytes, bool]:
    """The steps that need no key. Returns the fingerprint as computed, and whether that key signed the message."""
    public_key = [list(map(bytes.fromhex, pair)) for pair in signature["public_key"]]
    fingerprint = signatures.lamport_fingerprint(public_key)
    if signature["fingerprint"] != f"sha256:{fingerprint.hex()}":
        out.add(rules.FINGERPRINT, "the fingerprint is not that of the public key beside it", ("fingerprint",))
    holds = signatures.lamport_holds(public_key, message, list(map(bytes.fromhex, signature["value"])))
    if not holds:
        out.add(rules.SIGNATURE, "the Lamport signature does not match the content", ())
    return fingerprint, holds
