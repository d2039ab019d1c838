"""Masks secrets in what is printed.

More is masked than `secrets` finds. What is found can change a verdict, so those shapes are the producers' own. What is
masked never does, so it errs on the side of hiding. Every search here is linear in the text too.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

import orjson

from auditctl.text.secrets import (
    assigns_secret,
    compiled,
    find_secret,
    is_redacted,
    may_hold_secret,
    secret_matches,
    suspicion,
)

Value = TypeVar("Value")
MASKED = "[masked]"
WITHHELD = "[withheld]"

_KEY_END = r"-----END [A-Z0-9 ]*+-----"
# A password may hold a raw / ? or #, so after `user:` and anything but a port, the user part runs to the first @.
_URL_USER = r"://(?:([^\s/?#]*)@|([^\s/?#:\[]*+:(?![0-9]*+(?:[\s/?#]|$))(?:(?!://)[^\s@])*+)@)"
_URL_QUERY = r"://[^\s?#]*+(?:[?#](\S++))?"
_URL_PATH = r"://([^\s/?#]*+)([^\s?#\"'<>]*+)"
# After one of these, in a host or earlier in a path, a long opaque segment is what authorises the request.
_CREDENTIAL_CONTEXT = r"hook|/services/|/trigger|/(?:token|key|secret|auth|bot|invite|reset)s?/"
_BOT_TOKEN = r"(?:bot)?[0-9]{5,}(?::|%3[aA])[\w-]{20,}"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

# A name such as SHOP_API_KEY, clientSecret or password_hash, which holds one of the words with anything around it.
_SECRET_WORD = (
    r"(?i:passw(?:or)?d|passphrase|secret|(?:api|access|private)[_-]?key|(?:access|auth|[_-])[_-]?token(?!s))"
)
_AFFIXED = rf"{_SECRET_WORD}[\w-]{{0,40}}+\\?[\"']?\s*+[:=]\s*+\\?[\"']?((?u:[^\s\"',;]){{8,}}+)"
_AFFIXED_HINTS = ("passw", "passphrase", "secret", "key", "token")
_FURTHER_HINTS = ("passphrase", "token", "private", "access")  # the words that `may_hold_secret` does not look for
# The shapes of `secrets` start at a word boundary, which an underscore before them hides.
_JOINED = (
    r"AKIA[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\w{30,}+"
    r"|(?<=_)(?:xox[abprs]-[A-Za-z0-9-]{10,}+|sk-[\w-]{20,}+)"
)
_SHORTEST = 12  # no shorter text holds anything to mask, unless it has a URL


def _spans(text: str) -> Iterator[tuple[int, int]]:
    if "://" in text:
        yield from _url_spans(text)
    if len(text) < _SHORTEST:
        return
    if may_hold_secret(text):
        yield from _shape_spans(text)
    if _may_assign(text):
        for match in compiled(_AFFIXED).finditer(text):
            if not _is_masked(match[1]):
                yield match.span(1)


def _may_assign(text: str) -> bool:
    return ("=" in text or ":" in text) and any(map(text.lower().__contains__, _AFFIXED_HINTS))


def _is_masked(text: str) -> bool:
    return text.startswith((MASKED, WITHHELD)) or is_redacted(text)


def _is_plain_name(text: str) -> bool:
    """Whether text is lower-case words joined by hyphens or underscores, such as sk-customer-support-runs."""
    return compiled(r"[a-z]{1,20}+(?:[-_][a-z]{1,20}+){2,}+").fullmatch(text) is not None


def _shape_spans(text: str) -> Iterator[tuple[int, int]]:
    key_end = 0
    for name, match in secret_matches(text):
        if name != "a private key":
            if not _is_plain_name(match[1]):
                yield match.span(1)
        elif match.start() >= key_end:
            end = compiled(_KEY_END).search(text, match.end())
            key_end = end.end() if end else len(text)
            yield match.start(), key_end
    yield from (match.span() for match in compiled(_JOINED).finditer(text) if not _is_plain_name(match[0]))


def _url_spans(text: str) -> Iterator[tuple[int, int]]:
    if "@" in text:
        yield from (match.span(match.lastindex or 1) for match in compiled(_URL_USER).finditer(text))
    if "?" in text or "#" in text:
        for match in compiled(_URL_QUERY).finditer(text):
            if query := (match[1] or "").rstrip("\"'),.;:>"):
                yield match.start(1), match.start(1) + len(query)
    for url in compiled(_URL_PATH).finditer(text):
        context = compiled(_CREDENTIAL_CONTEXT).search(url[0].lower())
        for segment in compiled(r"[^/]{16,}+").finditer(text, *url.span(2)):
            is_in_context = context is not None and url.start() + context.end() <= segment.start()
            bare = segment[0].rstrip("),.;:")
            if _is_credential(bare, is_in_context):
                yield segment.start(), segment.start() + len(bare)


def _is_credential(segment: str, is_in_context: bool) -> bool:
    """Whether a segment of a URL's path looks like a credential, and not like an id, a digest or a few words."""
    if compiled(_BOT_TOKEN).fullmatch(segment):
        return True
    if not compiled(r"[\w=+~%.-]++").fullmatch(segment) or segment.isdigit() or compiled(_UUID).fullmatch(segment):
        return False
    longest = max(compiled(r"[_.-]").split(segment), key=len)
    has_digit = any(map(str.isdigit, segment))
    has_both_cases = segment not in (segment.lower(), segment.upper())
    if is_in_context:
        return len(longest) >= 16 or (has_digit and has_both_cases)
    # Outside a webhook, an id with a prefix (cus_..., ord-...) and a file's name are left alone.
    return segment == longest and len(segment) >= 32 and has_digit and has_both_cases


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


@lru_cache(maxsize=256)
def mask_url(url: str) -> str:
    """Mask a string that is known to be one URL, which may lack a scheme or hold spaces."""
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
    try:
        dump = orjson.dumps(value).decode()
    except TypeError:
        return _rewrite(value, mask, MASKED)
    # Most values hold nothing to mask, which one look at their text shows.
    lower = dump.lower().replace("tokens", "")
    if any(map(lower.__contains__, _FURTHER_HINTS)) or may_hold_secret(dump) or _has_private_url(dump):
        return _rewrite(value, mask, MASKED)
    return value


def _has_private_url(dump: str) -> bool:
    if "://" not in dump:
        return False
    if "\\" in dump or any(map(dump.replace(f'?{MASKED}"', "").__contains__, "?#@")):
        return True
    return any(compiled(r"[^/]{16}").search(url[2]) for url in compiled(_URL_PATH).finditer(dump))


def withhold_json(value: Value) -> Value:
    """Return a JSON value in which each string that holds a secret is replaced as a whole."""
    return cast(Value, _rewrite(value, withhold, WITHHELD)) if suspicion(value) else value


def _is_secret_member(name: str, value: Any) -> bool:
    """Whether a member, read as NAME=VALUE, assigns a secret."""
    if not isinstance(value, str) or len(value) < 8 or _is_masked(value) or not _may_assign(name + "="):
        return False
    match = compiled(_AFFIXED).search(f"{name}={value[:100]}")
    return assigns_secret(name, value) or (match is not None and match.start() < len(name))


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
            members[shown] = instead if _is_secret_member(name, member) else visit(member)
        return members

    return visit(value)
