"""Expands braces, as in `.env{,.bak}`, within limits."""

from auditctl.effects.shell.budget import TooMuch

_MOST_FROM_BRACES = 5000


_LONGEST_WITH_BRACES = 2000


def expand_braces(word: str) -> list[str]:
    """Return the words that a word with braces stands for. A backslash keeps a character as it is."""
    import bracex

    if len(word) > _LONGEST_WITH_BRACES:
        raise TooMuch
    try:
        return bracex.expand(word, limit=_MOST_FROM_BRACES) or [""]
    except (bracex.ExpansionLimitException, RecursionError, ValueError, OverflowError):
        raise TooMuch from None
