"""`capsule challenge`."""

from typing import Annotated

from auditctl.cli.flags import ReportFlags, Text, argument, option
from auditctl.cli.printing import print_report
from auditctl.cli.query import Asker, Read


def challenge_command(
    file: Annotated[str, argument("FILE", "A capsule; - is standard input.")],
    flags: ReportFlags,
    against: Annotated[
        Text, option("--against", "NEWER", "A later export of the same project, to stand in for its live state.")
    ] = None,
) -> int:
    """Verify a capsule and score what it leaves unresolved.

    With --against, both capsules are verified, their doubts are joined, and any drift between them counts too.
    """
    from auditctl.kinds.capsule.check import Validated, challenge, validate

    asker = Asker(flags, file, against)

    def read(path: str, newer: Validated | None) -> Read[Validated]:
        return asker.read(
            path,
            "capsule",
            lambda source, out: validate(source, asker.context, out),
            lambda capsule, out: challenge(capsule, asker.context, out, newer),
        )

    if against is None:
        return print_report(asker.report(read(file, None).result), flags)
    newer = read(against, None)
    return print_report(asker.report(read(file, newer.value).result, newer.result), flags, expanded=True)
