"""The rows in which a report gives runs and calls. Their types are also the schema and the manual of those members."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from auditctl.effects.model import Does
from auditctl.runs.model import Call, Recorded, TestResult
from auditctl.text.masking import mask_url


class Request(TypedDict):
    """One HTTP request that a call sent, or a URL that it named. The URL's user, query and fragment are left out."""

    method: str | None
    url: str
    http_status: int | None


Match = Literal["certain", "possible"]


class EffectRow(TypedDict):
    """One thing that a call did, or asked to do if it was denied."""

    does: Annotated[str, "Such as read, write, delete, fetch, send, commit, push, install, test or run."]
    target: Annotated[str | None, "The path, host, branch, package or program, if the record shows it."]
    place: Annotated[str | None, "For a file or a repository: project, scratch, home, outside or unknown."]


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
    reads: Annotated[list[str], "The targets of its reads."]
    writes: Annotated[list[str], "The targets of its writes and deletes."]
    effects: list[EffectRow]
    took_effect: Annotated[bool, "False if it was denied, or is a tool for files that reported an error."]
    risk: Annotated[str | None, "The severity of its gravest risk: high, medium or low."]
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
    branch: Annotated[str | None, "The Git branch that the record gives it."]
    match: NotRequired[Annotated[Match, "Under a filter, whether it is known to fit or cannot be ruled out."]]


class RiskRow(TypedDict):
    """One risk in the answer of `risks`, with the call that has it."""

    risk: Annotated[str, "Its name. `auditctl explain risk/NAME` says why it matters."]
    severity: Literal["high", "medium", "low"]
    message: Annotated[str, "What was done."]
    path: str
    run_id: str | None
    project: str | None
    line: Annotated[int | None, "Null for a risk of the whole run."]
    time: str | None
    id: str | None
    tool: str | None
    waived: Annotated[bool, "Whether a waiver or the baseline covers it."]
    match: NotRequired[Match]
    arguments: NotRequired[Annotated[Any, "The call's arguments, masked. Present with --show-arguments."]]


class RiskCounts(TypedDict):
    """How many risks there are of each severity."""

    high: int
    medium: int
    low: int


class Unseen(TypedDict):
    """What the records do not show, so that a risk there would be missed."""

    unreadable: Annotated[int, "How many commands could not be read."]
    unrecorded: Annotated[int, "How many calls have no recorded arguments."]
    open_ended: Annotated[int, "How many calls ran a program or a tool that may do anything."]
    sub_agents: Annotated[int, "How many sub-agents were started whose records were not read."]


class StoryLine(TypedDict):
    """A risk or a denied call in a story."""

    label: Annotated[str, "The severity of the risk, or who denied the call."]
    words: str
    line: int | None


class RunStory(TypedDict):
    """What a run did, with its descendants."""

    changed: Annotated[list[str], "The project's files that were written and not deleted afterwards."]
    deleted: Annotated[list[str], "The project's files that were deleted and not written afterwards."]
    commits: Annotated[int, "How many calls committed."]
    pushes: Annotated[int, "How many calls pushed."]
    hosts: list[str]
    installed: list[str]
    tests: Annotated[TestResult | None, "Null if no tests were run, and stale if the project changed after the last."]
    risks: RiskCounts
    calls: int
    sub_agents: int
    edits: Annotated[dict[str, int], "How many calls wrote each changed file."]
    elsewhere: Annotated[list[str], "The files that were changed outside the project and the temporary folders."]
    unplaced: Annotated[int, "How many calls changed a file that the record does not show."]
    test_runs: Annotated[dict[str, int], "How many calls ran tests, by their result."]
    test_programs: list[str]
    pushed: Annotated[list[str], "The branches."]
    pull_requests: list[int]
    sent_to: Annotated[list[str], "The hosts to which something was sent."]
    sent_with: Annotated[list[str], "The programs or tools that sent something to a host which the call does not name."]
    gravest: Annotated[list[StoryLine], "The first of its risks, highest first."]
    denials: Annotated[list[StoryLine], "The first of its denied calls."]
    denied: int
    unseen: Unseen
    programs: Annotated[list[str], "The programs and tools that may do anything, the most used first."]


class RunShare(TypedDict):
    """What one file adds to the sums of a run that has sub-agents or other files."""

    key: str
    part: Annotated[str, "Copies of one part of the run have the same."]
    tokens: int
    denied: int
    tests: TestResult | None
    has_changed: bool
    tested_at: str | None
    changed_at: str | None
    span_tokens: NotRequired[dict[str, int]]
    span_parents: NotRequired[dict[str, str]]


class GateFacts(TypedDict):
    """What the checks across files, and so `merge`, need from the gate of one file."""

    matched: Annotated[dict[str, list[str]], "The entries of each deny list that matched."]
    runs: list[RunShare]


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
    branch: Annotated[str | None, "The last Git branch that it worked on."]
    branches: Annotated[list[str], "Every branch that its records name, in order."]
    pull_requests: Annotated[list[int], "The numbers of those that it opened or was linked to."]
    tokens: Annotated[TokenParts | None, "Null if no inspected file records them."]
    lower_bound: Annotated[bool, "Whether it may have spent more than `tokens`."]
    counts: RunCounts
    cost: NotRequired[Annotated[float | None, "Present with --prices. Null if a model has no price."]]
    match: NotRequired[Annotated[Match, "Whether it is known to fit the filters."]]
    matching_calls: NotRequired[Annotated[list[str], "With --tool, --does or --file: what became of such calls."]]
    story: NotRequired[Annotated[RunStory, "In the answer of `show`, for a run that has no parent among these."]]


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
    unseen: Unseen
    risks: NotRequired[Annotated[RiskCounts, "In the answer of `risks`."]]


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


class DrawnRun(TypedDict):
    """What an HTML page shows of a run beyond the report."""

    key: str
    run_id: str | None
    paths: list[str]  # of its files, the best first
    verdict: str
    parent: str | None  # the key of a run that was inspected too
    agent: str | None
    days: list[str | None]  # its first and its last
    tokens: dict[str, int] | None  # by day
    terms: list[str]
    doings: list[str]  # the terms of all its calls
    story: RunStory | None
    calls: list[CallMembers] | None


# The answers that only a page has: such runs, and the terms of each listed call or risk.
DRAWN_RUNS, DRAWN_TERMS = "drawn_runs", "drawn_terms"
MOST_CALLS_DRAWN = 50_000
# The members that the questions about runs add to a report.
ANSWERS = {
    "runs": list[RunRow],
    "calls": list[CallRow],
    "risks": list[RiskRow],
    "totals": RunTotals | CallTotals,
    "groups": list[Group],
}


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
        "programs": call.action.programs,
        "reads": call.action.targets(Does.READ),
        "writes": call.written,
        "effects": [
            {"does": does.value, "target": target, "place": place and place.value}
            for does, target, place in call.action.effects
        ],
        "took_effect": call.took_effect,
        "risk": _gravest(call),
    }
    if with_arguments:
        members["arguments"] = call.arguments
    return members


def _gravest(call: Call) -> str | None:
    if not (call.action.risks and call.took_effect):
        return None
    return max(call.action.risks, key=lambda risk: risk.severity.rank).severity.value


def count_calls(calls: Sequence[Call]) -> RunCounts:
    """Count a run's calls."""
    return {
        "calls": len(calls),
        "writes": sum(call.access == "write" for call in calls),
        "denied": sum(not call.is_allowed for call in calls),
        "unknown": sum(call.outcome == "unknown" for call in calls),
    }
