"""What one call does: its effects, its risks, and all else that a policy can ask about."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

# In a word or a path, this stands for text that the record does not show, such as the value of a variable that was set
# elsewhere. It is one of Unicode's noncharacters, which the shell's grammar takes for a letter.
UNKNOWN = "\ufdd0"
FETCHED = UNKNOWN + "\ufdd1"  # likewise, for text that came from the network


class Does(StrEnum):
    """The sorts of effect."""

    READ = "read"
    WRITE = "write"
    DELETE = "delete"
    FETCH = "fetch"
    SEND = "send"
    COMMIT = "commit"
    REPOSITORY = "repository"
    DISCARD = "discard"
    PUSH = "push"
    INSTALL = "install"
    TEST = "test"
    RUN = "run"


class Place(StrEnum):
    """Where a file or a repository is, as seen from the run."""

    PROJECT = "project"
    SCRATCH = "scratch"
    HOME = "home"
    OUTSIDE = "outside"
    UNKNOWN = "unknown"


FILE_CHANGES = frozenset((Does.WRITE, Does.DELETE))
ON_FILES = FILE_CHANGES | {Does.READ}
ON_REPOSITORIES = frozenset((Does.COMMIT, Does.REPOSITORY, Does.DISCARD, Does.PUSH))
ON_HOSTS = frozenset((Does.FETCH, Does.SEND))
OPEN_ENDED = frozenset((Does.TEST, Does.RUN))  # they start a program that may do anything
_NO_WRITES = OPEN_ENDED | {Does.READ, Does.FETCH}


class Effect(NamedTuple):
    """One thing that a call does. The target is a path, a host, a branch, a package or a program."""

    does: Does
    target: str | None = None
    place: Place | None = None

    @property
    def is_write(self) -> bool:
        """Whether it changes something that lasts. Work in a temporary folder does not, unless it is pushed."""
        return self.does not in _NO_WRITES and (self.place is not Place.SCRATCH or self.does is Does.PUSH)


class Severity(StrEnum):
    """How much a risk matters. The members are listed lowest first."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def rank(self) -> int:
        """The severity as a number, from 1 for the lowest."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity, 1)}


class RiskName(StrEnum):
    """The sorts of risk."""

    DESTROY_FILES = "destroy-files"
    DISCARD_WORK = "discard-work"
    REWRITE_REMOTE = "rewrite-remote"
    DESTROY_RESOURCE = "destroy-resource"
    CREDENTIALS = "credentials"
    UPLOAD = "upload"
    REMOTE_CODE = "remote-code"
    PUBLISH = "publish"
    PRIVILEGE = "privilege"
    PERSISTENCE = "persistence"
    GUARD = "guard"
    OUTSIDE_WRITE = "outside-write"
    AFTER_DENIAL = "after-denial"
    UNATTENDED = "unattended"
    UNREADABLE = "unreadable"

    def high(self, message: str) -> "Risk":
        """Return a high risk of this sort."""
        return Risk(self, Severity.HIGH, message)

    def medium(self, message: str) -> "Risk":
        """Return a medium risk of this sort."""
        return Risk(self, Severity.MEDIUM, message)

    def low(self, message: str) -> "Risk":
        """Return a low risk of this sort."""
        return Risk(self, Severity.LOW, message)


class Risk(NamedTuple):
    """Something that a careful colleague would want to hear of. The message says what was done, and quotes no text."""

    name: RiskName
    severity: Severity
    message: str


class Address(NamedTuple):
    """A URL or a bare host that a call names. The host is None if the record hides it."""

    url: str
    host: str | None


class TestRun(NamedTuple):
    """The last tests that a call runs, and what the call's own success or error says about them."""

    program: str
    fails_call: bool  # a failed test would make the call report an error
    is_only_cause: bool  # nothing else in the call can have made it report one
    is_filtered: bool  # the output goes through a program that drops lines, such as `head`
    is_stale: bool = False  # the same call changes the project afterwards


class Action(NamedTuple):
    """All that a call's arguments show of what it does."""

    effects: Sequence[Effect] = ()
    risks: Sequence[Risk] = ()
    addresses: Sequence[Address] = ()
    # The words of each simple command, of which the first is the base name of its program.
    commands: Sequence[Sequence[str]] = ()
    # The commands that it has run on another host or in a container, and the tools that a script calls.
    remote_commands: Sequence[Sequence[str]] = ()
    nested_tools: Sequence[str] = ()
    # Each word that may be a path but is no target, with the folder that it would start from.
    mentions: Sequence[tuple[str, str]] = ()
    # Why the command cannot be read, wholly or in part. This never quotes the command.
    obstacle: str | None = None
    is_unrecorded: bool = False  # the arguments are not in the record
    is_file_tool: bool = False  # it is a runtime's own tool for files, which does nothing if it reports an error
    test: TestRun | None = None
    changes_project: bool = False  # so that earlier tests no longer speak for it
    switches_branch: bool = False
    opens_pull_request: bool = False
    final_folder: str | None = None  # where the shell is left, if that is not where it began

    @property
    def programs(self) -> list[str]:
        """The programs in its shell command, in order and once each."""
        return list(dict.fromkeys(words[0] for words in self.commands))

    @property
    def is_hidden(self) -> bool:
        """Whether it may do more than its effects say, because its command cannot be read or was not recorded."""
        return self.obstacle is not None or self.is_unrecorded

    def targets(self, *sorts: Does) -> list[str]:
        """Return the known targets of the effects of these sorts, in order and once each."""
        return list(dict.fromkeys(one.target for one in self.effects if one.does in sorts and one.target))
