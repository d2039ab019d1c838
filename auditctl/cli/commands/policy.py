"""The command `policy init`."""

from datetime import date, timedelta
from typing import Annotated

from auditctl.cli.flags import JOURNALS, REPORT, SEARCH, Paths, ReportOutput
from auditctl.cli.output import complain, require_new, write
from auditctl.cli.printing import exit_code, print_report, write_further_reports
from auditctl.cli.searching import inspect_paths
from auditctl.config.drafting import write_policy
from auditctl.config.options import Options
from auditctl.inspection.across import section_met_by
from auditctl.inspection.settings import load_settings
from auditctl.kinds.base import HasSection
from auditctl.kinds.registry import KINDS
from auditctl.model.report import Verdict
from auditctl.validators import times

_WAIVED_FOR = timedelta(days=365)


def init_command(
    options: Annotated[Options, REPORT | SEARCH | JOURNALS], output: ReportOutput, paths: Paths = None
) -> int:
    """Print a commented policy that allows what this evidence did, and no more.

    Unless the verdict is pass or attention, the report is printed instead. --output never replaces a file.
    """
    require_new(output.path)
    context = load_settings(options._replace(calls=True))
    report = inspect_paths(paths, context, output)
    if report.verdict not in (Verdict.PASS, Verdict.ATTENTION):
        complain(f"the verdict is {report.verdict}, so no policy was learned")
        return print_report(report, output._replace(path=None))
    results = [result for result in report.results if result.kind and result.facts]
    learned = []
    for name, detector in KINDS.items():
        own = [result for result in results if KINDS[result.kind or ""].section_name == name]
        if any(map(section_met_by, own)) and isinstance(detector.kind, HasSection):
            learned.append(detector.kind.learn(own))
    all_signed = bool(results) and all(KINDS[result.kind or ""].signed for result in results)
    today = date.fromisoformat(times.iso(int(context.now_ms) * times.MILLISECOND)[:10])
    text = write_policy(learned, len(results), all_signed, min(today, date.max - _WAIVED_FOR) + _WAIVED_FOR)
    write(text.encode(), output.path, replace=False)
    write_further_reports(report, output)
    if report.verdict is Verdict.ATTENTION:
        complain("the policy is made, but the verdict is attention; `auditctl inspect` with these paths says why")
    return exit_code(report)
