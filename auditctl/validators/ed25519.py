"""Strict Ed25519 verification, by libsodium where the `fast` extra is installed and by `cryptography` otherwise.

`cryptography` accepts a key or an R of small order, with which one signature verifies many messages. Both are refused
here first, in every encoding, so the two libraries give the same answers.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

Verifier = Callable[[bytes, bytes], bool]  # (signature, message)

_P = 2**255 - 19
_ORDER_8 = 0x7A03AC9277FDC74EC6CC392CFA53202A0F67100D760B3CBA4FD84D3D706A17C7
_SMALL_ORDER = frozenset(
    (y | sign << 255).to_bytes(32, "little")
    for y in (0, 1, _P - 1, _P, _P + 1, _ORDER_8, _P - _ORDER_8)
    for sign in (0, 1)
)


def has_small_order(point: bytes) -> bool:
    return point in _SMALL_ORDER


def with_libsodium(key: bytes) -> Verifier:
    from nacl.bindings import crypto_sign_open
    from nacl.exceptions import CryptoError

    return _guarded(key, lambda signature, message: crypto_sign_open(signature + message, key), CryptoError)


def with_cryptography(key: bytes) -> Verifier:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    return _guarded(key, Ed25519PublicKey.from_public_bytes(key).verify, InvalidSignature)


def _guarded(key: bytes, check: Callable[[bytes, bytes], object], refusal: type[Exception]) -> Verifier:
    weak_key = key in _SMALL_ORDER

    def verify(signature: bytes, message: bytes) -> bool:
        if weak_key or len(signature) != 64 or signature[:32] in _SMALL_ORDER:
            return False
        try:
            check(signature, message)
        except refusal:
            return False
        return True

    return verify


@cache
def verifier(key: bytes) -> Verifier:
    """For a key of 32 bytes. Both libraries release the GIL while they verify."""
    try:
        return with_libsodium(key)
    except ImportError:
        return with_cryptography(key)
