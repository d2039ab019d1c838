"""Makes paths plain, and says where they lie as seen from a run.

A resolved path starts with `/`, a drive, `~`, `$TMPDIR` or UNKNOWN. In a run that records no directory it may also
start with `.` or `..`.
"""

import re
from functools import lru_cache
from posixpath import normpath
from typing import NamedTuple

from auditctl.effects.model import FETCHED, UNKNOWN, Place

TEMPORARY = "$TMPDIR"
_ROOT = "\ufdd5"  # in a word, the run's directory if that is not recorded
_SLASH = "\ufdd6"
_DRIVE = re.compile(r"[A-Za-z]:(?:[/\\]|$)|\\\\")
_GIT_BASH_DRIVE = re.compile(r"(?:/cygdrive)?/([A-Za-z])(?=/|$)")
_HOME = re.compile(rf"(?:~[\w.-]*|/root|(?:/home|/Users|(?i:[a-z]:/Users))/[^/{UNKNOWN}]+)(?=/|$)")
_TEMPORARY_FOLDER = re.compile(
    r"(?:(?:/private)?(?:/tmp|/var/tmp|/var/folders)|/dev/shm|\$TMPDIR"
    r"|(?i:[a-z]:(?:/Windows|/Users/[^/]+/AppData/Local)?/Temp))(?=/|$)"
)
# The runtimes' own notes, from a home folder.
_NOTES = re.compile(
    r"(?:\.claude/(?:plans|todos|tasks|jobs|projects/[^/]+/(?:memory|[^/]+/tool-results))|\.codex/memories"
    r"|\.gemini/tmp/[^/]+/(?:[^/]+/)?(?:plans|memory|tool-outputs)|\.copilot/session-state/[^/]+/(?:plan\.md|files))"
    r"(?:/|$)"
)


def is_windows_path(path: str | None) -> bool:
    """Whether a path starts with a drive or a network share."""
    return path is not None and _DRIVE.match(path) is not None


def from_home(path: str) -> str | None:
    """Return the part of a resolved path that follows a home folder, or None if it lies in none."""
    home = _HOME.match(path)
    return path[home.end() + 1 :] if home else None


def with_tilde(path: str) -> str:
    """Write a path for people, with `~` for a home folder."""
    inside = from_home(path)
    return path if inside is None else f"~/{inside}".removesuffix("/")


def with_stars(text: str) -> str:
    """Write each unknown part of a word as an asterisk."""
    return text.replace(FETCHED, "*").replace(UNKNOWN, "*").replace(_ROOT, ".")


def as_word(path: str) -> str:
    """Return a resolved path as a word that means the same in any folder."""
    return f"{_ROOT}/{path}" if path.startswith(".") else path


def is_temporary_root(path: str) -> bool:
    """Whether a resolved path is the very folder that holds everybody's temporary files."""
    return _TEMPORARY_FOLDER.fullmatch(path) is not None


class Project(NamedTuple):
    """A run's first working directory, against which its paths are read. The root is `.` if it is not recorded."""

    root: str = "."
    home: str = "~"
    is_windows: bool = False

    def resolve(self, path: str, folder: str | None = None) -> str:
        """Return a path as it is reached from a resolved folder, or else from the root, with `..` folded."""
        if self.is_windows or (path[1:2] in (":", "\\") and is_windows_path(path)):
            path = path.replace("\\", "/")
            if drive := _GIT_BASH_DRIVE.match(path):
                path = f"{drive[1]}:{path[drive.end() :]}"
        if path == "~" or path.startswith("~/"):
            path = self.home + path[1:]
        elif path.startswith(_ROOT):
            path = "." + path[1:]
        elif not path.startswith(("/", "~", TEMPORARY, UNKNOWN)) and not is_windows_path(path):
            path = f"{folder or self.root}/{path}"
        return _folded(path)

    def relative(self, path: str) -> str | None:
        """Return a resolved path as `.` or `./NAME`, or None if it is not in the project."""
        root = self.root.rstrip("/")
        start, rest = path[: len(root)], path[len(root) :]
        is_same = start == root or (self.is_windows and start.lower() == root.lower())
        return "." + rest.rstrip("/") if is_same and rest[:1] in ("", "/") else None

    def locate(self, path: str) -> tuple[str | None, Place]:
        """Return a resolved path as it is reported, and its place."""
        relative = self.relative(path)
        if relative is not None:
            return (None, Place.UNKNOWN) if UNKNOWN in relative else (relative, Place.PROJECT)
        leaves = "/../" in f"{path}/"  # only what lies above an unknown folder is left unfolded
        if _TEMPORARY_FOLDER.match(path) and not leaves:
            return with_stars(path), Place.SCRATCH
        if UNKNOWN in path or path.startswith(TEMPORARY):
            return None, Place.UNKNOWN
        inside = from_home(path)
        if inside is None or leaves:
            return path, Place.OUTSIDE
        return path, Place.SCRATCH if _NOTES.match(inside) else Place.HOME


@lru_cache(maxsize=256)
def project_at(directory: str | None) -> Project:
    """Return the project of a run that began in this directory."""
    if not directory:
        return Project()
    is_windows = is_windows_path(directory)
    root = Project(is_windows=is_windows).resolve(directory)
    home = _HOME.match(root)
    return Project(root, home[0] if home else "~", is_windows)


def _folded(path: str) -> str:
    if "://" in path[2:]:  # a URL that was given as a path keeps its two slashes, by which its password is masked
        return _folded(path[:2] + path[2:].replace("://", f":/{_SLASH}")).replace(_SLASH, "/")
    anchor, _, rest = path.partition("/")
    if anchor == "" or is_windows_path(anchor):
        return anchor.upper() + normpath("/" + rest.lstrip("/"))
    # What lies above a variable or an unrecorded folder is not known, so `..` never folds those away.
    rest = normpath(rest.lstrip("/"))
    if anchor == "." and rest.partition("/")[0] == "..":
        return rest
    return anchor if rest == "." else f"{anchor}/{rest}"


class Site(NamedTuple):
    """Where a call is made: in which project, in which resolved folder, and on which branch if that is recorded."""

    project: Project = Project()
    folder: str = "."
    branch: str | None = None

    def within(self, folder: object) -> "Site":
        """Return the site of a call that may name a folder of its own."""
        if not isinstance(folder, str) or not folder:
            return self
        return Site(self.project, self.project.resolve(folder, self.folder), self.branch)
