"""Reads a claim, the unsigned file that ties an invocation to a run."""

from typing import Any, NamedTuple

from auditctl.config.context import Context
from auditctl.evidence.jsontext import parse_json
from auditctl.evidence.limits import MIB
from auditctl.evidence.source import Form, Source
from auditctl.kinds.journal.detect import companion_name
from auditctl.kinds.journal.identity import Identity
from auditctl.kinds.journal.read.events import REFERENCE
from auditctl.kinds.journal.read.lines import restore
from auditctl.model.errors import Unreadable
from auditctl.validators.canonical import NotCanonical, python_form
from auditctl.validators.digests import sha256_hex
from auditctl.validators.pointers import Json, dig_text
from auditctl.validators.shapes import ANY, STRING, UUID, OneOf, each, integer, record

COMPANION_BYTES = 2 * MIB
_LINES = (
    record(
        kind=OneOf("claim"),
        version=integer(1, 2),
        **each(STRING, "scope request_hash"),
        **each(UUID, "id agent_id run_id"),
    ),
    record(kind=OneOf("audit"), reference=REFERENCE),
    record(kind=OneOf("result"), payload=ANY),
)


class Claim(NamedTuple):
    """A parsed claim.

    `lines` are those before its first fault, and `digests` are of the file as stored and as restored.
    """

    lines: list[Json]
    fault: str | None
    torn: bool
    digests: tuple[str, str]

    @property
    def reference(self) -> Json | None:
        """The link to the run's journal, which is the claim's second line."""
        return self.lines[1]["reference"] if len(self.lines) > 1 else None

    @property
    def has_result(self) -> bool:
        """Whether the runtime has saved the run's result, which is the claim's third line."""
        return len(self.lines) > 2


def strict_object(data: bytes) -> Json | None:
    """Return the JSON object in these bytes, if there is exactly one and it can be read in only one way."""
    try:
        parsed = parse_json(data).strict()
        python_form(parsed.value)
    except (Unreadable, NotCanonical):
        return None
    return parsed.value if type(parsed.value) is dict and next(parsed.duplicates(), None) is None else None


def read_claim(source: Source) -> Claim:
    """Read a claim as far as its lines are sound."""
    data = source.read(COMPANION_BYTES)
    restored = restore(data, lambda tail: strict_object(tail) is not None)
    lines: list[Json] = []
    fault = None if restored.lines else "it has no complete line"
    for index, line in enumerate(restored.lines):
        value = strict_object(line)
        if problem := _line_fault(index, value):
            fault = f"line {restored.numbers[index]}: {problem}"
            break
        lines.append(value or {})
    return Claim(lines, fault, bool(restored.fragment), (sha256_hex(data), restored.sha256()))


def _line_fault(index: int, value: Any) -> str | None:
    if index >= len(_LINES):
        return "nothing may follow the result"
    if value is None:
        return "it is not a JSON object"
    for fault in _LINES[index].faults(value):
        return fault.message
    if index == 0 and (value.get("admission") is not None) != (value["version"] == 2):
        return "a claim has an admission in version 2, and only then"
    return None


def claim_hash(scope: str, invocation_id: str) -> str:
    """Return the hash by which the runtime names the companions of an invocation."""
    return sha256_hex(python_form([scope, invocation_id]))


def receipt_name(scope: str, invocation_id: str, publication_id: str) -> str:
    """Return the name of the file with which an operator finishes an interrupted publication."""
    return sha256_hex(python_form(["file-publication-v1", scope, invocation_id, publication_id])) + ".publication.json"


def named_run(source: Source) -> Identity | None:
    """Return the agent and run in a claim's first line, whatever else is wrong with the claim."""
    try:
        lines = restore(source.read(COMPANION_BYTES), lambda tail: strict_object(tail) is not None).lines
    except Unreadable:
        return None
    first = strict_object(lines[0]) if lines else None
    agent_id, run_id = dig_text(first, "agent_id") or "", dig_text(first, "run_id") or ""
    return Identity(agent_id, run_id) if UUID.holds(agent_id) and UUID.holds(run_id) else None


def hash_for_run(journal: Source, run_id: str, context: Context) -> str | None:
    """Find the claim of an empty journal, which names no invocation, among all the claims of its project."""
    invocations = journal.related_folder("..", "invocations")
    if invocations is None:
        return None
    memo = {} if context.memo is None else context.memo
    if invocations.path not in memo:
        memo[invocations.path] = _index(invocations)
    found: str | None = memo[invocations.path].get(run_id)
    return found


def _index(invocations: Source) -> dict[str | None, str]:
    hashes: dict[str | None, str] = {}
    for _, entry in sorted(invocations.children().items()):
        name = companion_name(entry)
        if name and name.ending == "jsonl" and entry.form is Form.FILE and (run := named_run(entry.unwitnessed())):
            hashes.setdefault(run.run_id, name.digest)
        entry.release()
    return hashes
