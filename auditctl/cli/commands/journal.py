"""The commands about many runs: `journal list` and `checkpoint`."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from typing import Annotated

from auditctl.cli.flags import (
    DETAILS,
    JOURNALS,
    REPORT,
    SEARCH,
    Paths,
    ReportOutput,
    Text,
    Texts,
    option,
)
from auditctl.cli.output import complain, descriptor_of
from auditctl.cli.printing import exit_code, print_json, print_report, write_further_reports
from auditctl.cli.searching import inspect_paths
from auditctl.config.context import Context, SettingsFile
from auditctl.config.globs import require_effective
from auditctl.config.options import Options
from auditctl.evidence import limits
from auditctl.evidence.settings import read_setting
from auditctl.inspection.across import nothing
from auditctl.inspection.settings import load_settings
from auditctl.kinds.journal import checkpoint, listing
from auditctl.kinds.journal.replay.outcome import STATUSES
from auditctl.kinds.journal.results import facts_of
from auditctl.kinds.journal.spending import Grouping
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.text.wording import count, suggestion
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex


def list_command(
    options: Annotated[Options, DETAILS | REPORT | SEARCH | JOURNALS],
    output: ReportOutput,
    paths: Paths = None,
    since: Annotated[
        Text,
        option(
            "--since",
            "TIME",
            "Keep runs that began at this date or time, or later. It is in UTC unless it has an offset. "
            "It may also be a time before now, such as 30m, 12h or 7d.",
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
    by: Annotated[
        Grouping | None,
        option("--by", "KEY", "Add up the runs by agent, project, model, day, status, tool or host."),
    ] = None,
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
    context = load_settings(options)
    filters = listing.Filters(
        since=_moment(since, "--since", context, times.nanoseconds),
        until=_moment(until, "--until", context, times.last_nanosecond),
        agents=agent or (),
        tools=tool or (),
        hosts=host or (),
        statuses=status or (),
        invocations=invocation or (),
    )
    report, layout = listing.list_runs(inspect_paths(paths, context, output), filters, by)
    return print_report(report, output, layout._replace(expanded=options.details))


def _moment(text: str | None, flag: str, context: Context, of_date: Callable[[date], int]) -> int | None:
    """Parse a time into nanoseconds. `of_date` says which moment of its day a bare date stands for."""
    if text is None:
        return None
    if ago := re.fullmatch(r"([0-9]{1,9})([mhd])", text):
        seconds = int(ago[1]) * {"m": 60, "h": 3600, "d": 86400}[ago[2]]
        return int(context.now_ms) * times.MILLISECOND - seconds * times.SECOND
    try:
        moment = times.parse_moment(text)
        return times.parse_time(text) if isinstance(moment, datetime) else of_date(moment)
    except (ValueError, OverflowError):
        raise UsageError(
            f"{flag} takes a date, a time or an age, such as 2027-01-31, 2027-01-31T09:00Z or 12h"
        ) from None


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
    write_further_reports(report, output)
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
