"""Finds and reads the trust file."""

import os
import sys
from dataclasses import replace
from typing import Any

from auditctl.config.trust import material
from auditctl.config.trust.keys import Key, secret_id
from auditctl.evidence.settings import read_setting
from auditctl.model.errors import UsageError

VARIABLE = "AUDITCTL_TRUST"


def named_path(flag: str | None) -> str | None:
    """Return the path of the trust file that the flag or the environment names, if either does."""
    if flag == "":
        raise UsageError("--trust needs a path")
    return flag or os.environ.get(VARIABLE) or None


def default_path() -> str:
    """Return the trust file's place in the user's configuration directory.

    It never depends on the working directory, or on a library that might move it and so drop its revocations.
    """
    chosen = _in_folder(os.environ.get("XDG_CONFIG_HOME", ""))
    # On Windows and macOS, a file in the usual place stays in force when the variable is set later.
    if sys.platform == "win32":
        usual = _in_folder(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local"))
        is_chosen = os.path.lexists(chosen) and not os.path.lexists(usual)
    elif sys.platform == "darwin":
        usual = _in_folder(os.path.expanduser("~/Library/Application Support"))
        is_chosen = os.path.lexists(chosen)
    else:
        usual = _in_folder(os.path.expanduser("~/.config"))
        is_chosen = os.path.isabs(os.environ.get("XDG_CONFIG_HOME", ""))
    return chosen if is_chosen else usual


def _in_folder(folder: str) -> str:
    return os.path.join(folder if os.path.isabs(folder) else os.devnull, "auditctl", "trust.toml")


def load(flag: str | None) -> tuple[str, list[Key]]:
    """Return the trust file's path and its keys. Only the default file may be absent."""
    named = named_path(flag)
    path = named or default_path()
    if not named:
        try:
            os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return path, []
        except OSError:
            pass  # it may hold revocations, so reading it must fail aloud
    return path, parse(read_setting(path, "the trust file"), path)


def parse(data: bytes, path: str) -> list[Key]:
    """Return the keys in the text of a trust file, or raise UsageError."""
    from auditctl.config.tomlfile import MOMENT, VERSION, parse_toml, require
    from auditctl.validators.shapes import BOOLEAN, HEX_256, NOT_BLANK, NOT_EMPTY, Array, Omissible, Pattern, closed
    from auditctl.validators.times import last_nanosecond

    entry_shape = closed(
        name=NOT_BLANK,
        ed25519=Omissible(Pattern("64 hex digits", "[0-9a-fA-F]{64}")),
        hmac_key_file=Omissible(NOT_EMPTY),
        lamport=Omissible(Pattern("'sha256:' and 64 hex digits", "sha256:[0-9a-fA-F]{64}")),
        seal=Omissible(NOT_EMPTY),
        secret_id=Omissible(HEX_256),
        revoked_ids=Omissible(Array(HEX_256)),
        revoked=Omissible(BOOLEAN),
        not_after=Omissible(MOMENT),
    )
    what = f"the trust file {path}"
    document = parse_toml(data, what)
    require(closed(version=VERSION, key=Omissible(Array(entry_shape))), document, what)
    keys: list[Key] = []
    for entry in document.get("key", []):
        name = entry["name"]
        standing = (
            name,
            entry.get("revoked", False),
            last_nanosecond(entry["not_after"]) if "not_after" in entry else None,
        )
        if len(entry.keys() & {"ed25519", "hmac_key_file", "lamport", "seal"}) != 1:
            raise UsageError(
                f"{what}: the key '{name}' must have exactly one of ed25519, hmac_key_file, lamport and seal"
            )
        if any(key.name == name for key in keys):
            raise UsageError(f"{what}: two keys are named '{name}'")
        try:
            if "ed25519" in entry:
                keys.append(Key("ed25519", material.checked_public_key(bytes.fromhex(entry["ed25519"])), *standing))
            elif "seal" in entry:
                from auditctl.config.trust import sealkeys

                keys += [Key("seal", der, *standing) for der in sealkeys.public_keys(entry["seal"], "its member seal")]
            elif "lamport" in entry:
                keys.append(Key("lamport", material.fingerprint(entry["lamport"]), *standing))
            else:
                keys.append(_with_secret(Key("hmac", b"", *standing), entry, path))
        except UsageError as error:
            raise UsageError(f"{what}, key '{name}': {error}") from None
    return keys


def _with_secret(key: Key, entry: dict[str, Any], trust_file: str) -> Key:
    """Read the secret of an entry. If its file is gone, only the checks that need it are stopped."""
    places = [
        os.path.join(os.path.dirname(path) or ".", entry["hmac_key_file"])
        for path in (trust_file, os.path.realpath(trust_file))
    ]
    file = next(filter(os.path.lexists, places), places[0])
    revoked_ids = entry.get("revoked_ids", []) if key.revoked else []
    earlier = [*revoked_ids, entry["secret_id"]] if "secret_id" in entry else revoked_ids
    key = replace(key, file=file, earlier_ids=tuple(earlier))
    try:
        secret = material.hmac_secret(file)
    except UsageError as error:
        if key.revoked and not earlier:
            return replace(key, problem=f"{error}, and the trust file has no record of the secret that it revokes")
        return replace(key, problem=str(error))
    if revoked_ids and secret_id(secret) not in earlier:
        return key  # a new secret has taken the revoked one's place, and this entry says nothing about it
    return replace(key, material=secret)
