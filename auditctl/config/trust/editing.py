"""Edits the text of a trust file, keeping its comments and layout."""

import re
from typing import Any

import tomlkit

from auditctl.evidence.settings import setting_text

NEW_FILE = b"version = 1\n"


def _load(data: bytes) -> tuple[Any, str]:
    text = setting_text(data, "the trust file")
    return tomlkit.parse(text.replace("\r\n", "\n")), "\r\n" if "\r\n" in text else "\n"


def _dump(document: Any, line_end: str) -> bytes:
    return tomlkit.dumps(document).replace("\n", line_end).encode()


def with_key(data: bytes, entry: dict[str, Any]) -> bytes:
    """Return the trust file with one more key, in the style that its other keys have."""
    document, line_end = _load(data)
    if isinstance(document.get("key"), tomlkit.items.Array):
        inline = tomlkit.inline_table()
        inline.update(entry)
        document["key"].append(inline)
        return _dump(document, line_end)
    text = tomlkit.dumps(document).rstrip("\n") + "\n\n[[key]]\n" + tomlkit.dumps(entry)
    return text.replace("\n", line_end).encode()


def with_members(data: bytes, name: str, members: dict[str, Any]) -> bytes:
    """Return the trust file with these members set in the entry of the named key."""
    document, line_end = _load(data)
    entry = next(entry for entry in document["key"] if entry["name"] == name)
    for member, value in members.items():
        entry[member] = value
    return _dump(document, line_end)


def without_key(data: bytes, name: str) -> bytes:
    """Return the trust file without the named key. Comments on lines of their own stay."""
    document, line_end = _load(data)
    index = [entry["name"] for entry in document["key"]].index(name)
    if isinstance(document["key"], tomlkit.items.Array):
        del document["key"][index]
        return _dump(document, line_end)
    # tomlkit counts the comments above the next key as part of this one, so the entry is taken out as text.
    parts = re.split(r"(?m)^(?=[ \t]*\[\[)", tomlkit.dumps(document))
    comments = [line for line in parts[index + 1].splitlines(keepends=True) if line.lstrip().startswith("#")]
    parts[index + 1] = "".join(comments)
    return "".join(parts).replace("\n", line_end).encode()
