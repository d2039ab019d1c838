"""Which calls should a person look at? The answer ranks the risks of the calls that fit the filters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from auditctl.config.needs import Keep
from auditctl.config.options import Options
from auditctl.effects.model import Risk, Severity
from auditctl.inspection.plans import Observer
from auditctl.inspection.whole import Inspection
from auditctl.model.report import Origin, Result
from auditctl.model.views import MOST_IN_FULL
from auditctl.queries.calls import Selection
from auditctl.queries.drawing import drawn_runs
from auditctl.queries.filters import CallFilters
from auditctl.queries.inspect import paths_for_runs, settings_for_runs
from auditctl.queries.ledger import Ledger
from auditctl.runs import rules
from auditctl.runs.accounts import Account, order_of_time
from auditctl.runs.model import Call, Recorded
from auditctl.runs.risks import mode_risk
from auditctl.runs.rows import DRAWN_TERMS, MOST_CALLS_DRAWN, Match, RiskRow
from auditctl.runs.story import count_risks
from auditctl.runs.terms import call_terms

# The filters that a run can fit although it has no call.
_ON_WHOLE_RUNS = ("since", "until", "run", "last", "agents", "projects", "runtimes", "pull_requests", "models", "risks")


class Listed(NamedTuple):
    """A risk, with the call that has it. A risk of the whole run has none."""

    risk: Risk
    account: Account
    copy: Recorded
    call: Call | None
    match: Match | None


def list_risks(
    paths: Sequence[str], options: Options, observer: Observer, filters: CallFilters, for_page: bool = False
) -> Inspection:
    """Answer with `risks`, the highest first, and with the `totals` of the calls that were looked at."""
    keep = Keep.EFFECTS if for_page or filters.does or filters.files or filters.hosts else Keep.RISKS
    context = settings_for_runs(options, Keep.WORDS if filters.commands else keep)
    context = context.needing(looks_for_secrets=True, flags_high_risks=True)
    selection = Selection(Ledger(paths_for_runs(paths, options), context, observer, filters), filters)
    listed = [one for one in _risks_in(selection, filters) if not filters.risks or one.risk.name in filters.risks]
    listed.sort(key=lambda one: -one.risk.severity.rank)
    totals = selection.totals()
    totals["risks"] = count_risks(one.risk for one in listed)
    results = selection.results(also=(one.copy.result.path for one in listed))
    if selection.is_filtered:
        results = _without_risks_that_are_left_out(results, selection)
    answers: dict[str, Any] = {"risks": [_row(one, options.show_arguments) for one in listed], "totals": totals}
    if for_page:
        accounts = list(dict.fromkeys(one.account for one in listed[:MOST_CALLS_DRAWN]))
        answers |= drawn_runs(selection.ledger.accounts, accounts, set(accounts[:MOST_IN_FULL]), are_rows=False)
        answers[DRAWN_TERMS] = list(map(_terms, listed[:MOST_CALLS_DRAWN]))
    return selection.ledger.answer(results, answers)


def _risks_in(selection: Selection, filters: CallFilters) -> Iterator[Listed]:
    for account, copy, call, match in selection.entries:
        if call.action.risks and call.took_effect:
            risks = sorted(call.action.risks, key=lambda risk: risk.name)
            yield from (Listed(risk, account, copy, call, match) for risk in risks)
    accounts = {entry.account for entry in selection.entries}
    if not any(value for name, value in filters._asdict().items() if name not in _ON_WHOLE_RUNS):
        accounts.update(account for account in selection.wanted if selection.may_reach(account.run))
    for account in sorted(
        accounts, key=lambda one: (one.best.result.path, order_of_time(one.run.started), one.run.key)
    ):
        if risk := mode_risk(account.run):
            yield Listed(
                risk, account, account.best, None, selection.wanted[account] if selection.is_filtered else None
            )


def _without_risks_that_are_left_out(results: Sequence[Result], selection: Selection) -> list[Result]:
    """The default limit is no demand of the user's, so it holds only for the calls that were asked about."""
    kept: defaultdict[str, set[tuple[str | None, str | None]]] = defaultdict(set)
    for account in selection.wanted:
        for copy in account.copies:
            for call in copy.run.calls:
                high = [risk for risk in call.action.risks if risk.severity is Severity.HIGH]
                if high and call.took_effect and selection.match(account, copy, call):
                    kept[copy.result.path].update((copy.run.id, risk.name) for risk in high)

    def narrowed(result: Result) -> Result:
        findings = tuple(
            finding
            for finding in result.findings
            if finding.origin is not Origin.DEFAULT_LIMIT or (finding.run_id, finding.subject) in kept[result.path]
        )
        codes = {finding.code for finding in findings}
        omitted = {code: number for code, number in result.omitted.items() if code in codes}
        return replace(result, findings=findings, omitted=omitted)

    return [narrowed(result) if result.has(rules.RISK.code) else result for result in results]


def _terms(listed: Listed) -> list[str]:
    of_call = call_terms(listed.call, listed.copy.run) if listed.call else []
    return [f"risk:{listed.risk.name}", *(term for term in of_call if not term.startswith("risk:"))]


def _row(listed: Listed, with_arguments: bool) -> RiskRow:
    risk, account, (run, result), call, match = listed
    about = (rules.RISK.code, risk.name, run.id)
    row: RiskRow = {
        "risk": risk.name.value,
        "severity": risk.severity.value,
        "message": risk.message,
        "path": result.path,
        "run_id": run.id,
        "project": account.project,
        "line": call.line if call else None,
        "time": call.time if call else None,
        "id": call.id if call else None,
        "tool": call.tool if call else None,
        "waived": any(one.waived and (one.code, one.subject, one.run_id) == about for one in result.findings),
    }
    if match:
        row["match"] = match
    if call and with_arguments:
        row["arguments"] = call.arguments
    return row
