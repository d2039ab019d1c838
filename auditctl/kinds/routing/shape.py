"""The members of a routing decision. Others are ignored, though its hash covers them."""

from __future__ import annotations

from auditctl.validators.shapes import BOOLEAN, NUMBER, OBJECT, STRING, TEXT, Array, Nullable, OneOf, each, record

HARD = ("availability", "capability", "privacy", "context")

_CANDIDATE = record(
    model=TEXT,
    modelVersion=Nullable(STRING),
    accepted=BOOLEAN,
    rejections=Array(record(code=TEXT, constraint=OneOf(*HARD, "quality", "uncertainty", "freshness", "budget"))),
    expectedCost=record(**each(Nullable(NUMBER), "measuredP50Usd boundUpperUsd"), basis=TEXT),
    latencyMs=Nullable(record(p50=Nullable(NUMBER))),
)
DECISION = record(
    status=OneOf("routed", "fallback", "blocked"),
    code=Nullable(TEXT),
    **each(Nullable(OBJECT), "selected fallback"),
    alternatives=Array(record(model=TEXT)),
    candidates=Array(_CANDIDATE),
)
