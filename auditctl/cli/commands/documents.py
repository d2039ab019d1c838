"""The commands `capsule challenge`, `projection reduce` and `projection timeline`."""

from typing import Annotated, Literal

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import (
    ENGINE_KEYS,
    GATE,
    TRUST_FILE,
    ReportOutput,
)
from auditctl.cli.output import write
from auditctl.cli.printing import print_report, write_further_reports
from auditctl.cli.watching import watching
from auditctl.config.flags import Flag
from auditctl.config.options import Options, Text
from auditctl.inspection.settings import load_settings
from auditctl.queries.inspect import inspect_paths
from auditctl.views.layout import Layout
from auditctl.workflows.documents import challenge_capsule, reduce_history


def challenge_command(
    file: Annotated[str, Argument("FILE", "A capsule. Use - for standard input.")],
    options: Annotated[Options, Uses((*ENGINE_KEYS, *TRUST_FILE, *GATE, "show_text"))],
    output: ReportOutput,
    against: Annotated[
        Text,
        Flag(
            "--against",
            "NEWER",
            "Compare it with this later export of the project, which stands in for its live state.",
        ),
    ] = None,
) -> int:
    """Verify a capsule and score what it leaves unresolved.

    With --against, both capsules are verified, the doubts of both count, and so does any drift between them.
    """
    with watching(output) as observer:
        inspection = challenge_capsule(file, against, options, observer)
    return print_report(inspection, output, Layout(expanded=against is not None))


def reduce_command(
    file: Annotated[
        str, Argument("FILE", "A projection, a file that wraps one, or a package. Use - for standard input.")
    ],
    options: Annotated[Options, Uses(GATE)],
    output: ReportOutput,
    trust_state: Annotated[
        Literal["local", "quarantined_import"] | None,
        Flag("--trust-state", "STATE", "Use local or quarantined_import in place of the file's own trust state."),
    ] = None,
) -> int:
    """Print the portable form of a history, without its private members.

    The bytes are those that the producer's own export has. Unless the verdict is pass, the report is printed instead.
    Of a package, this judges only that it is intact and that its history is sound. A turn that failed or was
    interrupted does not count here, as it does for `inspect`.
    """
    with watching(output) as observer:
        inspection, reduced = reduce_history(file, trust_state, options, observer)
    if not reduced:
        return print_report(inspection, output)
    write(reduced, output.path)
    return write_further_reports(inspection, output)


def timeline_command(
    file: Annotated[str, Argument("FILE", "A projection or a Session package. Use - for standard input.")],
    options: Annotated[Options, Uses((*GATE, "show_text"))],
    output: ReportOutput,
) -> int:
    """Show each Auto Mode run event by event.

    Phases, reviews, repairs and permission decisions come in order, with a bar for how long each one took.
    """
    context = load_settings(options._replace(kinds=["projection", "package"])).needing(timeline=True)
    with watching(output) as observer:
        inspection = inspect_paths([file], context, observer, for_page=output.has_page)
    return print_report(inspection, output, Layout(expanded=True))
