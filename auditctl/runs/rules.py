"""The ways in which a run can fail to meet a policy."""

from auditctl.model.report import Origin, Result
from auditctl.model.rules import Rules, name_causes
from auditctl.model.stories import Story


def _allow(keys: str) -> str:
    return (
        f"If this should be allowed from now on, `auditctl policy update` adds it to {keys}. "
        "To accept this one run, use `auditctl waive`."
    )


def decide(key: str) -> str:
    """Return the advice for a demand that no command lifts."""
    return (
        f"To accept this one run, use `auditctl waive`. To accept all such runs, change {key} in the policy yourself."
    )


def advice_on_risk(name: str) -> str:
    """Return the advice for a risk above the limit."""
    return (
        f"`auditctl explain risk/{name}` says why this matters and how to recover. "
        "If it was meant, accept this one run with `auditctl waive`."
    )


# Among the demands, the limit that `risks` and `status` take if none is given. No policy can have this key.
DEFAULT_MAX_RISK = "default max_risk"
NO_TABLE = "If this agent should be at work here, `auditctl policy update` adds a table for it."

_policy = Rules("policy")
STATUS = _policy.attention("status", "The run's status is not one that the policy allows.", decide("status"))
TOOL = _policy.attention("tool", "The run was allowed, or ran, a tool that the policy forbids.", _allow("allow_tools"))
HOST = _policy.attention(
    "host", "The run sent a request to a host that the policy does not allow.", _allow("allow_hosts")
)
METHOD = _policy.attention(
    "method", "The run sent a request with a method that the policy does not allow.", _allow("allow_methods")
)
APPROVAL = _policy.attention("approval", "A call that needs a person's approval had none.", decide("require_approval"))
TOKENS = _policy.attention(
    "tokens",
    "The run's tokens are over the policy's limit, or unknown.",
    "To accept this one run, use `auditctl waive`. `auditctl policy update` raises max_total_tokens.",
)
DENIED = _policy.attention(
    "denied", "The run has more denied calls than the policy allows.", decide("max_denied_calls")
)
MODEL = _policy.attention(
    "model", "The run called a model that the policy does not allow, or records none.", _allow("allow_models")
)
COMMAND = _policy.attention("command", "The run ran a shell command that the policy forbids.", _allow("allow_commands"))
OPAQUE_COMMAND = _policy.attention(
    "opaque-command",
    "A command cannot be read, so nothing shows that it met the demands on commands, paths, hosts or effects.",
    "Read it yourself, with `auditctl calls --show-arguments`. If it is acceptable, use `auditctl waive`.",
)
PATH = _policy.attention(
    "path", "The run named a file that the policy forbids, or wrote one outside its list.", _allow("allow_writes")
)
EFFECT = _policy.attention("effect", "A call had an effect that the policy does not allow.", _allow("allow_effects"))
RISK = _policy.attention(
    "risk",
    "A call has a risk above the limit. The subject is the name of the risk.",
    "`auditctl risks` lists them, and `auditctl explain risk` says how to recover. If it was meant, use "
    "`auditctl waive`.",
)
TESTS = _policy.attention(
    "tests",
    "The run changed the project, and the record does not show that tests passed afterwards.",
    "Run the tests yourself, and then use `auditctl waive`. `auditctl show` says what the run changed and tested.",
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
        EFFECT: "the effect {} is not allowed",
        RISK: "the risk {} is above the limit",
        TESTS: "the tests are not shown to have passed",
        MODE: "the mode {} is not allowed",
        UNRECORDED: "the record lacks its {}",
        CHILDREN: "the child {} was not inspected",
    }
)


def new_agent_story(result: Result, agent: str | None) -> list[Story]:
    """Return the one story of all that a run may not do because the policy has no table for its agent."""
    findings = [finding for finding in result.findings if finding.origin is Origin.NEW_AGENT and finding.is_cause]
    return [Story(findings[0], findings[1:], f"the policy has no table for the agent {agent}")] if findings else []
