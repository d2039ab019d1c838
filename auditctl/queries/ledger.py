"""What every question about runs starts from: the inspected runs, each counted once, and the filters on whole runs."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from auditctl.config.context import Context
from auditctl.inspection.plans import Observer
from auditctl.inspection.whole import Inspection, nothing
from auditctl.model.report import Result
from auditctl.model.rules import LOSSES
from auditctl.queries.filters import CallFilters, RunFilters, Window, check_filters
from auditctl.queries.inspect import inspect_paths
from auditctl.queries.matching import fits, match_if, match_recorded
from auditctl.queries.select_run import Choice, select_run
from auditctl.runs.accounts import Account, open_accounts
from auditctl.runs.families import Families
from auditctl.runs.model import Aspect
from auditctl.runs.rows import Match


class Ledger:
    """The runs at some paths. They are all counted before any filter, so that a run's tokens do not depend on one."""

    def __init__(
        self, paths: Sequence[str], context: Context, observer: Observer, filters: RunFilters | CallFilters
    ) -> None:
        check_filters(filters)
        self._filters, self._choice = filters, Choice.of(filters.run, filters.last)
        self.window = Window.of(filters.since, filters.until, context.now_ms)
        self.inspection = inspect_paths(paths, context, observer)
        self.accounts = open_accounts(self.inspection.recorded())
        self._name = next(iter((*paths, *context.options.files_from)), "--local")

    @cached_property
    def families(self) -> Families:
        """The parents and children among the runs."""
        return Families(account.run for account in self.accounts)

    @cached_property
    def _chosen(self) -> Collection[str] | None:
        """The keys of the runs that --run or --last picks. It is None if neither was given."""
        if self._choice == Choice():
            return None
        among = [one for one in self.accounts if self._choice.prefix or self._describes(one) == "certain"]
        key = select_run([account.best for account in among], self._choice, as_family=True)
        return set(self.families.with_descendants(key)) if key else set()

    @cached_property
    def _behind_pull_requests(self) -> Collection[str]:
        """The keys of the runs that opened a wanted pull request or were linked to one, and of their descendants."""
        wanted = {int(number.lstrip("#")) for number in self._filters.pull_requests}
        linked = [account.run.key for account in self.accounts if wanted.intersection(account.run.pull_requests)]
        return {member for key in linked for member in self.families.with_descendants(key)}

    def match_run(self, account: Account) -> Match | None:
        """Say how a run fits the filters that are about whole runs."""
        if self._chosen is not None and account.run.key not in self._chosen:
            return None
        return self._describes(account)

    def _describes(self, account: Account) -> Match | None:
        run, project, filters = account.run, account.project, self._filters
        last_step = project and re.split(r"[/\\]", project.rstrip("/\\"))[-1]
        is_wanted = (
            fits(filters.agents, (run.agent, run.agent_id))
            and fits(filters.projects, (project, last_step, run.folder))
            and fits(filters.runtimes, (run.runtime,))
            and (not filters.pull_requests or run.key in self._behind_pull_requests)
        )
        if not is_wanted or not filters.models:
            return match_if(is_wanted)
        by_model = match_recorded(filters.models, account.models, Aspect.MODELS, run)
        return by_model or match_if(False, not run.is_whole)

    def answer(self, results: Sequence[Result], answers: Mapping[str, Any]) -> Inspection:
        """Return the inspection with just these results, and with the answers to a question."""
        if self._chosen is not None and not self._chosen:
            results = [nothing(self._name, self._choice.none_fits, self.inspection.context), *results]
        return self.inspection.narrowed_to(results)._replace(runs={}, answers=answers)


def counts_in_any_answer(result: Result) -> bool:
    """Whether a result says that evidence is gone or is not as it was sealed, which no filter may hide."""
    return any(finding.code in LOSSES or finding.code.startswith("seal/") for finding in result.findings)
