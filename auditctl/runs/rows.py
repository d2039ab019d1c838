"""The rows in which a report gives runs and calls. Their types are also the schema and the manual of those members."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from auditctl.runs.model import Call, Recorded
from auditctl.text.masking import mask_url


class Request(TypedDict):
    """One HTTP request that a call sent, or a URL that it named. The URL's user, query and fragment are left out."""

    method: str | None
    url: str
    http_status: int | None


class CallMembers(TypedDict):
    """One call, with the decision about it and what came of it."""

    line: Annotated[int | None, "The line on which it was decided."]
    time: Annotated[str | None, "When it was decided, as that is written."]
    id: Annotated[str | None, "The runtime's id for it."]
    tool: Annotated[str | None, "The tool, the agent that was delegated to, or (response) for a delivered answer."]
    decision: Literal["allowed", "denied"]
    denied_by: Annotated[Literal["user", "policy"] | None, "Whether a person or a rule denied it."]
    approver: Annotated[str | None, "The person who approved this very call, if one did."]
    access: Annotated[Literal["read", "write", "unknown"] | None, "What it could change. Null if it was denied."]
    outcome: Literal["denied", "recorded", "unknown"]
    error: Annotated[bool, "Whether the tool reported an error."]
    requests: list[Request]
    programs: Annotated[list[str], "The programs in its shell command, in order."]
    reads: Annotated[list[str], "The files that it names as read."]
    writes: Annotated[list[str], "The files that it names as written."]
    arguments: NotRequired[Annotated[Any, "Its arguments, masked. Present with --show-arguments."]]


class Origin(TypedDict):
    """The run that a row is about, and the file that records it."""

    path: str
    verdict: Annotated[str, "The verdict of that file."]
    authenticity: str
    run_id: str | None
    agent: str | None
    project: str | None


class CallRow(Origin, CallMembers):
    """One call in the answer of `calls`."""

    approver_recorded: Annotated[bool, "Whether the file's format records approvers at all."]


class TokenParts(TypedDict):
    """The tokens that a run spent itself. A part that is not recorded is 0."""

    used: int
    uncertain: Annotated[int, "Tokens that were reserved for calls which reported no usage."]
    input: Annotated[int, "The input that was not cached."]
    output: int
    cache_read: int
    cache_write: int


class RunCounts(TypedDict):
    """How many calls a run made, how many of them wrote or were denied, and how many have an unknown outcome."""

    calls: int
    writes: int
    denied: int
    unknown: int


class RunRow(Origin):
    """One run in the answer of `runs`."""

    runtime: str
    parent: Annotated[str | None, "The id of the run that started this one."]
    started: Annotated[str | None, "The time of its first record."]
    ended: Annotated[str | None, "The time of its last record."]
    status: Annotated[str | None, "One of completed, stopped, unknown_effects and incomplete. Null if it is broken."]
    activity: Annotated[Literal["running", "stuck", "interrupted"] | None, "Null if the run has ended."]
    models: list[str]
    modes: Annotated[list[str], "Its permission modes, in order and once each."]
    branch: Annotated[str | None, "The Git branch that it worked on."]
    tokens: Annotated[TokenParts | None, "Null if no inspected file records them."]
    lower_bound: Annotated[bool, "Whether it may have spent more than `tokens`."]
    counts: RunCounts
    cost: NotRequired[Annotated[float | None, "Present with --prices. Null if a model has no price."]]
    match: NotRequired[Annotated[Literal["certain", "possible"], "Whether it is known to fit the filters."]]
    matching_calls: NotRequired[Annotated[list[str], "With --tool: whether such calls ran, were allowed or denied."]]


class RunTotals(TypedDict):
    """The sums over the runs in the answer of `runs`."""

    runs: int
    calls: int
    tokens: Annotated[int, "The tokens that they used."]
    uncertain: int
    unrecorded: Annotated[int, "How many of the runs record no usage."]
    tools: Annotated[dict[str, int], "How often each tool was run."]
    cost: NotRequired[Annotated[float | None, "With --prices, the cost of the runs that have one."]]
    unpriced: NotRequired[Annotated[int, "With --prices, how many runs have no cost."]]


class CallTotals(TypedDict):
    """The sums over the calls in the answer of `calls`."""

    calls: int
    runs: Annotated[int, "How many runs made them."]
    incomplete: Annotated[int, "How many runs have a record that is not whole, and might lack a matching call."]


class Group(TypedDict):
    """The runs or calls that share a key, in the answer of `--by`."""

    key: str | None
    runs: NotRequired[int]
    tokens: NotRequired[Annotated[int | None, "The tokens that these runs used themselves. Null by tool or host."]]
    uncertain: NotRequired[int | None]
    unrecorded: NotRequired[Annotated[int | None, "How many of the runs record no usage."]]
    calls: NotRequired[Annotated[int, "How many calls there were. For runs by tool or host, dispatches or requests."]]
    cost: NotRequired[Annotated[float | None, "With --prices, the cost of the runs that have one."]]
    unpriced: NotRequired[int]


# The members that the questions about runs add to a report.
ANSWERS = {"runs": list[RunRow], "calls": list[CallRow], "totals": RunTotals | CallTotals, "groups": list[Group]}


def origin(recorded: Recorded, project: str | None) -> Origin:
    """Return the members that say which run and file a row comes from."""
    run, result = recorded
    return {
        "path": result.path,
        "verdict": result.verdict.value,
        "authenticity": result.authenticity.value,
        "run_id": run.id,
        "agent": run.agent,
        "project": project,
    }


def call_members(call: Call, with_arguments: bool) -> CallMembers:
    """Return a call as a report gives it."""
    members: CallMembers = {
        "line": call.line,
        "time": call.time,
        "id": call.id,
        "tool": call.tool,
        "decision": "allowed" if call.is_allowed else "denied",
        "denied_by": call.denied_by,
        "approver": call.approver,
        "access": call.access,
        "outcome": call.outcome,
        "error": call.error,
        "requests": [
            {"method": request.method, "url": mask_url(request.url), "http_status": request.http_status}
            for request in call.requests
        ],
        "programs": call.programs,
        "reads": list(call.reads),
        "writes": list(call.writes),
    }
    if with_arguments:
        members["arguments"] = call.arguments
    return members


def count_calls(calls: Sequence[Call]) -> RunCounts:
    """Count a run's calls."""
    return {
        "calls": len(calls),
        "writes": sum(call.access == "write" for call in calls),
        "denied": sum(not call.is_allowed for call in calls),
        "unknown": sum(call.outcome == "unknown" for call in calls),
    }
