"""The canonical forms of JSON that producers hash.

orjson's sorted output equals both forms for most values and is many times faster, so it is tried first. It is kept
only where it provably holds nothing that the forms spell differently: above all, no float.
"""

from __future__ import annotations

import math
import re
from functools import cache
from typing import TYPE_CHECKING, Any

import orjson

if TYPE_CHECKING:
    import json

_SEPARATORS = bytes.maketrans(b":[]}", b",,,,")
# Below this depth a value that orjson cannot write is not offered to it again, which would take quadratic time.
_RETRY_DEPTH = 5


class NotCanonical(ValueError):
    """The value holds NaN, an infinity or an unpaired surrogate."""


@cache
def _encoder(sort: bool) -> json.JSONEncoder:
    import json

    return json.JSONEncoder(ensure_ascii=False, sort_keys=sort, separators=(",", ":"), allow_nan=False)


def _without_floats(value: Any, options: int) -> bytes | None:
    if type(value) is float:
        return None
    try:
        dump = orjson.dumps(value, option=options)
    except TypeError:
        return None
    # Without its digits and signs, a float starts in one of these ways. A string that looks so only costs time.
    bare = dump.translate(_SEPARATORS, b"0123456789+-")
    return None if b",." in bare or b",e," in bare else dump


def python_form(value: Any, *, sort: bool = True) -> bytes:
    """Compact JSON as Python's `json` writes it: names by code point, floats by `repr`, exact integers."""
    dump = _without_floats(value, orjson.OPT_SORT_KEYS if sort else 0)
    if dump is not None and b"null" not in dump:  # orjson writes NaN as null
        return dump
    try:
        return _encoder(sort).encode(value).encode()
    except ValueError as error:
        raise NotCanonical from error


def is_plain(value: Any) -> bool:
    """Whether a quick look shows that a value has Python's canonical form. If not, it may still have one."""
    try:
        return b"null" not in orjson.dumps(value)  # as which it writes NaN
    except TypeError:
        return False


def has_python_form(value: Any) -> bool:
    """Whether a value can be written in Python's canonical form, which has no NaN and no lone surrogate."""
    if is_plain(value):
        return True
    try:
        python_form(value)
    except NotCanonical:
        return False
    return True


def rfc8785(value: Any, depth: int = 0) -> bytes:
    """RFC 8785. What it refuses is written as JavaScript does: an infinity as null, a lone surrogate escaped."""
    if type(value) is str:
        return _string(value)
    if type(value) is int or type(value) is float:
        return _number(value).encode()
    if depth < _RETRY_DEPTH:
        dump = _without_floats(value, orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER)
        # Code points and UTF-16 units sort differently only between U+E000..U+FFFF and the planes above.
        if dump is not None and b"\xee" not in dump and b"\xef" not in dump:
            return dump
    parts = []  # plain loops: one frame a level lets 512 levels fit under the recursion limit
    if type(value) is dict:
        for name in sorted(value, key=utf16_order):
            parts.append(_string(name) + b":" + rfc8785(value[name], depth + 1))
        return b"{" + b",".join(parts) + b"}"
    if type(value) is list:
        for item in value:
            parts.append(rfc8785(item, depth + 1))
        return b"[" + b",".join(parts) + b"]"
    return orjson.dumps(value)


def utf16_order(text: str) -> bytes:
    """Return a key that sorts strings as JavaScript does, by their UTF-16 code units."""
    return text.encode("utf-16-be", "surrogatepass")


def _string(text: str) -> bytes:
    try:
        return orjson.dumps(text)
    except TypeError:
        return re.sub("[\ud800-\udfff]", lambda lone: f"\\u{ord(lone[0]):04x}", _encoder(False).encode(text)).encode()


def _number(value: float) -> str:
    try:
        double = float(value)
    except OverflowError:
        return "null"
    if not math.isfinite(double):
        return "null"
    if double == 0:
        return "0"
    mantissa, _, exponent = repr(abs(double)).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    point = len(digits) - len(fraction) + int(exponent or 0)  # the magnitude is 0.DIGITS times ten to this
    digits, sign = digits.rstrip("0"), "-" if double < 0 else ""
    if len(digits) <= point <= 21:
        return sign + digits.ljust(point, "0")
    if 0 < point <= 21:
        return f"{sign}{digits[:point]}.{digits[point:]}"
    if -6 < point <= 0:
        return f"{sign}0.{'0' * -point}{digits}"
    return f"{sign}{digits[0]}{'.' if digits[1:] else ''}{digits[1:]}e{point - 1:+}"


def same_json(left: Any, right: Any) -> bool:
    """Equality as JavaScript sees it: 1 is 1.0, and is not true."""
    if type(left) is str or left is None or type(left) is bool:
        return type(left) is type(right) and left == right
    return rfc8785(left) == rfc8785(right)
