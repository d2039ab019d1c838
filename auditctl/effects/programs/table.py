"""Finds a program's rows. Those of one program are indexed when it is first met."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product

from auditctl.effects.invocation import Role
from auditctl.effects.programs import (
    cloud,
    containers,
    databases,
    files,
    git,
    github,
    network,
    packages,
    shell,
    system,
    tasks,
)
from auditctl.effects.programs.row import Change, Program

# These have such common names that a script of the project's own, such as `./test`, is not one of them.
_BASIC_ROWS = (*shell.ROWS, *files.ROWS)
ROWS = (
    *_BASIC_ROWS,
    *system.ROWS,
    *git.ROWS,
    *github.ROWS,
    *network.ROWS,
    *packages.ROWS,
    *tasks.ROWS,
    *containers.ROWS,
    *cloud.ROWS,
    *databases.ROWS,
)
_SYSTEM_FOLDER = re.compile(r"(?:/|~|[A-Za-z]:)(?:.*[/\\])?s?bin[/\\][^/\\]+")
_VERSIONED = re.compile(r"(python|pypy|pip|ruby|php|perl|node)[0-9.]+|(mkfs)\.\w+")


@dataclass
class Entry:
    """A row, with those of its sub-commands. A sub-command without a row has that of the one above it."""

    row: Program
    parent: "Entry | None" = None
    subcommands: dict[str, "Entry"] = field(default_factory=dict)

    @cached_property
    def flag_roles(self) -> dict[str, Role]:
        """The role of the value of each flag that takes one."""
        inherited = self.parent.flag_roles if self.parent and not self.parent.row.flags_first else {}
        return inherited | {flag: role for role, flags in self.row.flags.items() for flag in flags.split()}

    @cached_property
    def changes(self) -> list[tuple[frozenset[str], Change]]:
        """Each change of the row, with the flags and words that make it."""
        return [(frozenset(triggers.split()), change) for triggers, change in self.row.when.items()]


def _by_program(rows: tuple[Program, ...]) -> dict[str, list[Program]]:
    found: dict[str, list[Program]] = {}
    for row in rows:
        for name in row.names.partition(" ")[0].split("|"):
            found.setdefault(name, []).append(row)
    return found


_ROWS_BY_PROGRAM = _by_program(ROWS)
_BASIC_PROGRAMS = frozenset(_by_program(_BASIC_ROWS))


@cache
def _entry(program: str) -> Entry:
    own, *others = sorted(_ROWS_BY_PROGRAM[program], key=lambda row: row.names.count(" "))
    root = Entry(own)
    for row in others:
        for *above, last in product(*(word.split("|") for word in row.names.split()[1:])):
            parent = root
            for word in above:
                parent = parent.subcommands.setdefault(word, Entry(parent.row, parent))
            parent.subcommands[last] = Entry(row, parent)
    return root


def base_name(program: str) -> str:
    """Return the name of a program without its folder, and without the ending that Windows gives it."""
    if "://" in program:  # only as a whole can a URL be masked
        return program
    name = program.replace("\\", "/").rpartition("/")[2] or program
    return name[:-4].lower() if name.lower().endswith(".exe") else name


def find_program(path: str) -> Entry | None:
    """Return the entry of a program, which may be named by its path, or None if the table does not know it."""
    if path in _ROWS_BY_PROGRAM:
        return _entry(path)
    name = base_name(path)
    if versioned := _VERSIONED.fullmatch(name):
        name = versioned[1] or versioned[2]
    if name in _BASIC_PROGRAMS and "/" in path and not _SYSTEM_FOLDER.fullmatch(path):
        return None
    return _entry(name) if name in _ROWS_BY_PROGRAM else None
