"""The facts of model routing, as types."""

from typing import Annotated, Literal, TypedDict


class CandidateModel(TypedDict):
    """One model that the router considered."""

    model: str
    cost_usd: Annotated[float | None, "The measured median cost, or else its upper bound."]
    latency_ms: float | None
    rejections: Annotated[list[str], "The codes of the reasons for which it was rejected."]


class DecisionFacts(TypedDict):
    """The facts of a routing decision, or of the route that wraps one."""

    form: Annotated[Literal["decision", "route"], "Whether the file is a bare decision or a route."]
    status: Annotated[str, "One of routed, fallback and blocked."]
    code: Annotated[str | None, "Why the task was blocked, or fell back to the baseline."]
    model: Annotated[str | None, "The selected model."]
    task: Annotated[str | None, "The id of the task."]
    policy: Annotated[str | None, "The version of the routing policy."]
    hash: Annotated[str | None, "The hash that the decision records."]
    candidates: Annotated[int, "How many models were considered."]
    accepted: Annotated[int, "How many of them were accepted."]
    models: Annotated[list[CandidateModel], "Each model that was considered."]


class Canary(TypedDict):
    """The trial of a new routing policy."""

    candidate: str
    known_good: str
    state: Annotated[str, "One of canary, canary-complete, active and rolled-back."]


class ChainFacts(TypedDict):
    """The facts of a chain of routing receipts. All are computed from the receipts, not taken from its summary."""

    form: Annotated[Literal["chain"], "The file is a chain."]
    receipts: Annotated[int, "How many receipts it has."]
    kinds: Annotated[dict[str, int], "How many receipts there are of each sort."]
    head: Annotated[str | None, "The hash of the last receipt."]
    blocked_proposals: Annotated[int, "How many shadow decisions would have blocked their task."]
    canaries: Annotated[list[Canary], "Each trial of a policy."]


class MalformedRoutingFacts(TypedDict):
    """The facts of a decision, route or chain that does not have its shape."""

    form: Annotated[str | None, "One of decision, route and chain."]


RoutingFacts = DecisionFacts | ChainFacts | MalformedRoutingFacts
