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
    index = [entry["name"] for entry in document["key"]].index(name)
    if isinstance(document["key"], tomlkit.items.Array):
        document["key"][index].update(members)
        return _dump(document, line_end)
    parts = _entries(document)
    lines = parts[index + 1].splitlines(keepends=True)
    end = max(number for number, line in enumerate(lines, 1) if line.strip() and not line.lstrip().startswith("#"))
    own: Any = tomlkit.parse("".join(lines[:end]).removesuffix("\n") + "\n")
    own["key"][0].update(members)
    parts[index + 1] = tomlkit.dumps(own) + "".join(lines[end:])
    return "".join(parts).replace("\n", line_end).encode()


def _entries(document: Any) -> list[str]:
    """Split the text before each key. It is edited so because tomlkit gives a key the comments above the next one."""
    return re.split(r"(?m)^(?=[ \t]*\[\[)", tomlkit.dumps(document))


def without_key(data: bytes, name: str) -> bytes:
    """Return the trust file without the named key. Comments on lines of their own stay."""
    document, line_end = _load(data)
    index = [entry["name"] for entry in document["key"]].index(name)
    if isinstance(document["key"], tomlkit.items.Array):
        del document["key"][index]
        return _dump(document, line_end)
    parts = _entries(document)
    comments = [line for line in parts[index + 1].splitlines(keepends=True) if line.lstrip().startswith("#")]
    parts[index + 1] = "".join(comments)
    return "".join(parts).replace("\n", line_end).encode()
