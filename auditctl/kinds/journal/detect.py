"""Recognises journals and the files that the runtime keeps beside them."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from auditctl.config.context import Context
from auditctl.evidence.jsontext import first_value
from auditctl.evidence.names import split_name
from auditctl.evidence.source import Source
from auditctl.kinds.detector import Detector, FileRules, Signs, Traces
from auditctl.kinds.journal.identity import Identity
from auditctl.model.errors import UsageError
from auditctl.validators.pointers import dig

_UUID = "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"
_JOURNAL_NAME = re.compile(rf"({_UUID})(?:\.({_UUID}))?\.jsonl")
_COMPANION_NAME = re.compile(r"([0-9a-f]{64})\.(jsonl|resolved\.json|publication\.json)")
_FIRST_BYTES = 1 << 16  # in which a record's payload starts, however the record was formatted
_RECORD_START = b'{"payload":{"entry":'
_WRAPPED_START = _RECORD_START.replace(b'"', b'\\"')
# A log tool puts a time or a name before each line, or wraps each line in JSON of its own.
_PREFIXED = rb'(?m)^(?!\s?"|\[?\s*+\{)[^\n{]{1,300}+\{"payload":\{"entry":'
_WRAPPED = rb'(?i)"(?:log|msg|message)": ?"\{\\"payload\\":\{\\"entry\\":'
_EVIDENCE_TEXT = r'"previous_hash"\s*:|"snapshot_hash"\s*:|"kind"\s*:\s*"(?:claim|audit)"|(?m:^\s?\{"payload":\{)'
_GIVE_PUBLIC_KEY = "Give the public key, which `symbi run` prints as 'Audit public key'."


class Companion(NamedTuple):
    """The name of a file in `invocations/`: the hash of its invocation, and an ending that says what it is."""

    digest: str
    ending: str


def name_identity(name: str) -> Identity | None:
    """Return the agent and run in the name AGENT.RUN.jsonl, or the agent in AGENT.jsonl."""
    match = _JOURNAL_NAME.fullmatch(split_name(name).bare)
    return Identity(match[1], match[2]) if match else None


def journal_name(source: Source) -> Identity | None:
    """Return the identity that a file's name gives, or the name of a link's target, if it is named as a journal."""
    for file in (source, source.resolved()):
        if JOURNAL.signs.name(file.name, file.folder_name):
            return name_identity(file.name)
    return None


def companion_name(source: Source) -> Companion | None:
    """Return the parts of a file's name, if it is a claim, a resolution or a publication receipt."""
    match = _COMPANION_NAME.fullmatch(split_name(source.resolved().name).bare)
    if match and source.folder_name() == "invocations":
        return Companion(match[1], match[2])
    return None


def _claims_name(name: str, folder: Callable[[], str]) -> bool:
    identity = name_identity(name)
    # Many programs name a file UUID.jsonl, so a name without a run counts only in the runtime's own directory.
    return identity is not None and (identity.run_id is not None or folder() == "governed")


def _claims_text(head: bytes) -> bool:
    if head.startswith(_RECORD_START):
        return True
    if _RECORD_START in head and re.search(rb"(?m)^[ \t\r]*+" + re.escape(_RECORD_START), head):
        return True
    if b'"payload"' not in head[:_FIRST_BYTES] or b'"previous_hash"' not in head:
        return False
    # A formatter may have rewritten the records, which the check will then say.
    payload = dig(first_value(head.decode("utf-8", "replace")), "payload")
    return type(payload) is dict and "entry" in payload and "previous_hash" in payload


def _resembles(value: Any) -> bool:
    payload = dig(value, "payload")
    return type(payload) is dict and ("previous_hash" in payload or "entry" in payload) and "signature" in value


def _damage_in(head: bytes) -> str | None:
    if b"payload" not in head:
        return None
    is_prefixed = _RECORD_START in head and re.search(_PREFIXED, head)
    if is_prefixed or (_WRAPPED_START in head and re.search(_WRAPPED, head)):
        return "it holds a journal's records, but a log tool has put a prefix before each; get the file itself"
    return None


def _is_companion(source: Source) -> bool:
    return companion_name(source) is not None


def _may_grow(name: str) -> bool:
    return not name or split_name(name).bare.endswith(".jsonl")


def _is_private_key(name: str) -> bool:
    return name == "audit-signing.key"


def _key_file_objection(name: str, text: str) -> str | None:
    if _is_private_key(name):
        return f"is the project's private key, and was not opened. {_GIVE_PUBLIC_KEY}"
    # Each of the patterns has a quotation mark, so a plain key file is spared the search.
    has_evidence = '"' in text and re.search(_EVIDENCE_TEXT, text)
    if has_evidence or _COMPANION_NAME.match(name):
        return f"is itself evidence, and a key named in evidence proves nothing. {_GIVE_PUBLIC_KEY}"
    return None


def _check_settings(context: Context) -> None:
    if context.trust.run_id is not None and not re.fullmatch(_UUID, context.trust.run_id):
        raise UsageError("--run-id takes a UUID, as in the journal's name: AGENT.RUN.jsonl")
    if context.checkpoint:
        from auditctl.kinds.journal.checkpoint import read_checkpoint

        read_checkpoint(context.checkpoint)


JOURNAL = Detector(
    name="journal",
    producer="Symbiont",
    implementation="auditctl.kinds.journal.kind:JournalKind",
    facts_type="auditctl.kinds.journal.schema:JournalFacts",
    signs=Signs(name=_claims_name, text=_claims_text),
    traces=Traces(({"previous_hash", "entry"}, {"entry", "agent_id", "event"}), json=_resembles, transit=_damage_in),
    files=FileRules(
        folders=(".symbiont", "governed"),
        signed_ending=".jsonl",
        is_companion=_is_companion,
        companion_checker="auditctl.kinds.journal.companions.strays:CompanionChecker",
        evidence_in_use="auditctl.kinds.journal.companions.strays:journal_in_use",
        may_grow=_may_grow,
        is_private_key=_is_private_key,
        key_file_objection=_key_file_objection,
    ),
    signed=True,
    runtimes=("symbiont",),
    answers_flags=("--run-id", "--max-risk"),
    is_checkpointed=True,
    check_settings=_check_settings,
)
