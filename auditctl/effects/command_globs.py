"""Matches a simple command against an entry such as "git push --force*", each of whose words is a glob."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from auditctl.effects.arguments import parse_arguments
from auditctl.effects.invocation import Role
from auditctl.effects.programs.table import base_name, find_program

_CLUSTER = re.compile(r"-[A-Za-z0-9]+")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]{0,40}")


class _Parsed(NamedTuple):
    """The words after a program, in the parts by which an entry is matched."""

    subcommands: Sequence[str]
    flags: set[str]  # as they are written, and with clusters taken apart
    has_clusters: bool
    may_run_words: bool


def _parse(words: Sequence[str]) -> _Parsed:
    entry = find_program(words[0])
    written = {word for word in words[1:] if word.startswith("-")}
    if entry is None:
        letters = {f"-{letter}" for word in written if _CLUSTER.fullmatch(word) for letter in word[1:]}
        return _Parsed((), written | letters | {word.partition("=")[0] for word in written}, True, True)
    found = parse_arguments(entry, words)
    text = {word for role, word in found.words if role is Role.TEXT}
    flags = (written - text) | {*found.flags, *found.outer_flags}
    # A sub-command without a row of its own, such as `docker run`, is as little known as such a program.
    is_unknown = bool(found.entry.subcommands and found.operands)
    subcommands = [*found.subcommands, *found.operands[:is_unknown]]
    return _Parsed(subcommands, flags, not found.row.single_dash and words[0] != "find", is_unknown)


@cache
def _globs(entry: str) -> tuple[str, ...]:
    first, *rest = re.findall(r"(?:\[.[^\]]*\]|\S)+", entry) or [""]
    return base_name(first), *rest


@cache
def _subcommands_of(entry: str) -> Sequence[str]:
    globs = _globs(entry)
    program = find_program(globs[0])
    return parse_arguments(program, globs).subcommands if program else ()


def is_denied_by(command: Sequence[str], entry: str) -> bool:
    """Whether a command has an entry's program and sub-command, its flags anywhere, and its other words in order.

    A program that the table does not know may run its words, so the entry is also tried from each of them.
    """
    program = _globs(entry)[0]
    if fnmatchcase(command[0], program) and _has_words(command, entry):
        return True
    starts = [index for index, word in enumerate(command[1:], 1) if fnmatchcase(base_name(word), program)]
    if not starts or not _parse(command).may_run_words:
        return False
    return any(_has_words((base_name(command[start]), *command[start + 1 :]), entry) for start in starts[:100])


def _has_words(command: Sequence[str], entry: str) -> bool:
    parsed, wanted = _parse(command), _subcommands_of(entry)
    if list(parsed.subcommands[: len(wanted)]) != list(wanted):
        return False
    words = iter(command[1:])
    for glob in _globs(entry)[1:]:
        is_flag = glob.startswith("-") and glob not in ("-", "--")
        if not (_has_flag(parsed, glob) if is_flag else any(fnmatchcase(word, glob) for word in words)):
            return False
    return True


def _has_flag(command: _Parsed, glob: str) -> bool:
    if any(fnmatchcase(flag, glob) for flag in command.flags):
        return True
    is_cluster = command.has_clusters and _CLUSTER.fullmatch(glob) is not None
    return is_cluster and all(f"-{letter}" in command.flags for letter in glob[1:])


def is_allowed_by(command: Sequence[str], entry: str) -> bool:
    """Whether the entry's words are exactly the first of the command."""
    globs = _globs(entry)
    return len(command) >= len(globs) and all(map(fnmatchcase, command, globs))


def words_to_allow(command: Sequence[str], entries: Sequence[str]) -> Sequence[str]:
    """Return the start of a command that a new entry should have: as many words as those for its program have.

    So a list that allows `git status` gains `git push`, and not all of git. Only sub-commands and the names of tasks
    are taken, because any other word could be a password. If those are not enough, nothing is returned.
    """
    length = min((len(globs) for globs in map(_globs, entries) if fnmatchcase(command[0], globs[0])), default=1)
    program = find_program(command[0])
    names: list[str] = []
    if program:
        tasks = [word for role, word in parse_arguments(program, command).with_roles() if role is Role.TASK]
        names = [*_parse(command).subcommands, *tasks]
    start = command[:length]
    return start if all(word in names and _SUBCOMMAND.fullmatch(word) for word in start[1:]) else ()
