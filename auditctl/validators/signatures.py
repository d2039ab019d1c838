"""Signatures that need no more than SHA-256. Ed25519 has a module of its own."""

import hmac
from collections.abc import Sequence
from hashlib import sha256


def hmac_holds(secret: bytes, message: bytes, signature: bytes) -> bool:
    """Whether a signature is the HMAC-SHA256 of a message. The comparison takes constant time."""
    return hmac.compare_digest(hmac.digest(secret, message, "sha256"), signature)


def lamport_fingerprint(public_key: Sequence[Sequence[bytes]]) -> bytes:
    """Return the digest by which a Lamport public key is known."""
    return sha256(b"".join(block for pair in public_key for block in pair)).digest()


def lamport_holds(public_key: Sequence[Sequence[bytes]], message: bytes, signature: Sequence[bytes]) -> bool:
    """For each bit of the message's digest, from the top, the signature reveals the preimage of one of a pair."""
    bits = f"{int.from_bytes(sha256(message).digest(), 'big'):0256b}"
    return all(
        sha256(revealed).digest() == pair[int(bit)]
        for bit, pair, revealed in zip(bits, public_key, signature, strict=True)
    )
