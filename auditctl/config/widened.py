"""Writes further entries and higher bounds into the text of a policy, keeping its comments."""

from collections.abc import Iterable
from typing import Any

import tomlkit

from auditctl.config.drafting import Value, Widening, toml_key, toml_string, toml_value
from auditctl.config.tomledit import Document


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


def _add(table: Any, key: str, additions: list[Widening]) -> None:
    if key in table and isinstance(additions[0].value, str):
        for entry in _entries(additions):
            table[key].append(tomlkit.value(toml_string(entry)))
    else:
        table[key] = tomlkit.value(toml_value(_whole_value(additions)))
