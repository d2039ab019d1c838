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
MODEL = _policy.attention("model", "The run called a model that the policy does not allow, or records none.", DECIDE)
COMMAND = _policy.attention("command", "The run ran a shell command that the policy forbids.", DECIDE)
OPAQUE_COMMAND = _policy.attention(
    "opaque-command",
    "A command cannot be read, so nothing shows that it met the demands on commands, paths or hosts.",
    "Read it yourself, with `auditctl calls --show-arguments`. If it is acceptable, add a [[waiver]] with a reason.",
)
PATH = _policy.attention("path", "The run named a file that the policy forbids, or wrote one outside its list.", DECIDE)
MODE = _policy.attention("mode", "The run was in a permission mode that the policy does not allow.", DECIDE)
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
