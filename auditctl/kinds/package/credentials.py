"""The shapes of credential that the exporter never writes.

Each search starts at a fixed word and consumes its runs possessively, so the time is linear in the text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_KEY_LABEL = r"[^-\r\n]*+(?<=PRIVATE KEY)-----"
_PREFIXES = ("sk", "ark", "ghp", "gho", "github_pat", "hf", "xoxa", "xoxb", "xoxp", "xoxr", "xoxs")
_ASSIGNED = ("api_key", "token", "secret", "password", "credential", "private_key")
_TWO_WORDS = ("api[_-]?key", "access[_-]?token", "auth[_-]?token", "private[_-]?key")
_PAIRED = ("password", "passwd", "secret", "credential", *_TWO_WORDS)
_REDACTED = re.compile(r"=\[REDACTED\](?![^\s#;])")


def find_credential(data: bytes) -> str | None:
    """What the first match looks like, never the match itself."""
    text = data.decode("utf-8", "ignore")
    begin = re.search("-----BEGIN " + _KEY_LABEL, text)
    if begin and re.compile("-----END " + _KEY_LABEL).search(text, begin.end()):
        return "a private key"
    # The three letters that match ASCII in any case, and that `lower` would keep or lengthen.
    lower = text.replace("\u0130", "i").replace("\u0131", "i").replace("\u017f", "s").lower()
    if any(_matches(lower, "bearer", r"(?<!\wbearer)\s++[a-z0-9._~+/=-]{8}")):
        return "a bearer token"
    for prefix in _PREFIXES:
        if any(_matches(lower, prefix, rf"[-_](?<!\w{prefix}.)[a-z0-9._-]{{8,}}?\b")):
            return "a service's token"
    for word in _ASSIGNED if "=" in lower else ():
        for match in _matches(lower, word, r"[a-z0-9_]*+(?=(\s*+=\s*+[^\s#;])?)"):
            if match[1] and not _REDACTED.match(text, match.end()):
                return "a value assigned to the name of a secret"
    for word in _PAIRED:
        for match in _matches(lower, word, r"""["']?\s*+:\s*+(?=[^\s,}\]])"""):
            if not text.startswith('"[REDACTED]"', match.end()):
                return "a member named for a secret, with a value"
    return None


def _matches(lower: str, word: str, rest: str) -> Iterator[re.Match[str]]:
    start = lower.find(word.partition("[")[0])  # many times faster than a pattern's own search
    return iter(()) if start < 0 else re.compile(word + rest).finditer(lower, start)
