"""Numbers, sizes, times and lists as people read them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], most: int = 8) -> str:
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def tally(counts: Mapping[str, int], most: int = 8) -> str:
    """`3 pass, 1 invalid`: the non-zero counts, in their order."""
    return listing((f"{number:,} {name}" for name, number in counts.items() if number), most)


def size(number: int) -> str:
    return f"{number >> 20:,} MiB" if number >> 20 and not number % (1 << 20) else count(number, "byte")


def duration(seconds: float) -> str:
    if abs(seconds) < 1:
        return f"{seconds * 1000:.0f} ms"
    for below, unit, name in ((120, 1, "s"), (7200, 60, "min"), (172800, 3600, "h")):
        if abs(seconds) < below:
            return f"{seconds / unit:.1f}".removesuffix(".0") + f" {name}"
    return f"{seconds / 86400:,.1f}".removesuffix(".0") + " days"


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def suggestion(word: str, choices: Iterable[str]) -> str:
    """` Did you mean 'x'?`, or nothing."""
    from difflib import get_close_matches

    return "".join(f" Did you mean '{match}'?" for match in get_close_matches(word, list(choices), 1))
