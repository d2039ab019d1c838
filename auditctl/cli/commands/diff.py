"""The command `diff`."""

import re
from dataclasses import replace
from typing import Annotated, Any

from auditctl.cli.flags import ReportOptions, ReportOutput, argument
from auditctl.cli.printing import print_report
from auditctl.cli.query import Query, refuse_baseline
from auditctl.config.context import Context
from auditctl.inspection.across import complete
from auditctl.inspection.examine import Examined
from auditctl.inspection.query import examine_as, kind_of
from auditctl.inspection.search import Target, locate
from auditctl.kinds.base import Comparable, Compared, Difference
from auditctl.kinds.catalog.detect import CATALOG
from auditctl.kinds.journal.detect import JOURNAL
from auditctl.model.errors import UsageError
from auditctl.model.report import UNSOUND, Report
from auditctl.model.views import Fields, Layout, Table
from auditctl.text.masking import mask_json
from auditctl.text.wording import listing


def diff_command(
    a: Annotated[str, argument("A", "The earlier journal, package or catalog. Use - for standard input.")],
    b: Annotated[str, argument("B", "The later one, of the same kind.")],
    options: ReportOptions,
    output: ReportOutput,
) -> int:
    """Say what differs between two journals, packages or catalogs.

    Both files are inspected, and the exit code is that of their verdict. Ids, times and durations are not compared.
    """
    refuse_baseline(options)
    query = Query(options._replace(calls=True), output, a, b)
    targets = locate(a, query.context), locate(b, query.context)
    kinds = list(dict.fromkeys(filter(None, map(kind_of, targets))))
    if len(kinds) > 1:
        raise UsageError(f"A is a {kinds[0].name} and B is a {kinds[1].name}; diff compares two files of one kind")
    if kinds == [CATALOG]:
        from auditctl.cli.commands.catalog import compare

        report, differences = compare(query, *targets)
        return print_report(_with_differences(report, differences), output)
    if kinds and not isinstance(kinds[0].kind, Comparable):
        raise UsageError(f"diff compares journals, packages and catalogs, and this is a {kinds[0].name}")
    context = query.context._replace(unsigned_is_fine=False)
    examined = [_examine(target, context) for target in targets]
    report = complete([one.result for one in examined], context)
    if any(one.model is None or one.result.verdict in UNSOUND for one in examined):
        return print_report(_with_differences(report, None), output)
    assert isinstance(kinds[0].kind, Comparable)
    differences = kinds[0].kind.differences(*(Compared(*one) for one in examined))
    report = _with_differences(report, differences)
    return print_report(report, output, _layout(report))


def _examine(target: Target, context: Context) -> Examined[Any]:
    if detector := kind_of(target):
        return examine_as(target, detector, detector.kind, context)
    # It is of no kind, so asking for any one gives the reason.
    return examine_as(target, JOURNAL, JOURNAL.kind, context)


def _with_differences(report: Report, differences: list[Difference] | None) -> Report:
    listed = None if differences is None else mask_json([difference._asdict() for difference in differences])
    return replace(report, answers={"differences": listed})


def _layout(report: Report) -> Layout:
    differences = report.answers["differences"]
    files = Fields([(label, result.path) for label, result in zip("AB", report.results, strict=False)])
    rows = [(one["what"], _in_words(one["a"], one["b"]), _in_words(one["b"], one["a"])) for one in differences]
    headline = f"they differ in {listing(row[0] for row in rows)}" if rows else "no difference"
    return Layout([files, Table("", ("What", "A", "B"), rows)], headline)


def _in_words(value: Any, other: Any = None) -> str:
    """Write a JSON value for a table. Of an object, only the members that differ from the other's are written."""
    if isinstance(value, dict):
        same = other if isinstance(other, dict) else {}
        members = (f"{name} {_in_words(one)}" for name, one in value.items() if name not in same or same[name] != one)
        return listing(members) or "-"
    if isinstance(value, list):
        return listing(map(_in_words, value)) or "none"
    if value is None:
        return "none"
    return f"{value:,}" if type(value) is int else re.sub(r"(sha256:[0-9a-f]{12})[0-9a-f]+", r"\1", str(value))
