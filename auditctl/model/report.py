"""The report's types, and the one place where a verdict is derived."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from auditctl.model.seals import SealOutcome

SCHEMA = "auditctl.report.v1"
MATCH = "match"  # the one fact that a filter adds to a result of any kind
ASKED_FOR = "asked_for"  # the fact that says whether a kind which is read on request was asked for
GATE = "gate"  # the fact in which a gate keeps what the checks across files need
MOST_NOT_INSPECTED = 1000
LONGEST_TEXT = 2000  # characters of a message or a subject


class Verdict(StrEnum):
    """The judgement of a file or an inspection.

    The members are listed worst first, and where several apply the worst stands.
    """

    INVALID = "invalid"
    UNREADABLE = "unreadable"
    UNPROVEN = "unproven"
    ATTENTION = "attention"
    PASS = "pass"

    @property
    def exit_code(self) -> int:
        """The exit code of a command whose report has this verdict."""
        return _EXIT_CODES[self]

    @property
    def rank(self) -> int:
        """The verdict's position in order of severity, from 0 for the worst."""
        return _RANKS[self]


# The verdicts of evidence that is broken or was not read, so that no answer may rest on it.
UNSOUND = (Verdict.INVALID, Verdict.UNREADABLE)


class Level(StrEnum):
    """How serious a finding is. The members are listed most serious first."""

    ERROR = "error"
    UNREADABLE = "unreadable"
    UNPROVEN = "unproven"
    ATTENTION = "attention"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        """The level's position in order of seriousness, from 0 for the worst."""
        return _LEVEL_RANKS[self]


class Authenticity(StrEnum):
    """Whether a trusted key vouches for a file."""

    VERIFIED = "verified"
    FAILED = "failed"
    NO_KEY = "no-key"
    UNSIGNED = "unsigned"
    SEALED = "sealed"  # the kind is unsigned, but a verified seal vouches for the file


_RANKS = {verdict: rank for rank, verdict in enumerate(Verdict)}
_LEVEL_RANKS = {level: rank for rank, level in enumerate(Level)}
_EXIT_CODES = {Verdict.PASS: 0, Verdict.INVALID: 1, Verdict.ATTENTION: 2, Verdict.UNPROVEN: 3, Verdict.UNREADABLE: 4}
_VERDICTS = {
    Level.ERROR: Verdict.INVALID,
    Level.UNREADABLE: Verdict.UNREADABLE,
    Level.UNPROVEN: Verdict.UNPROVEN,
    Level.ATTENTION: Verdict.ATTENTION,
    Level.WARNING: Verdict.PASS,
    Level.NOTE: Verdict.PASS,
}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the worst of some verdicts, or `pass` if there are none."""
    return min(verdicts, key=_RANKS.__getitem__, default=Verdict.PASS)


@dataclass(frozen=True, slots=True)
class Location:
    """Where a finding is.

    `line` counts from 1, `pointer` follows RFC 6901, and `member` is a file inside the evidence.
    """

    line: int | None = None
    pointer: str | None = None
    member: str | None = None


class Excuse(NamedTuple):
    """Why a waiver covers a finding, the day or time at which it runs out, and who gave it on which day."""

    reason: str
    expires: str | None = None
    by: str | None = None
    date: str | None = None


class Origin(StrEnum):
    """A circumstance that explains a finding, and under which a view may tell several findings as one."""

    NEWER_PRODUCER = "newer-producer"  # a later release of the producer could have written this
    DEFAULT_LIMIT = "default-limit"  # no limit on risks was given, and the command flags the high ones by itself
    NEW_AGENT = "new-agent"  # the policy has no table for the run's agent


class FollowUp(NamedTuple):
    """A command that ends a finding's advice and is ready to be pasted, with the words that lead up to it."""

    lead: str
    command: str

    def __str__(self) -> str:
        return f"{self.lead} `{self.command}`"


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that a check found, with what to do about it. A waived finding does not count toward the verdict."""

    code: str
    level: Level
    message: str
    advice: str = ""
    location: Location = Location()
    waived: bool = False
    # The thing that it is about, such as a tool or a host, where that helps to group or waive it.
    subject: str | None = None
    # It is waived because the baseline has it.
    baselined: bool = False
    waiver: Excuse | None = None
    # The run or the turn that it is about, in a file that can hold several.
    run_id: str | None = field(default=None, compare=False)
    turn: int | None = None
    origin: Origin | None = None
    follow_up: FollowUp | None = None

    @property
    def general_advice(self) -> str:
        """The advice without its follow-up, which is a command for this one file."""
        return self.advice.removesuffix(f" {self.follow_up}") if self.follow_up else self.advice

    def verdict(self, strict: bool = False) -> Verdict:
        """Return the verdict that this finding alone would give its file."""
        if self.waived:
            return Verdict.PASS
        if strict and self.level is Level.WARNING:
            return Verdict.ATTENTION
        return _VERDICTS[self.level]

    @property
    def is_cause(self) -> bool:
        """Whether it counts among the causes of a report: it is neither a note nor waived."""
        return not self.waived and self.level is not Level.NOTE

    def to_json(self) -> dict[str, Any]:
        """Return the finding as the JSON report gives it."""
        place = self.location
        optional = {
            "run_id": self.run_id,
            "turn": self.turn,
            "origin": self.origin and self.origin.value,
            "follow_up": self.follow_up and self.follow_up._asdict(),
        }
        return {
            "code": self.code,
            "level": self.level.value,
            "waived": self.waived,
            "baselined": self.baselined,
            "waiver": self.waiver and self.waiver._asdict(),
            "subject": self.subject,
            "message": self.message,
            "advice": self.advice,
            "location": {"line": place.line, "pointer": place.pointer, "member": place.member},
            **{name: value for name, value in optional.items() if value is not None},
        }


@dataclass(frozen=True, slots=True)
class Result:
    """What was found in one file or directory."""

    path: str
    kind: str | None = None
    authenticity: Authenticity = Authenticity.UNSIGNED
    signer: str | None = None
    sha256: str | None = None
    findings: tuple[Finding, ...] = ()
    omitted: dict[str, int] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    strict: bool = False
    merged: bool = field(default=False, compare=False)  # read back from a stored report
    about_all: bool = field(
        default=False, compare=False
    )  # it holds findings about the inspection as a whole, not a file
    checked_at_ms: float | None = field(default=None, compare=False)  # only for people to read

    @property
    def verdict(self) -> Verdict:
        """The worst verdict that any of its findings gives."""
        if not self.findings:
            return Verdict.PASS
        # Of each code, the findings that are not waived are listed first, so the listed ones decide.
        return worst(finding.verdict(self.strict) for finding in self.findings)

    def has(self, *codes: str) -> bool:
        """Whether it has a finding with one of these codes, waived or not."""
        return any(finding.code in codes for finding in self.findings)

    def deciding(self) -> list[Finding]:
        """Return the findings that keep it from passing."""
        return [finding for finding in self.findings if finding.verdict(self.strict) is not Verdict.PASS]

    def to_json(self) -> dict[str, Any]:
        """Return the result as the JSON report gives it."""
        return {
            "path": self.path,
            "kind": self.kind,
            "verdict": self.verdict.value,
            "authenticity": self.authenticity.value,
            "signer": self.signer,
            "sha256": self.sha256,
            "omitted": self.omitted,
            "findings": [finding.to_json() for finding in self.findings],
            "facts": self.facts,
        }


@dataclass(frozen=True, slots=True)
class Shard:
    """One share of a list of paths, with what `merge` needs to judge the shares together."""

    index: int
    count: int
    paths_sha256: str
    # The directories in which this share met no evidence.
    empty: tuple[str, ...] = ()
    # The identity flags that no file of this share answered.
    unanswered: tuple[str, ...] = ()
    # How many results the share has, so that a lost one shows. Reports of 0.1.0 do not say.
    results: int | None = None

    def to_json(self) -> dict[str, Any]:
        """Return the share as the JSON report gives it."""
        return {
            "index": self.index,
            "count": self.count,
            "paths_sha256": self.paths_sha256,
            "empty": list(self.empty),
            "unanswered": list(self.unanswered),
            "results": self.results,
        }


class Cause(NamedTuple):
    """One thing that is wrong, and how many results have it."""

    code: str
    subject: str | None
    level: Level
    results: int

    def to_json(self) -> dict[str, Any]:
        """Return the cause as the JSON report gives it."""
        return {**self._asdict(), "level": self.level.value}


def count_causes(results: Iterable[Result]) -> list[Cause]:
    """Return the causes among some results: the worst level first, and then the most results."""
    counts: Counter[tuple[str, str | None]] = Counter()
    levels: dict[str, Level] = {}
    for result in results:
        findings = [finding for finding in result.findings if finding.is_cause]
        counts.update({(finding.code, finding.subject) for finding in findings})
        for finding in findings:  # reports of different releases may give one code different levels
            levels[finding.code] = min(
                finding.level, levels.get(finding.code, Level.NOTE), key=_LEVEL_RANKS.__getitem__
            )
    causes = [Cause(code, subject, levels[code], number) for (code, subject), number in counts.items()]
    return sorted(causes, key=lambda one: (one.level.rank, -one.results, one.code, one.subject is None, one.subject))


class Skipped(NamedTuple):
    """A file that a search met and did not inspect. The reason is unknown-kind, link, compression or sidecar."""

    path: str
    reason: str
    kind: str | None = None  # set if it is of a kind that the command was not asked to read
    advice: str = ""  # how to ask for that kind; only for people to read

    def to_json(self) -> dict[str, Any]:
        """Return the file as the JSON report gives it."""
        return {"path": self.path, "reason": self.reason} | ({"kind": self.kind} if self.kind else {})


class Unused(NamedTuple):
    """An entry of the settings that matched nothing. `what` is waiver, exclude, or the key of a deny list."""

    what: str
    entry: str


class HeldTo(NamedTuple):
    """A file that an inspection was held to, such as its policy, and a few words on how that went."""

    what: str
    path: str
    sha256: str
    outcome: str


@dataclass(frozen=True, slots=True)
class Report:
    """The results of an inspection, and the digests of the policy and checkpoint that it was held to."""

    results: tuple[Result, ...]
    skipped: int = 0
    shard: Shard | None = None
    policy_sha256: str | None = None
    checkpoint_sha256: str | None = None
    not_inspected: tuple[Skipped, ...] = ()  # the first of those that `skipped` counts
    unused: tuple[Unused, ...] = ()
    baseline_sha256: str | None = None
    # The further members of the JSON with which one command answers its question, such as `groups`.
    answers: dict[str, Any] = field(default_factory=dict)
    seal: SealOutcome | None = None
    # These two are only for people to read.
    held_to: tuple[HeldTo, ...] = field(default=(), compare=False)
    checked_at_ms: float | None = field(default=None, compare=False)
    # The causes as they were counted before masking, so that two subjects which mask alike stay two.
    counted_causes: tuple[Cause, ...] | None = field(default=None, compare=False, repr=False)
    # The flags that must also hold for the checks which `merge` makes again.
    strict: bool = False
    max_risk: Literal["none", "low", "medium", "high"] | None = None

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of its results."""
        return worst(result.verdict for result in self.results)

    @property
    def exit_code(self) -> int:
        """The exit code of its verdict."""
        return self.verdict.exit_code

    @property
    def causes(self) -> list[Cause]:
        """What is wrong, and how widely: the worst level first, and then the most results."""
        return count_causes(self.results) if self.counted_causes is None else list(self.counted_causes)

    def to_json(self) -> dict[str, Any]:
        """Return the document that `--format json` prints."""
        return {
            "schema": SCHEMA,
            "verdict": self.verdict.value,
            "skipped": self.skipped,
            "not_inspected": [file.to_json() for file in self.not_inspected],
            "unused": [entry._asdict() for entry in self.unused],
            "shard": self.shard and self.shard.to_json(),
            "policy_sha256": self.policy_sha256,
            "checkpoint_sha256": self.checkpoint_sha256,
            "baseline_sha256": self.baseline_sha256,
            "strict": self.strict,
            "max_risk": self.max_risk,
            "seal": self.seal and self.seal._asdict(),
            "causes": [cause.to_json() for cause in self.causes],
            **self.answers,
            "results": [result.to_json() for result in self.results],
        }
