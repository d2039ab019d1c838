"""The projection kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.drafting import Learned
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import HasSection, Kind, Outcome
from auditctl.kinds.projection import gate
from auditctl.kinds.projection.check import Sound, unwrap, validate
from auditctl.kinds.projection.concerns import report_concerns
from auditctl.kinds.projection.facts import history_facts
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.runs.model import Recorded

if TYPE_CHECKING:
    from auditctl.kinds.projection.schema import ProjectionFacts
    from auditctl.model.views import View


class ProjectionKind(Kind[Sound, "ProjectionFacts"], HasSection[Sound]):
    """The history of the Auto Mode runs of one OpenAI4S session."""

    section = gate.SECTION

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Sound]:
        history = validate(*unwrap(source, out), jobs=context.jobs)
        if history:
            report_concerns(history, context.options.show_text)
        return Outcome(history)

    def gate(self, model: Sound, demands: Demands, context: Context, out: Findings) -> None:
        gate.gate(model, demands)

    def facts(self, model: Sound, context: Context) -> ProjectionFacts:
        return history_facts(model, context, closed=False)

    def view(self, facts: ProjectionFacts, result: Result) -> View:
        from auditctl.kinds.projection.view import view_projection

        return view_projection(facts, result)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        return gate.learn(results)


class Reducer(ProjectionKind):
    """The check of `projection reduce`, which can put another trust state in place of the file's own."""

    def __init__(self, trust_state: str | None) -> None:
        self._trust_state = trust_state

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Sound]:
        return Outcome(validate(*unwrap(source, out), self._trust_state))
