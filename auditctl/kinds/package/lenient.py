"""Reading for triage: a value of the wrong type counts as missing, and text is used only if it is a plain name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from auditctl.text.quoting import token
from auditctl.validators.pointers import dig

_LARGEST = 10**30  # far beyond any time or count, and small enough for sums, division and printing


def whole(value: Any, *names: str) -> int | None:
    """Return the integer under these member names, or None if anything else is there."""
    found = dig(value, *names)
    return found if type(found) is int and abs(found) < _LARGEST else None


def word(value: Any, *names: str) -> str | None:
    """Return the plain name under these member names, or None if anything else is there."""
    return token(dig(value, *names))


def tallied(names: Iterable[str | None], otherwise: str) -> dict[str, int]:
    """Count names, with the most frequent first. A missing name is counted as `otherwise`."""
    return dict(Counter(name or otherwise for name in names).most_common())
