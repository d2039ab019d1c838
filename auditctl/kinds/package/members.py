"""Reads members, one at a time: for their length, digest and any credential, and as JSON."""

from collections.abc import Collection
from typing import Any, NamedTuple

from auditctl.evidence.jsontext import parse_json
from auditctl.evidence.zips import Damaged
from auditctl.kinds.package import rules
from auditctl.kinds.package.archive import Stored
from auditctl.kinds.package.credentials import find_credential
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.validators.digests import sha256_hex


class Member(NamedTuple):
    """What reading a member once has shown: its size, its digest, and what sort of credential it holds, if any."""

    size: int
    sha256: str
    credential: str | None


class Loaded(NamedTuple):
    """A member read as JSON. With a `problem` there is no value."""

    value: Any = None
    problem: str | None = None
    mark: str | None = None


def load_json(entry: Stored | None) -> Loaded:
    """Read a member as a JSON object, or say why it is not one."""
    if entry is None:
        return Loaded(problem="it is not in the package")
    try:
        return parse_member(entry.load())
    except (Damaged, Unreadable) as error:
        return Loaded(problem=str(error))


def parse_member(data: bytes) -> Loaded:
    """Parse a member's content as a JSON object, or say why it is not one."""
    try:
        parsed = parse_json(data)
    except Unreadable as error:
        return Loaded(problem=str(error))
    if parsed.huge_integer:
        return Loaded(problem="it has an integer of more than 4,300 digits")
    if type(parsed.value) is not dict:
        return Loaded(problem="it is JSON, but not an object")
    return Loaded(parsed.value, mark=parsed.mark)


def measure(
    entries: dict[str, Stored], kept: Collection[str], out: Findings, *, scan: bool
) -> tuple[dict[str, Member], dict[str, bytes]]:
    """Read each member once, and report those that the zip cannot deliver. With `scan`, look for credentials too.

    The content of the members in `kept` is returned as well, so that what is parsed is the very bytes that were hashed.
    """
    members, contents = {}, {}
    for name, entry in entries.items():
        try:
            data = entry.load()
        except Damaged as error:
            out.add(rules.ZIP_CORRUPT, str(error), member=entry.name)
            continue
        members[name] = Member(len(data), sha256_hex(data), find_credential(data) if scan else None)
        if name in kept:
            contents[name] = data
    return members, contents


def has_no_credential(entries: list[Stored]) -> bool:
    """Whether every member can be read, and none holds a credential."""
    return not any(entry.objection or find_credential(entry.load()) for entry in entries)
