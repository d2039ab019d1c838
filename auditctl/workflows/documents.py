"""Challenges a capsule, reduces a projection, and compares two files of any kind."""

from dataclasses import replace

from auditctl.config.options import Options
from auditctl.inspection.plans import Observer
from auditctl.inspection.search import locate
from auditctl.inspection.single import Session, kind_of
from auditctl.inspection.whole import Inspection, complete
from auditctl.kinds.capsule.detect import CAPSULE
from auditctl.kinds.catalog.detect import CATALOG
from auditctl.kinds.package.detect import PACKAGE
from auditctl.kinds.projection.detect import PROJECTION
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.queries.diff import common_kind, diff, with_differences


def challenge_capsule(file: str, against: str | None, options: Options, observer: Observer) -> Inspection:
    """Inspect a capsule. A later export, if one is given, stands in for the live project."""
    from auditctl.kinds.capsule.kind import CapsuleKind

    session = Session(options, observer, file, against)
    if against is None:
        return complete([session.read(file, CAPSULE, CapsuleKind())[0]], session.context)
    if options.baseline is not None:
        raise UsageError("--baseline knows a finding by one file's digest, and --against makes it rest on two")
    newer_result, newer = session.read(against, CAPSULE, CapsuleKind())
    return complete([session.read(file, CAPSULE, CapsuleKind(newer))[0], newer_result], session.context)


def reduce_history(file: str, state: str | None, options: Options, observer: Observer) -> tuple[Inspection, bytes]:
    """Inspect a projection or a package. If it passes, also return the portable form of its history."""
    from auditctl.kinds.projection.kind import Reducer
    from auditctl.kinds.projection.reduction import pieces

    session = Session(options, observer, file)
    target = locate(file, session.context)
    if kind_of(target) is PACKAGE:
        from auditctl.kinds.package.kind import HistoryReducer

        result, history = session.read(target, PACKAGE, HistoryReducer(state))
    else:
        result, history = session.read(target, PROJECTION, Reducer(state))
    if history is None:
        return complete([result], session.context), b""
    # It is the history that the policy's section asks for.
    inspection = complete([replace(result, kind=PROJECTION.name)], session.context)
    return inspection, b"".join((*pieces(history.reduced), b"\n")) if inspection.verdict is Verdict.PASS else b""


def compare_files(a: str, b: str, options: Options, observer: Observer) -> Inspection:
    """Answer with the `differences` of two files. Two catalogs are compared as `catalog diff` does."""
    session = Session(options, observer, a, b)
    targets = locate(a, session.context), locate(b, session.context)
    detector = common_kind(targets)
    if detector is not CATALOG:
        return diff(targets, detector, session.context._replace(unsigned_is_fine=False).needing(calls=True))
    if options.public_keys or options.hmac_key_files or options.fingerprints or options.trust or options.signers:
        raise UsageError("a catalog is not signed, so a key would verify nothing; leave out the key flags")
    from auditctl.workflows.catalog import CatalogQuestion, differences_in

    compared = CatalogQuestion(session).diff(*targets)
    return with_differences(compared, differences_in(compared))
