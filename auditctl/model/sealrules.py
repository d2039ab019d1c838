"""What can be found when evidence is held to a seal."""

from auditctl.model.rules import LOSSES, NEVER_BASELINED, Rules, name_causes

_rules = Rules("seal")
_COMPARE = "Get the file as it was sealed from a backup, and find out who could write to it."

NO_KEY = _rules.unproven(
    "no-key",
    "No seal key was given, so anyone could have made this seal.",
    "Get the public key from whoever sealed, by another route than the seal, and pass it with --seal-key.",
)
SIGNATURE = _rules.error(
    "signature",
    "None of the given keys signed this seal: it was changed, or someone else made it.",
    "Check that you have the key of whoever sealed. If you do, do not rely on the seal.",
)
STATEMENT = _rules.error(
    "statement",
    "The seal is signed, but what it says is not a sound statement of auditctl's.",
    "Ask for a seal that `auditctl seal` made.",
)
MISSING = _rules.error("missing", "A sealed file is not there, is a link now, or is excluded.", _COMPARE)
CHANGED = _rules.error("changed", "A file is not the one that was sealed.", _COMPARE)
GROWN = _rules.warning(
    "grown",
    "A file begins with what was sealed, and has more after it.",
    "The run was still going when it was sealed. The seal does not vouch for the rest, so seal it again.",
)
UNSEALED = _rules.attention(
    "unsealed",
    "A result rests on a file that the seal does not list.",
    "Find out when it was added. To cover it, make a new seal with `auditctl seal --seal OLD`.",
)
UNCOVERED = _rules.warning(
    "uncovered",
    "A file or link is not evidence and is not sealed, so it could be anything.",
    "Do not rely on it. If it does not belong with the evidence, remove it or leave it out with --exclude.",
)
PARTIAL = _rules.attention(
    "partial",
    "One file was held to a seal of several, so the others were not checked.",
    "Inspect the whole directory, or pass --allow seal/partial if this file is all that matters.",
)
OWN_KEY = _rules.unreadable(
    "own-key",
    "The key for the seal also signed this evidence, and a runtime cannot witness itself. No seal is made.",
    "Seal with a key that the runtime cannot read.",
)

# These rest on the seal as well as on the file, so the file's digest does not settle them.
NEVER_BASELINED.update(rule.code for rule in (GROWN, UNSEALED, UNCOVERED, PARTIAL))
LOSSES.add(MISSING.code)
name_causes(
    {
        MISSING: "a sealed file is gone",
        CHANGED: "a sealed file was changed",
        UNSEALED: "a file is not in the seal",
        GROWN: "a sealed file has grown",
        UNCOVERED: "another file is not sealed",
    }
)
