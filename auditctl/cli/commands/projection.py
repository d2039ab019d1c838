"""`projection reduce` and `timeline`."""

from enum import StrEnum
from typing import Annotated

from auditctl.cli.flags import ReportFlags, SearchFlags, argument, option
from auditctl.cli.output import write
from auditctl.cli.printing import print_report
from auditctl.cli.query import Asker
from auditctl.cli.searching import inspect_paths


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

    asker = Asker(flags, file)
    state = trust_state.value if trust_state else None
    result, sound = asker.read(file, "projection", lambda source, out: validate(*unwrap(source, out), state))
    if sound is None:
        return print_report(asker.report(result), flags)
    write(b"".join((*pieces(sound.reduced), b"\n")), flags.output)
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
