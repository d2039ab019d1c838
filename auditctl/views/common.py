"""What the tables of runs and of calls share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

from auditctl.kinds.registry import KINDS
from auditctl.model.report import UNSOUND, Authenticity, Report, Verdict
from auditctl.runs.projects import project_names
from auditctl.runs.rows import Origin, RiskRow
from auditctl.text.wording import count
from auditctl.views.listing import Sheet

# Scripts pick columns by their position, so the columns of newer members follow all the others.
_LAST_COLUMNS = ("branches", "pull_requests", "effects", "took_effect", "risk")


def short_projects(rows: Sequence[Origin | RiskRow]) -> list[str]:
    """Return as much of each row's project as tells it from the others."""
    folders = [(row["project"] or "").replace("\\", "/") for row in rows]
    names = project_names(set(filter(None, folders)))
    return [names.get(folder, "") for folder in folders]


def who(rows: Sequence[Origin]) -> tuple[str, list[str]]:
    """Return the heading and the cells of the one column that names each row's project and agent."""
    projects, agents = short_projects(rows), [row["agent"] for row in rows]
    named = [name for name, values in (("project", projects), ("agent", agents)) if any(values)]
    return "/".join(named).capitalize(), ["/".join(filter(None, pair)) for pair in zip(projects, agents, strict=True)]


def runtime_title(name: str) -> str:
    """Return a runtime's name as its makers write it."""
    titles = (detector.runtime_title(name) for detector in KINDS.values() if name in detector.runtimes)
    return next(titles, name)


def basis(report: Report, unfinished: int = 0, unread: int = 0, *, only_gaps: bool = False) -> str:
    """Say what a list rests on: whether its files are sound and whole, and who vouches for them."""
    files = [result for result in report.results if not result.about_all]
    verdicts = Counter(result.verdict for result in files)
    gaps = [
        f"{count(verdicts[verdict], 'file is', 'files are')} {verdict}"
        for verdict in (Verdict.INVALID, Verdict.UNREADABLE)
        if verdicts[verdict]
    ]
    are_sound = bool(files) and not gaps
    if unfinished:
        gaps.append(f"{count(unfinished, 'run is', 'runs are')} not recorded whole")
    if unread:
        gaps.append(f"{count(unread, 'sub-agent was', 'sub-agents were')} not read")
    parts = [f"may be incomplete: {', '.join(gaps)}"] if gaps else []
    vouched = Counter(result.authenticity for result in files)
    is_sealed = (
        report.seal and report.seal.verified and not any(cause.code.startswith("seal/") for cause in report.causes)
    )
    if verdicts[Verdict.UNPROVEN]:
        parts.append(f"{count(verdicts[Verdict.UNPROVEN], 'file is', 'files are')} not authenticated")
    elif only_gaps:
        return "; ".join(parts)
    elif are_sound and vouched[Authenticity.VERIFIED] == len(files):
        parts.append("all authentic and sealed" if is_sealed else "all authentic")
    elif are_sound and is_sealed:
        parts.append("all sealed")
    elif unsigned := sum(one.authenticity is Authenticity.UNSIGNED and one.verdict not in UNSOUND for one in files):
        parts.append(
            "not signed or sealed"
            if unsigned == len(files)
            else f"{count(unsigned, 'file is', 'files are')} not signed or sealed"
        )
    if verdicts[Verdict.ATTENTION] > unfinished:
        parts.append(f"{count(verdicts[Verdict.ATTENTION], 'file needs', 'files need')} a look")
    if any(result.about_all and result.verdict is not Verdict.PASS for result in report.results):
        parts.append("a demand on the whole is not met")
    return "; ".join(parts)


def sheet(report: Report, name: str, row_type: type) -> Sheet:
    """Return an answer as the rows of a spreadsheet, or its groups if it has some."""
    if "groups" in report.answers:
        groups: Sequence[Mapping[str, Any]] = report.answers["groups"]
        return Sheet([(member,) for member in (groups[0] if groups else ["key"])], groups)
    return sheet_of(report.answers[name], row_type)


def sheet_of(rows: Sequence[Mapping[str, Any]], row_type: type) -> Sheet:
    """Return rows of one type as a spreadsheet, in which each member of an object has a column of its own."""
    columns: list[tuple[str, ...]] = []
    for member, declared in get_type_hints(row_type).items():
        parts = [part for one in (declared, *get_args(declared)) if is_typeddict(one) for part in one.__annotations__]
        if member == "story":  # it has lists and objects of its own
            continue
        if parts and get_origin(declared) is not list:
            columns += [(member, part) for part in parts]
        elif member in row_type.__required_keys__ or (rows and member in rows[0]):  # type: ignore[attr-defined]
            columns.append((member,))
    return Sheet(sorted(columns, key=lambda column: column[0] in _LAST_COLUMNS), rows)
