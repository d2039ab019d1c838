"""What the core needs from a kind of evidence.

A kind has two parts. Its `Detector` is cheap to import, and tells the kind's files from all others. Its `Kind` holds
the rules, and is imported only when such a file is met. The core calls them in this order:

1. the detector's `claims_` methods, to recognise a file or directory;
2. `check`, which reads the evidence, reports its faults and returns a model of it;
3. `gate`, whenever the policy has a section for the kind;
4. `facts`, which turns the model into the facts of the report;
5. `across`, once every file has its result;
6. `view`, if the report is for people.

The last two see results alone, never the evidence, so that `merge` can run them on stored reports.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from auditctl.config.drafting import Learned
from auditctl.model.report import Authenticity
from auditctl.validators.pointers import dig

if TYPE_CHECKING:
    from auditctl.config.context import Context
    from auditctl.config.options import Options
    from auditctl.config.policy import Demands
    from auditctl.config.trust.keys import Algorithm
    from auditctl.evidence.source import Source
    from auditctl.evidence.zips import Zip
    from auditctl.model.amendments import Amendments
    from auditctl.model.findings import Findings
    from auditctl.model.report import Result
    from auditctl.model.rules import Rule
    from auditctl.model.views import Block, View
    from auditctl.validators.shapes import Record

Model = TypeVar("Model")
Facts = TypeVar("Facts", bound=Mapping[str, object])
MadeFacts = TypeVar("MadeFacts", bound=Mapping[str, object], covariant=True)


class Outcome(NamedTuple, Generic[Model]):
    """What a check returns. The model is None if the evidence is too damaged to have facts."""

    model: Model | None
    authenticity: Authenticity = Authenticity.UNSIGNED
    signer: str | None = None


class Signing(NamedTuple):
    """What the facts of a signed result say about its signature, so that `merge` can hold it to the caller's keys."""

    algorithm: Algorithm
    # The id of the key that verified it, in hex. It is None if the report does not record one.
    key_id: str | None
    # The date that the evidence gives itself, and the rule for evidence that no trusted key signed.
    dated: str | None
    untrusted: Rule
    # For each identity flag that the kind answers, the rule for a mismatch and the value that the evidence has.
    identities: Mapping[str, tuple[Rule, str | None]] = {}
    # For a kind that has no date, the rule for a key that has been retired since.
    undated: Rule | None = None


class Compared(NamedTuple, Generic[Model]):
    """One of the two sound files that `diff` compares."""

    result: Result
    model: Model


class Difference(NamedTuple):
    """Something in which two files differ, with its JSON value in each."""

    what: str
    a: Any
    b: Any


def differing(a: Mapping[str, Any], b: Mapping[str, Any]) -> list[Difference]:
    """Return a difference for each name under which two mappings have different values."""
    return [Difference(what, a[what], b[what]) for what in a if a[what] != b[what]]


class Checker(Protocol[Model, MadeFacts]):
    """The steps that turn one piece of evidence into findings and facts."""

    @abstractmethod
    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Model]:
        """Read the evidence and add its faults to `out`. Raise Unreadable if it cannot be judged at all."""

    def gate(self, model: Model, demands: Demands, context: Context, out: Findings) -> None:
        """Report each demand of the kind's policy section that the evidence does not meet.

        A kind without a section needs no gate. One that has a section and no gate fails, and so never passes.
        """
        raise AssertionError("a kind that has a policy section must have a gate")

    @abstractmethod
    def facts(self, model: Model, options: Options) -> MadeFacts:
        """Return what the evidence says, as JSON values. The core masks secrets in them."""


class Kind(Checker[Model, Facts], Protocol[Model, Facts]):
    """The rules of one kind of evidence, and how its results are shown."""

    # The keys of the policy section that is named after this kind, if there is one.
    section: Record | None = None
    # The rules whose findings hold only for one set of files. `merge` drops them, and `across` makes them anew.
    whole_set_rules: tuple[Rule, ...] = ()

    @abstractmethod
    def facts_type(self) -> object:
        """Return the TypedDict of the facts, or a union of several. The schema and the manual are made from it."""

    @abstractmethod
    def view(self, facts: Facts, result: Result) -> View:
        """Describe a result for people."""

    def check_section(self, demands: Demands, where: str) -> None:
        """Raise UsageError for a demand that has the right type, but would let something through unnoticed."""
        return

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        """For a signed kind, say who signed a result. The facts come from a stored report, and may have any shape."""
        return None

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        """Report the faults that only several results of this kind show together."""
        return

    def overview(self, results: Sequence[Result]) -> list[Block]:
        """Return blocks that describe several results of this kind together, for the top of an HTML report."""
        return []

    def differences(self, a: Compared[Model], b: Compared[Model]) -> list[Difference]:
        """Say how two sound files differ. It is called only if the kind's detector says that they are `comparable`."""
        raise AssertionError("a comparable kind must say how two files differ")

    def learn(self, results: Sequence[Result]) -> Learned:
        """Return the policy section that allows what these sound results show, and no more, for `policy init`.

        The results are of every kind to which the section applies.
        """
        return Learned()

    def meets_section(self, facts: Mapping[str, object]) -> bool:
        """Whether a file with these facts counts as the evidence that the kind's policy section requires."""
        return True


class Foreign(NamedTuple):
    """A file that can be read but is not evidence: what it is, and what to inspect instead."""

    description: str
    advice: str = ""
    # Why a search skips it, in the words of the report.
    reason: str = "unknown-kind"
    # It is plainly evidence that has lost what it is recognised by, so a search must not skip it.
    is_damaged: bool = False


class Detector(ABC):
    """Recognises the files of one kind. Every method but `load` is optional, and claims nothing by default."""

    name: str
    # The program that writes this kind, for the help text.
    producer: str
    signed = False
    comparable = False  # by `diff`
    # The kind whose policy section applies, if that is another kind.
    policy_of: str | None = None
    # The ending of a signed kind's file names. An unsigned file with that ending may be standing in for one.
    signed_ending: str | None = None
    # The identity flags that this kind answers.
    identity_flags: tuple[str, ...] = ()
    # Sets of JSON members that only this kind has together, and the starts of strings with which it labels itself.
    peculiar: tuple[set[str], ...] = ()
    labels: tuple[str, ...] = ()
    # The member under which another object may hold a document of this kind.
    wrapped_in: str | None = None
    # The names of the folders in which its producer keeps it.
    folders: tuple[str, ...] = ()

    @abstractmethod
    def load(self) -> Kind[Any, Any]:
        """Import the kind's rules and return them."""

    @cached_property
    def kind(self) -> Kind[Any, Any]:
        """The kind's rules, which are imported on first use."""
        return self.load()

    @property
    def section_name(self) -> str:
        """The name of the policy section that applies to this kind."""
        return self.policy_of or self.name

    # Recognition, in the order in which the core asks.

    def claims_all(self, options: Options) -> bool:
        """Whether the options say that every path is of this kind, whatever it holds."""
        return False

    def claims_directory(self, entries: Mapping[str, Source]) -> bool:
        """Whether a directory with these entries is one piece of evidence of this kind."""
        return False

    def claims_name(self, name: str, folder: Callable[[], str]) -> bool:
        """Whether a file is of this kind by its name alone. `folder` gives the name of its directory.

        Both are in lower case, and the name has no suffix of rotation or compression.
        """
        return False

    def claims_zip(self, archive: Zip, names: set[str]) -> bool:
        """Whether a zip with members of these names is one piece of evidence of this kind."""
        return False

    def is_unpacked_in(self, names: set[str]) -> bool:
        """Whether an archive with members of these names holds a directory that is evidence of this kind."""
        return False

    def claims_text(self, head: bytes) -> bool:
        """Whether a file is of this kind by its first bytes, given as UTF-8."""
        return False

    def claims_first_line(self, value: Any) -> bool:
        """Whether a file of several lines is of this kind by the JSON value on its first line."""
        return False

    def claims_json(self, value: Any) -> bool:
        """Whether a JSON document is of this kind."""
        return False

    def near_miss(self, value: Any) -> Foreign | None:
        """Name a JSON document that is not evidence, but that people commonly give in place of this kind."""
        return None

    def resembles(self, value: Any) -> bool:
        """Whether a JSON document that no kind claims is plainly of this one, and so is damaged."""
        documents = [value, dig(value, self.wrapped_in)] if self.wrapped_in else [value]
        items = (item for one in documents for item in (one[:1000] if type(one) is list else [one]))
        return any(type(item) is dict and members <= item.keys() for item in items for members in self.peculiar)

    def resembles_archive(self, names: set[str]) -> bool:
        """Whether an archive that no kind claims is plainly of this one by its members' names, and so is damaged."""
        return False

    def damage_in(self, head: bytes) -> str | None:
        """Say what happened to a file of this kind in transit, if its first bytes show that something did."""
        return None

    # The files around the evidence.

    def reads_member(self, member: str) -> bool:
        """Whether the check of a claimed directory reads this path inside it, so that a search must not."""
        return False

    def guards_member(self, member: str) -> bool:
        """Whether writing to this path inside a claimed directory would change the evidence."""
        return self.reads_member(member)

    def is_companion(self, source: Source) -> bool:
        """Whether this file is not evidence by itself, but is read together with a file of this kind."""
        return False

    def load_companion_checker(self) -> Checker[Any, Any]:
        """Return the check for a companion that is met by itself."""
        raise NotImplementedError

    def may_grow(self, name: str) -> bool:
        """Whether the producer appends to a companion of this name. An empty name stands for the evidence itself."""
        return False

    def is_never_sealed(self, path: str) -> bool:
        """Whether a path is that of a lock, which comes and goes, or of a secret that the producer keeps."""
        return False

    def is_private_key(self, name: str) -> bool:
        """Whether the producer keeps its private key under this file name, given in lower case."""
        return False

    # The settings of a run.

    def key_file_objection(self, name: str, text: str) -> str | None:
        """Say why no public key may be taken from a file with this name and text."""
        return None

    def check_settings(self, context: Context) -> None:
        """Raise UsageError if an option or file that only this kind understands has a mistake."""
        return

    def is_expected(self, context: Context) -> bool:
        """Whether the settings name evidence of this kind, so that `across` must run even if none was found."""
        return False
