"""Collects the findings of one result: masked, located, and at most 100 of a code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from auditctl.model.errors import Unreadable
from auditctl.model.report import Finding, Level, Location
from auditctl.model.rules import Rule
from auditctl.validators.pointers import Path, pointer
from auditctl.validators.secrets import mask
from auditctl.validators.shapes import Fault
from auditctl.wording import shorten

MOST_OF_A_CODE = 100
LONGEST_MESSAGE = 2000
MOST_FAULTS = 1_000_000


class Enough(Exception):
    """So many errors of one code were counted that looking for more would only take time."""


class Findings:
    """The findings of one result. All are counted, and the first 100 of each code are listed."""

    def __init__(self) -> None:
        self.listed: list[Finding] = []
        self._counts: Counter[Rule] = Counter()
        self._prefix: Path = ()
        self._member: str | None = None
        self._line: int | None = None

    def within(self, *prefix: str | int, member: str | None = None, line: int | None = None) -> Findings:
        """Return a collector that shares these findings, but locates what is added to it in a part of the evidence."""
        part = object.__new__(Findings)
        part.listed = self.listed
        part._counts = self._counts
        part._prefix = self._prefix + prefix
        part._member = member or self._member
        part._line = line or self._line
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
    ) -> None:
        """Add a finding at the JSON path `at`. Secrets in its text are masked, and `advice` replaces the rule's own."""
        self._counts[rule] = number = self._counts[rule] + 1
        if number > MOST_OF_A_CODE:
            if number >= MOST_FAULTS and rule.level is Level.ERROR:
                raise Enough
            return
        place = None if at is None else pointer(self._prefix + at)
        member = member or self._member
        location = Location(line or self._line, place, member and mask(member))
        message = shorten(mask(message), LONGEST_MESSAGE)
        self.listed.append(Finding(rule.code, rule.level, message, mask(advice) or rule.advice, location))

    def add_faults(self, rule: Rule, faults: Iterable[Fault]) -> bool:
        """Add a finding for each fault of a shape, and return True if there was none."""
        sound = True
        for fault in faults:
            sound = False
            self.add_fault(rule, fault)
        return sound

    def add_fault(self, rule: Rule, fault: Fault, at: Path | None = None) -> None:
        """Add a finding for one fault of a shape, at the fault's own path unless `at` is given."""
        unlisted = self._counts[rule] >= MOST_OF_A_CODE
        self.add(rule, "" if unlisted else fault.message, fault.path if at is None else at)

    def add_refusal(self, refusal: Unreadable) -> None:
        """Add the finding that says why a file cannot be inspected."""
        self.add(refusal.rule, refusal.message, line=refusal.line, member=refusal.member, advice=refusal.advice)

    def clear(self) -> None:
        """Forget every finding, so that a check can start again."""
        self.listed.clear()
        self._counts.clear()

    def extend_advice(self, codes: Collection[str], more: str) -> None:
        """Add a sentence to the advice of the findings with these codes."""
        self.listed[:] = [
            replace(found, advice=f"{found.advice} {mask(more)}") if found.code in codes else found
            for found in self.listed
        ]

    def waive(self, codes: Collection[str]) -> None:
        """Mark the findings with these codes as waived."""
        self.listed[:] = [replace(found, waived=True) if found.code in codes else found for found in self.listed]

    @property
    def errors(self) -> int:
        """How many errors have been added, listed or not."""
        return sum(number for rule, number in self._counts.items() if rule.level is Level.ERROR)

    @property
    def omitted(self) -> dict[str, int]:
        """For each code, how many findings were counted but not listed."""
        return {rule.code: number - MOST_OF_A_CODE for rule, number in self._counts.items() if number > MOST_OF_A_CODE}
