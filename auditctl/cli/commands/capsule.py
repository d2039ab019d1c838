"""The command `capsule challenge`."""

from typing import Annotated

from auditctl.cli.flags import ReportOptions, ReportOutput, Text, argument, option
from auditctl.cli.printing import print_report
from auditctl.cli.query import Query, note_idle_flags, refuse_baseline
from auditctl.kinds.capsule.detect import CAPSULE
from auditctl.model.views import Layout


def challenge_command(
    file: Annotated[str, argument("FILE", "A capsule. Use - for standard input.")],
    options: ReportOptions,
    output: ReportOutput,
    against: Annotated[
        Text,
        option(
            "--against",
            "NEWER",
            "Compare it with this later export of the project, which stands in for its live state.",
        ),
    ] = None,
) -> int:
    """Verify a capsule and score what it leaves unresolved.

    With --against, both capsules are verified, the doubts of both count, and so does any drift between them.
    """
    from auditctl.kinds.capsule.kind import CapsuleKind

    query = Query(options, output, file, against)
    note_idle_flags(options, CAPSULE)
    if against is None:
        return print_report(query.report(query.read(file, CAPSULE, CapsuleKind()).result), output)
    refuse_baseline(options)
    newer = query.read(against, CAPSULE, CapsuleKind())
    own = query.read(file, CAPSULE, CapsuleKind(newer.model))
    return print_report(query.report(own.result, newer.result), output, Layout(expanded=True))
