"""Says what a report did not cover, and what it was held to. Every format for people gives these lines."""

from collections import defaultdict
from itertools import islice

from auditctl.evidence.names import split_name
from auditctl.model.report import Report, Skipped
from auditctl.text.wording import count, listing
from auditctl.views.advice import next_step

_MOST_NAMED = 5
_REASONS = {
    "unknown-kind": "no known kind",
    "link": "a link, not followed",
    "compression": "packed in a way that is not read",
    "sidecar": "a desktop's sidecar",
}


def held_to_lines(report: Report) -> list[tuple[str, str]]:
    """Return a label and a text for each file that the inspection was held to. These belong at the top of a report."""
    return [
        (file.what.capitalize(), f"{file.outcome} ({file.path}, SHA-256 {file.sha256[:12]})") for file in report.held_to
    ]


def gap_lines(report: Report) -> list[tuple[str, str]]:
    """Return a label and a text for what the inspection passed over, and for the settings that matched nothing."""
    lines = [("Skipped", _skipped(report))] if report.skipped else []
    lines += [("Not read", advice) for advice in sorted({file.advice for file in report.not_inspected} - {""})]
    if report.unused:
        entries = (f"{'--exclude' if what == 'exclude' else what} {entry}" for what, entry in report.unused)
        lines.append(("Unused", f"{listing(entries, _MOST_NAMED)} matched nothing"))
    return lines


def waiver_lines(report: Report) -> list[tuple[str, str]]:
    """Return a line for each reason for which findings were waived, with how many files it covers."""
    paths: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for result in report.results:
        for finding in result.findings:
            if finding.waiver:
                paths[next_step(finding)[1]][result.path] = None
    lines = [("Waived", f"{count(len(own), 'file')}: {reason}") for reason, own in islice(paths.items(), _MOST_NAMED)]
    if len(paths) > _MOST_NAMED:
        lines.append(("Waived", f"for {count(len(paths) - _MOST_NAMED, 'more reason')}; --details shows all"))
    return lines


def coverage_lines(report: Report) -> list[tuple[str, str]]:
    """Return all of those lines."""
    return [*held_to_lines(report), *waiver_lines(report), *gap_lines(report)]


def _skipped(report: Report) -> str:
    # An archive or a link can hide any amount of evidence, so those are named first.
    def order(file: Skipped) -> tuple[bool, bool]:
        may_hide = file.reason in ("link", "compression") or split_name(file.path).is_archive
        return file.reason == "sidecar", not may_hide

    first = sorted(report.not_inspected, key=order)[:_MOST_NAMED]
    if not first:  # a report of 0.1.0 only counts them
        return count(report.skipped, "file")
    text = ", ".join(f"{file.path} ({_why(file)})" for file in first)
    rest = report.skipped - len(first)
    return text + (f" and {rest:,} more" if rest > 0 else "")


def _why(file: Skipped) -> str:
    return f"a {file.kind}, not asked for" if file.kind else _REASONS.get(file.reason, file.reason)
