"""The command `policy init`."""

from typing import Annotated

from auditctl.cli.command import Uses
from auditctl.cli.flags import (
    JOURNALS,
    REPORT,
    SEARCH,
    Paths,
    ReportOutput,
)
from auditctl.cli.output import complain, require_new, write
from auditctl.cli.printing import print_report, write_further_reports
from auditctl.cli.watching import watching
from auditctl.config.options import Options
from auditctl.model.report import Verdict
from auditctl.queries.learn_policy import learn_policy
from auditctl.text.wording import count


def init_command(
    options: Annotated[Options, Uses((*REPORT, *SEARCH, *JOURNALS))], output: ReportOutput, paths: Paths = ()
) -> int:
    """Print a commented policy that allows what this evidence did, and no more.

    Unless the verdict is pass or attention, the report is printed instead. --output never replaces a file.
    """
    require_new(output.path)
    with watching(output) as observer:
        inspection, text, left_out = learn_policy(paths, options, observer)
    if text is None:
        complain(f"the verdict is {inspection.verdict}, so no policy was learned")
        return print_report(inspection, output._replace(path=None))
    write(text.encode(), output.path, replace=False)
    if left_out:
        complain(
            f"the policy leaves out {count(left_out, 'name')} with the shape of a secret",
            "So this evidence may not meet it. If such a name is no secret, add it by hand.",
        )
    if inspection.verdict is Verdict.ATTENTION:
        complain("the policy is made, but the verdict is attention; `auditctl inspect` with these paths says why")
    return write_further_reports(inspection, output)
