"""The globs with which users name paths, tools and hosts."""

import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from stringprep import in_table_b1
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from auditctl.evidence.paths import portable
from auditctl.model.errors import UsageError
from auditctl.text.quoting import quote

_LONGEST_LABEL = 63  # of a domain name. Punycode takes quadratic time


def matches_any(name: str, globs: Iterable[str]) -> bool:
    """Whether the name matches one of the globs, with letter case taken into account."""
    return any(fnmatchcase(name, glob) for glob in globs)


def path_matches(path: str, glob: str) -> bool:
    """Whether a glob fits a path as it is reported, with or without a leading `./` or a final `/` on either."""
    path, glob = (text.rstrip("/") or text for text in (path, portable(glob)))
    plain = path.removeprefix("./")
    return (
        fnmatchcase(path, glob) or fnmatchcase(plain, glob) or (glob.startswith("./") and fnmatchcase(plain, glob[2:]))
    )


@lru_cache(maxsize=1024)
def plain_host(host: str) -> str:
    """Return a host or its glob as it is compared: in lower case and Punycode, and without a final dot."""
    if not host.isascii():
        # These are the mappings that a client makes before it looks a name up.
        visible = "".join(character for character in host if not in_table_b1(character))
        host = normalize("NFKC", visible).replace("\u3002", ".")
    labels = host.lower().removesuffix(".").split(".")
    return ".".join(label if label.isascii() or re.search(r"[*?\[]", label) else _punycode(label) for label in labels)


def _punycode(label: str) -> str:
    return "xn--" + label.encode("punycode").decode() if len(label) <= _LONGEST_LABEL else label


def _in_unicode(host: str) -> str:
    def decoded(label: str) -> str:
        with suppress(UnicodeError):
            if label.startswith("xn--") and len(label) <= _LONGEST_LABEL:
                return label[4:].encode().decode("punycode")
        return label

    return ".".join(map(decoded, host.split(".")))


def host_matches(host: str, globs: Iterable[str]) -> bool:
    """Whether a host matches one of the globs, however either is spelt."""
    host = plain_host(host)
    # A label with a wildcard has no Punycode, so such a glob is held against the host in Unicode.
    return any(
        fnmatchcase(host, glob) or (not glob.isascii() and fnmatchcase(_in_unicode(host), _in_unicode(glob)))
        for glob in map(plain_host, globs)
    )


def why_inert(glob: str, *, is_host: bool = False) -> str | None:
    """Say why a glob cannot match what its author meant, if that is so.

    Characters in square brackets are taken to be meant, so that an odd name can still be matched.
    """
    if is_host and re.fullmatch(r"\[[0-9a-fA-F.]*:[0-9a-fA-F:.]*:[0-9a-fA-F.]*\](?::[0-9]+)?", glob):
        return "has square brackets; write an IPv6 address without them, and without a port"
    plain = re.sub(r"(?s)\[!?+.[^\]]*\]", "x", glob)
    if not plain.strip():
        return "is blank"
    if plain != plain.strip() or not plain.isprintable():
        return "has stray spaces or invisible characters"
    if "," in plain or ";" in plain or "|" in plain or (is_host and " " in plain):
        return "is a list inside one string; give each name as an entry of its own"
    if is_host and ("/" in plain or "@" in plain or plain.count(":") == 1):
        return "has a scheme, port or path; give the host alone, as in api.example.com"
    if is_host and plain.startswith("."):
        return "starts with a dot; to match subdomains, start it with *."
    return None


def require_effective(where: str, globs: Iterable[str], *, is_host: bool = False) -> None:
    """Raise UsageError for a glob that can match nothing, in a list where that would let something through."""
    for glob in globs:
        if why := why_inert(glob, is_host=is_host):
            raise UsageError(f"{where}: the entry {quote(glob)} {why}")


@lru_cache(maxsize=256)
def host_of(url: str) -> str | None:
    """Return the host of a URL, or None if it has none."""
    try:
        # An HTTP client ends the host at a backslash, and so must we.
        host = urlsplit(url.replace("\\", "/")).hostname
        return unquote(host) if host else None
    except ValueError:
        return None
