"""The secrets that are known by the name before them: assignments, headers and flags.

Each pattern is linear in the text. Names are bounded, and a quoted value without an end runs to the end of the text.
"""

from collections.abc import Iterator
from typing import NamedTuple

from auditctl.text.needles import Needles
from auditctl.text.secrets import compiled

_SECRET_WORD = r"(?:passw(?:or)?d|passphrase|secret|(?:api|access|private)[_-]?key|token(?!s|i[sz]))"
_KEY_HINTS = (f"{word}{joint}key" for word in ("api", "access", "private") for joint in ("", "_", "-"))
_SECRET_HINTS = ("passw", "passphrase", "secret", "token", *_KEY_HINTS)
_HEADER = "(?:authorization|cookie)"
_FLAG = rf"--?[\w-]{{0,40}}?(?:{_SECRET_WORD}(?:[_-](?:key|string|value))?|(?<=-)pass)"
_USER_FLAG = "(?:-u|--user|--proxy-user)"

_IS = r"""\\?["']?[ \t]*+[:=]\s*+"""  # after a name, which may have been in quotes
_THEN = r"""(?:\\?["']\s*+,\s*+|(?:[ \t]|\\\n)++|=)"""  # after a flag, in a command line or a printed list
# The third sort of quote is that of JSON inside a string of JSON.
_QUOTED = r"""(?:"((?:[^"\\]|\\.)++)|'([^']++)|\\"((?:(?!\\").)++))"""
_WORD = r"""(?:(?!-)((?:[^\s"'\\]|\\[^"])(?:[^\s"'\\]|\\[^"]|'[^'\s]*+'|"[^"\s]*+")*+))"""


class Shape(NamedTuple):
    """The last group that a pattern matches is the secret. Text without any of the hints cannot match."""

    name: str
    hints: tuple[str, ...]
    pattern: str


SHAPES = (
    Shape(
        "an assignment",  # such as SHOP_API_KEY=..., whose name may have anything around the word
        _SECRET_HINTS,
        rf"""{_SECRET_WORD}[\w-]{{0,40}}+{_IS}(?:{_QUOTED}|((?u:[^\s"',;]){{8,}}+))""",
    ),
    Shape(
        "a variable for a key",  # such as STRIPE_KEY=... or DB_PASS=..., but no path and no other variable
        ("_key", "_pass", "_pwd", "_pat=", "_dsn", "_auth", "_cred"),
        r"(?-i:[A-Z0-9]_(?:KEY|PASS|PWD|PAT|DSN|AUTH|CREDENTIALS?|CREDS))=(?![\"']?[$/~.])" rf"(?:{_QUOTED}|{_WORD})",
    ),
    Shape(
        "a short assignment to a variable",  # such as PGPASSWORD=...
        _SECRET_HINTS,
        rf"""(?-i:(?:PASSWORD|PASSWD|SECRET|TOKEN))=(?!["']?[$/~.]){_WORD}""",
    ),
    Shape(
        "a setting",  # such as `aws configure set aws_secret_access_key ...`
        _SECRET_HINTS,
        rf"\b(?:set|setx|setenv|config)(?:[ \t]++-[\w-]{{1,40}}+){{0,4}}[ \t]++[\w./:@-]{{0,100}}?{_SECRET_WORD}"
        rf"[\w-]{{0,40}}+[ \t]++(?:{_QUOTED}|{_WORD})",
    ),
    Shape(
        "a header",  # to the end of the quotes around it or its value, or else of its line
        ("authorization", "cookie"),
        rf"""(["'])[\w-]{{0,10}}?{_HEADER}:[ \t]*+((?:(?!\1)[^\\\n]|\\.)++)"""
        rf"|{_HEADER}{_IS}\[?(?:{_QUOTED}|([^\r\n]++))",
    ),
    Shape("a flag", ("-pass", *_SECRET_HINTS), rf"(?<![\w-]){_FLAG}{_THEN}(?:{_QUOTED}|{_WORD})"),
    Shape(
        "a user with a password",  # but not the numbers of a user and a group
        ("-u", "--proxy-user"),
        rf"""(?<![\w-]){_USER_FLAG}{_THEN}?(?:(["'])[^\s:"']{{0,200}}+:((?:(?!\1).)++)"""
        rf"""|(?!\d++:\d++\b)[\w.@$\\{{}}+]{{0,200}}+:(?!//)(?:{_QUOTED}|{_WORD}))""",
    ),
    Shape(
        "the -p of a program that takes a password so",
        ("sshpass", "mysql", "mariadb", "login"),
        rf"\b(?:(?:sshpass|login)\b[^\n;|&]{{0,200}}? -p ?"
        rf"|(?:mysql|mariadb)[^\n;|&]{{0,200}}? (?-i:-p))(?:{_QUOTED}|{_WORD})",
    ),
)


_OF_NAMES = (*_SECRET_HINTS, "authorization", "cookie", "-pass", "-u", "--proxy-user", "_key", "_pass", "_pwd")
_NEEDLES = Needles(*_OF_NAMES, *(hint for shape in SHAPES for hint in shape.hints))


def _hints_in(text: str) -> set[str]:
    # Nearly every report counts "tokens", which names no secret. The word's ends stay, as parts of other hints.
    return set(_NEEDLES.present_in(text.lower().replace("tokens", "t.s")))


def named_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each such secret starts and ends."""
    hints = _hints_in(text)
    for shape in SHAPES if hints else ():
        if not hints.isdisjoint(shape.hints):
            for match in compiled("(?is)" + shape.pattern).finditer(text):
                yield match.span(match.lastindex or 0)


def names_a_secret(name: str) -> bool:
    """Whether the value of a member or a header of this name is a secret, however short."""
    return compiled(rf"(?i)(?:{_SECRET_WORD}|{_HEADER}s?|(?-i:_(?:KEY|PASS|PWD)))\Z").search(name) is not None


def comes_before_a_secret(item: str, next_item: str) -> bool:
    """Whether, in a list of arguments or a pair, the item after this one is a secret."""
    if compiled(_USER_FLAG).fullmatch(item):
        return ":" in next_item
    name = rf"(?i){_FLAG}|(?:proxy-|set-)?{_HEADER}|[\w.]{{0,60}}aws_(?:secret_access_key|session_token)"
    return compiled(name).fullmatch(item) is not None and next_item[:1] != "-"


def may_name_a_secret(lines: str) -> bool:
    """Whether any of these lines could, as a name or an item, make the value after it a secret."""
    if _hints_in(lines).isdisjoint(_OF_NAMES):
        return False
    pattern = rf"(?im){_SECRET_WORD}|{_HEADER}|-pass$|^{_USER_FLAG}$|(?-i:_(?:KEY|PASS|PWD))$"
    return compiled(pattern).search(lines) is not None
