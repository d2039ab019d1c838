"""One use of a program, with the role of each of its words, and the effects that those roles give."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Protocol

from auditctl.effects.addresses import address_of, is_loopback, remote_of, web_url_in
from auditctl.effects.collector import Collector
from auditctl.effects.file_risks import File
from auditctl.effects.model import (
    FETCHED,
    ON_HOSTS,
    ON_REPOSITORIES,
    UNKNOWN,
    Address,
    Does,
    Place,
    Risk,
    RiskName,
)
from auditctl.effects.places import with_stars

# What a process substitution leaves in a command: the name of a stream, which may carry text from the network.
STREAM, FETCHED_STREAM = "/dev/fd/63", "/dev/fd/62"
_PACKAGE = re.compile(r"(?:@[\w.-]+/)?[\w.~/][\w./+~-]*")
_TEST_TASK = re.compile(r"(?:.*:)?test")


class Role(Enum):
    """What a word is to its program."""

    WORD = auto()  # nothing is known, so it may be a path or a URL, but it is no target
    TEXT = auto()  # a pattern, a message, a number or a password: never a path or a host
    JOINED = auto()  # text that a flag takes only if it is joined to it, as in `sed -i.bak`
    PAIR = auto()  # two words of text, as in `jq --arg NAME VALUE`
    PATTERN = auto()  # a pattern that picks files
    LISTED = auto()  # a path that is listed or tested for, without showing its content
    READ = auto()
    UPLOADED = auto()  # a file that is sent to a host
    ATTACHED = auto()  # likewise, but as the text of a message, which is a risk only if the file is secret
    WRITTEN = auto()
    DELETED = auto()
    FOLDER = auto()  # where the program works
    URL = auto()  # a URL or a bare host
    REMOTE = auto()  # a URL or HOST:PATH; or else a local path or a name
    PACKAGE = auto()
    TASK = auto()
    QUERY = auto()  # statements for a database
    SCRIPT = auto()  # text for a shell
    COMMAND = auto()  # a program, whose words are all that follow
    REMOTE_COMMAND = auto()  # likewise, but it runs on another host or in a container


class Input(NamedTuple):
    """What a command gets on its standard input."""

    is_given: bool = False
    text: str | None = None
    files: Sequence[File] = ()  # whose content it may be
    is_fetched: bool = False


class Shell(Protocol):
    """What a program can ask of the shell that starts it."""

    stdin: Input
    is_captured: bool  # its output goes into a variable or another command's words
    substituted: Sequence[File]  # the files whose content went into its words

    def variable(self, name: str) -> str | None:
        """Return the value that the call gave a variable, if it gave it one."""

    def run_command(self, words: Sequence[str], folder: str) -> None:
        """Read a command that the program starts."""

    def run_script(self, text: str, folder: str, arguments: Sequence[str] = ()) -> None:
        """Read a script that the program gives to a new shell."""

    def run_elsewhere(self, words: Sequence[str], is_script: bool) -> None:
        """Read a command that runs on another host or in a container."""

    def note_test(self, program: str) -> None:
        """Note that the program runs tests."""


@dataclass(slots=True)
class Invocation:
    """A program with its words. `does`, `risk` and `is_recursive` come from its row, and a reader may change them."""

    program: str
    name: str  # with its sub-command, and the flag that decided what it does
    flags: Mapping[str, Sequence[str]]  # each with its values
    words: list[tuple[Role, str]]  # the values and the operands, as they are written
    operands: Sequence[str]
    command: Sequence[str]  # the words of a command that it runs
    after_dashes: int | None  # how many of the operands come before `--`, if that is there
    does: Does | None
    risk: Risk | None
    is_recursive: bool
    folder: str
    shell: Shell
    out: Collector
    addresses: list[Address] = field(default_factory=list)

    def has(self, *flags: str) -> bool:
        """Whether any of these flags is given."""
        return not self.flags.keys().isdisjoint(flags)

    def values(self, *flags: str) -> list[str]:
        """Return the values of these flags."""
        return [value for flag in flags for value in self.flags.get(flag, ())]

    def with_role(self, role: Role) -> list[str]:
        """Return the words that have a role."""
        return [word for own, word in self.words if own is role]

    def in_home(self, name: str) -> str:
        """Return the path of a file in the home folder, which the call may have moved by setting HOME."""
        return f"{self.shell.variable('HOME') or '~'}/{name}"

    def apply(self) -> None:
        """Add the effects that the program's row and the roles of its words give."""
        out, folder, start = self.out, self.folder, len(self.out.effects)
        sent: list[tuple[File | None, bool]] = []
        for role, word in self.words:
            if role is Role.TEXT:
                continue
            if role is Role.READ:
                out.read(word, folder)
            elif role is Role.LISTED:
                out.look_at(word, folder)
            elif role is Role.WORD:
                out.mention(word, folder)
            elif role is Role.UPLOADED or role is Role.ATTACHED:
                files = self.shell.stdin.files if word == "-" else [out.read(word, folder)]
                sent += [(file, role is Role.ATTACHED) for file in files]
            else:
                self._apply_word(role, word)
        if self.does is not None:
            self._apply_own_effect(self.does, start)
        else:
            self._add_own_risk()
        for file, only_secrets in sent:
            for host in [address.host for address in self.addresses] or [None]:
                if file:
                    out.upload(file, host, only_secrets)
        if self.command:
            self.shell.run_command(self.command, folder)

    def _apply_word(self, role: Role, word: str) -> None:
        out, folder = self.out, self.folder
        if role is Role.WRITTEN and self.does is Does.FETCH:
            out.download(word, folder)
        elif role is Role.WRITTEN:
            out.write(word, folder)
        elif role is Role.DELETED:
            out.delete(word, folder, self.is_recursive)
        elif role is Role.PATTERN and not word.startswith("!"):
            out.mention(word, folder)
        elif role is Role.FOLDER:
            out.mention(".", folder)
        elif role is Role.URL or role is Role.REMOTE:
            self._note_address(word, role)
        elif role is Role.PACKAGE:
            self._install(word)
        elif role is Role.TASK and "=" not in word:
            self._run_task(word)
        elif role is Role.SCRIPT:
            self.run_script(word)

    def _note_address(self, word: str, role: Role) -> None:
        address = address_of(word) if role is Role.URL or word.startswith(UNKNOWN) else remote_of(word)
        if address is None and word.lower().startswith("file://"):
            self.out.read(word[len("file://") :], self.folder)
        elif address is None:
            self.out.mention(word, self.folder)
        elif self.does in ON_HOSTS:
            self.addresses.append(address)
            self.out.contact(self.does or Does.FETCH, address)
        else:
            self.out.addresses.append(address)

    def _install(self, word: str) -> None:
        """Only the name of a package is kept: no version, and of a URL only the request."""
        self.out.mention(word, self.folder)
        name = None if web_url_in(word) or "://" in word or UNKNOWN in word else _PACKAGE.match(word)
        self.out.add(Does.INSTALL, name[0] if name else None)

    def _run_task(self, task: str) -> None:
        if _TEST_TASK.match(task):
            self.shell.note_test(self.program)
        else:
            self.out.add(Does.RUN, self.program)

    def _apply_own_effect(self, does: Does, start: int) -> None:
        """Add the effect that the row names, unless the words have given it with a target."""
        out = self.out
        if does in ON_REPOSITORIES:
            if out.change_repository(does, self.folder) is Place.SCRATCH:
                return
            if does is Does.DISCARD:
                out.add_risk(RiskName.DISCARD_WORK.medium(f"discarded work with {self.name}"))
        elif does is Does.TEST:
            self.shell.note_test(self.program)
        elif does is Does.RUN:
            if not self.with_role(Role.TASK):
                out.add(does, self.program)
        elif all(effect.does is not does for effect in out.effects[start:]):
            out.add(does)
        self._add_own_risk()

    def _add_own_risk(self) -> None:
        if self.risk:
            self.out.add_risk(self.risk._replace(message=self.risk.message.format(self.name)))

    def run_script(self, text: str, arguments: Sequence[str] = ()) -> None:
        """Read text that the program gives to a shell."""
        if text.lstrip().startswith(FETCHED):
            self.ran_fetched_code()
        self.shell.run_script(text, self.folder, arguments)

    def runs_download(self, path: str) -> bool:
        """Whether a file that the program runs came from the network in this call."""
        return path == FETCHED_STREAM or self.out.project.resolve(path, self.folder) in self.out.downloads

    def ran_fetched_code(self) -> None:
        """Add the risk of running text that came from the network."""
        hosts = [with_stars(one.host) for one in self.out.addresses if one.host and not is_loopback(one.host)]
        source = f" from {hosts[-1]}" if hosts else ""
        self.out.add_risk(RiskName.REMOTE_CODE.high(f"ran code that it had just fetched{source}"))
