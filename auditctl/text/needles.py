"""Looks for many short strings in a text at once."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ahocorasick_rs import BytesAhoCorasick

_LONG = 10_000  # characters. A shorter text is searched for each string in turn, which needs no further import


class Needles:
    """Some ASCII strings to look for."""

    def __init__(self, *needles: str) -> None:
        self._needles = list(dict.fromkeys(needles))

    @cached_property
    def _finder(self) -> "BytesAhoCorasick":
        from ahocorasick_rs import BytesAhoCorasick, Implementation

        return BytesAhoCorasick([needle.encode() for needle in self._needles], implementation=Implementation.DFA)

    def present_in(self, text: str) -> list[str]:
        """Return those that a text has."""
        if len(text) < _LONG:
            return list(filter(text.__contains__, self._needles))
        matches = self._finder.find_matches_as_indexes(text.encode(errors="replace"), overlapping=True)
        return [self._needles[number] for number in sorted({match[0] for match in matches})]

    def places_in(self, data: bytes) -> Iterator[tuple[int, str]]:
        """Yield where each one starts in a long text, in order, with the string itself."""
        return ((start, self._needles[number]) for number, start, _ in self._finder.find_matches_as_indexes(data))
