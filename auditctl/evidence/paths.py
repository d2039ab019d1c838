"""What differs between the file paths of Linux, macOS and Windows."""

import os
import sys
from collections.abc import Iterable

IS_WINDOWS = sys.platform == "win32"
IGNORES_CASE = sys.platform in ("win32", "darwin")  # as their disks are usually formatted


def portable(path: str) -> str:
    """Return a path or a glob with `/` between its steps, so that reports and policies are alike on every system."""
    return path.replace("\\", "/") if IS_WINDOWS else path


def real_path(path: str) -> str:
    """Return the portable, absolute path that a path leads to after every link."""
    return portable(os.path.realpath(path))


def identity(path: str) -> str:
    """Return a text that is the same for all the ways of writing one path, whether or not a file is there."""
    from unicodedata import normalize

    return normalize("NFC", real_path(path)).casefold() if IGNORES_CASE else real_path(path)


def expand_wildcards(paths: Iterable[str]) -> list[str]:
    """Expand `*` and `?`, which no shell does on Windows. A pattern that matches nothing stays, and is reported."""
    from glob import glob

    expanded = []
    for path in paths:
        has_wildcard = "*" in path or "?" in path
        # Square brackets are ordinary in names there, and a name that starts with a dot is not hidden.
        matches = glob(path.replace("[", "[[]"), include_hidden=True) if has_wildcard else []
        expanded += sorted(matches) or [path]
    return expanded
