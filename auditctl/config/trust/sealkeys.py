"""Reads the keys of seals: Ed25519 or P-256, in PEM or OpenSSH form. No message repeats a key or a passphrase."""

import re
from collections.abc import Callable
from typing import NamedTuple, cast

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from auditctl.config.trust.material import checked_public_key, unescaped
from auditctl.evidence.settings import read_setting, setting_text
from auditctl.model.errors import UsageError

PublicKey = Ed25519PublicKey | ec.EllipticCurvePublicKey
PrivateKey = Ed25519PrivateKey | ec.EllipticCurvePrivateKey
_SUPPORTED = "A seal's key is Ed25519 or P-256, in PEM or OpenSSH form."


def der_of(key: PublicKey) -> bytes:
    """Return a public key in the one form under which it is known, however it was written."""
    return key.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)


def from_der(der: bytes) -> PublicKey:
    """Return the key that `der_of` wrote."""
    return cast(PublicKey, serialization.load_der_public_key(der))


def one_line(der: bytes) -> str:
    """Write a public key in OpenSSH form, which takes one line."""
    return from_der(der).public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH).decode()


def _is_supported(key: object) -> bool:
    is_p256 = isinstance(key, ec.EllipticCurvePublicKey) and isinstance(key.curve, ec.SECP256R1)
    return is_p256 or isinstance(key, Ed25519PublicKey)


def public_keys(text: str, what: str) -> list[bytes]:
    """Return the DER form of each public key in a text, or raise UsageError. `what` names the text in any error."""
    if "PRIVATE KEY" in text:
        raise UsageError(f"{what} holds a private key. Give the public key instead.")
    text = unescaped(text).strip().strip("\"'")
    # Other lines are comments, which PEM allows around its blocks.
    written = re.findall(r"(?s:-----BEGIN.*?(?:-----END[^-]*-----|\Z))|(?m:^[ \t]*(?:ssh|ecdsa|sk)-\S+[ \t]+\S+)", text)
    return list(dict.fromkeys(_public_key(one.strip().encode(), what) for one in written or [text]))


def _public_key(data: bytes, what: str) -> bytes:
    load = serialization.load_pem_public_key if b"-----BEGIN" in data else serialization.load_ssh_public_key
    try:
        key = load(data)
    except (ValueError, UnsupportedAlgorithm, NotImplementedError):
        raise UsageError(f"{what} holds no public key. {_SUPPORTED}") from None
    if not _is_supported(key):
        raise UsageError(f"{what} holds a key of another algorithm. {_SUPPORTED}")
    if isinstance(key, Ed25519PublicKey):
        checked_public_key(key.public_bytes_raw())
    return der_of(cast(PublicKey, key))


def read_public_keys(path: str) -> list[bytes]:
    """Return the DER form of each public key in a file."""
    what = f"the seal key {path}"
    return public_keys(setting_text(read_setting(path, "the seal key"), what, "replace"), what)


class SigningKey(NamedTuple):
    """A private key, and whether its file was in OpenSSH form."""

    key: PrivateKey
    is_openssh: bool


def read_private_key(path: str, ask_passphrase: Callable[[], bytes]) -> SigningKey:
    """Load a signing key, asking for its passphrase only if it has one."""
    what = f"the signing key {path}"
    data = unescaped(setting_text(read_setting(path, "the signing key"), what, "replace")).encode()
    if b"SIGSTORE PRIVATE KEY" in data or b"COSIGN PRIVATE KEY" in data:
        raise UsageError(
            f"{what} is in cosign's own form. Write the statement with --statement, and let cosign sign it."
        )
    if data.count(b"PRIVATE KEY-----") > 2:
        raise UsageError(f"{what} holds several private keys, and a seal is signed with one")
    is_openssh = b"OPENSSH PRIVATE KEY" in data
    load = serialization.load_ssh_private_key if is_openssh else serialization.load_pem_private_key
    try:
        key = load(data, None)
    except (TypeError, ValueError, UnsupportedAlgorithm) as error:
        _refuse_cipher(error, data, what)
        # Releases of `cryptography` differ in which error a missing passphrase raises.
        if not isinstance(error, TypeError) and "password" not in str(error).lower():
            raise UsageError(f"{what} holds no private key that can be read. {_SUPPORTED}") from None
        passphrase = ask_passphrase()
        try:
            key = load(data, passphrase)
        except (TypeError, ValueError, UnsupportedAlgorithm) as second:
            _refuse_cipher(second, data, what)
            raise UsageError(f"the passphrase does not open {what}") from None
    if not _is_supported(key.public_key()):
        raise UsageError(f"{what} is a key of another algorithm. {_SUPPORTED}")
    return SigningKey(cast(PrivateKey, key), is_openssh)


def _refuse_cipher(error: Exception, data: bytes, what: str) -> None:
    """Raise UsageError if a key cannot be read because of how it is encrypted, which no passphrase would mend."""
    if re.search(
        r"(?i)(?:unsupported|unknown|not supported).*(?:cipher|encrypt|kdf)|cipher.*not supported", str(error)
    ):
        named = re.search(r"DEK-Info: ([\w-]+)", data.decode()) or re.search(r": b?'?([\w.@-]+)'?$", str(error))
        cipher = f"the cipher {named[1]}" if named else "a cipher"
        raise UsageError(f"{what} is encrypted with {cipher}, which is not supported. Encrypt it with AES.") from None


def as_pem(key: PublicKey) -> str:
    """Write a public key in PEM form."""
    return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
