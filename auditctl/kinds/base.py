"""What the core needs from a kind of evidence.

Every kind is a `Kind`. What only some kinds do is a small class of its own, which those kinds also inherit. The core
calls them in this order:

1. `check`, which reads the evidence, reports its faults and returns a model of it;
2. `gate`, whenever the policy has a section for the kind;
3. `facts`, which turns the model into the facts of the report;
4. `across`, once every file has its result;
5. `view`, if the report is for people.

The last two see results alone, never the evidence, so that `merge` can run them on stored reports. Only `view` is given
masked text.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from auditctl.model.report import Authenticity

if TYPE_CHECKING:
    from auditctl.config.context import Context
    from auditctl.config.drafting import Learned
    from auditctl.config.policy import Demands
    from auditctl.config.trust.keys import Algorithm
    from auditctl.evidence.source import Source
    from auditctl.model.amendments import Amendments
    from auditctl.model.findings import Findings
    from auditctl.model.report import Result
    from auditctl.model.rules import Rule
    from auditctl.model.views import Block, View
    from auditctl.runs.model import Outline, Recorded, Run
    from auditctl.validators.shapes import Record

Model = TypeVar("Model")
Facts = TypeVar("Facts", bound=Mapping[str, object])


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


class Checker(ABC, Generic[Model]):
    """The steps that turn one input into findings and facts."""

    # Its input only goes with the evidence, so the policy does not apply to it. Any other checker needs a gate.
    is_side_input = False

    @abstractmethod
    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Model]:
        """Read the evidence and add its faults to `out`. Raise Unreadable if it cannot be judged at all."""

    def facts(self, model: Model, context: Context) -> Mapping[str, object]:
        """Return what the evidence says, as JSON values."""
        return {}


class Kind(Checker[Model], Generic[Model, Facts]):
    """The rules of one kind of evidence, and how its results are shown."""

    @abstractmethod
    def facts(self, model: Model, context: Context) -> Facts:
        """Return what the evidence says, as JSON values."""

    @abstractmethod
    def view(self, facts: Facts, result: Result) -> View:
        """Describe a result for people."""


class Gated(ABC, Generic[Model]):
    """A checker whose evidence is held to a section of the policy."""

    @abstractmethod
    def gate(self, model: Model, demands: Demands, context: Context, out: Findings) -> object:
        """Report each demand of the section that the evidence does not meet.

        What it returns, unless that is None, is kept as the fact `gate` for the checks across files.
        """

    def meets_section(self, facts: Mapping[str, object]) -> bool:
        """Whether a file with these facts counts as the evidence that the section requires."""
        return True


class HasSection(Gated[Model]):
    """A kind after which a section of the policy is named. `section` has the shape of that section's keys."""

    section: Record

    def check_section(self, demands: Demands, where: str) -> None:
        """Raise UsageError for a demand that has the right type, but would let something through unnoticed."""
        return

    @abstractmethod
    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        """Return the section that allows what these sound results show, and no more, for `policy init`."""


class Dating(NamedTuple):
    """The time by which `max_age_days` judges a result or one of its runs, and the demands that hold for that."""

    time: str | None
    demands: Demands
    at: tuple[str, ...] | None = None
    line: int | None = None


class Aging(ABC):
    """A kind whose section takes `max_age_days`, which `merge` judges anew by its own clock."""

    @abstractmethod
    def datings(self, result: Result, section: Demands) -> Sequence[Dating]:
        """Return the times of a result. Its facts come from a stored report, and may have any shape."""


class Signed(ABC):
    """A kind whose files carry a signature."""

    @abstractmethod
    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        """Say who signed a result. The facts come from a stored report, and may have any shape."""


class CrossChecked(ABC):
    """A kind with faults that only several results show together."""

    # The rules whose findings hold only for one set of files. `merge` drops them, and `across` makes them anew.
    whole_set_rules: tuple[Rule, ...] = ()

    @abstractmethod
    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        """Report those faults. The results are all that there are of this kind."""


class Comparable(ABC, Generic[Model]):
    """A kind of which `diff` can compare two files."""

    @abstractmethod
    def differences(self, a: Compared[Model], b: Compared[Model]) -> list[Difference]:
        """Say how two sound files differ."""


class HasRuns(ABC, Generic[Model]):
    """A kind whose files record runs. Its gate is also called for a limit on risks that no policy gives."""

    counts_descendants = False  # a file's tokens include those of the run's sub-agents

    @abstractmethod
    def runs(self, model: Model) -> Sequence[Run]:
        """Return the runs of a checked file, with their calls."""

    @abstractmethod
    def outlines(self, result: Result) -> Sequence[Outline]:
        """Return what a result's facts keep of its runs. They may come from a stored report, and have any shape."""


class Related(ABC):
    """A kind whose files can belong together, so that a page has more to say about each."""

    @abstractmethod
    def together(self, viewed: Sequence[tuple[Result, View]]) -> tuple[list[Block], list[tuple[Result, View]]]:
        """Return the blocks for the top of an HTML page, and the results that get another view."""
