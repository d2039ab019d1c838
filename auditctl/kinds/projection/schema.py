"""The facts of an Auto Mode history, as types."""

from typing import Annotated, Any, NotRequired, TypedDict


class AutoRun(TypedDict):
    """One Auto Mode run."""

    run_id: str
    turn_id: str
    mode: str
    trust_state: str
    status: Annotated[str, "Its status in the portable form, in which nothing is live or verified."]
    claim: Annotated[str, "The status that it had before it was exported."]
    ended: bool
    phase: Annotated[str | None, "The phase that it is in, if it has not ended."]
    ended_in: Annotated[str | None, "The phase in which it ended."]
    reason: str | None
    last_verdict: Annotated[str | None, "The verdict of its last completed review."]
    last_event_at: int | None
    reviews: int
    findings: int
    repairs: int
    assessments: int


class OpenFinding(TypedDict):
    """A material finding of a review that was not resolved."""

    finding_id: str
    run_id: str
    severity: str
    status: str
    category: str
    claim: NotRequired[Annotated[str, "The reviewer's own words. Present with --show-text."]]


class UnsettledRepair(TypedDict):
    """A repair that never finished, or whose outcome is unknown."""

    repair_run_id: str
    run_id: str
    outcome: str
    action_groups: Annotated[int, "How many action groups it had begun."]


class AutoEvent(TypedDict):
    """One event of an Auto Mode run."""

    run_id: str
    event_cursor: int
    type: str
    created_at: Any
    phase: Annotated[str | None, "The run's phase after the event. Null once it has ended."]
    subject: Annotated[str | None, "The review, assessment or repair that the event belongs to."]
    outcome: str | None
    summary: str


class ProjectionFacts(TypedDict):
    """The facts of a sound Auto Mode history."""

    trust_state: Annotated[str, "Either local or quarantined_import."]
    reduced: Annotated[bool, "Whether the file is already in the portable form."]
    reduced_sha256: Annotated[str, "The digest of the portable form."]
    references_closed: Annotated[bool, "Whether its references were checked against a package around it."]
    counts: Annotated[dict[str, int], "How many records each of its lists has."]
    severities: Annotated[dict[str, int], "How many findings have each severity."]
    open_material_findings: Annotated[int, "How many findings of severity major or worse are unresolved."]
    repair_outcomes: Annotated[dict[str, int], "How many repairs had each outcome."]
    permission_outcomes: Annotated[dict[str, int], "How many permission assessments had each outcome."]
    runs: Annotated[list[AutoRun], "Each run."]
    open_findings: Annotated[list[OpenFinding], "Each unresolved material finding."]
    unsettled_repairs: Annotated[list[UnsettledRepair], "Each repair whose effect is not known."]
    timeline: NotRequired[Annotated[list[AutoEvent], "Every event. Present with `projection timeline`."]]
