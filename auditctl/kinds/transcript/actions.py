"""Works out what a call touches from its arguments: files, URLs and shell commands."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from auditctl.runs import paths
from auditctl.runs.model import Script
from auditctl.validators.pointers import children, containers

PATH_ARGUMENTS = ("file_path", "notebook_path", "path")
_URL = re.compile(r"(?i)(?:[\w-]+=)?(https?://\S+)")
_PATCH_HEADER = re.compile(r"(?m)^[ \t]*+\*\*\* (?:Add File|Update File|Delete File|Move to): ([^\r\n]+)")
_HARMLESS_REDIRECT = re.compile(r">&[0-9]|> ?/dev/null\b")
_LONGEST_CACHED = 2000


class Action(NamedTuple):
    """What one call touches. Its paths are plain."""

    only_reads: bool = False
    urls: Sequence[str] = ()
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()
    script: Script | None = None
    is_unrecorded: bool = False


UNRECORDED = Action(is_unrecorded=True)


def unreadable(why: str) -> Action:
    """Return the action of a command that cannot be read."""
    return Action(script=Script(obstacle=why))


def joined(actions: Sequence[Action]) -> Action:
    """Return all that several actions touch, as that of one call."""
    scripts = [action.script for action in actions if action.script]
    script = Script(
        [words for one in scripts for words in one.commands],
        [path for one in scripts for path in one.paths],
        next(filter(None, (one.obstacle for one in scripts)), None),
    )
    return Action(
        urls=_once(url for action in actions for url in action.urls),
        reads=_once(path for action in actions for path in action.reads),
        writes=_once(path for action in actions for path in action.writes),
        script=script if scripts else None,
        is_unrecorded=any(action.is_unrecorded for action in actions),
    )


def _once(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


def urls_in(arguments: Any) -> tuple[str, ...]:
    """Return each argument that is an http or https URL, at any depth."""
    values = (value for _, container in containers([arguments]) for _, value in children(container))
    texts = (value.strip() for value in values if type(value) is str and "://" in value[:40])
    return _once(text for text in texts if text.lower().startswith(("http://", "https://")) and "\n" not in text)


class Place(NamedTuple):
    """Where a call was made, and how much is wanted of it."""

    directory: str | None  # of the run
    folder: str | None = None  # of the call, if that is another
    counts_only: bool = False

    def within(self, folder: object) -> "Place":
        """Return the place of a call that may name a folder of its own."""
        if not isinstance(folder, str) or not folder:
            return self
        return self._replace(folder=paths.resolve(folder, self.folder or self.directory))

    def plain(self, names: Iterable[object]) -> tuple[str, ...]:
        """Return those of the names that are text, as plain paths."""
        return _once(paths.plain(name, self.folder, self.directory) for name in names if name and type(name) is str)

    def patch(self, text: str) -> Action:
        """Return the action of a patch, which writes the files that its headers name."""
        return Action(writes=self.plain(name.strip() for name in _PATCH_HEADER.findall(text)))

    def other_tool(self, arguments: Any) -> Action:
        """Return the action of a tool that is not known. A policy on paths is held against any path that it names."""
        if arguments is None:
            return UNRECORDED
        named = self.plain(map(arguments.get, PATH_ARGUMENTS)) if type(arguments) is dict else ()
        return Action(urls=urls_in(arguments), script=Script(paths=named) if named else None)

    def command(self, command: object) -> Action:
        """Return the action of a shell command, which is given as text or as a list of words."""
        if isinstance(command, list) and command and all(type(word) is str for word in command):
            from shlex import join

            command = join(command)
        if not isinstance(command, str):
            return UNRECORDED
        if self.counts_only and command.count(">") == len(_HARMLESS_REDIRECT.findall(command)) and "***" not in command:
            return Action()
        return _read_short_command(command, self) if len(command) <= _LONGEST_CACHED else _read_command(command, self)


def _read_command(text: str, place: Place) -> Action:
    from auditctl.runs.shell.reading import read_command

    def plain(named: Iterable[tuple[str, str | None]]) -> tuple[str, ...]:
        return _once(paths.plain(name, folder, place.directory) for name, folder in named if name)

    found = read_command(text, place.folder or place.directory)
    writes = plain(found.writes)
    for words, folder in found.commands:
        if words[0] in ("apply_patch", "applypatch"):
            writes += tuple(place._replace(folder=folder).patch("\n".join((text, *words[1:]))).writes)
    if place.counts_only:
        return Action(writes=writes)
    # A path may follow the name of an option or of a field, as in --env-file=.env and -d @.env.
    tails = [(re.split("[=@]", word)[-1], folder) for word, folder in found.words if "=" in word or "@" in word]
    script = Script([words for words, _ in found.commands], plain((*found.words, *tails)), found.obstacle)
    urls = _once(match[1] for word, _ in found.words if (match := _URL.match(word)))
    return Action(False, urls, plain(found.reads), _once(writes), script)


_read_short_command = lru_cache(maxsize=1024)(_read_command)
