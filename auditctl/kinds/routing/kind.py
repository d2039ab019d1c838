"""The routing kind, as the core sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind, Outcome
from auditctl.kinds.routing import rules
from auditctl.kinds.routing.chain import check_chain
from auditctl.kinds.routing.decision import check_decision, check_route
from auditctl.kinds.routing.detect import routing_form
from auditctl.kinds.routing.view import view_routing
from auditctl.kinds.shared.documents import check_members, check_secrets, note_mark
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.views import View
from auditctl.text.quoting import quote
from auditctl.validators.shapes import Pattern

if TYPE_CHECKING:
    from auditctl.kinds.routing.schema import RoutingFacts


_VERSION = Pattern("1.x.y", r"0*1\.\d+\.\d+")


class RoutingKind(Kind["RoutingFacts", "RoutingFacts"]):
    """A model-routing decision, the route that a caller was told, or a chain of routing receipts."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[RoutingFacts]:
        parsed = source.json().strict()
        document, form = parsed.value, routing_form(parsed.value)
        version = (document["decision"] if form == "route" else document).get("schemaVersion")
        if not _VERSION.holds(version):
            raise Unreadable(rules.UNSUPPORTED_VERSION, f"expected a schemaVersion of 1.x.y, found {quote(version)}")
        note_mark(parsed.mark, rules.ENCODING, out)
        check_members(parsed, rules.DUPLICATE_KEY, out)
        check_secrets(document, rules.SECRET, out)
        facts: RoutingFacts | None
        if form == "chain":
            facts = check_chain(document, out)
        elif form == "route":
            facts = check_decision(document["decision"], "route", out.within("decision"))
            if facts:
                check_route(document, out)
        else:
            facts = check_decision(document, "decision", out)
        return Outcome(facts or {"form": form})

    def facts(self, model: RoutingFacts, options: Options) -> RoutingFacts:
        return model

    def view(self, facts: RoutingFacts, result: Result) -> View:
        return view_routing(facts, result)
