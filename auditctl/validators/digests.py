"""Digests of bytes and of JSON values, and chains of sealed records."""

from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any

from auditctl.text.quoting import quote
from auditctl.validators.canonical import python_form, rfc8785, same_json


def sha256_hex(data: bytes) -> str:
    """Return the SHA-256 of some bytes, in hex."""
    return sha256(data).hexdigest()


def python_digest(value: Any) -> str:
    """Return the SHA-256 of a value in Python's canonical form, in hex."""
    return sha256(python_form(value)).hexdigest()


def rfc8785_digest(value: Any) -> str:
    """Return the SHA-256 of a value in the form of RFC 8785, as `sha256:HEX`."""
    return "sha256:" + sha256(rfc8785(value)).hexdigest()


def short_digest(value: Any) -> str:
    """Return the first 16 hex digits of the SHA-256 of a value in the form of RFC 8785."""
    return sha256(rfc8785(value)).hexdigest()[:16]


def without(value: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """Return a copy of an object without the named members."""
    rest = dict(value)
    for name in names:
        rest.pop(name, None)
    return rest


def seal_without(value: Mapping[str, Any], member: str) -> str:
    """The digest of an object without the member that holds it."""
    return rfc8785_digest(without(value, member))


def seal_with_null(value: Mapping[str, Any], member: str) -> str:
    """The digest of an object whose digest member is null."""
    return rfc8785_digest({**value, member: None})


def mismatch(name: str, computed: str, recorded: Any) -> str | None:
    """A message, if the recorded digest is not the computed one."""
    if recorded == computed:
        return None
    return f"{name}: the content hashes to {quote(computed, 23)}, but {quote(recorded, 23)} is recorded"


class Chain:
    """Sealed records, each with its position as `seq` and its predecessor's seal as `prev`."""

    def __init__(
        self, member: str, seal: Callable[[Mapping[str, Any], str], str], *, first: int, genesis: str | None
    ) -> None:
        self._member, self._seal = member, seal
        self._position = first
        self._previous: Any = genesis

    def add(self, item: Any) -> str | None:
        """Why this is not the next record, if it is not. The chain goes on from it either way."""
        position, previous = self._position, self._previous
        self._position += 1
        if type(item) is not dict:
            self._previous = None
            return f"expected a JSON object, found {'text' if type(item) is str else quote(item)}"
        self._previous, stated = item.get(self._member), item.get("seq")
        if stated != position or type(stated) is bool:
            return f"seq: expected {position}, found {quote(stated)}; an entry was removed, added or moved"
        if "prev" not in item or not same_json(previous, item["prev"]):
            return f"prev: expected {quote(previous, 23)}, found {quote(item.get('prev'), 23)}"
        return mismatch(self._member, self._seal(item, self._member), self._previous)
