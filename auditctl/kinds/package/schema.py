"""The facts of a Session package, as types."""

from typing import Annotated, Literal, NotRequired, TypedDict

from auditctl.kinds.projection.schema import AutoEvent, ProjectionFacts


class TurnTokens(TypedDict):
    """The tokens of one turn."""

    input: int
    output: int


class TurnFacts(TypedDict):
    """One turn of a session: a user's message and the work that followed it."""

    index: Annotated[int, "The turn's number, from 1."]
    branch_id: str | None
    turn_id: str | None
    started_at: int | None
    duration_ms: int | None
    longest_gap_ms: Annotated[int, "The longest time in which nothing was recorded."]
    tail_gap_ms: Annotated[int | None, "The silence just before the turn ended."]
    outcome: Annotated[
        str, "The recorded reason for its end, or open or unknown. Only submitted and plan are successes."
    ]
    progress_reason: str | None
    error_type: str | None
    replies: int
    cells: int
    tool_calls: dict[str, int]
    malformed_tool_calls: int
    tool_errors: dict[str, int]
    tokens: TurnTokens
    failure_code: str | None
    request_id: str | None
    auto_runs: Annotated[list[str], "The ids of the Auto Mode runs of this turn."]


class ModelSetting(TypedDict):
    """The model that the installation was set up to use."""

    provider: str | None
    model: str | None


class PackageCounts(TypedDict):
    """How many records of each sort a package holds."""

    members: Annotated[int, "The files in the package, its manifest included."]
    messages: int
    groups: int
    cells: int
    branches: int
    checkpoints: int
    artifacts: int
    versions: int
    turns: int
    failed_turns: Annotated[int, "The turns that neither succeeded nor were cancelled."]


class PackageFacts(TypedDict):
    """The facts of an intact package."""

    intact: Annotated[Literal[True], "The package breaks no rule."]
    flavour: Annotated[str, "Either export or share."]
    producer_version: Annotated[str | None, "The version of OpenAI4S that wrote it."]
    python_version: Annotated[str | None, "The version of Python that ran it."]
    platform: Annotated[dict[str, str | bool | None] | None, "What is recorded about the machine."]
    llm: Annotated[ModelSetting | None, "The model that the installation was set up to use."]
    root_frame_id: Annotated[str, "The id of the session."]
    project_id: Annotated[str, "The id of its project."]
    active_branch_id: Annotated[str, "The branch that was active at the export."]
    imported: Annotated[bool, "Whether the session was itself imported from a package."]
    counts: Annotated[PackageCounts, "How many records of each sort it holds."]
    turns: Annotated[list[TurnFacts], "Each turn, in order of time."]
    cell_errors: Annotated[dict[str, int], "How many notebook cells raised each type of exception."]
    kernel_states: Annotated[dict[str, int], "How many kernels ended in each state."]
    host_call_failures: Annotated[dict[str, int], "How often each method of the host failed."]
    auto_mode: Annotated[ProjectionFacts | None, "The facts of the Auto Mode history inside, if there is one."]
    timeline: NotRequired[Annotated[list[AutoEvent], "Every Auto Mode event. Present with `projection timeline`."]]


class DamagedPackageFacts(TypedDict):
    """The facts of a package that has an error."""

    intact: Annotated[Literal[False], "The package breaks a rule."]
    turns: NotRequired[Annotated[list[TurnFacts], "The turns, if the ledger can be read. Nothing vouches for them."]]


AnyFacts = PackageFacts | DamagedPackageFacts
