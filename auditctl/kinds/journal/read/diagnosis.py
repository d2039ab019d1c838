"""Says what most likely broke a journal, and how many of the later lines still have a good signature."""

from collections.abc import Sequence
from typing import Any

from auditctl.config.trust.keys import Key
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.read.lines import Restored
from auditctl.kinds.journal.read.records import GENESIS, Break, lenient_payload
from auditctl.kinds.journal.read.signatures import is_signed
from auditctl.text.wording import count
from auditctl.validators.pointers import dig

_MOST_LATER = 20_000  # bounds the time that a file of forged lines can take


def describe(fault: Break, restored: Restored, key: Key | None) -> str:
    """Return the message for a break: the fault itself, its likely cause, and the state of the later lines."""
    cause = _cause(fault, restored, key is not None)
    sentences = [fault.message]
    if cause:
        sentences.append(f"Most likely {cause}")
    if key and (later := _still_signed(restored.lines, fault.index, key)):
        sentences.append(later)
    return ". ".join(sentences)


def _identity(payload: Any) -> tuple[Any, Any]:
    return dig(payload, "run_id"), dig(payload, "entry", "agent_id")


def _cause(fault: Break, restored: Restored, keyed: bool) -> str | None:
    lines, numbers, index = restored.lines, restored.numbers, fault.index
    if fault.rule is rules.RECORD:
        return "this line was changed, wrapped or inserted"
    if fault.rule not in (rules.SIGNATURE, rules.CHAIN, rules.SEQUENCE, rules.IDENTITY):
        return None
    payload = lenient_payload(lines[index])
    sequence = dig(payload, "entry", "sequence")
    if (earlier := lines.index(lines[index])) < index:
        return f"line {numbers[earlier]} was repeated here"
    if index and sequence == 0 and dig(payload, "previous_hash") == GENESIS:
        return "two journals were joined, and the second starts here"
    if fault.rule is rules.SIGNATURE:
        return "this line was changed after it was signed"
    if index and _identity(payload) != _identity(lenient_payload(lines[0])):
        return "this line comes from another journal"
    if fault.rule is not rules.CHAIN or type(sequence) is not int:
        return None
    if sequence == index:
        return f"line {numbers[index - 1]} or this one was changed" if index and not keyed else None
    for later in range(index + 1, min(len(lines), index + _MOST_LATER)):
        if dig(lenient_payload(lines[later]), "entry", "sequence") == index:
            return f"lines were moved: line {numbers[later]} belongs here"
    if sequence < index:
        return "this line was moved or repeated"
    return f"{count(sequence - index, 'record was', 'records were')} removed before this line"


def _still_signed(lines: Sequence[bytes], index: int, key: Key) -> str | None:
    later = lines[index + 1 : index + 1 + _MOST_LATER]
    if not later:
        return None
    which = count(len(later), "later line") if len(later) < _MOST_LATER else f"next {_MOST_LATER:,} lines"
    return f"The signature holds on {sum(is_signed(line, key) for line in later):,} of the {which}"
