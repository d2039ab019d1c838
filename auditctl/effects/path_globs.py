"""Matches the paths of calls against the globs of a policy or a filter."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from auditctl.effects.places import Project, from_home

_WILDCARD = re.compile(r"[*?[]")
_SHORTEST_SPELLING = 3  # characters with which a pattern must start to spell out a name, as `.en?` does


class PathGlobs:
    """A list of globs in which `*` crosses `/`. Plain names and whole folders are looked up, so it may be long."""

    def __init__(self, globs: Sequence[str], ignores_case: bool) -> None:
        self._ignores_case = ignores_case
        self._names: dict[str, str] = {}
        self._folders: dict[str, str] = {}
        self._patterns: dict[str, str] = {}
        for glob in globs:
            key = glob.lower() if ignores_case else glob
            if not _WILDCARD.search(key):
                self._names[key] = glob
            elif key.endswith("/*") and not _WILDCARD.search(key[:-1]):
                self._folders[key[:-1]] = glob
            else:
                self._patterns[key] = glob

    def matching(self, path: str, project: Project, *, or_folder: bool = False) -> list[str]:
        """Return the globs that fit a path in its `./`, absolute or `~/` form.

        With `or_folder`, a glob for all that a folder holds also fits the folder itself.
        """
        found: list[str] = []
        for form in forms_of(path, project):
            spelt = form.lower() if self._ignores_case else form
            found += self._fitting(spelt)
            if or_folder:
                found += self._fitting(f"{spelt}/")
        return list(dict.fromkeys(found))

    def named_by(self, path: str, project: Project) -> list[str]:
        """Return the globs that fit a path or a folder, or whose file a pattern such as `.env*` spells out."""
        spellings = [path, *self._spellings(path)] if _WILDCARD.search(path) else [path]
        found = (glob for one in spellings for glob in self.matching(one, project, or_folder=True))
        return list(dict.fromkeys(found))

    def _fitting(self, path: str) -> Iterator[str]:
        if path in self._names:
            yield self._names[path]
        end = path.find("/") if self._folders else -1
        while end >= 0:
            if path[: end + 1] in self._folders:
                yield self._folders[path[: end + 1]]
            end = path.find("/", end + 1)
        for pattern, glob in self._patterns.items():
            if fnmatchcase(path, pattern):
                yield glob

    def _spellings(self, pattern: str) -> Iterator[str]:
        folder, _, name = pattern.replace("/**/", "/").rpartition("/")
        if name.strip("*."):
            yield f"{folder}/{name.replace('*', '')}"
        if len(_WILDCARD.split(name)[0]) >= _SHORTEST_SPELLING:
            for glob in (*self._names, *self._patterns):
                denied = glob.rpartition("/")[2].lstrip("*")
                if fnmatchcase(denied, name.lower() if self._ignores_case else name):
                    yield f"{folder}/{denied}"


def forms_of(path: str, project: Project) -> list[str]:
    """Return each way in which a glob may spell a path."""
    absolute = project.resolve(path)
    relative, in_home = project.relative(absolute), from_home(absolute)
    forms = [absolute]
    if relative is not None:
        forms += [relative, relative[2:] or "."]
    if in_home is not None:
        forms.append(f"~/{in_home}".removesuffix("/"))
    return forms


def path_globs(globs: Sequence[str], project: Project) -> PathGlobs:
    """Return the globs ready to be matched against the paths of a run. On Windows, letter case does not matter."""
    return _compiled(tuple(globs), project.is_windows)


_compiled = lru_cache(maxsize=32)(PathGlobs)
