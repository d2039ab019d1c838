"""A decision must be the one that the router makes from its own candidates."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING, Any, Literal

from auditctl.kinds.routing import rules
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import listing
from auditctl.validators.canonical import same_json, utf16_order
from auditctl.validators.digests import mismatch, seal_with_null
from auditctl.validators.pointers import Json, dig, dig_text
from auditctl.validators.shapes import BOOLEAN, NOT_EMPTY, NUMBER, OBJECT, STRING, Array, Nullable, OneOf, each, record

if TYPE_CHECKING:
    from auditctl.kinds.routing.schema import DecisionFacts

HARD = ("availability", "capability", "privacy", "context")

_CANDIDATE = record(
    model=NOT_EMPTY,
    modelVersion=Nullable(STRING),
    accepted=BOOLEAN,
    rejections=Array(record(code=NOT_EMPTY, constraint=OneOf(*HARD, "quality", "uncertainty", "freshness", "budget"))),
    expectedCost=record(**each(Nullable(NUMBER), "measuredP50Usd boundUpperUsd"), basis=NOT_EMPTY),
    latencyMs=Nullable(record(p50=Nullable(NUMBER))),
)
DECISION = record(
    status=OneOf("routed", "fallback", "blocked"),
    code=Nullable(NOT_EMPTY),
    **each(Nullable(OBJECT), "selected fallback"),
    alternatives=Array(record(model=NOT_EMPTY)),
    candidates=Array(_CANDIDATE),
)


_BOUNDS = {"measuredMedian": "measuredP50Usd", "upperBound": "boundUpperUsd", "basis": "basis"}


def check_decision(decision: Json, form: Literal["decision", "route"], out: Findings) -> DecisionFacts | None:
    """Check that a decision follows from its candidates. Return its facts, unless it is malformed."""
    if not out.add_faults(rules.SHAPE, DECISION.faults(decision)):
        return None
    if wrong := mismatch("decisionHash", seal_with_null(decision, "decisionHash"), decision.get("decisionHash")):
        out.add(rules.DECISION_HASH, wrong, ("decisionHash",))
    status, code, selected, candidates = (decision[key] for key in ("status", "code", "selected", "candidates"))
    for index, candidate in enumerate(candidates):
        if candidate["accepted"] == bool(candidate["rejections"]):
            how = (
                "is accepted, but has rejections" if candidate["accepted"] else "is not accepted, but has no rejection"
            )
            out.add(rules.CANDIDATE, f"{quote(candidate['model'])} {how}", ("candidates", index))
    wanted = dig(selected, "model"), dig(selected, "modelVersion")
    offers = [one for one in candidates if (one["model"], one["modelVersion"]) == wanted]
    if decision["status"] == "routed":  # one model may be offered at two endpoints, of which only one is accepted
        offers.sort(key=lambda offer: not offer["accepted"])
    chosen = next(iter(offers), None)
    if unmet := [demand for demand, holds in _demands(decision, chosen).items() if not holds]:
        out.add(rules.SELECTION, f"a decision that is {status} needs: {'; '.join(unmet)}", ("selected",))
    if status == "routed":
        _check_optimum(decision, out)
    else:
        _check_block_code(code, candidates, out)
    if chosen:
        _check_bounds(dig(decision, "expectedBounds", "costUsd"), chosen, out)
    _report_status(decision, out)
    return {
        "form": form,
        "status": status,
        "code": code,
        "model": dig_text(selected, "model"),
        "task": dig_text(decision, "taskId"),
        "policy": dig_text(decision, "policyVersion"),
        "hash": dig_text(decision, "decisionHash"),
        "candidates": len(candidates),
        "accepted": sum(candidate["accepted"] for candidate in candidates),
        "models": [
            {
                "model": one["model"],
                "cost_usd": _cost(one),
                "latency_ms": dig(one, "latencyMs", "p50"),
                "rejections": _codes(one),
            }
            for one in candidates
        ],
    }


def _rejected_for(candidate: Json, *constraints: str) -> bool:
    return any(rejection["constraint"] in constraints for rejection in candidate["rejections"])


def _codes(candidate: Json) -> list[str]:
    return [rejection["code"] for rejection in candidate["rejections"]]


def _demands(decision: Json, chosen: Json | None) -> dict[str, bool]:
    selected, fallback = decision["selected"], decision["fallback"]
    unused = {"no fallback in use": dig(fallback, "used") is not True}
    if decision["status"] == "routed":
        return unused | {
            "no code": decision["code"] is None,
            "a selection via 'optimized'": dig(selected, "via") == "optimized",
            "an accepted candidate as its model": bool(chosen and chosen["accepted"]),
        }
    none_accepted = {"no accepted candidate": not any(candidate["accepted"] for candidate in decision["candidates"])}
    if decision["status"] == "blocked":
        nothing = {"no selected model": selected is None, "no expectedBounds": decision.get("expectedBounds") is None}
        return none_accepted | unused | nothing
    baseline = {"used": True, "qualityVerified": False, "mode": "baseline-unverified", "model": dig(selected, "model")}
    return none_accepted | {
        "a selection via 'fallback'": dig(selected, "via") == "fallback",
        "a compliant, affordable candidate as its model": bool(chosen and not _rejected_for(chosen, *HARD, "budget")),
        "that model as the unverified baseline": all(same_json(dig(fallback, key), baseline[key]) for key in baseline),
    }


def _check_block_code(code: str | None, candidates: list[Json], out: Findings) -> None:
    if not candidates and code in ("invalid-policy", "invalid-task"):
        return  # the router gave up before it looked at any model
    expected = _block_code(candidates)
    if code != expected:
        out.add(rules.BLOCK_CODE, f"the code is {quote(code)}, but the rejections give '{expected}'", ("code",))


def _block_code(candidates: list[Json]) -> str:
    compliant = [candidate for candidate in candidates if not _rejected_for(candidate, *HARD)]
    if not compliant:
        return "no-compliant-model"
    if all(_rejected_for(candidate, "budget") for candidate in compliant):
        return "budget-exhausted"
    if all("stale-evidence" in _codes(candidate) for candidate in compliant):
        return "stale-evidence"
    uncertain = any("excessive-uncertainty" in _codes(candidate) for candidate in compliant)
    if uncertain and not any("no-quality-evidence" in _codes(candidate) for candidate in candidates):
        return "excessive-uncertainty"
    return "insufficient-quality-evidence"


def _cost(candidate: Json) -> float | None:
    cost = candidate["expectedCost"]
    dollars: float | None = cost["boundUpperUsd"] if cost["measuredP50Usd"] is None else cost["measuredP50Usd"]
    return dollars


def _check_optimum(decision: Json, out: Findings) -> None:
    """The file does not say whether cost or latency was asked for, so either order will do."""
    by_cost, by_latency = [], []
    for candidate in (candidate for candidate in decision["candidates"] if candidate["accepted"]):
        cost, latency = (
            inf if value is None else value for value in (_cost(candidate), dig(candidate, "latencyMs", "p50"))
        )
        name = utf16_order(candidate["model"]), candidate["model"]
        by_cost.append((candidate["expectedCost"]["measuredP50Usd"] is None, cost, latency, *name))
        by_latency.append((latency, cost, *name))
    orders = [row[-1] for row in sorted(by_cost)], [row[-1] for row in sorted(by_latency)]
    ranked = [dig(decision["selected"], "model"), *(alternative["model"] for alternative in decision["alternatives"])]
    if ranked not in orders:
        found, cheapest = (listing(map(quote, models), 4) for models in (ranked, orders[0]))
        out.add(rules.OPTIMUM, f"it ranks {found}; by cost the accepted models are {cheapest or 'none'}", ("selected",))


def _check_bounds(bounds: Any, chosen: Json, out: Findings) -> None:
    for name, source in _BOUNDS.items():
        expected = chosen["expectedCost"][source]
        if not same_json(dig(bounds, name), expected):
            message = (
                f"costUsd.{name} is {quote(dig(bounds, name))}, but the chosen model's {source} is {quote(expected)}"
            )
            out.add(rules.BOUNDS, message, ("expectedBounds",))


def _report_status(decision: Json, out: Findings) -> None:
    why = quote(decision["code"])
    if decision["status"] == "blocked":
        out.add(rules.BLOCKED, f"the task has no model: {why}", ("status",))
    elif decision["status"] == "fallback":
        out.add(rules.FALLBACK, f"the task went to {quote(dig(decision, 'selected', 'model'))}: {why}", ("status",))
    if decision.get("synthetic") is True:
        out.add(rules.SYNTHETIC, "the decision is marked synthetic", ("synthetic",))


def check_route(route: Json, out: Findings) -> None:
    """Report a route that tells its caller something other than its decision, which must have its shape."""
    status, selected = route["decision"]["status"], dig(route, "decision", "selected", "model")
    if "route" in route and "model" not in route:  # under drift, the caller is told its route in this member
        told_model = dig(route, "route", "model")
        faithful = route["route"] is None if status == "blocked" else same_json(told_model, selected)
        if not faithful:
            message = (
                f"the decision is {status} with the model {quote(selected)}, but the route has {quote(told_model)}"
            )
            out.add(rules.ROUTE, message, ("route",))
        return
    if status == "blocked":
        faithful = route.get("model") is None and route.get("blocked") is True
    else:
        faithful = same_json(route.get("model"), selected) and route.get("blocked") is not True
        faithful = faithful and route.get("constrained") is (status == "routed")
    if not faithful:
        told = ", ".join(f"{key} {quote(route.get(key))}" for key in ("model", "blocked", "constrained"))
        out.add(
            rules.ROUTE,
            f"the decision is {status} with the model {quote(selected)}, but the route has {told}",
            ("model",),
        )
