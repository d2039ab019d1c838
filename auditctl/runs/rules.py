"""The ways in which a run can fail to meet a policy."""

from auditctl.model.rules import DECIDE, Rules, name_causes

_policy = Rules("policy")
STATUS = _policy.attention("status", "The run's status is not one that the policy allows.", DECIDE)
TOOL = _policy.attention("tool", "The run was allowed, or ran, a tool that the policy forbids.", DECIDE)
HOST = _policy.attention("host", "The run sent a request to a host that the policy does not allow.", DECIDE)
METHOD = _policy.attention("method", "The run sent a request with a method that the policy does not allow.", DECIDE)
APPROVAL = _policy.attention("approval", "A call that needs a person's approval had none.", DECIDE)
TOKENS = _policy.attention("tokens", "The run's tokens are over the policy's limit, or unknown.", DECIDE)
DENIED = _policy.attention("denied", "The run has more denied calls than the policy allows.", DECIDE)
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
        CHILDREN: "the child {} was not inspected",
    }
)
