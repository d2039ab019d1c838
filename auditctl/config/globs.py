"""The globs with which users name paths, tools and hosts."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

from auditctl.evidence.paths import portable
from auditctl.model.errors import UsageError
from auditctl.text.quoting import quote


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


def plain_host(host: str) -> str:
    """Return a host or its glob as it is compared: in lower case, and without the final dot of a full domain name."""
    return host.lower().removesuffix(".")


def host_matches(host: str, globs: Iterable[str]) -> bool:
    """Whether a host matches one of the globs, however either is spelt."""
    return matches_any(plain_host(host), map(plain_host, globs))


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
        return urlsplit(url.replace("\\", "/")).hostname or None
    except ValueError:
        return None
