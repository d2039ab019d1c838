"""Shows the answer of `diff` as a table."""

import re
from typing import Any

from auditctl.model.report import Report
from auditctl.model.views import Fields, Table
from auditctl.text.wording import listing
from auditctl.views.layout import Layout


def differences_layout(report: Report) -> Layout:
    """Return how to show two files and their differences. A report with one result tells them in its own view."""
    differences = report.answers["differences"]
    if differences is None or sum(not result.about_all for result in report.results) < 2:
        return Layout()
    files = Fields([(label, result.path) for label, result in zip("AB", report.results, strict=False)])
    rows = [(one["what"], _in_words(one["a"], one["b"]), _in_words(one["b"], one["a"])) for one in differences]
    headline = f"they differ in {listing(row[0] for row in rows)}" if rows else "no difference"
    return Layout([files, Table("", ("What", "A", "B"), rows, caption="Differences")], headline)


def _in_words(value: Any, other: Any = None) -> str:
    """Write a JSON value for a table. Of an object, only the members that differ from the other's are written."""
    if isinstance(value, dict):
        # Two values that differ only in what is masked look the same here, and are written whole.
        same = other if isinstance(other, dict) and other != value else {}
        shown = [name for name in value if name == "number" or name not in same or same[name] != value[name]]
        return listing(f"{name} {_in_words(value[name])}" for name in shown) or "-"
    if isinstance(value, list):
        return listing(map(_in_words, value)) or "none"
    if value is None:
        return "none"
    return f"{value:,}" if type(value) is int else re.sub(r"(sha256:[0-9a-f]{12})[0-9a-f]+", r"\1", str(value))
