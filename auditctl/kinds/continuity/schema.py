"""The facts of a continuity receipt, as types."""

from typing import Annotated, Literal, TypedDict

from auditctl.kinds.shared.engine.schema import EngineSignature


class ContinuityCounts(TypedDict):
    """How many open items of each sort the project had."""

    invalidations: int | None
    conflicts: int | None
    proofs: Annotated[int | None, "The proofs that did not verify, and still stand."]


class UnmetCondition(TypedDict):
    """A condition that keeps the project from going on."""

    predicate: str
    code: Annotated[str, "The code of its finding."]
    behind: Annotated[list[str], "The ids or names that keep it from being met."]


class ContinuityFacts(TypedDict):
    """The facts of a continuity receipt. What cannot be read from a damaged one is null."""

    schema_version: Annotated[str | None, "The version of the receipt's format."]
    form: Annotated[Literal["receipt", "check"], "Whether the receipt is bare, or in the output of a check."]
    receipt_id: Annotated[str | None, "The receipt's own id."]
    generated_at: Annotated[str | None, "When it was made, as it is written."]
    tenant_id: Annotated[str | None, "The tenant that it belongs to."]
    project_id: Annotated[str | None, "The project that it belongs to."]
    receipt_digest: Annotated[str | None, "The digest that it records for its content."]
    signature: Annotated[EngineSignature | None, "How it is signed."]
    decision: Annotated[str | None, "One of success, neutral, failure, action_required and cancelled."]
    tracked_ref: Annotated[str | None, "The ref that the project tracks."]
    commit: Annotated[str | None, "The last push to that ref which the engine was told of."]
    events: Annotated[int | None, "How many events the project had."]
    blockers: Annotated[list[str] | None, "The conditions that are not met, in the file's order."]
    unmet: Annotated[list[UnmetCondition] | None, "The same, in the order in which they decide. Null after an error."]
    passed: Annotated[list[str] | None, "The verifier of each trusted pass."]
    verifier_gaps: Annotated[list[str] | None, "The required verifiers that have no current pass."]
    counts: Annotated[ContinuityCounts, "How many open items of each sort the project had."]
