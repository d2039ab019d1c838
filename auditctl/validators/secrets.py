"""Finds and masks secrets in text.

Every search is linear in the text: runs are matched possessively, and a pattern that could fail late in a long run
consumes that run instead of starting again inside it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, TypeVar, cast

import orjson

Value = TypeVar("Value")

MASKED = "[masked]"
WITHHELD = "[withheld]"

_SPACE = r"(?u:[\s\ufeff])"
_NAME = r"\b(?i:password|passwd|secret|api[_-]?key|(?:access|auth)[_-]?token)[\"']?" + _SPACE + "*+"
_VALUE = _SPACE + r"*+[\"']?(?u:[^\s\ufeff\"',;]){8,}+"
_TWO_WORDS = (("api", "key"), ("access", "token"), ("auth", "token"))
_NAME_HINTS = ("passw", "secret", *(joint.join(words) for words in _TWO_WORDS for joint in ("", "_", "-")))
# Name, pattern, and lower-case hints: text with none of them cannot match, so most text meets no pattern at all.
_SHAPES = (
    ("a private key", r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY-----)", ("private key",)),
    ("a cloud key", r"\b(AKIA[A-Z0-9]{16})\b", ("akia",)),
    ("a host token", r"\b(gh[pousr]_[A-Za-z0-9]{30,}+)\b", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_")),
    ("a host token", r"\b(github_pat_\w{30,}+)", ("github_pat_",)),
    ("a chat token", r"\b(xox[abprs]-[A-Za-z0-9-]{10,})\b", ("xox",)),
    ("an API key", r"\b(sk-[\w-]{20,})\b", ("sk-",)),
    ("a bearer token", rf"\b(Bearer{_SPACE}++[\w.~+/=-]{{20,}}+)", ("bearer",)),
    ("a web token", r"\b(?:(eyJ[\w-]{10,}+\.[\w-]{10,}+\.[\w-]{10,})\b|eyJ[\w-]*+)", ("eyj",)),
    ("an assigned secret", rf"({_NAME}[:=]{_VALUE})", _NAME_HINTS),
)
_HINTS = tuple(hint for _, _, hints in _SHAPES for hint in hints)
# Most hints share a stem, and a text without the stem is searched once for them all.
_STEMS = {hint: next((s for s in ("gh", "api", "access", "auth") if hint.startswith(s)), hint) for hint in _HINTS}
_HINTS_BY_STEM = {stem: [hint for hint in _HINTS if _STEMS[hint] == stem] for stem in _STEMS.values()}
_KEY_END = r"-----END [A-Z0-9 ]*+-----"
# A password may hold a raw / ? or #, so after `user:` and anything but a port, the user part runs to the first @.
_URL_USER = r"://(?:([^\s/?#]*)@|([^\s/?#:\[]*+:(?![0-9]*+(?:[\s/?#]|$))(?:(?!://)[^\s@])*+)@)"
_URL_QUERY = r"://[^\s?#]*+(?:[?#](\S++))?"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _redacted(text: str) -> bool:
    return "[REDACTED-SECRET]" in text or "[redacted]" in text


def may_hold_secret(text: str) -> bool:
    """False only if no string inside this text, which may be a whole JSON dump, has a secret."""
    return bool(_hints_in(text))


def _hints_in(text: str) -> set[str]:
    has = text.lower().__contains__
    return {hint for stem in filter(has, _HINTS_BY_STEM) for hint in _HINTS_BY_STEM[stem] if has(hint)}


def suspicion(value: Any) -> Callable[[str], object] | None:
    """A quick test that each string with a secret in this JSON value passes, or None if there can be no such string."""
    try:
        lower = orjson.dumps(value).lower().decode()
    except TypeError:
        return may_hold_secret
    hints = "|".join(filter(lower.__contains__, _HINTS))
    search = re.compile(hints).search
    return (lambda text: search(text.lower())) if hints else None


def _matches(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    present = len(text) >= 15 and _hints_in(text)  # nothing shorter than `secret=12345678` matches
    if not present:
        return
    for name, pattern, hints in _SHAPES:
        if not present.isdisjoint(hints):
            for match in _compiled(pattern).finditer(text):
                if match[1] and not _redacted(match[1]):
                    yield name, match


def find_secret(text: str) -> str | None:
    """The name of the first secret shape that the text has."""
    for name, _ in _matches(text):
        return name
    return None


def assigns_secret(name: str, value: str) -> bool:
    """Whether a member, read as NAME=VALUE, is an assignment of a secret."""
    if len(value) < 8 or not _names_secret(name):
        return False
    match = _compiled(_VALUE).match(value)
    return match is not None and not _redacted(match[0])


def _names_secret(name: str) -> bool:
    return any(map(name.lower().__contains__, _NAME_HINTS)) and bool(_compiled(_NAME + r"\Z").search(name))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    key_end = 0
    for name, match in _matches(text):
        if name != "a private key":
            yield match.span(1)
        elif match.start() >= key_end:
            end = _compiled(_KEY_END).search(text, match.end())
            key_end = end.end() if end else len(text)
            yield match.start(), key_end
    if "://" not in text:
        return
    if "@" in text:
        yield from (match.span(match.lastindex or 1) for match in _compiled(_URL_USER).finditer(text))
    if "?" in text or "#" in text:
        for match in _compiled(_URL_QUERY).finditer(text):
            if query := (match[1] or "").rstrip("\"'),.;:>"):
                yield match.start(1), match.start(1) + len(query)


def _occurrences(text: str, strings: Iterable[str], before: int) -> Iterator[tuple[int, int]]:
    for string in strings:
        start = text.find(string, 0, before + len(string))
        while start >= 0:
            yield start, start + len(string)
            start = text.find(string, start + len(string), before + len(string))


def mask(text: str, *, also: Iterable[str] = (), most: int | None = None) -> str:
    """Replace secrets, a URL's user, query and fragment, and the non-empty strings of `also`.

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
    """For a string known to be one URL, which may lack a scheme or hold spaces."""
    url = re.sub(r"(?s)([?#]).+", r"\1" + MASKED, mask(url), count=1)
    return re.sub(r"^([^/?#]*//)?[^/?#]*@", r"\1" + MASKED + "@", url, count=1)


def withhold(text: str) -> str:
    """For formats that replace a string whole if any part of it is a secret."""
    return WITHHELD if find_secret(text) else text


def mask_json(value: Any) -> Any:
    """The value with every string and member name masked."""
    try:
        dump = orjson.dumps(value).decode()
    except TypeError:
        return _rewrite(value, mask, MASKED)
    url_parts = "://" in dump and any(map(dump.replace(f'?{MASKED}"', "").__contains__, "?#@"))
    return _rewrite(value, mask, MASKED) if url_parts or may_hold_secret(dump) else value


def withhold_json(value: Value) -> Value:
    """Return a JSON value in which each string that holds a secret is replaced as a whole."""
    return cast(Value, _rewrite(value, withhold, WITHHELD)) if suspicion(value) else value


def _rewrite(value: Any, change: Callable[[str], str], instead: str) -> Any:
    change = cache(change)

    def visit(item: Any) -> Any:
        if isinstance(item, str):
            return change(item)
        if isinstance(item, list):
            return list(map(visit, item))
        if not isinstance(item, dict):
            return item
        members: dict[str, Any] = {}
        for name, member in item.items():
            shown = change(name)
            if shown in members:  # two names that differ only in a secret
                shown += f" ({len(members) + 1})"
            members[shown] = instead if isinstance(member, str) and assigns_secret(name, member) else visit(member)
        return members

    return visit(value)
