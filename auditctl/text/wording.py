"""Numbers, sizes, times and lists as people read them."""

import re
from collections.abc import Iterable, Mapping


def count(number: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun, as in "1 run" and "2,000 runs"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items with commas. Those past the first `most` are only counted."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def tally(counts: Mapping[str, int], most: int = 8) -> str:
    """Write the counts that are not zero, in their order, as in "3 pass, 1 invalid"."""
    return listing((f"{number:,} {name}" for name, number in counts.items() if number), most)


def size(number: int) -> str:
    """Write a number of bytes, in MiB if it is a whole number of them."""
    mebibytes, rest = divmod(number, 1 << 20)
    return f"{mebibytes:,} MiB" if mebibytes and not rest else count(number, "byte")


def duration(seconds: float) -> str:
    """Write a length of time in the largest unit that keeps it readable."""
    if abs(seconds) < 1:
        return f"{seconds * 1000:.0f} ms"
    for below, unit, name in ((120, 1, "s"), (7200, 60, "min"), (172800, 3600, "h")):
        if abs(seconds) < below:
            return f"{seconds / unit:.1f}".removesuffix(".0") + f" {name}"
    return f"{seconds / 86400:,.1f}".removesuffix(".0") + " days"


def shorten(text: str, most: int) -> str:
    """Cut text to at most `most` characters, ending it with dots if anything was cut."""
    return text if len(text) <= most else text[: most - 3] + "..."


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" if one of the choices is close to the word, and otherwise an empty string."""
    from difflib import get_close_matches

    return "".join(f" Did you mean '{match}'?" for match in get_close_matches(word, list(choices), 1))


def short_request(method: str, url: str) -> str:
    """Write a request as its method and its path."""
    path = re.sub(r"^[^/?#]*//[^/?#]*", "", url).partition("?")[0]
    return f"{method} {path or '/'}"


def moment(timestamp: str) -> str:
    """Write a time in UTC to the second, without its zone."""
    return timestamp[:19].replace("T", " ")
