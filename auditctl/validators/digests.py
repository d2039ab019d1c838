"""Digests of bytes and of JSON values, and chains of sealed records."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any

from auditctl.validators.canonical import python_form, rfc8785, same_json
from auditctl.validators.secrets import quote


def sha256_hex(data: bytes) -> str:
    return sha256(data).hexdigest()


def python_digest(value: Any) -> str:
    return sha256(python_form(value)).hexdigest()


def rfc8785_digest(value: Any) -> str:
    return "sha256:" + sha256(rfc8785(value)).hexdigest()


def short_digest(value: Any) -> str:
    return sha256(rfc8785(value)).hexdigest()[:16]


def without(value: Mapping[str, Any], *names: str) -> dict[str, Any]:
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


def chain_faults(
    items: Sequence[Any],
    *,
    member: str,
    seal: Callable[[Mapping[str, Any], str], str],
    first: int,
    genesis: str | None,
) -> Iterator[tuple[int, str]]:
    """Each item whose `seq` is not its position from `first`, whose `prev` is not its predecessor's seal, or whose
    own seal is wrong: its index, and why."""
    previous: Any = genesis
    for index, item in enumerate(items):
        if type(item) is not dict:
            previous = None
            yield index, f"expected a JSON object, found {'text' if type(item) is str else quote(item)}"
            continue
        position = item.get("seq")
        if position != index + first or type(position) is bool:
            yield index, f"seq: expected {index + first}, found {quote(position)}; an entry was removed, added or moved"
        elif "prev" not in item or not same_json(previous, item["prev"]):
            yield index, f"prev: expected {quote(previous, 23)}, found {quote(item.get('prev'), 23)}"
        elif wrong := mismatch(member, seal(item, member), item.get(member)):
            yield index, wrong
        previous = item.get(member)
