"""Collects the findings of one result: located, waived, and at most 100 of a code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from auditctl.model.errors import Unreadable
from auditctl.model.report import Excuse, Finding, Level, Location, Origin
from auditctl.model.rules import Rule
from auditctl.text.masking import mask
from auditctl.validators.pointers import Path, pointer
from auditctl.validators.shapes import Fault

MOST_OF_A_CODE = 100
_LONGEST_KEPT = 10_000  # characters of a message, which is far more than a report shows
MOST_FAULTS = 1_000_000
NEWER_PRODUCER = (
    "A newer release of the producer may have added this. Upgrade auditctl; if that does not help, treat the file as "
    "edited."
)


class Enough(Exception):
    """So many errors of one code were counted that looking for more would only take time."""


class Exemption(NamedTuple):
    """Why a finding does not count toward the verdict. With neither member set, it is --allow."""

    by_baseline: bool = False
    by_waiver: Excuse | None = None


# Is given a finding's code, its subject and a function for its location, and says whether the finding is excused.
ExemptionFinder = Callable[[str, str | None, Callable[[], Location]], Exemption | None]


class _Store:
    """What the collectors of one result share."""

    def __init__(self, find_exemption: ExemptionFinder | None) -> None:
        self.find_exemption = find_exemption
        self.kept: list[Finding] = []
        self.counts: Counter[Rule] = Counter()
        self.excused: Counter[Rule] = Counter()
        self.novelties = 0  # the faults that a later release of the producer could explain


class Findings:
    """The findings of one result. All are counted, and 100 of each code are listed.

    Waivers are applied as findings are added, so a hundred waived findings cannot crowd out one that counts.
    """

    def __init__(self, find_exemption: ExemptionFinder | None = None) -> None:
        self._store = _Store(find_exemption)
        self._prefix: Path = ()
        self._member: str | None = None
        self._line: int | None = None
        self._run_id: str | None = None
        self._turn: int | None = None

    def within(self, *prefix: str | int, member: str | None = None, line: int | None = None) -> Findings:
        """Return a collector that shares these findings, but locates what is added to it in a part of the evidence."""
        part = object.__new__(Findings)
        part._store = self._store
        part._prefix = self._prefix + prefix
        part._member = member or self._member
        part._line = line or self._line
        part._run_id, part._turn = self._run_id, self._turn
        return part

    def about_run(self, run_id: str | None) -> Findings:
        """Return a collector that shares these findings, and notes that what is added to it is about one run."""
        part = self.within()
        part._run_id = run_id
        return part

    def about_turn(self, turn: int | None) -> Findings:
        """Return a collector that shares these findings, and notes that what is added to it is about one turn."""
        part = self.within()
        part._turn = turn
        return part

    def add(
        self,
        rule: Rule,
        message: str,
        at: Path | None = None,
        *,
        line: int | None = None,
        member: str | None = None,
        advice: str = "",
        subject: str | None = None,
        origin: Origin | None = None,
    ) -> None:
        """Add a finding at the JSON path `at`. `advice` replaces the rule's own."""
        store = self._store
        store.counts[rule] = number = store.counts[rule] + 1
        if number - store.excused.get(rule, 0) > MOST_OF_A_CODE:
            if number >= MOST_FAULTS and rule.level is Level.ERROR:
                raise Enough
            return
        locate = partial(self._locate, at, line, member)
        exemption = store.find_exemption(rule.code, subject, locate) if store.find_exemption and rule.waivable else None
        if exemption:
            store.excused[rule] += 1
            if store.excused[rule] > MOST_OF_A_CODE:
                return
        if len(message) > _LONGEST_KEPT:
            message = mask(message, most=_LONGEST_KEPT)  # a cut could leave part of a secret that no longer looks it
        finding = Finding(
            rule.code,
            rule.level,
            message,
            advice or rule.advice,
            locate(),
            waived=exemption is not None,
            subject=subject,
            baselined=exemption is not None and exemption.by_baseline,
            waiver=exemption.by_waiver if exemption else None,
            run_id=self._run_id,
            turn=self._turn,
            origin=origin,
        )
        store.kept.append(finding)

    def _locate(self, at: Path | None, line: int | None, member: str | None) -> Location:
        place = None if at is None else pointer(self._prefix + at)
        return Location(line or self._line, place, member or self._member)

    @property
    def listed(self) -> list[Finding]:
        """The findings that a result lists: those that count, then the waived ones, up to 100 of each code."""
        if len(self._store.kept) < 2:
            return list(self._store.kept)
        seen: Counter[str] = Counter()
        listed = []
        for finding in sorted(self._store.kept, key=lambda finding: finding.waived):
            seen[finding.code] += 1
            if seen[finding.code] <= MOST_OF_A_CODE:
                listed.append(finding)
        return listed

    def add_faults(self, rule: Rule, faults: Iterable[Fault]) -> bool:
        """Add a finding for each fault of a shape, and return True if there was none."""
        sound = True
        for fault in faults:
            sound = False
            self.add_fault(rule, fault)
        return sound

    def add_fault(self, rule: Rule, fault: Fault, at: Path | None = None, *, is_novelty: bool = False) -> None:
        """Add a finding for one fault of a shape, at the fault's own path unless `at` is given.

        `is_novelty` says that a later release could explain it, even where the fault itself does not look so.
        """
        unlisted = self._store.counts[rule] - self._store.excused.get(rule, 0) >= MOST_OF_A_CODE
        if is_novelty or fault.is_novelty:
            self._store.novelties += 1
        self.add(rule, "" if unlisted else fault.message, fault.path if at is None else at)

    def add_refusal(self, refusal: Unreadable) -> None:
        """Add the finding that says why a file cannot be inspected."""
        self.add(refusal.rule, refusal.message, line=refusal.line, member=refusal.member, advice=refusal.advice)

    def trial(self) -> Findings:
        """Return an empty collector with the same waivers, for an attempt whose findings may be thrown away."""
        return Findings(self._store.find_exemption)

    def accept(self, trial: Findings) -> None:
        """Go on with the findings of a trial. This collector must not have been used yet."""
        assert not self._store.counts
        self._store = trial._store

    def amend(self, codes: Collection[str], change: Callable[[Finding], Finding]) -> None:
        """Change the findings with these codes, now that more is known."""
        self._store.kept[:] = [change(found) if found.code in codes else found for found in self._store.kept]

    def advise(self, codes: Collection[str], advice: str) -> None:
        """Replace the advice of the findings with these codes."""
        self.amend(codes, lambda found: replace(found, advice=advice))

    def waive(self, codes: Collection[str], excuse: Excuse) -> None:
        """Mark the findings with these codes as waived."""
        self.amend(codes, lambda found: replace(found, waived=True, waiver=excuse))

    @property
    def errors(self) -> int:
        """How many errors have been added, listed or not."""
        return sum(number for rule, number in self._store.counts.items() if rule.level is Level.ERROR)

    def explain_novelties(self) -> None:
        """If every error is a member or value that a later release could have added, make the advice say so."""
        if self._store.novelties and self._store.novelties == self.errors:
            errors = {rule.code for rule in self._store.counts if rule.level is Level.ERROR}
            self.amend(errors, lambda found: replace(found, advice=NEWER_PRODUCER, origin=Origin.NEWER_PRODUCER))

    @property
    def omitted(self) -> dict[str, int]:
        """For each code, how many findings were counted but not listed."""
        return {
            rule.code: number - MOST_OF_A_CODE for rule, number in self._store.counts.items() if number > MOST_OF_A_CODE
        }
