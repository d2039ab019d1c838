"""Masks secrets in what is printed.

More is masked than `secrets` finds. What is found can change a verdict, so those shapes are the producers' own. What is
masked never does, so it errs on the side of hiding. Every search here is linear in the text too.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise, repeat
from typing import Any, TypeVar, cast

import orjson

from auditctl.text.named import comes_before_a_secret, may_name_a_secret, named_spans, names_a_secret
from auditctl.text.secrets import assigns_secret, compiled, find_secret, is_redacted, secret_matches, suspicion
from auditctl.text.urls import url_spans
from auditctl.text.vendors import PRIVATE_KEY, is_plain_name, vendor_tokens

Value = TypeVar("Value")
MASKED = "[masked]"
WITHHELD = "[withheld]"

_KEY_END = r"-----END [A-Z0-9 ]*+-----"
_SHORTEST_TOKEN = 15
_MOST_HARMLESS = 20_000
_harmless: set[str] = set()  # strings that were seen to hold no secret, and to name none


def _spans(text: str) -> Iterator[tuple[int, int]]:
    if "://" in text:
        yield from url_spans(text)
    if ":" in text or "=" in text or "-" in text or " " in text:
        yield from ((start, end) for start, end in named_spans(text) if not _is_masked(text[start:end]))
    if len(text) < _SHORTEST_TOKEN:
        return
    for name, match in secret_matches(text):
        if name != PRIVATE_KEY and not is_plain_name(match[1]):
            yield match.span(1)
    key_end = 0
    for name, match in vendor_tokens(text):
        if name != PRIVATE_KEY:
            yield match.span()
        elif match.start() >= key_end:
            end = compiled(_KEY_END).search(text, match.end())
            key_end = end.end() if end else len(text)
            yield match.start(), key_end


def _is_masked(text: str) -> bool:
    return " " not in text and (text.startswith((MASKED, WITHHELD)) or is_redacted(text))


def _occurrences(text: str, strings: Iterable[str], before: int) -> Iterator[tuple[int, int]]:
    for string in strings:
        start = text.find(string, 0, before + len(string))
        while start >= 0:
            yield start, start + len(string)
            start = text.find(string, start + len(string), before + len(string))


def mask(text: str, *, also: Iterable[str] = (), most: int | None = None) -> str:
    """Replace secrets, the private parts of URLs, and the non-empty strings of `also`.

    With `most`, only so many characters are kept. What the cut goes through is still masked.
    """
    end = len(text) if most is None else min(most, len(text))
    parts, done = [], 0
    for start, stop in sorted((*_spans(text), *_occurrences(text, also, end))):
        if start >= end:
            break
        if start >= done:
            parts += [text[done:start], MASKED]
        done = max(done, stop)
    return ("".join(parts) + text[done:end])[:most]


def mask_url(url: str) -> str:
    """Mask the user and the query of one URL, which may lack a scheme or hold spaces. `publish` masks the rest."""
    if "?" not in url and "#" not in url and "@" not in url:
        return url
    url = re.sub(r"(?s)([?#]).+", r"\1" + MASKED, mask(url), count=1)
    return re.sub(r"^([^/?#]*//)?[^/?#]*@", r"\1" + MASKED + "@", url, count=1)


def mask_pointer(pointer: str) -> str:
    """Return an RFC 6901 pointer up to the first member name that holds a secret."""
    steps = pointer.split("/")
    names = (step.replace("~1", "/").replace("~0", "~") for step in steps)
    return "/".join(steps[: next((index for index, name in enumerate(names) if mask(name) != name), None)])


def withhold(text: str) -> str:
    """Replace a string as a whole if any part of it is a secret, as some formats require."""
    return WITHHELD if find_secret(text) else text


def mask_json(value: Any) -> Any:
    """Return a JSON value with every string and member name masked."""
    return value if is_harmless(value) else _rewrite(value, mask, MASKED, _is_secret_member)


def is_harmless(value: Any) -> bool:
    """Whether a quick look shows that a JSON value has nothing to mask. Each distinct string is looked at once."""
    try:
        dump = orjson.dumps(value).decode()
    except TypeError:
        return False
    if "\\" in dump:
        return False
    strings = set(dump.split('"')[1::2]) - _harmless
    lines = "\n;\n".join(strings)  # no shape reaches across a semicolon without being found
    if may_name_a_secret(lines) or mask(lines) != lines:
        return False
    if len(_harmless) > _MOST_HARMLESS:
        _harmless.clear()
    _harmless.update(strings)
    return True


def withhold_json(value: Value) -> Value:
    """Return a JSON value in which each string that holds a secret is replaced as a whole."""
    return cast(Value, _rewrite(value, withhold, WITHHELD, assigns_secret)) if suspicion(value) else value


def _is_secret_member(name: str, value: str) -> bool:
    """Whether a member, read as NAME=VALUE, assigns a secret."""
    if not value or _is_masked(value) or not may_name_a_secret(name):
        return False
    spans = named_spans(f"{name}={value[:100]}")
    return names_a_secret(name) or any(start <= len(name) + 2 for start, _ in spans)


def _rewrite(value: Any, change: Callable[[str], str], instead: str, is_secret: Callable[[str, str], bool]) -> Any:
    change = cache(change)

    def visit(item: Any, name: str = "") -> Any:
        if isinstance(item, str):
            return instead if name and is_secret(name, item) else change(item)
        if isinstance(item, list):
            shown_items = list(map(visit, item, repeat(name)))
            for index, (before, after) in enumerate(pairwise(item), 1):
                if isinstance(before, str) and isinstance(after, str) and comes_before_a_secret(before, after):
                    shown_items[index] = instead
            return shown_items
        if not isinstance(item, dict):
            return item
        members: dict[str, Any] = {}
        for key, member in item.items():
            shown = change(key)
            if shown in members:  # two names that differ only in a secret
                shown += f" ({len(members) + 1})"
            is_value_of_a_pair = key == "value" and isinstance(item.get("name"), str)
            members[shown] = visit(member, item["name"] if is_value_of_a_pair else key)
        return members

    return visit(value)
