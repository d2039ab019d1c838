"""Finds the URL or the host in a word. Nothing else of the word is kept, because the rest could be a password."""

import re
from urllib.parse import unquote, urlsplit

from auditctl.effects.model import UNKNOWN, Address
from auditctl.effects.places import is_windows_path, with_stars

HIDDEN = Address("*", None)
_WEB_URL = re.compile(r"(?i)(?:[\w.-]+=)?(?:git\+)?((?:https?|wss?)://\S+)")
_ANY_URL = re.compile(r"(?i)[a-z][a-z0-9+.-]*://\S+")
_NAME = rf"(?:[\w*{UNKNOWN}\ufdd1.-]+|\[[0-9a-fA-F:]+\])"
_BARE_URL = re.compile(rf"(?:[^\s/@]+@)?(?P<host>{_NAME})(?::[\d{UNKNOWN}]*)?(?:[/?#]\S*)?")
_REMOTE_PATH = re.compile(rf"(?:[^\s/@]+@)?(?P<host>{_NAME}):")
_LOOPBACK = re.compile(r"(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|::1?|host\.docker\.internal")


def web_url_in(word: str) -> Address | None:
    """Return the HTTP or WebSocket URL that a word starts with, perhaps after `NAME=`."""
    match = _WEB_URL.match(word) if "://" in word else None
    return _of_url(match[1]) if match else None


def address_of(word: str) -> Address | None:
    """Return the address in a word that is known to be a URL or a host. A `file:` URL has none."""
    if url := _ANY_URL.match(word):
        return None if word.lower().startswith("file:") else _of_url(url[0])
    if bare := _BARE_URL.fullmatch(word):
        return _named(word[bare.start("host") :], bare["host"])
    return HIDDEN


def remote_of(word: str) -> Address | None:
    """Return the address in a word that is a URL, `HOST:PATH` or a local path, as `scp` and git take them."""
    if _ANY_URL.match(word):
        return address_of(word)
    remote = _REMOTE_PATH.match(word)
    if remote is None or is_windows_path(word):
        return None
    return _named(remote["host"], remote["host"])


def _of_url(url: str) -> Address:
    try:
        # An HTTP client ends the host at a backslash, and so must we.
        host = urlsplit(url.replace("\\", "/")).hostname
    except ValueError:
        host = None
    return _named(url, unquote(host)) if host else Address(with_stars(url), None)


def _named(url: str, host: str) -> Address:
    return Address(with_stars(url), None if UNKNOWN in host else host.strip("[]").lower())


def is_loopback(host: str | None) -> bool:
    """Whether a host is the machine itself."""
    return host is not None and _LOOPBACK.fullmatch(host) is not None
