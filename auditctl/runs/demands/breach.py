"""What the demands share: the form of a breach, and that of the evidence which a policy is learned from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from auditctl.config.drafting import Setting, literal_glob
from auditctl.config.policy import Demands
from auditctl.model.rules import Rule
from auditctl.runs.model import Call, Role, Run
from auditctl.runs.risks import has_high_risk
from auditctl.text.wording import count


class Remedy(NamedTuple):
    """What a key must also have for a breach to go away, and the text from the evidence which that stands for."""

    value: str | int
    name: str = ""


class Breach(NamedTuple):
    """One way in which a run does not meet one key of a policy."""

    key: str
    rule: Rule
    message: str
    subject: str | None = None
    line: int | None = None
    entry: str | None = None  # of a deny list, that matched
    remedy: Remedy | None = None
    # The record cannot show that the key is met, so no wider list would help.
    is_unseen: bool = False


def remedy_for(name: str) -> Remedy | None:
    """Return the entry that allows one name."""
    return Remedy(literal_glob(name), name) if name else None


def per_call(check: Callable[[Call], Iterable[Breach]], calls: Iterable[Call]) -> Iterator[Breach]:
    """Yield each breach of some calls once, at the first call that has it. Its message says what a call did.

    What only a call with a high risk needs is given no remedy.
    """
    lines: dict[Breach, list[int | None]] = {}
    ordinary: set[Breach] = set()
    for call in calls:
        for breach in dict.fromkeys(check(call)):
            lines.setdefault(breach, []).append(call.line)
            if not has_high_risk(call):
                ordinary.add(breach)
    for breach, found in lines.items():
        message = f"{count(len(found), 'call')} {breach.message}"
        yield breach._replace(message=message, line=found[0], remedy=breach.remedy if breach in ordinary else None)


def gated_calls(run: Run) -> list[Call]:
    """Return the calls that a policy's demands apply to."""
    return [call for call in run.calls if call.is_gated and call.role is not Role.RESPONSE]


class Sample(NamedTuple):
    """The runs that one table of a policy is learned from."""

    runs: Sequence[Run]
    # All the runs that its bounds will hold for, since an agent's table cannot lift those of the section.
    bound: Sequence[Run]
    # What each run spent with its parts and its sub-agents, by its key.
    spent: Mapping[str, int]

    @property
    def calls(self) -> list[Call]:
        """The calls to learn from, which are those without a high risk."""
        return [call for run in self.runs for call in gated_calls(run) if not has_high_risk(call)]


def listed(key: str, seen: Iterable[str | None], noun: str, *, are_globs: bool = True) -> Setting:
    """Return a learned list, with how often each name was seen."""
    counts = Counter(name for name in seen if name)
    names = sorted(counts)
    return Setting(key, names, notes=[count(counts[name], noun) for name in names], are_globs=are_globs)


def is_set(demands: Demands, key: str) -> bool:
    """Whether a key demands anything. An empty allow list does, and an empty deny list does not."""
    return key in demands and (bool(demands[key]) or not key.startswith(("deny_", "require_")))
