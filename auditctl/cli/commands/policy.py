"""The commands that write a policy: `policy init`, `policy update` and `waive`."""

from typing import Annotated

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import (
    GATE,
    JOURNALS,
    KEYS,
    ON_RUNS,
    REPORT,
    SEARCH,
    Paths,
    ReportOutput,
)
from auditctl.cli.output import complain, require_new, write
from auditctl.cli.printing import drawing, print_report, print_summary, write_further_reports
from auditctl.cli.watching import watching
from auditctl.config.flags import Flag
from auditctl.config.options import Options, Text, Texts
from auditctl.model.report import Verdict
from auditctl.queries.learn_policy import learn_policy
from auditctl.text.masking import mask
from auditctl.text.wording import count, listing


def init_command(
    options: Annotated[Options, Uses((*REPORT, *SEARCH, *JOURNALS, "local"))], output: ReportOutput, paths: Paths = ()
) -> int:
    """Print a commented policy that allows what this evidence did, and no more.

    Unless the verdict is pass or attention, the report is printed instead. --output never replaces a file.
    """
    require_new(output.path)
    with watching(output) as observer:
        inspection, text, left_out, unmet = learn_policy(paths, options, observer)
    if text is None:
        complain(f"the verdict is {inspection.verdict}, so no policy was learned")
        return print_report(inspection, output._replace(path=None))
    write(text.encode(), output.path, replace=False)
    _note_left_out(left_out)
    if unmet:
        complain(f"no policy is learned that allows a high risk, so this is still unmet: {listing(unmet)}")
    if inspection.verdict is Verdict.ATTENTION:
        complain("the policy is made, but the verdict is attention; `auditctl inspect` with these paths says why")
    return write_further_reports(inspection, output)


def update_command(
    options: Annotated[Options, Uses((*REPORT, *SEARCH, *JOURNALS, "local"))],
    output: ReportOutput,
    paths: Paths = (),
    apply: Annotated[bool, Flag("--write", None, "Make the change in the policy, keeping its comments.")] = False,
) -> int:
    """Print, as a diff, the least that the policy must also allow for this evidence to meet it.

    It widens allow_* lists and token bounds, and adds tables for new agents. It never lifts another demand, and says
    which are still unmet. The exit code is that of the verdict under the new policy. Unless that is pass or attention,
    the report is printed instead.
    """
    from auditctl.workflows.update_policy import update_policy

    require_new(output.path)
    with watching(output) as observer:
        inspection, diff, left_out = update_policy(paths, options, observer, apply)
    if diff is None:
        complain(f"the verdict is {inspection.verdict}, so nothing was learned")
        return print_report(inspection, output._replace(path=None))
    write(diff.encode(), output.path, replace=False)
    path = inspection.context.policy.path
    if not diff:
        complain(f"there is nothing to add to {path}")
    else:
        complain(f"{path} was updated" if apply else f"{path} was not changed; --write makes this change")
    _note_left_out(left_out)
    if inspection.verdict is Verdict.ATTENTION:
        complain("this is still unmet, or needs a look, and no wider list would help:")
        print_summary(inspection)
    return write_further_reports(inspection, output)


def _note_left_out(number: int) -> None:
    if number:
        complain(
            f"the policy leaves out {count(number, 'name')} with the shape of a secret",
            "So this evidence may not meet it. If such a name is no secret, add it by hand.",
        )


def waive_command(
    reason: Annotated[str, Flag("--reason", "TEXT", "Why the findings are acceptable. Reports show it.")],
    options: Annotated[Options, Uses((*KEYS, *GATE, *ON_RUNS, "storage"))],
    path: Annotated[
        Text, Argument("[PATH]", "One file, or a directory to pick a run from. The default is $AUDITCTL_PATH.")
    ] = None,
    run: Annotated[
        Text, Flag("--run", "PREFIX", "Pick the run whose id starts with these four or more digits.")
    ] = None,
    codes: Annotated[Texts, Flag("--code", "CODE", "Waive only the findings with this code.")] = (),
    expires: Annotated[Text, Flag("--expires", "DATE", "Let the waivers run out after this day, in UTC.")] = None,
    by: Annotated[Text, Flag("--by", "NAME", "Who looked into it. The default is your login name.")] = None,
) -> None:
    """Record in the policy that a person has looked into a file or a run.

    It adds a waiver for each finding that needs attention, and makes the policy if there is none. Each is bound to the
    file's digest, so the findings come back if the file changes. Evidence that is not sound cannot be waived.
    """
    from auditctl.workflows.waive import Request, waive

    request = Request(reason, run, codes, expires, by)
    with watching() as observer:
        policy, added, remaining = waive([path] if path else [], request, options, observer)
    with drawing() as canvas:
        if added:
            canvas.paragraph(mask(f"Added {count(len(added), 'waiver')} to {policy}:"))
        else:
            canvas.paragraph(mask(f"Nothing here needs a further waiver, so {policy} was not changed."))
        for waiver in added:
            canvas.paragraph(mask(str(waiver)), "  ")
        if remaining:
            canvas.paragraph(f"These still need attention: {listing(remaining)}.")
