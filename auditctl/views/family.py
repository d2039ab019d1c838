"""The view of `journal tree`."""

from collections.abc import Sequence

from auditctl.kinds.journal import family
from auditctl.model.report import Report
from auditctl.views.layout import Layout


def family_layout(report: Report, names: Sequence[str], expanded: bool) -> Layout:
    """Return the tree, the calls and the Retry line of a family."""
    if not names:
        return Layout()
    members = dict(zip(names, report.results, strict=False))
    calls = family.family_calls(list(members.values()), report.results[len(members) :])
    return Layout([family.draw(members), *calls], expanded=expanded)
