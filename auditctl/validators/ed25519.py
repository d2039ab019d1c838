"""Strict Ed25519 verification, by libsodium.

It refuses a key or an R of small order, with which one signature would verify many messages, and any encoding that is
not canonical. It also takes half the time that the `cryptography` package does.
"""

from collections.abc import Callable
from functools import cache

Verifier = Callable[[bytes, bytes], bool]  # (signature, message)

DER_PREFIX = bytes.fromhex("302a300506032b6570032100")  # what precedes a public key in its DER form (RFC 8410)
_P = 2**255 - 19
_ORDER_8 = 0x7A03AC9277FDC74EC6CC392CFA53202A0F67100D760B3CBA4FD84D3D706A17C7
_SMALL_ORDER = frozenset(
    (y | sign << 255).to_bytes(32, "little")
    for y in (0, 1, _P - 1, _P, _P + 1, _ORDER_8, _P - _ORDER_8)
    for sign in (0, 1)
)


def has_small_order(point: bytes) -> bool:
    """Whether an encoded point has small order, so that a signature with it would prove nothing."""
    return point in _SMALL_ORDER


@cache
def verifier(key: bytes) -> Verifier:
    """Return the function that tests signatures against a public key."""
    from nacl.bindings import crypto_sign_open
    from nacl.exceptions import BadSignatureError

    def verify(signature: bytes, message: bytes) -> bool:
        # libsodium takes both lengths on trust, and reads the signature and the message as one string.
        if len(key) != 32 or len(signature) != 64:
            return False
        try:
            crypto_sign_open(signature + message, key)
        except BadSignatureError:
            return False
        return True

    return verify
