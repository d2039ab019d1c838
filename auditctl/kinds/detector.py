"""What the core knows of a kind before any of its code is loaded: its name, and how its files are recognised."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind
from auditctl.model.report import Result
from auditctl.validators.pointers import dig

if TYPE_CHECKING:
    from auditctl.evidence.zips import Zip


class Foreign(NamedTuple):
    """A file that can be read but is not evidence: what it is, and what to inspect instead."""

    description: str
    advice: str = ""
    # Why a search skips it, in the words of the report.
    reason: str = "unknown-kind"
    # It is plainly evidence that has lost what it is recognised by, so a search must not skip it.
    is_damaged: bool = False
    kind: str | None = None  # the kind that it is of, or plainly was


def _no(*_: object) -> bool:
    return False


def _nothing(*_: object) -> None:
    return None


class Signs(NamedTuple):
    """The tests by which a kind claims a file, in the order in which the core applies them."""

    # The options say that every path is of this kind, whatever it holds.
    options: Callable[[Options], bool] = _no
    # A directory with these entries is one piece of evidence.
    directory: Callable[[Mapping[str, Source]], bool] = _no
    # The file's name is enough. It is in lower case and has no suffix of rotation or compression. The second argument
    # gives the name of the file's directory.
    name: Callable[[str, Callable[[], str]], bool] = _no
    # A zip with members of these names is one piece of evidence.
    zip: Callable[["Zip", set[str]], bool] = _no
    # An archive with members of these names holds a directory that is evidence.
    unpacked: Callable[[set[str]], bool] = _no
    # These take the file's first bytes as UTF-8, the JSON value on the first of its lines, and its whole document.
    text: Callable[[bytes], bool] = _no
    first_line: Callable[[Any], bool] = _no
    json: Callable[[Any], bool] = _no
    # Names a JSON document that is not evidence, but that people commonly give in place of this kind.
    near_miss: Callable[[Any], Foreign | None] = _nothing
    # This is asked only of a file that no other test claims, and is given the file's first bytes as UTF-8 too.
    last_resort: Callable[[Source, bytes], bool] = _no


class Traces(NamedTuple):
    """What shows that a file which no kind claims is a damaged one of this kind, so that no search skips it."""

    # Sets of JSON members that only this kind has together, and the starts of strings with which it labels itself.
    members: tuple[set[str], ...] = ()
    labels: tuple[str, ...] = ()
    # The member under which another object may hold a document of this kind.
    wrapped_in: str | None = None
    # A test of a JSON document that is used in place of `members`, and a test of the names in an archive.
    json: Callable[[Any], bool] | None = None
    archive: Callable[[set[str]], bool] = _no
    # Says what happened to the file in transit, if its first bytes show that something did.
    transit: Callable[[bytes], str | None] = _nothing

    def are_in(self, value: Any) -> bool:
        """Whether a JSON document is plainly of this kind."""
        if self.json:
            return self.json(value)
        documents = [value, dig(value, self.wrapped_in)] if self.wrapped_in else [value]
        items = (item for one in documents for item in (one[:1000] if type(one) is list else [one]))
        return any(type(item) is dict and members <= item.keys() for item in items for members in self.members)


class LocalFolder(NamedTuple):
    """Where a runtime keeps a user's records: at a glob below the folder that a variable names, or below home."""

    variable: str
    defaults: Sequence[str]  # from the home folder, for when the variable is not set
    inside: str


class FileRules(NamedTuple):
    """The files that a producer keeps around its evidence."""

    # The names of the folders in which the producer keeps the evidence.
    folders: tuple[str, ...] = ()
    # Gives the places that --local searches.
    local_folders: Callable[[], Sequence[LocalFolder]] = tuple
    # The ending of a signed kind's file names. An unsigned file with that ending may be standing in for one.
    signed_ending: str | None = None
    # For a path inside a claimed directory: its check reads it, so a search must not; and no output may go there.
    reads_member: Callable[[str], bool] = _no
    guards_member: Callable[[str], bool] = _no
    # The file is not evidence by itself, but is read together with some. `companion_checker` judges one that is met
    # alone, and is written as "module:Class".
    is_companion: Callable[[Source], bool] = _no
    companion_checker: str = ""
    # For a companion that the producer holds a lock on, gives the evidence that it goes with: "module:function".
    evidence_in_use: str = ""
    # The producer appends to a companion of this name. An empty name stands for the evidence itself.
    may_grow: Callable[[str], bool] = _no
    # The path is that of a lock, which comes and goes, or of a secret that the producer keeps.
    is_never_sealed: Callable[[str], bool] = _no
    # The producer keeps its private key under this file name, given in lower case.
    is_private_key: Callable[[str], bool] = _no
    # Says why no public key may be taken from a file with this name and text.
    key_file_objection: Callable[[str, str], str | None] = _nothing


@dataclass(eq=False, repr=False)
class Detector:
    """The description of one kind of evidence. It is cheap to import, and names the rest as "module:Name"."""

    name: str
    producer: str  # the program that writes this kind
    implementation: str  # its subclass of `Kind`
    facts_type: str  # the TypedDict of its facts, from which the schema and the manual are made
    signs: Signs = field(default_factory=Signs)
    traces: Traces = field(default_factory=Traces)
    files: FileRules = field(default_factory=FileRules)
    signed: bool = False
    # For a kind that records runs, the runtimes that they can be of.
    runtimes: tuple[str, ...] = ()
    runtime_title: Callable[[str], str] = str.capitalize
    # If this is set, a search under a key reads the kind only where it is asked for, and this says how to ask.
    how_to_ask: str | None = None
    # Its format wants a string that holds a secret withheld as a whole, and not just the secret masked.
    withholds_secrets: bool = False
    # The kind whose policy section applies, if that is another kind.
    policy_of: str | None = None
    # The flags that demand something of this kind, so that no run without it passes under them.
    answers_flags: tuple[str, ...] = ()
    is_checkpointed: bool = False  # it is what a checkpoint lists
    # For a file that could not be read and may be of this kind, gives a reply to its sender, as a view has one.
    reply_if_unreadable: Callable[[Result], Sequence[tuple[str, Sequence[str]]] | None] = _nothing
    # Raises UsageError if an option or a file that only this kind understands has a mistake.
    check_settings: Callable[[Context], None] = _nothing

    @cached_property
    def kind(self) -> Kind[Any, Any]:
        """The kind's rules, which are imported on first use."""
        kind: Kind[Any, Any] = resolve_name(self.implementation)()
        return kind

    @property
    def section_name(self) -> str:
        """The name of the policy section that applies to this kind."""
        return self.policy_of or self.name

    def is_asked_for(self, context: Context) -> bool:
        """Whether the command, a flag or the policy asks for this kind, which is not always read."""
        options = context.options
        is_named = self.name in options.kinds or self.name in context.policy.sections
        is_about_runs = options.transcripts or options.local or options.max_risk is not None or context.needs.only_runs
        return self.how_to_ask is not None and (is_named or is_about_runs)

    def is_searched_for(self, context: Context) -> bool:
        """Whether a search reads this kind. Where a key is loaded, the job is about signed evidence."""
        has_keys = context.trust.explicit or context.trust.has_evidence_keys
        return self.how_to_ask is None or not has_keys or self.is_asked_for(context)
