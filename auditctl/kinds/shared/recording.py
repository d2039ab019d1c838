"""The base of every kind that records runs. A subclass reads its format, and gets the rest from the model of a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from auditctl.config.context import Context
from auditctl.config.policy import Demands
from auditctl.kinds.base import (
    Aging,
    Comparable,
    Compared,
    CrossChecked,
    Dating,
    Difference,
    HasRuns,
    HasSection,
    Model,
    differing,
)
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.rules import Rule
from auditctl.runs import rules
from auditctl.runs.model import Recorded

if TYPE_CHECKING:
    from auditctl.config.drafting import Learned


class RecordsRuns(HasRuns[Model], HasSection[Model], CrossChecked, Comparable[Model], Aging):
    """Gives a kind the gate, the cross-checks, `diff` and `policy init`. Their code loads on first use."""

    name: str  # of the kind, and so of its policy section
    unlearned: frozenset[str] = frozenset()  # the keys of the section that `policy init` does not write
    whole_set_rules: tuple[Rule, ...] = (rules.CHILDREN, rules.TESTS)

    def setup(self, model: Model) -> Mapping[str, Any]:
        """Return what `diff` should compare of how a run was started, beyond what every run has."""
        return {}

    def gate(self, model: Model, demands: Demands, context: Context, out: Findings) -> object:
        from auditctl.runs.gate import gate

        facts = gate(self.runs(model), demands, context, out)
        return facts if demands else None

    def datings(self, result: Result, section: Demands) -> Sequence[Dating]:
        from auditctl.runs.demands.table import demands_for

        runs = (outline.run for outline in self.outlines(result))
        return [Dating(run.ended, demands_for(section, run.agent), line=run.last_line) for run in runs]

    def check_section(self, demands: Demands, where: str) -> None:
        from auditctl.runs.demands.table import check_section

        check_section(demands, where)

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        section = context.policy.sections.get(self.name) or {}
        if section or context.options.max_risk:
            from auditctl.runs.cross_checks import check_together

            runs = [(outline, result) for result in results for outline in self.outlines(result)]
            check_together(runs, section, self.counts_descendants, context, out)

    def differences(self, a: Compared[Model], b: Compared[Model]) -> list[Difference]:
        from auditctl.runs.comparison import as_one, traits

        first, second = as_one(self.runs(a.model)), as_one(self.runs(b.model))
        return differing(traits(first, second, self.setup(a.model)), traits(second, first, self.setup(b.model)))

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        from auditctl.runs.learning import learn

        return learn(self.name, self.section.members.keys() - self.unlearned, runs, self.counts_descendants)
