"""`journal timeline`, `tree`, `list` and `checkpoint`."""

import re
from dataclasses import replace
from typing import Annotated

from auditctl.cli.flags import Details, JournalFlags, Paths, ReportFlags, SearchFlags, Text, Texts, argument, option
from auditctl.cli.output import complain
from auditctl.cli.printing import exit_code, print_json, print_report
from auditctl.cli.protection import protect
from auditctl.cli.searching import inspect_paths
from auditctl.kinds.journal import checkpoint
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.validators import times
from auditctl.wording import suggestion

File = Annotated[str, argument("FILE", "A journal; - is standard input.")]


def timeline_command(file: File, flags: ReportFlags, journal: JournalFlags) -> int:
    """Show a run record by record, with a bar for each effect."""
    context = journal.context(flags)._replace(details=True, timeline=True, kinds=frozenset(["journal"]))
    return print_report(inspect_paths([file], context, flags, SearchFlags()), flags, expanded=True)


def tree_command(file: File, flags: ReportFlags, journal: JournalFlags, details: Details = False) -> int:
    """Verify and draw a run's whole family.

    Links are followed up to the root and down to every child, and each parent is held against its children.
    """
    from auditctl.inspection.following import inspect_family

    drawn = flags.format == "html"
    context = journal.context(flags)._replace(details=details or drawn, timeline=drawn)
    protect(flags.output, (file, *context.settings_files))
    report, tree = inspect_family(file, context)
    return print_report(report, flags, [tree], expanded=details)


def list_command(
    flags: ReportFlags,
    search: SearchFlags,
    journal: JournalFlags,
    paths: Paths = None,
    since: Annotated[
        Text, option("--since", "TIME", "Runs that began at this date or time, or later. UTC unless it has an offset.")
    ] = None,
    until: Annotated[
        Text, option("--until", "TIME", "Runs that began at this time or earlier; a date includes its whole day.")
    ] = None,
    agent: Annotated[Texts, option("--agent", "GLOB", "Runs of an agent with such a name or id.")] = None,
    tool: Annotated[Texts, option("--tool", "GLOB", "Runs in which such a tool was allowed, denied or run.")] = None,
    host: Annotated[Texts, option("--host", "GLOB", "Runs that sent a request to such a host.")] = None,
    status: Annotated[Texts, option("--status", "STATUS", "completed, stopped, unknown_effects or incomplete.")] = None,
    invocation: Annotated[Texts, option("--invocation", "ID", "The run of this invocation.")] = None,
    details: Details = False,
) -> int:
    """List runs in order of time, with their cost.

    A run is kept if it fits every filter. What cannot be known not to fit is kept too: an invalid or unreadable
    journal, a missing one, and for --tool and --host an incomplete one.
    """
    from auditctl.kinds.journal import listing
    from auditctl.kinds.journal.outcome import STATUSES

    for name in status or ():
        if name not in STATUSES:
            raise UsageError(f"--status is one of {', '.join(STATUSES)}.{suggestion(name, STATUSES)}")
    span = _moment(since, "--since", 0), _moment(until, "--until", times.DAY - 1)
    filters = listing.Filters(*span, agent or (), tool or (), host or (), status or (), invocation or ())
    report = inspect_paths(paths, journal.context(flags)._replace(details=details), flags, search)
    results = listing.in_order_of_time(list(filter(filters.keeps, report.results)))
    return print_report(replace(report, results=tuple(results)), flags, listing.overview(results), expanded=details)


def _moment(text: str | None, flag: str, into_day: int) -> int | None:
    if text is None:
        return None
    try:
        return times.parse_time(text) + (into_day if re.fullmatch(r"\d{4}-?\d\d-?\d\d", text) else 0)
    except (ValueError, OverflowError):
        raise UsageError(f"{flag} takes a date or a time, such as 2027-01-31 or 2027-01-31T09:00:00Z") from None


def checkpoint_command(flags: ReportFlags, search: SearchFlags, journal: JournalFlags, paths: Paths = None) -> int:
    """Record each journal's length and head.

    Keep the output out of the runtime's reach and give it back with --checkpoint: a journal may then grow, but not
    be cut, rewritten or deleted. Unless the verdict is pass or attention, the report is printed instead.
    """
    context = journal.context(flags)
    report = inspect_paths(paths, context, flags, search)
    if report.verdict not in (Verdict.PASS, Verdict.ATTENTION):
        if flags.output:
            complain(f"the verdict is {report.verdict}, so {flags.output} gets the report and not a checkpoint")
        return print_report(report, flags)
    entries = checkpoint.entries_of(report.results)
    if old := context.checkpoint:
        lost = [finding for result in report.results if result.sha256 == old.sha256 for finding in result.findings]
        entries += [] if all(finding.waived for finding in lost) else old.unmatched(report.results)
    print_json(checkpoint.document(entries), flags.output)
    if report.verdict is Verdict.ATTENTION:
        complain("the checkpoint is made, but the verdict is attention; `auditctl inspect` with these paths says why")
    return exit_code(report)
