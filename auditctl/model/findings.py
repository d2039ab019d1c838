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
    def __init__(self) -> None:
        self.listed: list[Finding] = []
        self._counts: Counter[Rule] = Counter()
        self._prefix: Path = ()
        self._member: str | None = None
        self._line: int | None = None

    def within(self, *prefix: str | int, member: str | None = None, line: int | None = None) -> Findings:
        """The same collection, for a part of the evidence: what is added there is located in that part."""
        part = object.__new__(Findings)
        part.listed, part._counts = self.listed, self._counts
        part._prefix, part._member, part._line = self._prefix + prefix, member or self._member, line or self._line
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
        """Report a shape's faults. True if there was none."""
        sound = True
        for fault in faults:
            sound = False
            self.add_fault(rule, fault)
        return sound

    def add_fault(self, rule: Rule, fault: Fault, at: Path | None = None) -> None:
        unlisted = self._counts[rule] >= MOST_OF_A_CODE
        self.add(rule, "" if unlisted else fault.message, fault.path if at is None else at)

    def add_refusal(self, refusal: Unreadable) -> None:
        self.add(refusal.rule, refusal.message, line=refusal.line, member=refusal.member, advice=refusal.advice)

    def clear(self) -> None:
        self.listed.clear()
        self._counts.clear()

    def extend_advice(self, codes: Collection[str], more: str) -> None:
        self.listed[:] = [
            replace(found, advice=f"{found.advice} {mask(more)}") if found.code in codes else found
            for found in self.listed
        ]

    def waive(self, codes: Collection[str]) -> None:
        self.listed[:] = [replace(found, waived=True) if found.code in codes else found for found in self.listed]

    @property
    def errors(self) -> int:
        return sum(number for rule, number in self._counts.items() if rule.level is Level.ERROR)

    @property
    def omitted(self) -> dict[str, int]:
        return {rule.code: number - MOST_OF_A_CODE for rule, number in self._counts.items() if number > MOST_OF_A_CODE}
