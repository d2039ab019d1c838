"""The report's types, and the one place where a verdict is derived."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

SCHEMA = "auditctl.report.v1"


class Verdict(StrEnum):
    """The judgement of a file or a run.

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


class Level(StrEnum):
    """How serious a finding is. The members are listed most serious first."""

    ERROR = "error"
    UNREADABLE = "unreadable"
    UNPROVEN = "unproven"
    ATTENTION = "attention"
    WARNING = "warning"
    NOTE = "note"


class Authenticity(StrEnum):
    """Whether a trusted key vouches for a file."""

    VERIFIED = "verified"
    FAILED = "failed"
    NO_KEY = "no-key"
    UNSIGNED = "unsigned"


_RANKS = {verdict: rank for rank, verdict in enumerate(Verdict)}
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


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that a check found, with what to do about it. A waived finding does not count toward the verdict."""

    code: str
    level: Level
    message: str
    advice: str = ""
    location: Location = Location()
    waived: bool = False

    def verdict(self, strict: bool = False) -> Verdict:
        """Return the verdict that this finding alone would give its file."""
        if self.waived:
            return Verdict.PASS
        if strict and self.level is Level.WARNING:
            return Verdict.ATTENTION
        return _VERDICTS[self.level]

    def to_json(self) -> dict[str, Any]:
        """Return the finding as the JSON report gives it."""
        place = self.location
        return {
            "code": self.code,
            "level": self.level.value,
            "waived": self.waived,
            "message": self.message,
            "advice": self.advice,
            "location": {"line": place.line, "pointer": place.pointer, "member": place.member},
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

    @property
    def verdict(self) -> Verdict:
        """The worst verdict that any of its findings gives."""
        # Findings are omitted only after others of their code are listed, so the listed ones decide.
        return worst(finding.verdict(self.strict) for finding in self.findings)

    def has(self, *codes: str) -> bool:
        """Whether it has a finding with one of these codes, waived or not."""
        return any(finding.code in codes for finding in self.findings)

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
    """One share of a list of paths. `empty` names the directories in which this share met no evidence."""

    index: int
    count: int
    paths_sha256: str
    empty: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Report:
    """The results of one run, and the digests of the policy and checkpoint that it was held to."""

    results: tuple[Result, ...]
    skipped: int = 0
    shard: Shard | None = None
    policy_sha256: str | None = None
    checkpoint_sha256: str | None = None

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of its results."""
        return worst(result.verdict for result in self.results)

    @property
    def exit_code(self) -> int:
        """The exit code of its verdict."""
        return self.verdict.exit_code

    def to_json(self) -> dict[str, Any]:
        """The document that `--format json` prints."""
        shard = self.shard and {
            "index": self.shard.index,
            "count": self.shard.count,
            "paths_sha256": self.shard.paths_sha256,
            "empty": list(self.shard.empty),
        }
        return {
            "schema": SCHEMA,
            "verdict": self.verdict.value,
            "skipped": self.skipped,
            "shard": shard,
            "policy_sha256": self.policy_sha256,
            "checkpoint_sha256": self.checkpoint_sha256,
            "results": [result.to_json() for result in self.results],
        }
