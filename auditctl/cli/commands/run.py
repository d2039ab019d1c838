"""The commands that show one run: `journal calls`, `timeline` and `tree`."""

from collections.abc import Sequence
from typing import Annotated

from auditctl.cli.flags import DETAILS, JOURNALS, REPORT, Format, Output, ReportOutput, Text, argument, option
from auditctl.cli.printing import print_report
from auditctl.cli.progress import progress_bar
from auditctl.cli.searching import checked_plan
from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.inspection.across import complete, nothing
from auditctl.inspection.query import examine_as
from auditctl.inspection.run import Gathered, Plan, carry_out, gather
from auditctl.inspection.search import Target
from auditctl.inspection.settings import load_settings
from auditctl.kinds.journal import family
from auditctl.kinds.journal.callview import family_calls
from auditctl.kinds.journal.choosing import Choice, choose
from auditctl.kinds.journal.detect import JOURNAL
from auditctl.model.amendments import Amendments
from auditctl.model.errors import UsageError
from auditctl.model.report import Result
from auditctl.model.views import Layout

PathOfRun = Annotated[str, argument("PATH", "A journal, or a directory to pick one from. Use - for standard input.")]
RunPrefix = Annotated[Text, option("--run", "PREFIX", "Pick the run whose id starts with these four or more digits.")]
Last = Annotated[bool, option("--last", None, "Pick the latest of the runs that have no parent.")]


def calls_command(
    path: PathOfRun,
    options: Annotated[Options, REPORT | JOURNALS],
    output: ReportOutput,
    run: RunPrefix = None,
    last: Last = False,
    show_arguments: Annotated[
        bool, option("--show-arguments", None, "Also print each call's arguments, with secrets masked.")
    ] = False,
) -> int:
    """List a run's calls, and say what a retry would repeat.

    Each call comes with its decision, its approver, its requests and its outcome.
    """
    return _show_run(path, options._replace(calls=True, show_arguments=show_arguments), output, Choice.of(run, last))


def timeline_command(
    path: PathOfRun,
    options: Annotated[Options, REPORT | JOURNALS],
    output: ReportOutput,
    run: RunPrefix = None,
    last: Last = False,
) -> int:
    """Show a run record by record, with a bar for each effect."""
    return _show_run(path, options._replace(details=True, timeline=True), output, Choice.of(run, last))


def _show_run(path: str, options: Options, output: Output, choice: Choice) -> int:
    context = load_settings(options)
    work = checked_plan([path], context, output)
    if not work.directories and choice == Choice():
        context = context._replace(options=context.options._replace(kinds=[JOURNAL.name]))
        return print_report(carry_out(work, context), output, Layout(expanded=True))
    survey = _survey(work, context)
    chosen, doubtful = choose(survey.results, choice)
    results = _inspect_again(work, [*chosen, *doubtful], context)
    if not chosen:
        results.insert(0, nothing(path, choice.none_fits, context))
    return print_report(complete(results, context, survey.coverage), output, Layout(expanded=True))


def _survey(work: Plan, context: Context) -> Gathered:
    """Find out which runs there are, without the long lists that only the chosen one needs."""
    options = context.options._replace(details=False, timeline=False, calls=False, signatures="last")
    with progress_bar() as progress:
        return gather(work, context._replace(options=options, compact=True), progress)


def _inspect_again(work: Plan, results: Sequence[Result], context: Context) -> list[Result]:
    order = {result.path: position for position, result in enumerate(results)}
    holders = {path.partition("!/")[0] for path in order}  # an archive is inspected whole
    targets = [target for target in work.targets if target.source.path in order or target.source.path in holders]
    again = gather(work._replace(targets=targets), context).results if targets else []
    return sorted((result for result in again if result.path in order), key=lambda result: order[result.path])


def tree_command(
    path: PathOfRun,
    options: Annotated[Options, DETAILS | REPORT | JOURNALS],
    output: ReportOutput,
    run: RunPrefix = None,
    last: Last = False,
) -> int:
    """Verify and draw a run's whole family.

    Links are followed up to the root and down to every child, and each parent is compared with its children. The
    calls and the Retry line are those of the whole family.
    """
    expanded, choice = options.details, Choice.of(run, last)
    if output.format is Format.HTML and not output.reports:
        options = options._replace(details=True, timeline=True)
    context = load_settings(options._replace(calls=True))._replace(searched=True, memo={})
    # --run-id names one run, which none of its relatives can have.
    relaxed = context._replace(trust=context.trust._replace(run_id=None))
    work = checked_plan([path], context, output)
    others: list[Result] = []
    coverage, start = None, next(iter(work.targets), None)
    if work.directories or choice != Choice():
        survey = _survey(work, relaxed)
        chosen, others = choose(survey.results, choice, as_family=True)
        if not chosen:
            results = [nothing(path, choice.none_fits, context), *_inspect_again(work, others, context)]
            return print_report(complete(results, context, survey.coverage), output)
        coverage, others = survey.coverage, chosen[1:] + others
        start = next((target for target in work.targets if target.source.path == chosen[0].path), None)
    if start is None:
        raise UsageError("journal tree does not follow links inside an archive; unpack it first")
    first = examine_as(start, JOURNAL, JOURNAL.kind, context).result
    members = family.follow(
        start.source, first, lambda source: examine_as(Target(source), JOURNAL, JOURNAL.kind, relaxed).result
    )
    amendments = Amendments(context.collector)
    family.check_family(members, amendments)
    followed = {result.path for result in members.values()}
    rest = _inspect_again(work, [result for result in others if result.path not in followed], relaxed)
    report = complete([*members.values(), *rest], context, coverage, amendments=amendments)
    members = dict(zip(members, report.results, strict=False))
    blocks = [family.draw(members), *family_calls(list(members.values()), report.results[len(members) :])]
    return print_report(report, output, Layout(blocks, expanded=expanded))
