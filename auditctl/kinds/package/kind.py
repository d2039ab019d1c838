"""The package kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

from auditctl.config.context import Context
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import (
    Checker,
    Comparable,
    Compared,
    Difference,
    Gated,
    Kind,
    Outcome,
    differing,
)
from auditctl.kinds.package import rules
from auditctl.kinds.package.check import Package, check_package
from auditctl.kinds.package.triage import triage
from auditctl.kinds.projection.check import Sound
from auditctl.kinds.projection.concerns import report_concerns
from auditctl.kinds.projection.facts import history_facts
from auditctl.kinds.projection.gate import gate, gate_absent
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Result

if TYPE_CHECKING:
    from auditctl.kinds.package.schema import DamagedPackageFacts, PackageFacts
    from auditctl.model.views import View


class PackageKind(Kind[Package, "PackageFacts | DamagedPackageFacts"], Gated[Package], Comparable[Package]):
    """An exported OpenAI4S session. The policy's [projection] section applies to the history inside it."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Package]:
        package = check_package(source, out, jobs=context.jobs)
        if package.history:
            report_concerns(package.history, context.options.show_text)
        return Outcome(package)

    def gate(self, model: Package, demands: Demands, context: Context, out: Findings) -> None:
        if model.history:
            gate(model.history, demands)
        elif model.session:
            gate_absent(demands, out)

    def facts(self, model: Package, context: Context) -> PackageFacts | DamagedPackageFacts:
        if model.session is None:
            if model.unverified_turns is None:
                return {"intact": False}
            return {"intact": False, "turns": [turn.facts for turn in model.unverified_turns]}
        # One reading of the session gives both its facts and the findings about what went wrong in it.
        facts = triage(model.session, model.history.reduced["runs"] if model.history else [])
        events = []
        if model.history:
            facts["auto_mode"] = history = history_facts(model.history, context, closed=True)
            events = history.pop("timeline", [])
        if context.needs.timeline:
            facts["timeline"] = events
        return facts

    def view(self, facts: PackageFacts | DamagedPackageFacts, result: Result) -> View:
        from auditctl.kinds.package.view import view_damaged, view_package

        if facts["intact"] is False:
            return view_damaged(facts, result)
        return view_package(facts, result)

    def differences(self, a: Compared[Package], b: Compared[Package]) -> list[Difference]:
        first, second = _traits(a.result), _traits(b.result)
        found = differing(first, second)
        causes = [
            dict.fromkeys((finding.code, finding.subject) for finding in one.result.findings if finding.is_cause)
            for one in (a, b)
        ]
        gone, new = (
            [{"code": code, "subject": subject} for code, subject in own if (code, subject) not in other]
            for own, other in (causes, causes[::-1])
        )
        return found + [Difference("causes", gone, new)] * bool(gone or new)

    def meets_section(self, facts: Mapping[str, object]) -> bool:
        return bool(facts.get("auto_mode"))


def _traits(result: Result) -> dict[str, Any]:
    facts = cast("PackageFacts", result.facts)
    return {
        "producer": facts["producer_version"],
        "model": facts["llm"],
        "posture": sorted({finding.subject or "" for finding in result.findings if finding.code == rules.POSTURE.code}),
        "turns": [turn["outcome"] for turn in facts["turns"]],
    }


class HistoryReducer(Checker[Sound], Gated[Sound]):
    """The check of `projection reduce` for a package: the package must be intact, and must have a history."""

    def __init__(self, trust_state: str | None) -> None:
        self._trust_state = trust_state

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Sound]:
        package = check_package(source, out, self._trust_state, context.jobs)
        if package.session and package.history is None:
            raise Unreadable(general.NOTHING, "the package carries no Auto Mode history", advice="Inspect it instead.")
        return Outcome(package.history)

    def gate(self, model: Sound, demands: Demands, context: Context, out: Findings) -> None:
        gate(model, demands)
