"""How rules are declared, and the rules that belong to no kind of evidence."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from auditctl.model.report import Level


class Rule(NamedTuple):
    """The definition of one finding code. `explain`, the manual and SARIF's help are all made from these."""

    code: str
    level: Level
    summary: str
    advice: str

    @property
    def waivable(self) -> bool:
        """Whether `--allow` or a waiver may lift findings of this rule."""
        return is_waivable(self.code, self.level)


def is_waivable(code: str, level: Level) -> bool:
    """Whether findings of this code and level may be waived."""
    return level in (Level.ATTENTION, Level.WARNING) or code == "trust/unsigned"


DECLARED: dict[str, Rule] = {}  # by code; a kind's rules are added when the kind is imported
_PHRASES: dict[tuple[str, str | None], str] = {}
# The codes of findings which show that evidence is gone. Reports for people put these first.
LOSSES: set[str] = set()
# The codes of findings that a baseline never lifts, because the digest of the evidence does not settle them.
NEVER_BASELINED = {"trust/unsigned"}


def name_causes(phrases: Mapping[Rule | tuple[Rule, str], str]) -> None:
    """Give rules the few words by which a list of causes names them.

    `{}` stands for a finding's subject. A rule can be paired with one subject that has words of its own.
    """
    for key, phrase in phrases.items():
        _PHRASES[(key.code, None) if isinstance(key, Rule) else (key[0].code, key[1])] = phrase


def cause_words(rule: Rule, subject: str | None) -> str:
    """Name a cause in words. A rule without a phrase of its own is named by the start of its summary."""
    if subject is not None and (rule.code, subject) in _PHRASES:
        return _PHRASES[rule.code, subject]
    phrase = _PHRASES.get((rule.code, None))
    if phrase and "{}" in phrase and subject is not None:
        return phrase.replace("{}", subject)
    if phrase is None or "{}" in phrase:
        phrase = re.split(r"\. |: |, so ", rule.summary)[0].removesuffix(".")
        is_name = phrase[:2].isupper() and phrase[1:2] != " "
        phrase = phrase if is_name else phrase[:1].lower() + phrase[1:]
    return phrase if subject is None else f"{phrase} ({subject})"


class Rules:
    """Declares the rules whose codes share a prefix."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def _declare(self, level: Level, name: str, summary: str, advice: str) -> Rule:
        rule = DECLARED[f"{self._prefix}/{name}"] = Rule(f"{self._prefix}/{name}", level, summary, advice)
        return rule

    def error(self, name: str, summary: str, advice: str) -> Rule:
        """Declare a rule whose findings make the evidence invalid."""
        return self._declare(Level.ERROR, name, summary, advice)

    def unreadable(self, name: str, summary: str, advice: str) -> Rule:
        """Declare a rule whose findings mean that the evidence was not inspected."""
        return self._declare(Level.UNREADABLE, name, summary, advice)

    def unproven(self, name: str, summary: str, advice: str) -> Rule:
        """Declare a rule whose findings mean that the evidence was not authenticated."""
        return self._declare(Level.UNPROVEN, name, summary, advice)

    def attention(self, name: str, summary: str, advice: str) -> Rule:
        """Declare a rule whose findings need a person's decision."""
        return self._declare(Level.ATTENTION, name, summary, advice)

    def warning(self, name: str, summary: str, advice: str) -> Rule:
        """Declare a rule whose findings change the verdict only under `--strict`."""
        return self._declare(Level.WARNING, name, summary, advice)

    def note(self, name: str, summary: str, advice: str) -> Rule:
        """Declare a rule whose findings never change the verdict."""
        return self._declare(Level.NOTE, name, summary, advice)

    def encoding(self) -> Rule:
        """Declare the warning for a byte-order mark, which every JSON kind has."""
        return self.warning(
            "encoding",
            "The file starts with a byte-order mark, so its producer would not read this copy.",
            "The content was checked as usual. Save it as UTF-8 without a mark before the producer reads it.",
        )

    def unsupported_version(self) -> Rule:
        """Declare the rule for a format version that is not known."""
        return self.unreadable(
            "unsupported-version",
            "The file has a format version that this auditctl does not know, so nothing was checked.",
            "Upgrade auditctl, or export the evidence again with a release that the manual names for its kind.",
        )

    def duplicate_key(self) -> Rule:
        """Declare the rule for a JSON object that repeats a member."""
        return self.error(
            "duplicate-key",
            "An object names a member twice, so two readers can see different values.",
            "No producer writes this. Treat the file as edited, and get the original.",
        )

    def secret(self) -> Rule:
        """Declare the rule for a secret in the evidence."""
        return self.attention(
            "secret",
            "A string has the shape of a secret. It is never printed.",
            "Do not pass the file on. If the secret is real, replace it, and keep it out of what is recorded.",
        )

    def synthetic(self) -> Rule:
        """Declare the note for evidence that is marked as generated."""
        return self.note("synthetic", "The data is generated.", "Do not take it as evidence of real work.")


_input = Rules("input")
MISSING = _input.unreadable("missing", "Nothing is at the path.", "Check the path, and that the evidence has arrived.")
ACCESS = _input.unreadable(
    "access",
    "The path cannot be opened or listed, or is not a regular file.",
    "Check its type and permissions. Runtimes often keep evidence private to the user that they run as.",
)
EMPTY = _input.unreadable(
    "empty", "The file has no content.", "Check the step that wrote or copied it, and fetch it again."
)
SYNTAX = _input.unreadable(
    "syntax",
    "The file is not well-formed JSON, or is a damaged archive or compressed file.",
    "It was probably cut short or damaged on the way. Fetch it again, as a binary file. If it is not evidence, leave "
    "it out with --exclude.",
)
DAMAGED = _input.unreadable(
    "damaged",
    "The file is plainly meant to be evidence, but was damaged or replaced on its way here.",
    "Fetch the original again, as a binary file. If it is not evidence, leave it out with --exclude.",
)
LINK = _input.unreadable(
    "link",
    "A runtime's own folder is a link, which a search does not follow, so its evidence was not inspected.",
    "Name the link's target as another PATH, and leave the link itself out with --exclude.",
)
COMPRESSION = _input.unreadable(
    "compression",
    "The file is packed in a way that auditctl does not read.",
    "Unpack it, and inspect its content. auditctl reads gzip, zstd, bzip2, xz, tar, and zip without a password.",
)
UNKNOWN_KIND = _input.unreadable(
    "unknown-kind",
    "The file is readable, but is no kind of evidence that auditctl knows.",
    "Check that this is the right file. `auditctl --help` lists the kinds.",
)
AMBIGUOUS_KIND = _input.unreadable(
    "ambiguous-kind",
    "The document has the identifying members of two different kinds of evidence.",
    "No producer writes such a file. Ask for the original.",
)
UNEXPECTED_KIND = _input.unreadable(
    "unexpected-kind",
    "The file is not of the kind that --kind or the command asks for.",
    "Check that the evidence was not swapped. To leave a file out on purpose, use --exclude.",
)
LIMIT = _input.unreadable(
    "limit",
    "The input is past a limit of size, count or nesting, so it was not inspected.",
    "Check where it came from. Unpack a large archive and inspect the directory; `man auditctl` lists the limits.",
)
SHARD_MISSING = _input.unreadable(
    "shard-missing",
    "The reports given to merge are not a complete set: a share is missing, repeated, or from another run.",
    "Run every share with the same paths and the same N, then merge all their reports.",
)
NOTHING = _input.unreadable(
    "nothing",
    "A directory or list holds no evidence, so nothing was checked.",
    "Check the path and any --exclude. A search opens only *.json, *.jsonl, *.ndjson, *.zip, *.tar, *.tgz and "
    "opencode*.db, which may be compressed or rotated, and it follows no link.",
)
INTERNAL = _input.unreadable(
    "internal",
    "auditctl itself failed on this file. The other files were inspected, and the exit code is 70.",
    "This is a bug in auditctl. Report it with the message, and the file if you can share it.",
)
PRIVATE_KEY = _input.warning(
    "private-key",
    "The archive holds a project's private signing key. It was not read.",
    "Anyone who has the archive can forge that project's evidence. Replace the key, and revoke the old one.",
)

_trust = Rules("trust")
UNSIGNED = _trust.unproven(
    "unsigned",
    "Signed evidence was asked for, and this kind carries no signature.",
    "Check that a signed file was not swapped for this one. For a mixed set, pass --allow trust/unsigned.",
)
REVOKED = _trust.error(
    "revoked",
    "The evidence is signed by a key that the trust file revokes.",
    "Do not rely on it: whoever took the key could have written it. Compare it with an earlier checkpoint or copy.",
)
RETIRED = _trust.error(
    "retired",
    "The evidence is dated after its key's not_after.",
    "Find out who still signs with the retired key. If that is intended, move not_after in the trust file.",
)
UNANSWERED = _trust.unproven(
    "unanswered",
    "An identity or a key was demanded, and no inspected file could be held to it.",
    "Check that the evidence arrived, and that a file of another kind was not put in its place.",
)

# Each kind declares the rules of its own policy section, most of them with this advice.
DECIDE = "Look at what happened. If it is acceptable, change the policy or add a [[waiver]] with a reason."
_policy = Rules("policy")
POLICY_REQUIRED = _policy.attention(
    "required",
    "The policy has a section for a kind of which no file was inspected.",
    "Check that the step which produces the evidence ran, and that its files are among the paths.",
)
WAIVER_EXPIRED = _policy.warning(
    "waiver-expired",
    "A waiver in the policy has expired, and waives nothing.",
    "Fix what it waived and remove it, or review its reason and set a new date.",
)
POLICY_UNMATCHED = _policy.warning(
    "unmatched",
    "An entry of the policy matches nothing, so it has no effect.",
    "Correct its spelling, or remove it if it is no longer needed.",
)

name_causes(
    {
        SYNTAX: "the file is cut short or malformed",
        UNKNOWN_KIND: "the file is of no known kind",
        DAMAGED: "the file was damaged in transit",
        LIMIT: "the file is past a limit",
        UNSIGNED: "the file is of an unsigned kind",
        UNANSWERED: "no file could be held to {}",
        POLICY_REQUIRED: "no {} was inspected",
        POLICY_UNMATCHED: "the policy's entry {} matches nothing",
    }
)
