"""Strict Ed25519 verification, by libsodium where the `fast` extra is installed and by `cryptography` otherwise.

`cryptography` accepts a key or an R of small order, with which one signature verifies many messages. Both are refused
here first, in every encoding, so the two libraries give the same answers.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module

Verifier = Callable[[bytes, bytes], bool]  # (signature, message)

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


def with_libsodium(key: bytes) -> Verifier:
    """Return a verifier for a key that uses libsodium, or raise ImportError if PyNaCl is not installed."""
    # PyNaCl's own wrapper also copies the message out twice, which adds 8% to each call.
    sodium = import_module("nacl._sodium")
    sodium.lib.sodium_init()
    open_signed, null = sodium.lib.crypto_sign_open, sodium.ffi.NULL
    return _guarded(
        key, lambda signature, message: open_signed(null, null, signature + message, 64 + len(message), key) == 0
    )


def with_cryptography(key: bytes) -> Verifier:
    """Return a verifier for a key that uses the `cryptography` package."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    public_key = Ed25519PublicKey.from_public_bytes(key)

    def check(signature: bytes, message: bytes) -> bool:
        try:
            public_key.verify(signature, message)
        except InvalidSignature:
            return False
        return True

    return _guarded(key, check)


def _guarded(key: bytes, check: Verifier) -> Verifier:
    strong_key = len(key) == 32 and key not in _SMALL_ORDER

    def verify(signature: bytes, message: bytes) -> bool:
        return strong_key and len(signature) == 64 and signature[:32] not in _SMALL_ORDER and check(signature, message)

    return verify


@cache
def verifier(key: bytes) -> Verifier:
    """Return the fastest verifier that is installed, for a key of 32 bytes."""
    try:
        return with_libsodium(key)
    except ImportError:
        return with_cryptography(key)
