"""Keys for seals. They are made up, and protect nothing."""

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

ED25519 = Ed25519PrivateKey.from_private_bytes(b"the desk's key, and not a secret")
P256 = ec.derive_private_key(int.from_bytes(b"an auditor's key, not a secret"), ec.SECP256R1())


def private(key, form="PKCS8", passphrase=None):
    locked = serialization.BestAvailableEncryption(passphrase) if passphrase else serialization.NoEncryption()
    return key.private_bytes(serialization.Encoding.PEM, getattr(serialization.PrivateFormat, form), locked)


def public(key, form="PEM"):
    layout = (
        serialization.PublicFormat.OpenSSH if form == "OpenSSH" else serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return key.public_key().public_bytes(getattr(serialization.Encoding, form), layout)
