"""Values from evidence, as they may stand in a message."""

import re
from functools import lru_cache
from typing import Any

from auditctl.text.masking import WITHHELD, mask
from auditctl.text.secrets import find_secret


def quote(value: Any, most: int = 80) -> str:
    """Write a value from evidence for a message.

    A string is masked before it is cut, so no part of a secret is left.
    """
    if type(value) is str:
        text = mask(value)
        if text != value and find_secret(value):
            text = WITHHELD
        return f"'{text}'" if len(text) <= most else f"'{text[:most]}...'"
    if type(value) in (dict, list):
        return "an object" if type(value) is dict else "an array"
    if value is None or type(value) is bool:
        return {None: "null", True: "true", False: "false"}[value]
    return repr(value) if abs(value) < 1e30 or type(value) is float else "a huge number"


def token(value: Any) -> str | None:
    """Return a value if it is a plain name or code. Anything else could be private content, and counts as missing."""
    return _plain_name(value.strip()[:81]) if type(value) is str else None


@lru_cache(maxsize=256)
def _plain_name(text: str) -> str | None:
    return text if re.fullmatch(r"[\w.:/-]{1,80}", text, re.ASCII) else None


def named(value: Any) -> str:
    """A recorded name or code, for a sentence that must be free of content."""
    return token(value) or ("none" if value is None else "(not a plain name)")
