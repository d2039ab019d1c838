"""Finds and reads the trust file."""

from __future__ import annotations

import os
import sys

from auditctl.config.trust import material
from auditctl.config.trust.keys import Key
from auditctl.evidence.disk import read_setting
from auditctl.model.errors import UsageError

VARIABLE = "AUDITCTL_TRUST"


def named_path(flag: str | None) -> str | None:
    """Return the path of the trust file that the flag or the environment names, if either does."""
    if flag == "":
        raise UsageError("--trust needs a path")
    return flag or os.environ.get(VARIABLE) or None


def default_path() -> str:
    """Return the trust file's place in the user's configuration directory.

    It never depends on the working directory.
    """
    if sys.platform == "linux":  # spares every run the import of platformdirs
        home = os.environ.get("XDG_CONFIG_HOME", "")
        folder = os.path.join(home if os.path.isabs(home) else os.path.expanduser("~/.config"), "auditctl")
    else:
        from platformdirs import user_config_dir

        folder = user_config_dir("auditctl", appauthor=False)
    return os.path.join(folder if os.path.isabs(folder) else os.devnull, "trust.toml")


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
    from auditctl.validators.shapes import BOOLEAN, NOT_BLANK, TEXT, Array, Omissible, Pattern, closed
    from auditctl.validators.times import nanoseconds

    entry_shape = closed(
        name=NOT_BLANK,
        ed25519=Omissible(Pattern("64 hex digits", "[0-9a-fA-F]{64}")),
        hmac_key_file=Omissible(TEXT),
        lamport=Omissible(Pattern("'sha256:' and 64 hex digits", "sha256:[0-9a-fA-F]{64}")),
        revoked=Omissible(BOOLEAN),
        not_after=Omissible(MOMENT),
    )
    what = f"the trust file {path}"
    document = parse_toml(data, what)
    require(closed(version=VERSION, key=Omissible(Array(entry_shape))), document, what)
    keys: list[Key] = []
    for entry in document.get("key", []):
        name = entry["name"]
        standing = name, entry.get("revoked", False), nanoseconds(entry["not_after"]) if "not_after" in entry else None
        if len(entry.keys() & {"ed25519", "hmac_key_file", "lamport"}) != 1:
            raise UsageError(f"{what}: the key '{name}' must have exactly one of ed25519, hmac_key_file and lamport")
        if any(key.name == name for key in keys):
            raise UsageError(f"{what}: two keys are named '{name}'")
        try:
            if "ed25519" in entry:
                keys.append(Key("ed25519", material.checked_public_key(bytes.fromhex(entry["ed25519"])), *standing))
            elif "lamport" in entry:
                keys.append(Key("lamport", material.fingerprint(entry["lamport"]), *standing))
            else:
                file = os.path.join(os.path.dirname(path) or ".", entry["hmac_key_file"])
                keys.append(Key("hmac", material.hmac_secret(file), *standing, file))
        except UsageError as error:
            raise UsageError(f"{what}, key '{name}': {error}") from None
    return keys
