"""Reads a policy: what a gate demands beyond sound evidence. Each kind declares and applies its own section."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from datetime import date, datetime
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from auditctl.evidence.disk import read_setting
from auditctl.model.errors import UsageError
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex
from auditctl.validators.shapes import BOOLEAN, NOT_BLANK, TEXT, Array, Omissible, Record, closed

Demands = Mapping[str, Any]  # the keys and values of one section of a policy


class Waiver(NamedTuple):
    """A policy's exception for one finding code, on some paths and until a date."""

    code: str
    path: str
    reason: str
    expires: date

    def expired(self, now_ms: float) -> bool:
        """Whether the waiver has run out. A date holds to the end of its day in UTC, and a time until that moment."""
        whole_day = 0 if isinstance(self.expires, datetime) else times.DAY
        return now_ms >= (times.nanoseconds(self.expires) + whole_day) // times.MILLISECOND

    def covers(self, path: str, now_ms: float) -> bool:
        """Whether the waiver is in force for a result with this path."""
        return fnmatchcase(path, self.path) and not self.expired(now_ms)


class Policy(NamedTuple):
    """A loaded policy. The default value demands nothing, and stands in when no policy was given."""

    path: str = ""
    sha256: str | None = None
    require_signed: bool = False
    sections: Mapping[str, Demands] = {}
    waivers: tuple[Waiver, ...] = ()


def matches_any(name: str, globs: list[str]) -> bool:
    """Whether the name matches one of the globs, with letter case taken into account."""
    return any(fnmatchcase(name, glob) for glob in globs)


def load_policy(
    path: str,
    sections_for: Callable[[Collection[str] | None], Mapping[str, Record]],
    check_waivable: Callable[[str], None],
) -> Policy:
    """Read a policy file, and raise UsageError for any mistake in it.

    `sections_for` gives the shapes of the sections with some names, or of all sections.
    """
    from auditctl.config.tomlfile import MOMENT, VERSION, parse_toml, require

    what = f"the policy {path}"
    data = read_setting(path, "the policy")
    document = parse_toml(data, what)
    general = {
        "version": VERSION,
        "require_signed": Omissible(BOOLEAN),
        "waiver": Omissible(Array(closed(code=TEXT, path=Omissible(TEXT), reason=NOT_BLANK, expires=MOMENT))),
    }
    sections = sections_for(document.keys() - general.keys())
    shape = closed(**general, **{name: Omissible(section) for name, section in sections.items()})
    if not shape.holds(document):
        # Every section is needed only to say where a misplaced key belongs.
        homes = {key: f"under [{name}]" for name, section in sections_for(None).items() for key in section.members}
        require(shape, document, what, homes | {"require_signed": "at the top, before any table"})

    waivers = []
    for number, entry in enumerate(document.get("waiver", []), 1):
        try:
            check_waivable(entry["code"])
        except UsageError as error:
            raise UsageError(f"{what}: 'waiver[{number}].code': {error}") from None
        waivers.append(Waiver(entry["code"], entry.get("path", "*"), entry["reason"], entry["expires"]))
    present = {name: document[name] for name in sections if name in document}
    return Policy(path, sha256_hex(data), document.get("require_signed", False), present, tuple(waivers))
