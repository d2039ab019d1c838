"""What can be found in a transcript."""

from auditctl.model.rules import Rules, name_causes

_rules = Rules("transcript")
_REPLACE = "Replace the secret, because everyone who has the file has it too. Then keep it out of the agent's reach."

RECORD = _rules.attention(
    "record",
    "A line is not a JSON object, or a call lacks its name, so a call may be missing. The rest was read.",
    "Look at the line. If another program wrote into the file, keep its output apart, as by leaving out 2>&1.",
)
FRAGMENT = _rules.attention(
    "fragment",
    "The last line is cut off, so a call may be missing.",
    "If the agent is still at work, inspect the file again when it has finished. Otherwise get a whole copy.",
)
NO_END = _rules.attention(
    "no-end",
    "The stream has no final result: the agent was killed, or is still going.",
    "See how the job ended, and check what the last calls did before you run it again.",
)
UNKNOWN_EFFECT = _rules.warning(
    "unknown-effect",
    "A call that could change something has no recorded result.",
    "Check whether it took effect. It was interrupted, left running, or is still going.",
)
STOPPED = _rules.warning(
    "stopped",
    "The last turn ended in an error, a limit or an interrupt.",
    "Check whether the work was finished.",
)
SECRET = _rules.warning("secret", "A line holds a private key or a vendor's token. It is never printed.", _REPLACE)
DENIED = _rules.note("denied", "A person or a rule denied calls of a tool.", "`auditctl calls --denied` lists them.")
POLICY_SECRET = Rules("policy").attention(
    "secret", "The transcript holds a secret, and the policy forbids that.", _REPLACE
)

name_causes(
    {
        RECORD: "a line cannot be read",
        FRAGMENT: "the last line is cut off",
        NO_END: "the run has no end",
        UNKNOWN_EFFECT: "a call of {} has no result",
        STOPPED: "the last turn ended in {}",
        SECRET: "it holds {}",
        POLICY_SECRET: "{} is not allowed in it",
    }
)
