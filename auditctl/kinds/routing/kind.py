"""The routing kind. Its view says whether the task has a model, or where each trial of one stands."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, cast

from auditctl.config.context import Context
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind, Outcome
from auditctl.kinds.routing import rules
from auditctl.kinds.routing.chain import check_chain
from auditctl.kinds.routing.decision import check_decision, check_route
from auditctl.kinds.routing.detect import routing_form
from auditctl.kinds.shared.documents import check_members, check_secrets, note_mark
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Result, Verdict
from auditctl.model.views import Fields, View, faults, first_rows
from auditctl.text.quoting import quote
from auditctl.text.wording import count, duration, listing, tally
from auditctl.validators.shapes import Pattern

if TYPE_CHECKING:
    from auditctl.kinds.routing.schema import ChainFacts, DecisionFacts, RoutingFacts

_TRIALS = {
    "canary": "unfinished",
    "rolled-back": "rolled back",
    "canary-complete": "complete, not active",
    "active": "active",
}


def view_routing(facts: RoutingFacts, result: Result) -> View:
    """Return the view of a decision, a route or a chain."""
    if result.verdict is Verdict.INVALID:
        return View(f"not consistent; {faults(result)}")
    if facts["form"] == "chain":
        return _chain(cast("ChainFacts", facts))
    return _decision(cast("DecisionFacts", facts))


def _decision(facts: DecisionFacts) -> View:
    headline = {
        "routed": f"routed to {facts['model']}",
        "fallback": f"fell back to {facts['model']}, whose quality is unverified ({facts['code']})",
        "blocked": f"blocked, so the task has no model ({facts['code']})",
    }[facts["status"]]
    rows = [
        (
            one["model"],
            "" if one["cost_usd"] is None else f"{one['cost_usd']:.6f}".rstrip("0").removesuffix("."),
            "" if one["latency_ms"] is None else duration(one["latency_ms"] / 1000),
            f"rejected: {listing(one['rejections'])}" if one["rejections"] else "accepted",
        )
        for one in sorted(facts["models"], key=lambda one: one["model"] != facts["model"])
    ]
    fields = Fields([("Task", facts["task"]), ("Policy", facts["policy"])])
    table = first_rows("", ("Candidate", "USD", "Latency", "Standing"), rows, "Candidates")
    return View(f"consistent; {headline}", [fields, table], troubled=facts["status"] != "routed")


def _chain(facts: ChainFacts) -> View:
    canaries = sorted(facts["canaries"], key=lambda canary: list(_TRIALS).index(canary["state"]))
    states = Counter(_TRIALS[canary["state"]] for canary in canaries)
    rows = [(canary["candidate"], canary["known_good"], _TRIALS[canary["state"]]) for canary in canaries]
    shadows = facts["kinds"]["shadow-decision"]
    fields = [
        ("Receipts", tally(facts["kinds"]) or "none"),
        ("Shadow", f"{facts['blocked_proposals']:,} of {count(shadows, 'proposal')} blocked" if shadows else None),
        ("Head", facts["head"]),
    ]
    trials = f"policy trials: {tally(states)}; " if states else ""
    headline = f"consistent; {trials}{count(facts['receipts'], 'receipt')}"
    blocks = first_rows("", ("Policy on trial", "Known good", "State"), rows, "Trials"), Fields(fields)
    return View(headline, blocks, troubled=bool(states["unfinished"] or states["rolled back"]))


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

    def facts(self, model: RoutingFacts, context: Context) -> RoutingFacts:
        return model

    def view(self, facts: RoutingFacts, result: Result) -> View:
        return view_routing(facts, result)
