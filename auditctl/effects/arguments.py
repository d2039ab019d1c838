"""Sorts the words of a command into flags, values, sub-commands and operands, as its program reads them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from auditctl.effects.invocation import Role
from auditctl.effects.programs.row import Program
from auditctl.effects.programs.table import Entry

_COMMANDS = (Role.COMMAND, Role.REMOTE_COMMAND)
# A value that is usually joined to its flag may stand apart: the suffix of BSD's `sed -i`, and the jobs of `make -j`.
_BELONGS_TO_A_FLAG = re.compile(r"-i (?:\.\w+)?|-j [0-9]+")
_NOT_DRY = ("none", "false", "0")


@dataclass(slots=True)
class Arguments:
    """The words of one command. `row` is that of its last known sub-command, with the changes that its flags make."""

    entry: Entry
    row: Program
    subcommands: list[str] = field(default_factory=list)
    flags: dict[str, list[str]] = field(default_factory=dict)  # each with its values
    outer_flags: list[str] = field(default_factory=list)  # those before a sub-command that does not have them
    words: list[tuple[Role | None, str]] = field(default_factory=list)  # an operand has no role yet
    operands: list[str] = field(default_factory=list)
    after_dashes: int | None = None  # how many of the operands come before `--`
    command: Sequence[str] = ()  # the words of a command that the program runs
    is_remote: bool = False  # that command runs on another host or in a container
    deciding_flag: str = ""

    def with_roles(self) -> list[tuple[Role, str]]:
        """Return the values and the operands in their order, each with its role."""
        positions = iter(range(len(self.operands)))
        return [(role or self.role_at(next(positions)), word) for role, word in self.words]

    def role_at(self, position: int) -> Role:
        """Return the role of the operand at a position."""
        row = self.row
        if row.after_dashes and self.after_dashes is not None and position >= self.after_dashes:
            return row.after_dashes
        if row.first and position == 0:
            return row.first
        if row.last and 0 < position == len(self.operands) - 1:
            return row.last
        return row.operands

    @property
    def is_dry(self) -> bool:
        """Whether the program only says what it would do."""
        values = self.flags.get("--dry-run", self.flags.get("--dryrun"))
        return self.row.is_dry or (values is not None and not any(value in _NOT_DRY for value in values))


def parse_arguments(entry: Entry, words: Sequence[str]) -> Arguments:
    """Sort the words of a command, of which the first is the program that has this entry in the table."""
    found = Arguments(entry, entry.row)
    position, are_flags_over = 1, False
    while position < len(words):
        word = words[position]
        position += 1
        if word == "--" and found.after_dashes is None:
            found.after_dashes, are_flags_over = len(found.operands), True
        elif word.startswith("-") and len(word) > 1 and not are_flags_over:
            position = _read_flag(word, words, position, found)
        elif not found.operands and word in found.entry.subcommands:
            _descend(word, found)
        elif (role := found.role_at(len(found.operands))) in _COMMANDS:
            found.command, found.is_remote = words[position - 1 :], role is Role.REMOTE_COMMAND
            break
        else:
            found.operands.append(word)
            found.words.append((None, word))
            are_flags_over = are_flags_over or (found.row.flags_first and not found.entry.subcommands)
    if found.entry.changes:
        _apply_changes(found)
    return found


def _descend(subcommand: str, found: Arguments) -> None:
    if found.row.flags_first:
        found.outer_flags += found.flags
        found.flags = {}
    found.subcommands.append(subcommand)
    found.entry = found.entry.subcommands[subcommand]
    found.row = found.entry.row


def _read_flag(word: str, words: Sequence[str], position: int, found: Arguments) -> int:
    """Read a flag or a cluster of them with any value, and return the position of the next word."""
    roles = found.entry.flag_roles
    flag, equals, value = word.partition("=")
    has_value = bool(equals)
    if not word.startswith("--") and not found.row.single_dash and flag not in roles:
        for end, letter in enumerate(word[1:], 2):
            flag, value = f"-{letter}", word[end:]
            if flag in roles:
                break
            found.flags.setdefault(flag, [])
        has_value = bool(value)
    values, role = found.flags.setdefault(flag, []), roles.get(flag)
    if role is not None and not has_value and position < len(words):
        has_value = role is not Role.JOINED or _BELONGS_TO_A_FLAG.fullmatch(f"{flag} {words[position]}") is not None
        if has_value:
            value = words[position]
            position += 2 if role is Role.PAIR else 1
    if role is Role.COMMAND and has_value:
        found.command = [value, *words[position:]]
        return len(words)
    if has_value:
        values.append(value)
        found.words.append((Role.TEXT if role in (Role.JOINED, Role.PAIR) else role or Role.WORD, value))
    return position


def _apply_changes(found: Arguments) -> None:
    for triggers, change in found.entry.changes:
        given = [flag for flag in found.flags if flag in triggers]
        given += [
            word for role, word in found.words if role in (None, Role.WORD) and word[:1] != "-" and word in triggers
        ]
        if given:
            found.row = found.row._replace(**change)
            if "does" in change or "risk" in change:
                found.deciding_flag = given[0]
