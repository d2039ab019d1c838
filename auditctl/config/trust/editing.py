"""Edits the text of a trust file, keeping its comments and layout."""

import re
from typing import Any

from auditctl.config.tomledit import Document


def with_key(data: bytes, entry: dict[str, Any]) -> bytes:
    """Return the trust file with one more key."""
    return Document(data).with_tables("key", entry)


def with_members(data: bytes, name: str, members: dict[str, Any]) -> bytes:
    """Return the trust file with these members set in the entry of the named key."""
    document = Document(data)
    index = _index_of(name, document)
    if document.is_inline("key"):
        document.root["key"][index].update(members)
        return document.saved()
    parts = _entries(document)
    lines = parts[index + 1].splitlines(keepends=True)
    end = max(number for number, line in enumerate(lines, 1) if line.strip() and not line.lstrip().startswith("#"))
    own = Document(("".join(lines[:end]).removesuffix("\n") + "\n").encode())
    own.root["key"][0].update(members)
    parts[index + 1] = own.text + "".join(lines[end:])
    return document.saved("".join(parts))


def without_key(data: bytes, name: str) -> bytes:
    """Return the trust file without the named key. Comments on lines of their own stay."""
    document = Document(data)
    index = _index_of(name, document)
    if document.is_inline("key"):
        del document.root["key"][index]
        return document.saved()
    parts = _entries(document)
    comments = [line for line in parts[index + 1].splitlines(keepends=True) if line.lstrip().startswith("#")]
    parts[index + 1] = "".join(comments)
    return document.saved("".join(parts))


def _index_of(name: str, document: Document) -> int:
    return [entry["name"] for entry in document.root["key"]].index(name)


def _entries(document: Document) -> list[str]:
    """Split the text before each key. It is edited so because tomlkit gives a key the comments above the next one."""
    return re.split(r"(?m)^(?=[ \t]*\[\[)", document.text)
