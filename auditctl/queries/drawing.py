"""Gathers what an HTML page shows of runs beyond the report. It is masked likewise, and is in no other format."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from auditctl.inspection.whole import Inspection
from auditctl.kinds.base import HasRuns
from auditctl.kinds.registry import KINDS
from auditctl.model.views import MOST_IN_FULL
from auditctl.runs.accounts import Account, day, open_accounts, own_calls
from auditctl.runs.families import Families
from auditctl.runs.model import Recorded
from auditctl.runs.projects import project_names
from auditctl.runs.rows import DRAWN_RUNS, DrawnRun, call_members
from auditctl.runs.story import Storyteller
from auditctl.runs.terms import doing_terms, run_terms


def drawn_runs(
    accounts: Sequence[Account], listed: Iterable[Account], with_calls: Collection[Account], *, are_rows: bool = True
) -> dict[str, list[DrawnRun]]:
    """Describe the listed runs and their descendants, as an answer. Only some of them keep their calls.

    `are_rows` says that the page lists whole runs, which must then be found by all that they did.
    """
    teller = Storyteller(accounts, own_calls(accounts))
    shown = dict.fromkeys(member for account in listed for member in teller.family_of(account))
    folders = {one: one.project.replace("\\", "/") for one in shown if one.project}
    names = project_names(set(folders.values()))
    drawn = []
    for account in shown:
        calls = teller.calls[account]
        run = _outline(account, names.get(folders.get(account, "")), teller.families)
        run["story"] = teller.story_of(account)
        if are_rows:
            run["doings"] = doing_terms(account.run, calls)
        if account in with_calls:
            run["calls"] = [call_members(call, with_arguments=False) for call in calls]
        drawn.append(run)
    return {DRAWN_RUNS: drawn}


def _outline(account: Account, project_name: str | None, families: Families) -> DrawnRun:
    run, tokens = account.run, Counter[str]()
    for usage in account.spent:
        tokens[day(usage.time or run.started) or ""] += usage.tokens.used
    return {
        "key": run.key,
        "run_id": run.id,
        "paths": [copy.result.path for copy in account.copies],
        "verdict": account.best.result.verdict.value,
        "parent": families.parents.get(run.key),
        "agent": run.agent,
        "days": [day(run.started), day(run.latest)],
        "tokens": None if account.tokens is None else dict(tokens),
        "terms": run_terms(account, project_name),
        "doings": [],
        "story": None,
        "calls": None,
    }


def drawn_results(inspection: Inspection) -> dict[str, Any]:
    """Describe all the runs of an inspection. If they were not kept, the facts of their files say what they can."""
    if inspection.runs:
        accounts = open_accounts(inspection.recorded())
        worst_last = sorted(accounts, key=lambda account: -account.best.result.verdict.rank)
        return drawn_runs(accounts, accounts, set(worst_last[-MOST_IN_FULL:]))
    recorded, doings = [], {}
    for result in inspection.results:
        detector = KINDS.get(result.kind or "")
        for run, tools, hosts in (
            detector.kind.outlines(result) if detector and isinstance(detector.kind, HasRuns) else ()
        ):
            recorded.append(Recorded(run, result))
            doings[run.key] = [*(f"tool:{tool}" for tool in tools), *(f"host:{host}" for host in hosts)]
    accounts = open_accounts(recorded)
    families = Families(account.run for account in accounts)
    drawn = [_outline(account, account.project, families) for account in accounts]
    return {DRAWN_RUNS: [{**run, "doings": doings[run["key"]]} for run in drawn]}
