"""Reads and writes a DSSE envelope, bare or inside a Sigstore bundle."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

import orjson
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from auditctl.config.trust import sealkeys
from auditctl.config.trust.keys import Key
from auditctl.config.trust.material import from_base64
from auditctl.evidence import limits
from auditctl.evidence.jsontext import parse_json
from auditctl.model.errors import Unreadable, UsageError
from auditctl.model.seals import SEAL_PREDICATE
from auditctl.validators.ed25519 import verifier
from auditctl.validators.pointers import dig
from auditctl.validators.shapes import STRING, Array, Maybe, record

PAYLOAD_TYPE = "application/vnd.in-toto+json"
_BUNDLE_TYPE = "application/vnd.dev.sigstore.bundle.v0.3+json"
_MOST_SIGNATURES = 100
_ENVELOPE = record(payloadType=STRING, payload=STRING, signatures=Maybe(Array(record(sig=STRING), 0, _MOST_SIGNATURES)))


class Envelope(NamedTuple):
    """What an envelope holds. Its hints at a key are claims, and are not kept."""

    payload_type: str
    payload: bytes
    signatures: list[bytes]

    @property
    def message(self) -> bytes:
        """The bytes that are signed, which bind the payload to its type."""
        kind = self.payload_type.encode("utf-8", "surrogatepass")
        return b"DSSEv1 %d %b %d %b" % (len(kind), kind, len(self.payload), self.payload)


def read_envelope(data: bytes, path: str) -> Envelope:
    """Parse a seal's file, or raise UsageError if it is no envelope."""
    try:
        parsed = parse_json(data, limits.REPORT_BYTES).strict()
    except Unreadable as refusal:
        raise UsageError(f"the seal {path} cannot be read: {refusal.message}") from None
    envelope = dig(parsed.value, "dsseEnvelope") or parsed.value
    if dig(envelope, "predicateType") == SEAL_PREDICATE:
        raise UsageError(f"{path} is a statement that nobody has signed yet; let cosign sign it, and give its bundle")
    problem = next((fault.message for fault in _ENVELOPE.faults(envelope)), None)
    if problem is None and next(parsed.duplicates(), None) is not None:
        problem = "it repeats a member"
    payload = None if problem else from_base64(envelope["payload"])
    if payload is None:
        raise UsageError(f"{path} is not a seal: {problem or 'its payload is not base64'}")
    signatures = [from_base64(signature["sig"]) or b"" for signature in envelope.get("signatures") or ()]
    return Envelope(envelope["payloadType"], payload, signatures)


def signer_of(envelope: Envelope, keys: Sequence[Key]) -> Key | None:
    """Return the first key that verifies any of the signatures. A key in good standing comes before a revoked one."""
    message = envelope.message
    for key in sorted(keys, key=lambda key: (key.revoked, key.not_after is not None)):
        if any(_holds(key.material, signature, message) for signature in envelope.signatures):
            return key
    return None


def _holds(der: bytes, signature: bytes, message: bytes) -> bool:
    public = sealkeys.from_der(der)
    if isinstance(public, Ed25519PublicKey):
        return verifier(public.public_bytes_raw())(signature, message)
    try:
        public.verify(signature, message, ec.ECDSA(hashes.SHA256()))
    except InvalidSignature:
        return False
    return True


def signed_bundle(payload: bytes, key: sealkeys.PrivateKey) -> bytes:
    """Sign a statement, and return the file of the seal."""
    message = Envelope(PAYLOAD_TYPE, payload, []).message
    signature = (
        key.sign(message) if isinstance(key, Ed25519PrivateKey) else key.sign(message, ec.ECDSA(hashes.SHA256()))
    )
    hint = hashlib.sha256(sealkeys.der_of(key.public_key())).digest()
    bundle = {
        "mediaType": _BUNDLE_TYPE,
        "verificationMaterial": {"publicKey": {"hint": b64encode(hint).decode()}},
        "dsseEnvelope": {
            "payloadType": PAYLOAD_TYPE,
            "payload": b64encode(payload).decode(),
            "signatures": [{"sig": b64encode(signature).decode()}],
        },
    }
    return orjson.dumps(bundle, option=orjson.OPT_APPEND_NEWLINE)
