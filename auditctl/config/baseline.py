"""A baseline: the findings of an earlier report, which stay quiet for the very same evidence."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from auditctl.evidence import limits
from auditctl.evidence.jsontext import parse_json
from auditctl.evidence.settings import read_setting
from auditctl.model.errors import Unreadable, UsageError
from auditctl.model.reader import read_report
from auditctl.model.report import Location
from auditctl.model.rules import NEVER_BASELINED, Rule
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
        subjects = self.known[digest].get((code, locate()))
        return subjects is not None and (subject is None or None in subjects or subject in subjects)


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
                places.setdefault((finding.code, finding.location), set()).add(finding.subject)
    return Baseline(path, sha256_hex(data), known)
