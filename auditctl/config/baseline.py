"""A baseline: the findings of an earlier report, which stay quiet for the very same evidence."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from auditctl.evidence import limits
from auditctl.evidence.jsontext import parse_json
from auditctl.evidence.settings import read_setting
from auditctl.model.errors import Unreadable, UsageError
from auditctl.model.reader import read_report
from auditctl.model.report import LONGEST_TEXT, Location
from auditctl.model.rules import NEVER_BASELINED, Rule
from auditctl.text.masking import MASKED, mask, mask_pointer
from auditctl.validators.digests import sha256_hex


class Baseline(NamedTuple):
    """For each digest of evidence, the subjects that the baseline has at each code and location."""

    path: str
    sha256: str
    known: Mapping[str, Mapping[tuple[str, Location], set[str | None]]]
    # For each digest and code, how many findings the report counted but did not list.
    omitted: Mapping[tuple[str, str], int]

    def matcher(self) -> Callable[[str, str, str | None, Callable[[], Location]], bool]:
        """Return the test of whether a finding of one result is old. As many as were omitted need not be listed."""
        unlisted: defaultdict[str, set[tuple[str | None, Location]]] = defaultdict(set)

        def is_known(digest: str, code: str, subject: str | None, locate: Callable[[], Location]) -> bool:
            if code in NEVER_BASELINED or digest not in self.known:
                return False
            if self._lists(digest, code, subject, locate()):
                return True
            finding = subject, locate()
            if len(unlisted[code]) < self.omitted.get((digest, code), 0):
                unlisted[code].add(finding)
            return finding in unlisted[code]

        return is_known

    def _lists(self, digest: str, code: str, subject: str | None, place: Location) -> bool:
        """Subjects count only where both findings have one, because 0.1.0 recorded none."""
        subjects = self.known[digest].get((code, _published(place)))
        return subjects is not None and (subject is None or None in subjects or _comparable(subject) in subjects)


def _published(place: Location) -> Location:
    return Location(
        place.line, place.pointer and mask_pointer(place.pointer), place.member and _comparable(place.member)
    )


def _comparable(text: str) -> str:
    """A baseline has only published text. Up to 0.2.0, that also masked plain names which start like an API key."""
    return re.sub(r"(?<![^\W_])sk-[\w-]{20,}", MASKED, mask(text, most=LONGEST_TEXT))


def load_baseline(path: str, find_rule: Callable[[str], Rule | None]) -> Baseline:
    """Read a JSON report as a baseline, or raise UsageError."""
    data = read_setting(path, "the baseline", limits.REPORT_BYTES)
    try:
        report = read_report(parse_json(data, limits.REPORT_BYTES).strict().value, find_rule)
    except Unreadable as refusal:
        raise UsageError(f"the baseline {path} must be a report from --format json; {refusal.message}") from None
    known: dict[str, dict[tuple[str, Location], set[str | None]]] = {}
    omitted: dict[tuple[str, str], int] = {}
    for result in report.results:
        if not result.sha256 or not result.kind:
            continue
        # A finding that only a waiver lifted is left out, so that the waiver still expires.
        old = [finding for finding in result.findings if finding.baselined or not finding.waived]
        for finding in old:
            subjects = known.setdefault(result.sha256, {}).setdefault(
                (finding.code, _published(finding.location)), set()
            )
            subjects.add(finding.subject and _comparable(finding.subject))
        # Waived findings are listed last. So if one of them is listed, the omitted ones were waived too.
        waived = {finding.code for finding in result.findings if finding.waived and not finding.baselined}
        omitted |= {(result.sha256, code): number for code, number in result.omitted.items() if code not in waived}
    return Baseline(path, sha256_hex(data), known, omitted)
