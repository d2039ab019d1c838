"""Routing for people: whether the task has a model, or where each trial of a policy stands."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, cast

from auditctl.model.report import Result, Verdict
from auditctl.model.views import Fields, View, faults, first_rows
from auditctl.text.wording import count, duration, listing, tally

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
    table = first_rows("", ("Candidate", "USD", "Latency", "Standing"), rows)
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
    blocks = first_rows("", ("Policy on trial", "Known good", "State"), rows), Fields(fields)
    return View(headline, blocks, troubled=bool(states["unfinished"] or states["rolled back"]))
