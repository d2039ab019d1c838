"""A baseline: the findings of an earlier report, which stay quiet for the very same evidence."""

import re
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

    def has(self, digest: str, code: str, subject: str | None, locate: Callable[[], Location]) -> bool:
        """Whether a finding is an old one. Subjects count only where both have one, as 0.1.0 recorded none."""
        if code in NEVER_BASELINED or digest not in self.known:
            return False
        subjects = self.known[digest].get((code, _published(locate())))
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
    for result in report.results:
        for finding in result.findings:
            # A finding that only a waiver lifted is left out, so that the waiver still expires.
            if result.sha256 and result.kind and (finding.baselined or not finding.waived):
                places = known.setdefault(result.sha256, {})
                subjects = places.setdefault((finding.code, _published(finding.location)), set())
                subjects.add(finding.subject and _comparable(finding.subject))
    return Baseline(path, sha256_hex(data), known)
