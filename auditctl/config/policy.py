"""Reads a policy: what a gate demands beyond sound evidence. Each kind declares and applies its own section."""

from collections.abc import Callable, Collection, Mapping
from datetime import date, datetime
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from auditctl.config.globs import path_matches
from auditctl.model.errors import UsageError
from auditctl.model.report import Excuse
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex
from auditctl.validators.shapes import BOOLEAN, NOT_BLANK, NOT_EMPTY, Array, Omissible, Pattern, Record, closed, each

VARIABLE = "AUDITCTL_POLICY"
REASON_PLACEHOLDER = "TEXT"  # stands for the reason in a suggested command
Demands = Mapping[str, Any]  # the keys and values of one section of a policy
# Gives the shapes of the sections with some names, or of all sections.
SectionFinder = Callable[[Collection[str] | None], Mapping[str, Record]]


class Waiver(NamedTuple):
    """A policy's exception for one finding code, on some paths, and until a date or for one exact file."""

    code: str
    path: str
    reason: str
    expires: date | None
    subject: str | None = None
    sha256: str | None = None
    by: str | None = None
    day: date | None = None  # on which it was given

    def __str__(self) -> str:
        subject = "" if self.subject is None else f" for {self.subject}"
        path = "" if self.path == "*" else f" in {self.path}"
        return self.code + subject + path + (f" (SHA-256 {self.sha256[:12]})" if self.sha256 else "")

    @property
    def excuse(self) -> Excuse:
        """What a finding that it covers says of it."""
        expires, day = (moment.isoformat() if moment else None for moment in (self.expires, self.day))
        return Excuse(self.reason, expires, self.by, day)

    def expired(self, now_ms: float) -> bool:
        """Whether the waiver has run out. A date holds to the end of its day in UTC, and a time until that moment."""
        if self.expires is None:
            return False
        whole_day = 0 if isinstance(self.expires, datetime) else times.DAY
        return now_ms >= (times.nanoseconds(self.expires) + whole_day) // times.MILLISECOND

    def covers(self, path: str, now_ms: float) -> bool:
        """Whether the waiver is in force for a result with this path."""
        return path_matches(path, self.path) and not self.expired(now_ms)

    def fits(self, code: str, subject: str | None, sha256: str | None) -> bool:
        """Whether the waiver is for a finding with this code and subject, in evidence with this digest."""
        if code != self.code or self.sha256 not in (None, sha256):
            return False
        return self.subject is None or (subject is not None and fnmatchcase(subject, self.subject))


class Policy(NamedTuple):
    """A loaded policy. The default value demands nothing, and stands in when no policy was given."""

    path: str = ""
    sha256: str | None = None
    require_signed: bool = False
    sections: Mapping[str, Demands] = {}
    waivers: tuple[Waiver, ...] = ()


def parse_policy(data: bytes, path: str, sections_for: SectionFinder, check_waivable: Callable[[str], None]) -> Policy:
    """Return the policy in the text of a file, or raise UsageError."""
    from auditctl.config.tomlfile import MOMENT, VERSION, parse_toml, require

    what = f"the policy {path}"
    document = parse_toml(data, what)
    waiver_shape = closed(
        code=NOT_EMPTY,
        **each(Omissible(NOT_EMPTY), "path subject by"),
        sha256=Omissible(Pattern("64 hex digits", "[0-9a-fA-F]{64}")),
        reason=NOT_BLANK,
        **each(Omissible(MOMENT), "expires date"),
    )
    general = {"version": VERSION, "require_signed": Omissible(BOOLEAN), "waiver": Omissible(Array(waiver_shape))}
    sections = sections_for(document.keys() - general.keys())
    shape = closed(**general, **{name: Omissible(section) for name, section in sections.items()})
    if not shape.holds(document):
        # Every section is needed only to say where a misplaced key belongs.
        homes: dict[str, str] = {}
        for name, section in sections_for(None).items():
            for key in section.members:
                homes[key] = f"{homes[key]} or [{name}]" if key in homes else f"under [{name}]"
        require(shape, document, what, homes | {"require_signed": "at the top, before any table"})

    waivers = []
    for number, entry in enumerate(document.get("waiver", []), 1):
        try:
            check_waivable(entry["code"])
        except UsageError as error:
            raise UsageError(f"{what}: 'waiver[{number}].code': {error}") from None
        if "expires" not in entry and "sha256" not in entry:
            raise UsageError(f"{what}: 'waiver[{number}].expires' is missing; only a waiver with a sha256 may last")
        scope = entry.get("subject"), entry.get("sha256", "").lower() or None
        waiver = Waiver(entry["code"], entry.get("path", "*"), entry["reason"], entry.get("expires"), *scope)
        waivers.append(waiver._replace(by=entry.get("by"), day=entry.get("date")))
    present = {name: document[name] for name in sections if name in document}
    return Policy(path, sha256_hex(data), document.get("require_signed", False), present, tuple(waivers))
