"""The commands `trust add`, `list`, `retire`, `revoke` and `remove`."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime
from typing import Annotated, Any

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import Plain
from auditctl.cli.output import write_atomically
from auditctl.cli.printing import drawing, print_json
from auditctl.config.flags import Flag
from auditctl.config.options import Options, Text
from auditctl.config.trust import editing, store
from auditctl.config.trust.keys import Key
from auditctl.evidence.paths import portable
from auditctl.evidence.settings import read_setting
from auditctl.inspection import settings
from auditctl.model.errors import UsageError
from auditctl.model.views import Table
from auditctl.text.wording import suggestion
from auditctl.validators import times

_LOCK_SECONDS = 30
TrustFile = Annotated[Options, Uses(("trust",))]
Name = Annotated[str, Argument("NAME", "The name under which reports show the key.")]


def add_command(
    name: Name,
    options: Annotated[Options, Uses(("public_keys", "hmac_key_files", "fingerprints", "seal_keys", "trust"))],
    not_after: Annotated[
        Text,
        Flag(
            "--not-after",
            "TIME",
            "Retire the key at this time, so that evidence dated later is invalid. "
            "It is in UTC unless it has an offset, and a date includes its day.",
        ),
    ] = None,
    format: Plain = "table",
) -> None:
    """Trust one key under a name.

    For an HMAC secret, the trust file stores its path and never the secret itself.
    """
    keys = settings.flagged_keys(options)
    if len(keys) != 1:
        raise UsageError("give exactly one of --public-key, --hmac-key-file, --fingerprint and --seal-key")
    if not name.strip() or not name.isprintable():
        raise UsageError("NAME must be printable text")
    key, path = keys[0], store.named_path(options.trust) or store.default_path()
    entry: dict[str, Any] = {"name": name}
    if options.hmac_key_files:
        entry["hmac_key_file"] = _path_to_store(options.hmac_key_files[0], path)
        entry["secret_id"] = key.id
    else:
        entry[key.algorithm] = _public_form(key)
    if not_after is not None:
        entry["not_after"] = _retirement(not_after, "--not-after")
    with _editing(path):
        data = read_setting(path, "the trust file") if os.path.exists(path) else editing.NEW_FILE
        for known in store.parse(data, path):
            is_same = (known.algorithm, known.material) == (key.algorithm, key.material)
            if is_same or (known.revoked and known.is_about(key.algorithm, key.id)):
                if known.name == name and not known.revoked and not_after is None:
                    return _show(path, format, f"'{name}' was trusted already.")
                standing = "revoked, " if known.revoked else ""
                raise UsageError(f"{path} has this key already, {standing}as '{known.name}'")
            if known.name == name:
                raise UsageError(f"{path} has another key named '{name}'; give the new one another name")
        _save(editing.with_key(data, entry), path)
    return _show(path, format, f"Added '{name}'.")


def list_command(options: TrustFile, format: Plain = "table") -> None:
    """List the keys of the trust file."""
    _show(options.trust, format)


def retire_command(
    name: Name,
    options: TrustFile,
    at: Annotated[
        Text,
        Flag(
            "--at",
            "TIME",
            "Retire it at this time instead of now. It is in UTC unless it has an offset, and a date includes its day.",
        ),
    ] = None,
    format: Plain = "table",
) -> None:
    """Retire a key: what it signed until then stays good, and evidence dated later is invalid."""
    moment = datetime.now(UTC) if at is None else _retirement(at, "--at")

    def retire(data: bytes, key: Key) -> bytes:
        members: dict[str, Any] = {"not_after": moment}
        if key.algorithm == "hmac" and key.id and not key.earlier_ids:
            members["secret_id"] = key.id
        return editing.with_members(data, name, members)

    _show(_change(options, name, retire), format, f"Retired '{name}'.")


def revoke_command(name: Name, options: TrustFile, format: Plain = "table") -> None:
    """Revoke a key: all that it signed becomes invalid.

    This holds even when the key is given by a flag. To keep a key's history good, retire it instead.
    """

    def revoke(data: bytes, key: Key) -> bytes:
        members: dict[str, Any] = {"revoked": True}
        # A secret's file can be rotated or deleted, so the entry records which secrets it revokes.
        if key.algorithm == "hmac" and (ids := sorted({*key.earlier_ids, key.id} - {""})):
            members["revoked_ids"] = ids
        return editing.with_members(data, name, members)

    _show(_change(options, name, revoke), format, f"Revoked '{name}'.")


def remove_command(name: Name, options: TrustFile, format: Plain = "table") -> None:
    """Take a key out of the trust file. A revoked key stays, because removing it would lift its revocation."""

    def remove(data: bytes, key: Key) -> bytes:
        if key.revoked:
            raise UsageError(f"'{name}' is revoked, and removing it would lift the revocation")
        return editing.without_key(data, name)

    _show(_change(options, name, remove), format, f"Removed '{name}'.")


def _change(options: Options, name: str, edit: Callable[[bytes, Key], bytes]) -> str:
    """Apply an edit to the entry of one key, and return the trust file's path."""
    path, keys = store.load(options.trust)
    if not keys:
        raise UsageError(f"the trust file {path} has no keys")
    with _editing(path):
        data = read_setting(path, "the trust file")
        by_name = {key.name or "": key for key in store.parse(data, path)}
        if name not in by_name:
            raise UsageError(f"the trust file has no key named '{name}'.{suggestion(name, by_name)}")
        _save(edit(data, by_name[name]), path)
    return path


@contextmanager
def _editing(path: str) -> Iterator[None]:
    """Let one editor work at a time, so that an `add` cannot undo a `revoke`."""
    from filelock import FileLock, Timeout

    real = os.path.realpath(path)
    with ExitStack() as stack:
        try:
            os.makedirs(os.path.dirname(real), mode=0o700, exist_ok=True)
            # The trust file itself is replaced, so another is locked. Its owner can still open one that root made.
            stack.enter_context(FileLock(f"{real}.lock", timeout=_LOCK_SECONDS, mode=0o666))
        except Timeout:
            raise UsageError(f"another auditctl is changing {path}; try again when it has finished") from None
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from None
        yield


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


def _public_form(key: Key) -> str:
    if key.algorithm == "hmac":
        return key.file or ""
    if key.algorithm == "seal":
        from auditctl.config.trust import sealkeys

        return sealkeys.one_line(key.material)
    if key.algorithm == "lamport":
        return f"sha256:{key.material.hex()}"
    return key.material.hex()


def _show(flag: str | None, format: str, news: str = "") -> None:
    path, keys = store.load(flag)
    if format == "json":
        print_json({"path": path, "keys": list(map(_as_json, keys))})
        return
    rows = [(key.name or "", key.algorithm, _abridged(key), _standing(key)) for key in keys]
    with drawing() as canvas:
        if rows:
            title = f"{news} The trust file is {path}".strip()
            canvas.blocks([Table(title, ("Name", "Algorithm", "Key", "Standing"), rows)])
        else:
            canvas.paragraph(f"{news} There are no keys in {path}. Add one with `auditctl trust add`.".strip())


def _as_json(key: Key) -> dict[str, Any]:
    member = "hmac_key_file" if key.algorithm == "hmac" else key.algorithm
    not_after = None if key.not_after is None else times.iso(key.not_after)
    return {
        "name": key.name,
        "algorithm": key.algorithm,
        member: _public_form(key),
        "revoked": key.revoked,
        "not_after": not_after,
    }


def _abridged(key: Key) -> str:
    if key.algorithm == "seal":
        return f"{key.id[:16]}..."
    return f"in {key.file}" if key.algorithm == "hmac" else _public_form(key)[:-48] + "..."


def _standing(key: Key) -> str:
    if key.revoked:
        return "revoked"
    if key.problem:
        return "its secret cannot be read"
    if key.not_after is None:
        return "trusted"
    return f"until {times.format_milliseconds(key.not_after // times.MILLISECOND)}"
