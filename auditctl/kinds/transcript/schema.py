"""The facts of a transcript, as types."""

from typing import Annotated, NotRequired, TypedDict

from auditctl.runs.rows import CallMembers, GateFacts, RunCounts, RunStory, TokenParts


class SubAgent(TypedDict):
    """A sub-agent that the run started, and whose records are in another file."""

    run_id: Annotated[str | None, "Null if the call that started it has no result."]
    agent: str | None
    line: int | None
    alias: NotRequired[Annotated[str, "The name by which its records are known, if the run does not have its id."]]


class ToolUse(TypedDict):
    """What became of the calls of one tool."""

    allowed: int
    denied_by_user: int
    denied_by_policy: int


class Touched(TypedDict):
    """What the run's allowed calls named, each with the number of calls that did."""

    programs: dict[str, int]
    written: Annotated[dict[str, int], "The files. One inside the working directory reads ./NAME."]
    hosts: dict[str, int]
    unreadable_commands: int


class TranscriptRun(TypedDict):
    """One run, as this file alone records it."""

    runtime: NotRequired[Annotated[str, "Reports of 0.3.0 give it only for the whole file."]]
    run_id: str | None
    parent: str | None
    aliases: NotRequired[Annotated[list[str], "The names by which a parent may know it."]]
    agent: Annotated[str | None, "The type of a sub-agent, or the name in an agent's span."]
    project: Annotated[str | None, "The working directory, or the name of the traced service."]
    branch: str | None
    started: str | None
    ended: str | None
    status: Annotated[str | None, "One of completed, stopped, unknown_effects and incomplete."]
    models: list[str]
    modes: Annotated[list[str], "Its permission modes, in order and once each."]
    tokens: Annotated[TokenParts | None, "Null if no usage is recorded."]
    counts: RunCounts
    tools: dict[str, ToolUse]
    children: list[SubAgent]
    touched: NotRequired[Annotated[Touched, "Left out where `runs` and `status` have no need of it."]]
    story: NotRequired[Annotated[RunStory, "Of this file alone. Left out by the commands about runs."]]


class TranscriptFacts(TypedDict):
    """The facts of a transcript. They are what the file says, and nothing vouches for them but a seal."""

    runtime: Annotated[str | None, "That of its first run, such as claude-code or otlp."]
    producer_version: str | None
    runs: list[TranscriptRun]
    asked_for: NotRequired[Annotated[bool, "Whether the command, a flag, the policy or a seal asked for transcripts."]]
    calls: NotRequired[Annotated[list[CallMembers], "Every call. Present with --details."]]
    gate: NotRequired[Annotated[GateFacts, "Present under a policy with a [transcript] section."]]
    match: NotRequired[Annotated[str, "Whether it is known to fit the filters of `runs`."]]
