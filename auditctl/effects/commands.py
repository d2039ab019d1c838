"""Gives one simple command its effects, by its row in the table of programs."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from auditctl.effects.arguments import Arguments, parse_arguments
from auditctl.effects.collector import Collector
from auditctl.effects.invocation import Invocation, Role, Shell
from auditctl.effects.model import UNKNOWN, Does, RiskName
from auditctl.effects.programs.table import base_name, find_program

# A pattern names a program as little as a variable does, and a name with spaces is text that was run by mistake.
_NOT_A_NAME = re.compile(r"[*?\s]|\[.+\]")
_MOST_CACHED_WORDS = 20
_CHANGED = (Role.WRITTEN, Role.DELETED)


class _Sorted(NamedTuple):
    """What a command's words mean, wherever it runs. Each part is None if the reading ends before it."""

    command: Sequence[str] | None = None  # with the base name of its program
    arguments: Arguments | None = None
    roles: Sequence[tuple[Role, str]] | None = None  # unless it has no effect at all


def _sorted(words: tuple[str, ...]) -> _Sorted:
    program = base_name(words[0])
    if not program or UNKNOWN in words[0] or _NOT_A_NAME.search(program):
        return _Sorted()
    command, entry = (program, *words[1:]), find_program(words[0])
    if entry is None:
        return _Sorted(command)
    arguments = parse_arguments(entry, words)
    row, roles = arguments.row, arguments.with_roles()
    can_act = row.does or row.risk or row.reader or row.default or arguments.command or arguments.entry.subcommands
    is_idle = not can_act and all(role is Role.TEXT for role, _ in roles)
    if is_idle or arguments.is_dry or _only_describes_itself(arguments, roles, words):
        return _Sorted(command, arguments)
    return _Sorted(command, arguments, roles)


# Agents run the same few commands again and again. The result is shared, so no reader may change it.
_sorted_once = lru_cache(maxsize=4096)(_sorted)


def read_simple_command(words: Sequence[str], folder: str, shell: Shell, out: Collector) -> None:
    """Add the effects of a program with its words, and of whatever it runs in turn."""
    words = tuple(words)
    command, arguments, roles = (_sorted if len(words) > _MOST_CACHED_WORDS else _sorted_once)(words)
    if command is None:
        out.give_up("a program is named by a variable, a substitution or a pattern")
        return
    program = command[0]
    out.commands.append(command)
    if "/" in words[0]:
        out.mention(words[0], folder)
        if out.project.resolve(words[0], folder) in out.downloads:
            out.add_risk(RiskName.REMOTE_CODE.high(f"ran {program}, which it had just fetched"))
    if arguments is None:
        _read_unknown_program(program, words, folder, out)
        return
    if roles is None:
        return
    row, roles = arguments.row, list(roles)
    if arguments.entry.subcommands and UNKNOWN in "".join(arguments.operands[:1]) and not (row.first or row.reader):
        out.give_up("a sub-command is named by a variable or a substitution")
        return
    if row.default and len(arguments.operands) == (1 if row.first else 0) and not shell.stdin.is_given:
        roles.append((row.operands, row.default))
    for role, word in roles:
        if role is Role.FOLDER:
            folder = out.project.resolve(word, folder)
    invocation = Invocation(
        program=program,
        name=" ".join((program, *arguments.subcommands, arguments.deciding_flag)).rstrip(),
        flags=arguments.flags,
        words=roles,
        operands=arguments.operands,
        command=() if arguments.is_remote else arguments.command,
        after_dashes=arguments.after_dashes,
        does=row.does,
        risk=row.risk,
        is_recursive=row.is_recursive,
        folder=folder,
        shell=shell,
        out=out,
    )
    (row.reader or Invocation.apply)(invocation)
    if arguments.is_remote:
        shell.run_elsewhere(arguments.command, is_script=row.first is Role.URL)


def _read_unknown_program(program: str, words: Sequence[str], folder: str, out: Collector) -> None:
    if words[-1] not in ("--help", "--version"):
        out.add(Does.RUN, program)
    for word in words[1:]:
        out.mention(word, folder)


def _only_describes_itself(arguments: Arguments, roles: Sequence[tuple[Role, str]], words: Sequence[str]) -> bool:
    """BSD's tools take a flag after an operand for one more file, so `rm -r src --help` does delete."""
    if arguments.command or not ("--help" in arguments.flags or "--version" in arguments.flags):
        return False
    is_asked = "--help" in arguments.flags or words[-1] == "--version"
    return is_asked and (words[1] == "--help" or not any(role in _CHANGED for role, _ in roles))
