"""The package kind, as the core sees it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind, Outcome
from auditctl.kinds.package.check import Package, check_package
from auditctl.kinds.package.triage import triage
from auditctl.kinds.package.view import view_package
from auditctl.kinds.projection.facts import history_facts
from auditctl.kinds.projection.gate import gate, gate_absent
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View, faults

if TYPE_CHECKING:
    from auditctl.kinds.package.schema import DamagedPackageFacts, PackageFacts


class PackageKind(Kind[Package, "PackageFacts | DamagedPackageFacts"]):
    """An exported OpenAI4S session. The policy's [projection] section applies to the history inside it."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Package]:
        return Outcome(check_package(source, context.options.show_text, out))

    def gate(self, model: Package, demands: Demands, context: Context, out: Findings) -> None:
        if model.history:
            gate(model.history, demands)
        elif model.session:
            gate_absent(demands, out)

    def facts(self, model: Package, options: Options) -> PackageFacts | DamagedPackageFacts:
        if model.session is None:
            return {"intact": False}
        # One reading of the session gives both its facts and the findings about what went wrong in it.
        facts = triage(model.session, model.history.reduced["runs"] if model.history else [])
        events = []
        if model.history:
            facts["auto_mode"] = history = history_facts(model.history, options, closed=True)
            events = history.pop("timeline", [])
        if options.timeline:
            facts["timeline"] = events
        return facts

    def facts_type(self) -> object:
        from auditctl.kinds.package.schema import DamagedPackageFacts, PackageFacts

        return PackageFacts | DamagedPackageFacts

    def view(self, facts: PackageFacts | DamagedPackageFacts, result: Result) -> View:
        if facts["intact"] is False:
            return View(f"not intact; {faults(result)}")
        return view_package(facts, result)

    def meets_section(self, facts: Mapping[str, object]) -> bool:
        return bool(facts.get("auto_mode"))
