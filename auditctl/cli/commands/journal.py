"""The commands `journal timeline`, `tree`, `list` and `checkpoint`."""

import os
import re
from dataclasses import replace
from typing import Annotated

from auditctl.cli.flags import (
    DETAILS,
    JOURNALS,
    REPORT,
    SEARCH,
    Format,
    Paths,
    ReportOutput,
    Text,
    Texts,
    argument,
    option,
)
from auditctl.cli.output import complain, descriptor_of
from auditctl.cli.printing import exit_code, print_json, print_report
from auditctl.cli.protection import protect
from auditctl.cli.searching import inspect_paths
from auditctl.config.context import Context, SettingsFile
from auditctl.config.globs import require_effective
from auditctl.config.options import Options
from auditctl.evidence import limits
from auditctl.evidence.pipes import require_one_reader
from auditctl.evidence.settings import read_setting
from auditctl.inspection.across import complete, nothing
from auditctl.inspection.query import examine_as
from auditctl.inspection.search import Target, locate
from auditctl.inspection.settings import load_settings
from auditctl.kinds.journal import checkpoint, family, listing
from auditctl.kinds.journal.detect import JOURNAL
from auditctl.kinds.journal.facts import facts_of
from auditctl.kinds.journal.outcome import STATUSES
from auditctl.model.amendments import Amendments
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex
from auditctl.wording import count, suggestion

File = Annotated[str, argument("FILE", "A journal. Use - for standard input.")]


def timeline_command(file: File, options: Annotated[Options, REPORT | JOURNALS], output: ReportOutput) -> int:
    """Show a run record by record, with a bar for each effect."""
    context = load_settings(options._replace(details=True, timeline=True, kinds=[JOURNAL.name]))
    return print_report(inspect_paths([file], context, output), output, expanded=True)


def tree_command(file: File, options: Annotated[Options, DETAILS | REPORT | JOURNALS], output: ReportOutput) -> int:
    """Verify and draw a run's whole family.

    Links are followed up to the root and down to every child, and each parent is compared with its children.
    """
    expanded = options.details
    if output.format is Format.HTML:
        options = options._replace(details=True, timeline=True)
    context = load_settings(options)._replace(searched=True, memo={})
    require_one_reader([file, *context.settings_paths])
    protect(output.path, (file, *context.settings_paths))
    start = locate(file, context)
    first = examine_as(start, JOURNAL, JOURNAL.kind, context).result

    # --run-id names the run of FILE, which none of its relatives can have.
    relaxed = context._replace(trust=context.trust._replace(run_id=None))
    members = family.follow(
        start.source, first, lambda source: examine_as(Target(source), JOURNAL, JOURNAL.kind, relaxed).result
    )
    amendments = Amendments(context.collector)
    family.check_family(members, amendments)
    report = complete(list(members.values()), context, amendments=amendments)
    tree = family.draw(dict(zip(members, report.results, strict=False)))
    return print_report(report, output, [tree], expanded=expanded)


def list_command(
    options: Annotated[Options, DETAILS | REPORT | SEARCH | JOURNALS],
    output: ReportOutput,
    paths: Paths = None,
    since: Annotated[
        Text,
        option(
            "--since",
            "TIME",
            "Keep runs that began at this date or time, or later. It is in UTC unless it has an offset.",
        ),
    ] = None,
    until: Annotated[
        Text, option("--until", "TIME", "Keep runs that began at this time or earlier. A date includes its whole day.")
    ] = None,
    agent: Annotated[Texts, option("--agent", "GLOB", "Keep runs whose agent has a matching name or id.")] = None,
    tool: Annotated[
        Texts, option("--tool", "GLOB", "Keep runs in which a matching tool was allowed, denied or run.")
    ] = None,
    host: Annotated[Texts, option("--host", "GLOB", "Keep runs that sent a request to a matching host.")] = None,
    status: Annotated[
        Texts,
        option("--status", "STATUS", "Keep runs with this status: completed, stopped, unknown_effects or incomplete."),
    ] = None,
    invocation: Annotated[Texts, option("--invocation", "ID", "Keep the run of this invocation.")] = None,
) -> int:
    """List runs in order of time, with their cost.

    A run is listed if it fits every filter. Damaged and missing journals are always listed, because they might fit.
    So are unfinished ones when you filter by --tool or --host.
    """
    for name in status or ():
        if name not in STATUSES:
            raise UsageError(f"--status is one of {', '.join(STATUSES)}.{suggestion(name, STATUSES)}")
    for flag, globs in (("--agent", agent), ("--tool", tool), ("--host", host), ("--invocation", invocation)):
        require_effective(flag, globs or (), is_host=flag == "--host")
    filters = listing.Filters(
        since=_moment(since, "--since", 0),
        until=_moment(until, "--until", times.DAY - 1),
        agents=agent or (),
        tools=tool or (),
        hosts=host or (),
        statuses=status or (),
        invocations=invocation or (),
    )
    report = inspect_paths(paths, load_settings(options), output)
    results = listing.in_order_of_time([result for result in report.results if filters.keeps(result)])
    report = replace(report, results=tuple(results))
    return print_report(report, output, listing.overview(results), expanded=options.details)


def _moment(text: str | None, flag: str, into_day: int) -> int | None:
    """Parse a time. A bare date stands for the moment `into_day` nanoseconds after its midnight."""
    if text is None:
        return None
    try:
        moment = times.parse_time(text)
    except (ValueError, OverflowError):
        raise UsageError(f"{flag} takes a date or a time, such as 2027-01-31 or 2027-01-31T09:00:00Z") from None
    return moment + into_day if re.fullmatch(r"\d{4}-?\d\d-?\d\d", text) else moment


def checkpoint_command(
    options: Annotated[Options, REPORT | SEARCH | JOURNALS], output: ReportOutput, paths: Paths = None
) -> int:
    """Record each journal's length and last hash.

    Keep the output where the runtime cannot change it, and give it back with --checkpoint. A journal may then grow,
    but not be cut, rewritten or deleted. To roll a checkpoint forward, give it as both --checkpoint and --output.
    Unless the verdict is pass or attention, the report goes to standard output and --output is left as it was.
    """
    context = load_settings(options)
    report = inspect_paths(paths, context, output, replaceable=options.checkpoint)
    if report.verdict is not Verdict.UNREADABLE and not any(map(facts_of, report.results)):
        none = nothing(
            options.files_from[0] if options.files_from else (paths or ["."])[0],
            "there is no journal to record",
            context,
        )
        report = replace(report, results=(*report.results, none))
    if report.verdict not in (Verdict.PASS, Verdict.ATTENTION):
        complain(f"the verdict is {report.verdict}, so no checkpoint was made")
        return print_report(report, output._replace(path=None))
    entries = checkpoint.next_entries(report, context.checkpoint)
    lost = _lost_entries(output.path, entries, context)
    print_json(checkpoint.document(entries), output.path)
    if lost:
        complain(
            f"{output.path} was replaced, and {count(lost, 'entry', 'entries')} of it lost",
            "To roll a checkpoint forward, give it as --checkpoint too.",
        )
    if report.verdict is Verdict.ATTENTION:
        complain("the checkpoint is made, but the verdict is attention; `auditctl inspect` with these paths says why")
    return exit_code(report)


def _lost_entries(path: str | None, entries: list[checkpoint.Entry], context: Context) -> int:
    if path is None or descriptor_of(path) is not None or not os.path.isfile(path):
        return 0
    try:
        data = read_setting(path, "the checkpoint", limits.FILE_BYTES)
        return checkpoint.lost_entries(SettingsFile(path, sha256_hex(data), data), entries, context.checkpoint)
    except UsageError:
        return 0  # it is not a checkpoint
