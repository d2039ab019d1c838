"""The members of a routing decision. Others are ignored, though its hash covers them."""

from __future__ import annotations

from auditctl.validators.shapes import BOOLEAN, NOT_EMPTY, NUMBER, OBJECT, STRING, Array, Nullable, OneOf, each, record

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
