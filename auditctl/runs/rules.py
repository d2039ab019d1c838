"""The ways in which a run can fail to meet a policy."""

import re

from auditctl.model.report import Result
from auditctl.model.rules import Rules, name_causes
from auditctl.model.stories import Story


def _allow(keys: str) -> str:
    return (
        f"If this should be allowed from now on, `auditctl policy update` adds it to {keys}. "
        "To accept this one run, use `auditctl waive`."
    )


def _decide(key: str) -> str:
    return (
        f"To accept this one run, use `auditctl waive`. To accept all such runs, change {key} in the policy yourself."
    )


NO_TABLE = "If this agent should be at work here, `auditctl policy update` adds a table for it."

_policy = Rules("policy")
STATUS = _policy.attention("status", "The run's status is not one that the policy allows.", _decide("status"))
TOOL = _policy.attention("tool", "The run was allowed, or ran, a tool that the policy forbids.", _allow("allow_tools"))
HOST = _policy.attention(
    "host", "The run sent a request to a host that the policy does not allow.", _allow("allow_hosts")
)
METHOD = _policy.attention(
    "method", "The run sent a request with a method that the policy does not allow.", _allow("allow_methods")
)
APPROVAL = _policy.attention("approval", "A call that needs a person's approval had none.", _decide("require_approval"))
TOKENS = _policy.attention(
    "tokens",
    "The run's tokens are over the policy's limit, or unknown.",
    "To accept this one run, use `auditctl waive`. `auditctl policy update` raises max_total_tokens.",
)
DENIED = _policy.attention(
    "denied", "The run has more denied calls than the policy allows.", _decide("max_denied_calls")
)
MODEL = _policy.attention(
    "model", "The run called a model that the policy does not allow, or records none.", _allow("allow_models")
)
COMMAND = _policy.attention("command", "The run ran a shell command that the policy forbids.", _allow("allow_commands"))
OPAQUE_COMMAND = _policy.attention(
    "opaque-command",
    "A command cannot be read, so nothing shows that it met the demands on commands, paths or hosts.",
    "Read it yourself, with `auditctl calls --show-arguments`. If it is acceptable, use `auditctl waive`.",
)
PATH = _policy.attention(
    "path", "The run named a file that the policy forbids, or wrote one outside its list.", _allow("allow_writes")
)
MODE = _policy.attention(
    "mode", "The run was in a permission mode that the policy does not allow.", _allow("allow_modes")
)
UNRECORDED = _policy.attention(
    "unrecorded",
    "The record lacks what a demand is about, such as a call's arguments or the run's mode.",
    "Have the runtime record it, for example by turning on the capture of tool arguments, or drop the demand.",
)
CHILDREN = _policy.attention(
    "children",
    "The run started a child whose record was not inspected, so the policy may have been broken there.",
    "Name the folder that holds the whole family, so that the child is inspected too.",
)

name_causes(
    {
        STATUS: "the status {} is not allowed",
        TOOL: "the tool {} is not allowed",
        HOST: "the host {} is not allowed",
        METHOD: "the method {} is not allowed",
        APPROVAL: "{} had no approver",
        TOKENS: "the tokens are over the limit or unknown",
        DENIED: "too many calls were denied",
        MODEL: "the model {} is not allowed",
        COMMAND: "the command {} is not allowed",
        OPAQUE_COMMAND: "a command cannot be read",
        PATH: "the path {} is not allowed",
        MODE: "the mode {} is not allowed",
        UNRECORDED: "the record lacks its {}",
        CHILDREN: "the child {} was not inspected",
    }
)


def advice_on(message: str) -> str:
    """Return the advice for a breach of the deny list that a message names, if it does. No command lifts one."""
    key = re.search(r" in (deny_[a-z]+)\Z", message)
    return _decide(key[1]) if key else ""


def new_agent_story(result: Result, agent: str | None) -> list[Story]:
    """Return the one story of all that a run may not do because the policy has no table for its agent."""
    findings = [finding for finding in result.findings if finding.advice == NO_TABLE and finding.is_cause]
    return [Story(findings[0], findings[1:], f"the policy has no table for the agent {agent}")] if findings else []
