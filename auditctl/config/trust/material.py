"""Reads keys as people have them. A value that might be a secret is never repeated in a message."""

import binascii
import os
import re
from collections.abc import Callable

from auditctl.evidence.settings import read_setting, setting_text
from auditctl.model.errors import UsageError
from auditctl.validators.ed25519 import DER_PREFIX, has_small_order

# The DER bytes that precede a raw Ed25519 key in its private encoding (RFC 8410).
_PKCS8 = bytes.fromhex("300506032b657004220420")
_PEM = r"-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----"
_IN_A_LOG = r"(?i)public[ _]key[\W_]{0,4}([0-9a-f]{64})(?![0-9a-f])"


def public_key(value: str, objection: Callable[[str, str], str | None]) -> bytes:
    """Read an Ed25519 public key from 64 hex digits, or from a file of hex, base64 or PEM, or a saved log.

    `objection` is given a file's name and text, and says why no key may be taken from it.
    """
    if re.fullmatch(r"[0-9a-fA-F]{64}", value.strip()):
        return checked_public_key(bytes.fromhex(value.strip()))
    if not os.path.lexists(value) and re.fullmatch(r"[0-9A-Za-z+/=]{40,}|[0-9a-fA-F]{8,}|(?s:-----.*)", value.strip()):
        raise UsageError(
            f"--public-key takes 64 hex digits or the path of a file. This value has {len(value)} characters, "
            "and there is no file of that name."
        )

    def refuse_if_objected(text: str) -> None:
        for path in (value, os.path.realpath(value)):
            if reason := objection(os.path.basename(path).lower(), text):
                raise UsageError(f"{value} {reason}")

    refuse_if_objected("")  # by its name alone, so that a private key is never opened
    data = read_setting(value, "the key file")
    if len(data) == 32:
        raise UsageError(f"{value} is 32 raw bytes, as a private key is. Give the public key instead.")
    text = setting_text(data, f"the key file {value}", "replace")
    refuse_if_objected(text)
    keys = _keys_in(text, value)
    if len(keys) == 1:
        return checked_public_key(keys.pop())
    if keys:
        problem = f"names {len(keys)} different public keys, and a log can quote the model"
    else:
        problem = "holds no Ed25519 public key as hex, base64 or PEM, or after the words 'public key'"
    raise UsageError(f"{value} {problem}. Give the key itself, as 64 hex digits.")


def unescaped(text: str) -> str:
    """Undo the escapes with which CI variables and JSON tools write a key's line ends."""
    return re.sub(r"\\++(?:r\\++n|[nr])", "\n", text).replace("\\/", "/")


def _keys_in(text: str, path: str) -> set[bytes]:
    text = unescaped(text)
    whole = "".join(text.split()).strip("\"'\\")
    if re.fullmatch(r"[0-9a-fA-F]{64}", whole):
        return {bytes.fromhex(whole)}
    blobs = [from_base64("".join(block.split())) or b"" for block in re.findall(_PEM, text) or [whole]]
    if "PRIVATE KEY-----" in text or any(_PKCS8 in blob[:17] for blob in blobs):
        raise UsageError(f"{path} holds a private key. Give the public key instead.")
    keys = {blob.removeprefix(DER_PREFIX) for blob in blobs if len(blob.removeprefix(DER_PREFIX)) == 32}
    uncoloured = re.sub(r"\x1b\[[0-9;]*m", "", text)
    return keys | {bytes.fromhex(digits) for digits in re.findall(_IN_A_LOG, uncoloured)}


def from_base64(text: str) -> bytes | None:
    """Decode base64 in either alphabet, with or without its padding, or return None if it is anything else."""
    text = text.replace("-", "+").replace("_", "/").rstrip("=")
    try:
        return binascii.a2b_base64(text + "=" * (-len(text) % 4), strict_mode=True)
    except ValueError:
        return None


def checked_public_key(key: bytes) -> bytes:
    """Return the key, unless it is one of the weak keys for which anyone can make a signature."""
    if has_small_order(key):
        raise UsageError("the public key has small order, so anyone could sign for it; no runtime has such a key")
    return key


def hmac_secret(path: str) -> bytes:
    """Read an HMAC secret, which is the exact bytes of its file."""
    if not os.path.lexists(path) and re.fullmatch(r"[0-9A-Za-z+=]{24,}", path):
        raise UsageError("--hmac-key-file takes the path of a file, never the secret itself")
    secret = read_setting(path, "the HMAC key file")
    if not secret:
        raise UsageError(f"the HMAC key file {path} is empty, and anyone could sign with an empty secret")
    return secret


def fingerprint(value: str) -> bytes:
    """Parse the fingerprint of a Lamport key, written as `sha256:HEX`."""
    match = re.fullmatch(r"(?i)sha256:([0-9a-f]{64})", value.strip())
    if not match:
        raise UsageError("a fingerprint is 'sha256:' and 64 hex digits")
    return bytes.fromhex(match[1])
