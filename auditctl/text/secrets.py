"""Finds the shapes of secrets in text.

Every search is linear in the text: runs are matched possessively, and a pattern that could fail late in a long run
consumes that run instead of starting again inside it.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import orjson

from auditctl.text.needles import Needles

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
_NEEDLES = Needles(*_HINTS)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern on first use, so that an inspection pays only for those that it needs."""
    return re.compile(pattern, re.ASCII)


def is_redacted(text: str) -> bool:
    """Whether a producer has already replaced the secret in this text."""
    return "[REDACTED-SECRET]" in text or "[redacted]" in text


def may_hold_secret(text: str) -> bool:
    """False only if no string inside this text, which may be a whole JSON dump, has a secret."""
    return bool(_hints_in(text))


def _hints_in(text: str) -> set[str]:
    return set(_NEEDLES.present_in(text.lower()))


def suspicion(value: Any) -> Callable[[str], object] | None:
    """A quick test that each string with a secret in this JSON value passes, or None if there can be no such string."""
    try:
        lower = orjson.dumps(value).lower().decode()
    except TypeError:
        return may_hold_secret
    hints = "|".join(filter(lower.__contains__, _HINTS))
    search = re.compile(hints).search
    return (lambda text: search(text.lower())) if hints else None


def secret_matches(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield the name and the match of each secret in a text. The secret is the match's first group."""
    present = len(text) >= 15 and _hints_in(text)  # nothing shorter than `secret=12345678` matches
    if not present:
        return
    for name, pattern, hints in _SHAPES:
        if not present.isdisjoint(hints):
            for match in compiled(pattern).finditer(text):
                if match[1] and not is_redacted(match[1]):
                    yield name, match


def find_secret(text: str) -> str | None:
    """The name of the first secret shape that the text has."""
    for name, _ in secret_matches(text):
        return name
    return None


def assigns_secret(name: str, value: str) -> bool:
    """Whether a member, read as NAME=VALUE, is an assignment of a secret."""
    if len(value) < 8 or not _names_secret(name):
        return False
    match = compiled(_VALUE).match(value)
    return match is not None and not is_redacted(match[0])


def _names_secret(name: str) -> bool:
    return any(map(name.lower().__contains__, _NAME_HINTS)) and bool(compiled(_NAME + r"\Z").search(name))
