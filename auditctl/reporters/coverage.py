"""Says what a report did not cover, and what it was held to. Every format for people gives these lines."""

from auditctl.evidence.names import split_name
from auditctl.model.report import Report, Skipped
from auditctl.text.wording import count, listing

_MOST_NAMED = 5
_REASONS = {
    "unknown-kind": "no known kind",
    "link": "a link, not followed",
    "compression": "packed in a way that is not read",
    "sidecar": "a desktop's sidecar",
}


def coverage_lines(report: Report) -> list[tuple[str, str]]:
    """Return a label and a text for each thing that the report says about its own coverage."""
    lines = [
        (file.what.capitalize(), f"{file.path} (SHA-256 {file.sha256[:12]}): {file.outcome}") for file in report.held_to
    ]
    if report.skipped:
        lines.append(("Skipped", _skipped(report)))
    lines += [("Not read", advice) for advice in sorted({file.advice for file in report.not_inspected} - {""})]
    if report.unused:
        entries = (f"{'--exclude' if what == 'exclude' else what} {entry}" for what, entry in report.unused)
        lines.append(("Unused", f"{listing(entries, _MOST_NAMED)} matched nothing"))
    return lines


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
