"""The names of members and of workspace files."""

from __future__ import annotations

from typing import Any
from unicodedata import normalize


def safe_path(path: Any) -> str | None:
    """The path without empty and `.` segments, or None if it could lead outside."""
    if type(path) is not str or path.startswith("/") or "\\" in path or "\0" in path:
        return None
    steps = [step for step in path.split("/") if step not in ("", ".")]
    return None if ".." in steps else "/".join(steps) or None


def folded(name: str) -> str:
    """Two names collide if this is equal, as it is on some file systems."""
    return normalize("NFKC", name).casefold()
