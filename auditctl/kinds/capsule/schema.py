"""The facts of a capsule, as types."""

from typing import Annotated, NotRequired, TypedDict

from auditctl.kinds.shared.engine.signature import EngineSignature


class CapsuleSource(TypedDict):
    """The session from which a capsule was exported."""

    session_id: str | None
    model: str | None
    runtime: str | None


class CapsuleCounts(TypedDict):
    """How many items of each sort a capsule holds."""

    assumptions: int | None
    open_invalidations: int | None
    open_tasks: int | None
    blockers: int | None
    omissions: int | None
    mandatory_controls: int | None


class Uncertainty(TypedDict):
    """An assumption that is uncertain, or that has little or no confidence."""

    kind: str
    node_id: str
    statement: str | None


class Conflict(TypedDict):
    """An open invalidation, or a change in the project since the capsule was exported."""

    kind: str
    node_id: str
    source: NotRequired[str | None]
    target: NotRequired[str | None]
    source_digest: NotRequired[str | None]
    target_digest: NotRequired[str | None]


class Challenge(TypedDict):
    """What a sound capsule leaves unresolved."""

    passed: bool
    migration_score: Annotated[float, "1 if nothing is unresolved, and less for each item that is, down to 0."]
    environment_missing: bool
    uncertainties: list[Uncertainty]
    conflicts: list[Conflict]
    verifier_gaps: list[str]
    max_autonomy_until_resolved: int | None
    control_drift: Annotated[list[Conflict] | None, "The changes since this capsule. Null without --against."]


class Handover(TypedDict):
    """What a capsule tells the agent that resumes from it."""

    objective: str
    next_safe_action: str
    accepted_decisions: list[str]
    constraints: list[str]
    omissions: Annotated[list[str], "What the packet says that it leaves out."]


class CapsuleFacts(TypedDict):
    """The facts of a capsule. What cannot be read from a damaged one is null."""

    schema_version: Annotated[str | None, "The version of the capsule's format."]
    capsule_id: Annotated[str | None, "The capsule's own id."]
    created_at: Annotated[str | None, "When it was exported, as it is written."]
    tenant_id: Annotated[str | None, "The tenant that it belongs to."]
    project_id: Annotated[str | None, "The project that it belongs to."]
    content_digest: Annotated[str | None, "The digest that it records for its content."]
    source: Annotated[CapsuleSource | None, "The session from which it was exported."]
    target_adapter: Annotated[str | None, "The adapter that it was made for."]
    event_watermark: Annotated[str | None, "The project's last event at the time of the export."]
    event_seq: Annotated[int | None, "The sequence number of that event."]
    control_basis_digest: Annotated[str | None, "The digest of the project's control state at that time."]
    autonomy_level: Annotated[int | None, "The level of autonomy that the project grants, from 0 to 3."]
    signature: Annotated[EngineSignature | None, "How it is signed."]
    packet_signed: Annotated[bool | None, "Whether its resume packet has a signature of its own."]
    counts: Annotated[CapsuleCounts, "How many items of each sort it holds."]
    challenge: Annotated[Challenge | None, "What it leaves unresolved. Null if it has an error."]

    handover: NotRequired[Annotated[Handover, "Present with --show-text, unless it has an error."]]
