"""The form of a row in the table of programs."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypedDict

from auditctl.effects.invocation import Invocation, Role
from auditctl.effects.model import Does, Risk

Reader = Callable[[Invocation], None]


class Change(TypedDict, total=False):
    """The members of a row that are different when a flag or a word is given."""

    does: Does | None
    operands: Role
    first: Role | None
    default: str
    risk: Risk | None
    is_recursive: bool
    is_dry: bool


DRY_RUN = Change(is_dry=True)


class Program(NamedTuple):
    """What we know of a program or of one of its sub-commands.

    `names` has the program and then its sub-commands, and `|` separates the names that one word can have, as in
    "npm|pnpm install|i". A sub-command also has the flags of the rows above it.
    """

    names: str
    # The effect that it has whatever its words are. If they give that effect a target, it is not added again.
    does: Does | None = None
    # The role of its operands, and of the first, of the last and of those after `--` if these have another.
    operands: Role = Role.WORD
    first: Role | None = None
    last: Role | None = None
    after_dashes: Role | None = None
    # The operand that it takes if it has none and reads no pipe.
    default: str = ""
    # The flags that take a value, by the role of that value. Any other flag is taken to be a switch.
    flags: Mapping[Role, str] = {}
    # What is different if one of some flags is given, or an operand is one of some words. Later changes win.
    when: Mapping[str, Change] = {}
    # `{}` in the risk's message stands for the program with its sub-command.
    risk: Risk | None = None
    is_recursive: bool = False  # it deletes folders with all that they hold
    is_dry: bool = False  # it only says what it would do
    # Its flags end at its first operand or sub-command, and so a sub-command does not have them.
    flags_first: bool = False
    # Its long flags have one dash, so that `-delete` is no cluster of letters.
    single_dash: bool = False
    reader: Reader | None = None
