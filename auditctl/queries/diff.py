"""What differs between two files of one kind?"""

from collections.abc import Sequence

from auditctl.config.context import Context
from auditctl.inspection.search import Target
from auditctl.inspection.single import examine_as, kind_of
from auditctl.inspection.whole import Inspection, complete
from auditctl.kinds.base import Comparable, Compared, Difference
from auditctl.kinds.detector import Detector
from auditctl.kinds.registry import KINDS
from auditctl.model.errors import UsageError
from auditctl.model.report import UNSOUND


def common_kind(targets: Sequence[Target]) -> Detector | None:
    """Return the kind of the files, or None if neither has one. Raise UsageError if they have two."""
    kinds = list(dict.fromkeys(filter(None, map(kind_of, targets))))
    if len(kinds) > 1:
        raise UsageError(f"A is a {kinds[0].name} and B is a {kinds[1].name}; diff compares two files of one kind")
    return kinds[0] if kinds else None


def diff(targets: Sequence[Target], detector: Detector | None, context: Context) -> Inspection:
    """Inspect two files, and answer with their `differences` if both are sound."""
    # If neither file is of any kind, holding them to the first that can be compared says what they are instead.
    detector = detector or next(one for one in KINDS.values() if isinstance(one.kind, Comparable))
    kind = detector.kind
    if not isinstance(kind, Comparable):
        raise UsageError(f"diff cannot compare files of the kind {detector.name}")
    examined = [examine_as(target, detector, kind, context) for target in targets]
    inspection = complete([one.result for one in examined], context)
    if any(one.model is None or one.result.verdict in UNSOUND for one in examined):
        return with_differences(inspection)
    return with_differences(inspection, kind.differences(*(Compared(one.result, one.model) for one in examined)))


def with_differences(inspection: Inspection, differences: Sequence[Difference] | None = None) -> Inspection:
    """Return an inspection with the answer of `diff`, which is null if there are no differences to tell."""
    listed = None if differences is None else [difference._asdict() for difference in differences]
    return inspection._replace(answers={"differences": listed})
