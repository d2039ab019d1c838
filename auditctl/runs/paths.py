"""Makes the paths that calls name plain, without touching the disk."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from posixpath import normpath

UNKNOWN_FOLDER = "$PWD"  # where a command is after it has changed to a folder that it does not spell out
_DRIVE = re.compile(r"[A-Za-z]:(?:[/\\]|$)|\\\\")


def is_windows_path(path: str | None) -> bool:
    """Whether a path starts with a drive or a network share."""
    return path is not None and _DRIVE.match(path) is not None


def resolve(path: str, folder: str | None) -> str:
    """Return a path from a folder, with `..` folded. A folder that is not recorded is written as a dot."""
    if is_windows_path(path) or is_windows_path(folder):
        path = path.replace("\\", "/")
    if not path.startswith(("/", "~", "$", "`")) and not is_windows_path(path):
        path = f"{resolve(folder, None) if folder else '.'}/{path}"
    anchor, _, rest = path.partition("/")
    if is_windows_path(anchor):
        return anchor.upper() + normpath("/" + rest.lstrip("/"))
    if anchor == "":
        return normpath("/" + rest.lstrip("/"))
    # What lies above a home folder, a variable or an unrecorded folder is not known, so `..` never folds those away.
    rest = normpath(rest.lstrip("/"))
    if anchor == "." and rest.partition("/")[0] == "..":
        return rest
    return anchor if rest == "." else f"{anchor}/{rest}"


def plain(path: str, folder: str | None, directory: str | None) -> str:
    """Return a path as it is reported: as ./NAME if it is inside the run's working directory."""
    resolved = resolve(path, folder or directory)
    root = resolve(directory, None).rstrip("/") if directory else None
    if root is not None and f"{resolved}/".startswith(f"{root}/") and "/../" not in f"{resolved}/"[len(root) :]:
        return "." + resolved[len(root) :].rstrip("/")
    return resolved


def matching_glob(path: str, globs: Iterable[str], directory: str | None, *, or_below: bool = False) -> str | None:
    """Return the first glob that fits a plain path in any of its forms.

    With `or_below`, a glob for all that a folder holds also fits the folder.
    """
    forms = [path]
    if path == "." or path.startswith("./"):
        forms += [path[2:], resolve(path, directory)]
    if or_below:
        forms += [f"{form}/" for form in forms if form]
    return next((glob for glob in globs if any(fnmatchcase(form, glob) for form in forms)), None)
