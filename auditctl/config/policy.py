"""What a CI gate demands beyond sound evidence. Each kind declares, and applies, its own section."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import date, datetime
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from auditctl.evidence.disk import read_setting
from auditctl.model.errors import UsageError
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex
from auditctl.validators.shapes import BOOLEAN, NOT_BLANK, TEXT, Array, Omissible, Record, closed


class Waiver(NamedTuple):
    code: str
    path: str
    reason: str
    expires: date

    def expired(self, now_ms: float) -> bool:
        """A date holds through the end of its day in UTC, and a time until that moment."""
        whole_day = 0 if isinstance(self.expires, datetime) else times.DAY
        return now_ms >= (times.nanoseconds(self.expires) + whole_day) // times.MILLISECOND

    def covers(self, path: str, now_ms: float) -> bool:
        return fnmatchcase(path, self.path) and not self.expired(now_ms)


class Policy(NamedTuple):
    path: str = ""
    sha256: str | None = None
    require_signed: bool = False
    sections: Mapping[str, Mapping[str, Any]] = {}
    waivers: tuple[Waiver, ...] = ()

    def section(self, kind: str) -> Mapping[str, Any]:
        return self.sections.get(kind, {})


def matches_any(name: str, globs: list[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


def load_policy(path: str, sections: Mapping[str, Record], check_waivable: Callable[[str], None]) -> Policy:
    from auditctl.config.tomlfile import MOMENT, VERSION, parse_toml, require

    what, data = f"the policy {path}", read_setting(path, "the policy")
    document = parse_toml(data, what)
    shape = closed(
        version=VERSION,
        require_signed=Omissible(BOOLEAN),
        waiver=Omissible(Array(closed(code=TEXT, path=Omissible(TEXT), reason=NOT_BLANK, expires=MOMENT))),
        **{name: Omissible(section) for name, section in sections.items()},
    )
    homes = {key: f"under [{name}]" for name, section in sections.items() for key in section.members}
    require(shape, document, what, homes | {"require_signed": "at the top, before any table"})
    waivers = tuple(
        Waiver(entry["code"], entry.get("path", "*"), entry["reason"], entry["expires"])
        for entry in document.get("waiver", [])
    )
    for number, waiver in enumerate(waivers, 1):
        try:
            check_waivable(waiver.code)
        except UsageError as error:
            raise UsageError(f"{what}: 'waiver[{number}].code': {error}") from None
    present = {name: document[name] for name in sections if name in document}
    return Policy(path, sha256_hex(data), document.get("require_signed", False), present, waivers)
