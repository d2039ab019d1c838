"""The shapes of credential that the exporter never writes.

Each search starts at a fixed word and consumes its runs possessively, so the time is linear in the text.
"""

import re
from collections.abc import Iterator
from functools import cache

_KEY_LABEL = r"[^-\r\n]*+(?<=PRIVATE KEY)-----"
_WORD = "abcdefghijklmnopqrstuvwxyz0123456789_"
_REDACTED = re.compile(r"=\[REDACTED\](?![^\s#;])")
# A name is a fixed start, which `find` looks for many times faster than a pattern would, and a pattern for the rest.
_Name = tuple[str, str]
_PREFIXES = (("sk", ""), ("ark", ""), ("gh", "[po]"), ("github_pat", ""), ("hf", ""), ("xox", "[abprs]"))
_ALWAYS_SECRET = (("secret", ""), ("credential", ""))
_ASSIGNED = (*_ALWAYS_SECRET, ("api", "_key"), ("token", ""), ("passw", "ord"), ("private", "_key"))
_PAIRED = (
    *_ALWAYS_SECRET,
    ("passw", "(?:or)?d"),
    *((first, "[_-]?key") for first in ("api", "private")),
    *((first, "[_-]?token") for first in ("access", "auth")),
)


def find_credential(data: bytes) -> str | None:
    """What the first match looks like, never the match itself."""
    text = data.decode("utf-8", "ignore")
    begin = "-----BEGIN " in text and re.search("-----BEGIN " + _KEY_LABEL, text)
    if begin and re.compile("-----END " + _KEY_LABEL).search(text, begin.end()):
        return "a private key"
    # The three letters that match ASCII in any case, and that `lower` would keep or lengthen.
    lower = text.replace("\u0130", "i").replace("\u0131", "i").replace("\u017f", "s").lower()
    first = cache(lower.find)

    def matches(name: _Name, rest: str, *, starts_word: bool = False) -> Iterator[re.Match[str]]:
        start, more = name
        pattern = start + (rf"(?<!\w{start})" if starts_word else "") + more + rest
        return iter(()) if first(start) < 0 else re.compile(pattern).finditer(lower, first(start))

    if any(matches(("bearer", ""), r"\s++[a-z0-9._~+/=-]{8}", starts_word=True)):
        return "a bearer token"
    if any(any(matches(prefix, r"[-_][a-z0-9._-]{8,}?\b", starts_word=True)) for prefix in _PREFIXES):
        return "a service's token"
    for name in _ASSIGNED if "=" in lower else ():
        for match in matches(name, r"[a-z0-9_]*+(?=(\s*+=\s*+[^\s#;])?)"):
            if match[1] and not _REDACTED.match(text, match.end()) and _in_ascii_word(lower, match.start()):
                return "a value assigned to the name of a secret"
    for name in _PAIRED:
        for match in matches(name, r"""["']?\s*+:\s*+(?=[^\s,}\]])"""):
            if not text.startswith('"[REDACTED]"', match.end()):
                return "a member named for a secret, with a value"
    return None


def _in_ascii_word(lower: str, position: int) -> bool:
    """A word that begins in another script, as it does in Chinese prose, is no name, and the exporter leaves it."""
    while position:
        start = max(position - 64, 0)
        if before := lower[start:position].rstrip(_WORD):
            return not before[-1].isalnum()
        position = start
    return True
