"""`projection reduce` and `timeline`."""

from enum import StrEnum
from typing import Annotated

from auditctl.cli.flags import ReportFlags, SearchFlags, argument, option
from auditctl.cli.output import write
from auditctl.cli.printing import print_report
from auditctl.cli.searching import ask, inspect_paths
from auditctl.context import Context, Json, Outcome
from auditctl.evidence.source import Source
from auditctl.findings import Findings


class TrustState(StrEnum):
    LOCAL = "local"
    QUARANTINED = "quarantined_import"


def reduce_command(
    file: Annotated[str, argument("FILE", "A projection, or a file that wraps one; - is standard input.")],
    flags: ReportFlags,
    trust_state: Annotated[
        TrustState | None, option("--trust-state", "STATE", "local or quarantined_import, in place of the file's own.")
    ] = None,
) -> int:
    """Print the portable form, without private members.

    The bytes are those that the producer's export has. An invalid or unreadable file gets its report instead.
    """
    from auditctl.kinds.projection.check import unwrap, validate
    from auditctl.kinds.projection.reduction import pieces

    reduced: list[Json] = []

    def check(source: Source, context: Context, out: Findings) -> Outcome:
        if sound := validate(*unwrap(source, out), trust_state and trust_state.value):
            reduced.append(sound.reduced)
        return Outcome()

    report = ask(file, "projection", flags, check)
    if not reduced:
        return print_report(report, flags)
    write(b"".join((*pieces(reduced[0]), b"\n")), flags.output)
    return 0


def timeline_command(
    file: Annotated[str, argument("FILE", "A projection or a Session package; - is standard input.")],
    flags: ReportFlags,
) -> int:
    """Show each Auto Mode run event by event.

    Phases, reviews, repairs and permission decisions come in order, with a bar for how long each took.
    """
    context = flags.context()._replace(timeline=True, kinds=frozenset(["projection", "package"]))
    return print_report(inspect_paths([file], context, flags, SearchFlags()), flags, expanded=True)
