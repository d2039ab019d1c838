"""Edits the trust file. No edit trusts a key more than before without a warning that says so."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from auditctl.config.files import locked, write_atomically
from auditctl.config.options import Options
from auditctl.config.tomledit import NEW_FILE
from auditctl.config.trust import editing, store
from auditctl.config.trust.keys import Key
from auditctl.evidence.paths import portable
from auditctl.evidence.settings import read_setting
from auditctl.inspection import settings
from auditctl.model.errors import UsageError
from auditctl.text.wording import suggestion
from auditctl.validators import times


class Edited(NamedTuple):
    """The trust file's path, what was done to it, and anything about that which the user must not miss."""

    path: str
    news: str
    warning: str | None = None


def add_key(name: str, options: Options, not_after: str | None) -> Edited:
    """Trust the key that the options give, or each of the keys in one file of seal keys."""
    flags = options.public_keys, options.hmac_key_files, options.fingerprints, options.seal_keys
    if sum(len(set(values)) for values in flags) != 1:
        raise UsageError("give exactly one of --public-key, --hmac-key-file, --fingerprint and --seal-key, once")
    if not name.strip() or not name.isprintable():
        raise UsageError("NAME must be printable text")
    keys, path = (
        list(dict.fromkeys(settings.flagged_keys(options))),
        store.named_path(options.trust) or store.default_path(),
    )
    entry: dict[str, Any] = {"name": name}
    if options.hmac_key_files:
        entry["hmac_key_file"] = _path_to_store(options.hmac_key_files[0], path)
        entry["secret_id"] = keys[0].id
    else:
        entry[keys[0].algorithm] = "\n".join(map(public_form, keys))
    if not_after is not None:
        entry["not_after"] = _retirement(not_after, "--not-after")
    with locked(path):
        data = read_setting(path, "the trust file") if os.path.exists(path) else NEW_FILE
        stored = store.parse(data, path)
        namesakes = [known for known in stored if known.name == name and not known.revoked]
        if not_after is None and [known.id for known in namesakes] == [key.id for key in keys]:
            return Edited(path, f"'{name}' was trusted already.")
        for known in stored:
            if any(_is_same(known, key) for key in keys):
                raise UsageError(f"{path} has this key already, {'revoked, ' * known.revoked}as '{known.name}'")
        if any(known.name == name for known in stored):
            raise UsageError(f"{path} has another key named '{name}'; give the new one another name")
        _save(editing.with_key(data, entry), path)
    return Edited(path, f"Added '{name}'.")


def _is_same(known: Key, key: Key) -> bool:
    has_same_material = (known.algorithm, known.material) == (key.algorithm, key.material)
    return has_same_material or (known.revoked and known.is_about(key.algorithm, key.id))


def retire_key(name: str, options: Options, at: str | None) -> Edited:
    """Retire a key now or at a given time. Only a given time moves a retirement later."""
    moment = datetime.now(UTC) if at is None else _retirement(at, "--at")
    with _entry(name, options) as (path, data, key):
        warning = None
        if key.not_after is not None and times.last_nanosecond(moment) > key.not_after:
            if at is None:
                return Edited(
                    path, f"'{name}' was retired already, on {_day(key.not_after)}. Only --at moves that later."
                )
            warning = f"'{name}' was retired on {_day(key.not_after)}; what it signed from then until {at} now counts"
        members: dict[str, Any] = {"not_after": moment}
        if key.algorithm == "hmac" and key.id and not key.earlier_ids:
            members["secret_id"] = key.id
        _save(editing.with_members(data, name, members), path)
    return Edited(path, f"Retired '{name}'.", warning)


def revoke_key(name: str, options: Options) -> Edited:
    """Revoke a key."""
    with _entry(name, options) as (path, data, key):
        members: dict[str, Any] = {"revoked": True}
        # A secret's file can be rotated or deleted, so the entry records which secrets it revokes.
        if key.algorithm == "hmac" and (ids := sorted({*key.earlier_ids, key.id} - {""})):
            members["revoked_ids"] = ids
        _save(editing.with_members(data, name, members), path)
    return Edited(path, f"Revoked '{name}'.")


def remove_key(name: str, options: Options) -> Edited:
    """Take a key out of the trust file, unless it is revoked."""
    with _entry(name, options) as (path, data, key):
        if key.revoked:
            raise UsageError(f"'{name}' is revoked, and removing it would lift the revocation")
        _save(editing.without_key(data, name), path)
    if key.not_after is None:
        return Edited(path, f"Removed '{name}'.")
    lifted = f"this lifts the retirement of '{name}' on {_day(key.not_after)}"
    return Edited(path, f"Removed '{name}'.", f"{lifted}: if a flag gives the key, all that it signed counts")


@contextmanager
def _entry(name: str, options: Options) -> Iterator[tuple[str, bytes, Key]]:
    """Yield the trust file's path and text and the named key, while no other editor can undo the edit."""
    path, keys = store.load(options.trust)
    if not keys:
        raise UsageError(f"the trust file {path} has no keys")
    with locked(path):
        data = read_setting(path, "the trust file")
        by_name = {key.name or "": key for key in store.parse(data, path)}
        if name not in by_name:
            raise UsageError(f"the trust file has no key named '{name}'.{suggestion(name, by_name)}")
        yield path, data, by_name[name]


def _day(nanoseconds: int) -> str:
    return times.iso(nanoseconds)[:10]


def _save(data: bytes, path: str) -> None:
    store.parse(data, path)
    write_atomically([data], path, 0o600)


def _path_to_store(secret: str, trust_file: str) -> str:
    """Relative if the secret lies under the trust file's directory, so that the two can move together."""
    if not os.path.isfile(secret):
        raise UsageError("the trust file stores the secret's path, so it must be a regular file")
    if not os.path.abspath(secret).isprintable():
        raise UsageError("the trust file is UTF-8 text, and cannot hold the name of the secret's file; rename it")
    folder = os.path.join(os.path.dirname(os.path.abspath(trust_file)), "")
    return portable(os.path.abspath(secret).removeprefix(folder))


def _retirement(text: str, flag: str) -> datetime | date:
    try:
        return times.parse_moment(text)
    except ValueError:
        raise UsageError(f"{flag} takes a date or a time, such as 2027-01-31 or 2027-01-31T09:00:00Z") from None


def public_form(key: Key) -> str:
    """Write a key as the trust file has it. A secret is given by its path."""
    if key.algorithm == "hmac":
        return key.file or ""
    if key.algorithm == "seal":
        from auditctl.config.trust import sealkeys

        return sealkeys.one_line(key.material)
    if key.algorithm == "lamport":
        return f"sha256:{key.material.hex()}"
    return key.material.hex()
