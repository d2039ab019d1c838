"""The commands `trust add`, `list`, `retire`, `revoke` and `remove`."""

from typing import Annotated, Any

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import Plain
from auditctl.cli.output import complain
from auditctl.cli.printing import drawing, print_json
from auditctl.config.flags import Flag
from auditctl.config.options import Options, Text
from auditctl.config.trust import store
from auditctl.config.trust.keys import Key
from auditctl.model.views import Table
from auditctl.validators import times
from auditctl.workflows.trust import Edited, add_key, public_form, remove_key, retire_key, revoke_key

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

    Here a key flag is given only once, so add each key with a command of its own. For an HMAC secret, the
    trust file stores its path and never the secret itself.
    """
    _report(add_key(name, options, not_after), format)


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
    """Retire a key: what it signed until then stays good, and evidence dated later is invalid.

    A key that is retired already keeps its earlier time, unless --at moves it.
    """
    _report(retire_key(name, options, at), format)


def revoke_command(name: Name, options: TrustFile, format: Plain = "table") -> None:
    """Revoke a key: all that it signed becomes invalid.

    This holds even when the key is given by a flag. To keep a key's history good, retire it instead.
    """
    _report(revoke_key(name, options), format)


def remove_command(name: Name, options: TrustFile, format: Plain = "table") -> None:
    """Take a key out of the trust file. A revoked key stays, because removing it would lift its revocation."""
    _report(remove_key(name, options), format)


def _report(edited: Edited, format: str) -> None:
    if edited.warning:
        complain(edited.warning)
    _show(edited.path, format, edited.news)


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
        member: public_form(key),
        "revoked": key.revoked,
        "not_after": not_after,
    }


def _abridged(key: Key) -> str:
    if key.algorithm == "seal":
        return f"{key.id[:16]}..."
    return f"in {key.file}" if key.algorithm == "hmac" else public_form(key)[:-48] + "..."


def _standing(key: Key) -> str:
    if key.revoked:
        return "revoked"
    if key.problem:
        return "its secret cannot be read"
    if key.not_after is None:
        return "trusted"
    return f"until {times.format_milliseconds(key.not_after // times.MILLISECOND)}"
