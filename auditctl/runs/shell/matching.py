"""Matches a simple command against an entry such as "git push --force*", each of whose words is a glob."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache


def base_name(program: str) -> str:
    """Return the name of a program without its folder, and without the ending that Windows gives it."""
    name = re.split(r"[/\\]", program)[-1] or program
    return name[:-4].lower() if name.lower().endswith(".exe") else name


@cache
def _globs(entry: str) -> list[str]:
    first, *rest = re.findall(r"(?:\[.[^\]]*\]|\S)+", entry) or [""]
    return [base_name(first), *rest]


def has_words(command: Sequence[str], entry: str) -> bool:
    """Whether the entry's first word is the program, and its other words follow in order, with any between."""
    program, *globs = _globs(entry)
    words = iter(command[1:])
    return fnmatchcase(command[0], program) and all(any(fnmatchcase(word, glob) for word in words) for glob in globs)


def starts_with(command: Sequence[str], entry: str) -> bool:
    """Whether the entry's words are exactly the first of the command."""
    globs = _globs(entry)
    return len(command) >= len(globs) and all(map(fnmatchcase, command, globs))


def words_to_allow(command: Sequence[str], entries: Sequence[str]) -> tuple[str, ...]:
    """Return the start of a command that a new entry should have: as many words as those for its program have.

    So a list that allows `git status` gains `git push`, and not all of git. The start never ends in a flag.
    """
    lengths = [len(globs) for globs in map(_globs, entries) if fnmatchcase(command[0], globs[0])]
    length = min(lengths, default=1)
    while 1 < length < len(command) and command[length - 1].startswith("-"):
        length += 1
    return tuple(command[:length])
