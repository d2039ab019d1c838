"""The facts of a journal, as types. This module is imported only for type checking and for `auditctl schema`."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from auditctl.runs.rows import CallMembers, GateFacts


class Usage(TypedDict):
    """Tokens, as the model's provider reported them."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Terminal(TypedDict):
    """What the run's Terminated record says."""

    reason: Annotated[str, "The name of the reason, such as Completed or MaxTokens."]
    detail: Annotated[str | None, "The recorded text of an error or a policy denial."]
    iterations: int
    usage: Usage
    duration_seconds: float


class RunLimits(TypedDict):
    """The limits with which the run was started."""

    max_total_tokens: int
    max_iterations: int
    timeout_seconds: float
    delegation_depth: int
    max_delegation_depth: int


class CallCounts(TypedDict):
    """How many effects and calls the run had."""

    effects: int
    unknown_effects: Annotated[int, "Effects whose result was not recorded."]
    untracked_approvals: Annotated[int, "Tool calls that were approved and have no recorded dispatch."]
    allowed_calls: int
    denied_calls: int
    unnamed_actions: Annotated[int, "Decisions that allowed something without saying what."]


class ToolCounts(TypedDict):
    """What became of the calls of one tool."""

    allowed: int
    denied: int
    dispatched: int
    unknown: Annotated[int, "Dispatches whose result was not recorded."]


class Tokens(TypedDict):
    """The tokens that a run and its descendants spent."""

    used: int
    uncertain: Annotated[int, "Tokens that were reserved for calls which reported no usage."]


class Share(Tokens):
    """The tokens that one run spent on one model, by the ledger of its root."""

    run_id: Annotated[str | None, "The run that the reservations name, if they name one."]
    model: str


class BudgetScope(TypedDict):
    """The state of one scope of a token budget. Scope 0 is the whole budget."""

    root_id: str | None
    scope: int
    limit: int
    usage: Usage
    reserved_tokens: int
    uncertain_tokens: int
    available_tokens: int
    exceeded: bool


class BudgetUpdate(BudgetScope):
    """A snapshot of the budget that the runtime itself recorded."""

    sequence: int
    recorded_at: str


class RunLink(TypedDict):
    """Another run in the same project."""

    agent_id: str
    run_id: str


class Parent(TypedDict):
    """The run that delegated to this one."""

    agent_id: str | None
    run_id: Annotated[str | None, "Null unless the link to the parent is sound."]
    call_id: str | None
    named_run_id: Annotated[str | None, "The run that the link names, whether or not the link is sound."]


class Child(RunLink):
    """A run to which this one delegated."""

    call_id: str
    target: Annotated[str, "The name of the child's agent."]
    recorded_outcome: Annotated[str | None, "How the child ended, according to this journal."]
    line: int
    linked: Annotated[bool, "Whether the link to the child is sound, and so may be followed."]


class ReviewedEvidence(TypedDict):
    """Something on which an operator's decision rests."""

    reference: str
    sha256: str


class Resolution(TypedDict):
    """An operator's signed decision about a run whose outcome was unknown."""

    outcome: str
    rationale: str
    evidence: list[ReviewedEvidence]
    operator_uid: int
    recorded_at: str


class InvocationFacts(TypedDict):
    """The request that started the run, and what its claim says."""

    id: str
    scope: str | None
    status: Annotated[str, "One of unavailable (no sound claim), in_progress, unresolved, recorded and reconciled."]
    resolution: Resolution | None
    snapshot_hash: Annotated[str | None, "What a review of this run must name. Null without a sound claim."]


class EffectSummary(TypedDict):
    """Something that the run did outside itself."""

    kind: str
    label: Annotated[str | None, "The tool, the method and URL, the path, the target or the model."]
    outcome: Annotated[str, "Either result_recorded or unknown."]
    http_status: int | None


class RepeatedEffect(EffectSummary):
    """A side effect, and how often the run had it."""

    times: int


class EffectFacts(EffectSummary):
    """One effect, with the sequence numbers of the records that start and finish it."""

    id: Annotated[str, "The runtime's id for it, such as that of a dispatch, a request or a publication."]
    line: Annotated[int, "The line of the record that starts it."]
    start_sequence: int
    finish_sequence: int | None


class Repeats(TypedDict):
    """The side effects that a retry would repeat."""

    total: int
    listed: Annotated[list[RepeatedEffect], "Up to 20 groups of like effects, those with an unknown outcome first."]


class CallFacts(CallMembers):
    """One call of a tool, or one delegation to another agent."""

    files: Annotated[list[str], "The files that it published, which `writes` has too."]


class Retry(TypedDict):
    """The calls that a retry would repeat, each counted once. A delivered response is a write."""

    writes: int
    reads: int
    unknown: Annotated[int, "Calls of unknown access, such as commands, children and whatever belongs to no call."]
    delegations: Annotated[int, "How many of those of unknown access started a child."]
    complete: Annotated[bool, "Whether every allowed call is listed, and has a recorded outcome."]
    first_writes: Annotated[list[str], "Up to three of the writes, in a few words each."]


class Permission(TypedDict):
    """One decision of the runtime's own policy."""

    sequence: int
    line: int
    decision: Annotated[str, "Either allowed or denied."]
    action_type: str | None
    tool_name: str | None
    target: str | None
    fingerprint: str | None
    contract: Any
    source_policy: Any
    reason: str | None
    grants: Annotated[dict[str, Any], "What the call was allowed to reach, such as files and the network."]


class RecordSummary(TypedDict):
    """One record of the journal."""

    line: int
    sequence: int
    timestamp: str
    iteration: int
    event: str
    summary: str


class JournalFacts(TypedDict):
    """The facts of a journal. If it is broken, they describe only the records before the break."""

    version: Annotated[int | None, "The version of the journal's format."]
    run_id: Annotated[str | None, "The run's id. A journal of version 1 has none."]
    agent_id: Annotated[str | None, "The agent's id, which is often new for each run."]
    key: Annotated[str | None, "The trusted key that verified the journal, in hex."]
    records: Annotated[int, "The number of sound records."]
    head: Annotated[str | None, "The SHA-256 of the last sound record's line."]
    tail_bytes: Annotated[int, "The size of an unfinished record at the end, as a crash leaves it."]
    signatures_checked: Annotated[int, "How many signatures were verified."]
    break_line: Annotated[int | None, "The line of the first error."]
    status: Annotated[str | None, "One of completed, stopped, unknown_effects and incomplete. Null after a break."]
    requires_reconciliation: Annotated[bool | None, "Whether someone must find out what happened before a retry."]
    side_effects: Annotated[str | None, "One of none, recorded and unknown. Null after a break."]
    invocation: Annotated[InvocationFacts | None, "The request that started the run."]
    agent_name: Annotated[str | None, "The agent's name, which stays the same from run to run."]
    claimed_key: Annotated[str | None, "The key that the journal itself names. It proves nothing."]
    first_record_at: Annotated[str | None, "The time of the first record, as it is written."]
    last_record_at: Annotated[str | None, "The time of the last sound record, as it is written."]
    terminal: Annotated[Terminal | None, "How the run ended, if it did."]
    limits: Annotated[RunLimits | None, "The limits with which the run was started."]
    source: Annotated[Any, "The agent's definition, as the runtime recorded it."]
    counts: Annotated[CallCounts, "How many effects and calls the run had."]
    tools: Annotated[dict[str, ToolCounts], "What became of the calls of each tool."]
    hosts: Annotated[dict[str, int], "How many requests went to each host."]
    methods: Annotated[dict[str, int], "How many requests had each method, in upper case."]
    tokens: Annotated[Tokens | None, "What the run and its descendants spent. Null if no usage is recorded."]
    models: Annotated[dict[str, Usage], "The usage of each model."]
    budget: Annotated[BudgetUpdate | None, "The last snapshot of the budget that the runtime recorded."]
    ledger: Annotated[list[BudgetScope] | None, "Each scope of the budget, as replayed from the records."]
    parent: Annotated[Parent | None, "The run that delegated to this one."]
    budget_root: Annotated[RunLink | None, "The run whose budget this one shares."]
    children: Annotated[list[Child], "The runs to which this one delegated, in order."]
    links: Annotated[list[str], "The file names of the journals that this one links to."]
    repeats: Annotated[Repeats, "The side effects that a retry would repeat."]
    retry: Annotated[Retry, "The calls that a retry would repeat."]
    spending: Annotated[list[Share] | None, "What each run spent, if this journal keeps the ledger."]
    calls: NotRequired[Annotated[list[CallFacts], "Every decided call. Present with `journal calls` and `tree`."]]
    undecided_calls: NotRequired[
        Annotated[list[CallFacts], "Beside `calls`: the answer's delivery, and whatever ran with no recorded decision."]
    ]
    gate: NotRequired[Annotated[GateFacts, "Present under a policy with a [journal] section."]]
    match: NotRequired[
        Annotated[Literal["certain", "possible"], "Whether it is known to fit the filters of `journal list`."]
    ]
    effects: NotRequired[Annotated[list[EffectFacts], "Every effect. Present with --details."]]
    permissions: NotRequired[Annotated[list[Permission], "Every allowed and denied call. Present with --details."]]
    timeline: NotRequired[Annotated[list[RecordSummary], "Every record. Present with `journal timeline`."]]
