"""Writes further entries and higher bounds into the text of a policy, keeping its comments."""

import re
from collections.abc import Iterable
from typing import Any

import tomlkit

from auditctl.config.drafting import Value, Widening, toml_key, toml_string, toml_value
from auditctl.config.tomledit import Document

# The parts of a list of strings: a string in any of TOML's four forms, a comment, or a mark.
_TOKEN = re.compile(r'''"""(?:\\.|.)*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"])*"|'[^']*'|\#[^\n]*|[\[,]''', re.DOTALL)


def widened(data: bytes, widenings: Iterable[Widening]) -> bytes:
    """Return the policy with these additions. A table that it lacks goes at its end."""
    document = Document(data)
    by_table: dict[tuple[str, ...], dict[str, list[Widening]]] = {}
    for one in widenings:
        by_table.setdefault(one.table, {}).setdefault(one.key, []).append(one)
    new_tables = ""
    for name, keys in by_table.items():
        parent = document.root
        for step in name[:-1]:
            parent = parent[step]
        if name[-1] not in parent and isinstance(parent, tomlkit.items.InlineTable):
            parent[name[-1]] = tomlkit.inline_table()
        if name[-1] in parent:
            for key, additions in keys.items():
                _add(parent[name[-1]], key, additions)
        else:
            new_tables += f"\n[{'.'.join(map(toml_key, name))}]\n"
            new_tables += "".join(f"{key} = {toml_value(_whole_value(own))}\n" for key, own in keys.items())
    return document.saved(document.text.removesuffix("\n") + "\n" + new_tables if new_tables else None)


def _entries(additions: list[Widening]) -> list[str]:
    return sorted({one.value for one in additions if isinstance(one.value, str)})


def _whole_value(additions: list[Widening]) -> Value:
    inherited = additions[0].inherited
    if isinstance(inherited, list):
        return [*inherited, *_entries(additions)]
    return max(int(one.value) for one in additions)


def _extended(array: tomlkit.items.Array, entries: list[str]) -> tomlkit.items.Item:
    """Return a list with more entries after its last, with each comment left beside what it was about.

    This is done in the text, because tomlkit's own `append` misplaces the comma in a list that has comments.
    """
    text = array.as_string()
    tokens = [token for token in _TOKEN.finditer(text[:-1]) if not token[0].startswith("#")]
    last, comma = tokens[-1], "" if tokens[-1][0] in ("[", ",") else ","
    head, tail = text[: last.end()] + comma, text[last.end() :]
    if "\n" in tail:
        line = text[text.rfind("\n", 0, last.start()) + 1 :]
        indent = re.split(r"\S", line)[0] or "    "
        rest_of_line, _, tail = tail.partition("\n")
        added = rest_of_line + "\n" + "".join(f"{indent}{entry},\n" for entry in entries)
    else:
        added = ("" if last[0] == "[" else " ") + ", ".join(entries)
    return tomlkit.value(head + added + tail)


def _add(table: Any, key: str, additions: list[Widening]) -> None:
    if key in table and isinstance(additions[0].value, str):
        table[key] = _extended(table[key], [toml_string(entry) for entry in _entries(additions)])
    else:
        table[key] = tomlkit.value(toml_value(_whole_value(additions)))
