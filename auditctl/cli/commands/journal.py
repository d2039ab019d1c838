"""The commands `journal calls`, `timeline`, `tree`, `review` and `checkpoint`."""

import os
import re
from typing import Annotated, Literal

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import (
    GATE,
    JOURNAL_KEYS,
    JOURNALS,
    TRUST_FILE,
    Output,
    Paths,
    ReportOutput,
)
from auditctl.cli.output import complain, descriptor_of, require_new
from auditctl.cli.printing import exit_code, print_json, print_report, print_summary, write_further_reports
from auditctl.cli.watching import watching
from auditctl.config.context import Context
from auditctl.config.flags import Flag
from auditctl.config.options import Options, Text, Texts
from auditctl.inspection.settings import load_settings
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.queries.inspect import in_full_for_page
from auditctl.queries.select_run import Choice
from auditctl.text.masking import mask
from auditctl.views.family import family_layout
from auditctl.views.layout import Layout
from auditctl.workflows.checkpoint import inspect_journals, new_checkpoint
from auditctl.workflows.one_run import show_family, show_run

_ONE_RUN = (*JOURNAL_KEYS, *TRUST_FILE, *GATE, "show_text", *JOURNALS)
PathOfRun = Annotated[str, Argument("PATH", "A journal, or a directory to pick one from. Use - for standard input.")]
RunPrefix = Annotated[Text, Flag("--run", "PREFIX", "Pick the run whose id starts with these four or more digits.")]
Last = Annotated[bool, Flag("--last", None, "Pick the latest of the runs that have no parent.")]


def calls_command(
    path: PathOfRun,
    options: Annotated[Options, Uses((*_ONE_RUN, "show_arguments"))],
    output: ReportOutput,
    run: RunPrefix = None,
    last: Last = False,
) -> int:
    """List a run's calls, and say what a retry would repeat.

    Each call comes with its decision, its approver, its requests and its outcome.
    """
    with watching(output) as observer:
        inspection = show_run(path, _choice(run, last), load_settings(options).needing(calls=True), observer)
    return print_report(inspection, output, Layout(expanded=True))


def timeline_command(
    path: PathOfRun,
    options: Annotated[Options, Uses(_ONE_RUN)],
    output: ReportOutput,
    run: RunPrefix = None,
    last: Last = False,
) -> int:
    """Show a run record by record, with a bar for each effect."""
    with watching(output) as observer:
        inspection = show_run(path, _choice(run, last), _in_full(options), observer)
    return print_report(inspection, output, Layout(expanded=True))


def tree_command(
    path: PathOfRun,
    options: Annotated[Options, Uses((*_ONE_RUN, "details"))],
    output: ReportOutput,
    run: RunPrefix = None,
    last: Last = False,
) -> int:
    """Verify and draw a run's whole family.

    Links are followed up to the root and down to every child, and each parent is compared with its children. The
    calls and the Retry line are those of the whole family.
    """
    context = load_settings(options)
    if output.has_page:
        context = in_full_for_page(context.needing(calls=True))
    with watching(output) as observer:
        inspection, names = show_family(path, _choice(run, last), context, observer)
    return print_report(inspection, output, lambda report: family_layout(report, names, options.details))


def review_command(
    path: PathOfRun,
    outcome: Annotated[
        Literal["completed", "failed", "no_effects"],
        Flag("--outcome", "OUTCOME", "What you found that the run came to: completed, failed or no_effects."),
    ],
    rationale: Annotated[str, Flag("--rationale", "TEXT", "How you know that.")],
    evidence: Annotated[
        Texts, Flag("--evidence", "FILE", "A file that shows it, such as a service's log. Its digest is recorded.")
    ],
    options: Annotated[Options, Uses((*JOURNAL_KEYS, *TRUST_FILE, "now"))],
    output: Annotated[Output, Uses(("path",))],
    further: Annotated[Texts, Argument("[FILE...]", "Further files of evidence.")] = (),
    run: RunPrefix = None,
    effects_stopped: Annotated[
        bool, Flag("--effects-stopped", None, "Confirm that nothing which the run started can still take effect.")
    ] = False,
) -> int:
    """Prepare the review with which the runtime resolves an unknown outcome.

    It prints the review as JSON, and on standard error the command that records it. The journal must be authentic and
    have its claim beside it. Nothing is signed, and nothing is written in the project.
    """
    from auditctl.workflows.review import review_of, statement_of

    require_new(output.path)
    statement = statement_of(outcome, rationale, [*evidence, *further], effects_stopped)
    with watching(output) as observer:
        inspection = show_run(path, _choice(run, False), load_settings(options), observer)
    if not inspection.is_sound:
        print_summary(inspection)
        complain(f"the verdict is {inspection.verdict}, so no review was made")
        return exit_code(inspection)
    is_saved = descriptor_of(output.path) is None
    review = review_of(inspection, statement, os.path.abspath(output.path or "") if is_saved else "FILE")
    print_json(review.document, output.path)
    lead = "to record this review" if is_saved else "save this review as FILE, and to record it"
    settles = "The resolution settles the run only under a policy that has accept_reconciled = true."
    complain(f"{lead}, run this in the project:", "\n".join((f"  {mask(review.command)}", *review.notes, settles)))
    return 0


def _in_full(options: Options) -> Context:
    return load_settings(options._replace(details=True)).needing(timeline=True)


def _choice(prefix: str | None, last: bool) -> Choice:
    if prefix is not None and not re.fullmatch(r"[0-9a-fA-F]{4}[0-9a-fA-F-]{0,32}", prefix):
        raise UsageError("--run takes the start of a run's id, which is four hex digits or more")
    return Choice.of(prefix, last)


def checkpoint_command(
    options: Annotated[Options, Uses((*_ONE_RUN, "files_from", "kinds", "exclude", "jobs"))],
    output: ReportOutput,
    paths: Paths = (),
) -> int:
    """Record each journal's length and last hash.

    Keep the output where the runtime cannot change it, and give it back with --checkpoint. A journal may then grow,
    but not be cut, rewritten or deleted. To roll a checkpoint forward, give it as both --checkpoint and --output.
    Unless the verdict is pass or attention, the report goes to standard output and --output is left as it was.
    """
    with watching(output, replaceable=options.checkpoint) as observer:
        inspection = inspect_journals(paths, options, observer)
    if not inspection.is_sound:
        complain(f"the verdict is {inspection.verdict}, so no checkpoint was made")
        return print_report(inspection, output._replace(path=None))
    is_replaced = descriptor_of(output.path) is None and os.path.isfile(output.path or "")
    document, notes = new_checkpoint(inspection, output.path if is_replaced else None)
    print_json(document, output.path)
    for note in notes:
        complain(note)
    if inspection.verdict is Verdict.ATTENTION:
        print_summary(inspection)
        complain("the checkpoint was written, but the evidence needs attention")
    return write_further_reports(inspection, output)
