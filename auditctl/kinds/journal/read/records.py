"""Reads a journal's lines as records, checking each one's form and its place in the chain."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from hashlib import sha256
from typing import Any

import orjson

from auditctl.evidence.jsontext import first_value, parse_json
from auditctl.evidence.limits import HEAD_BYTES
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.read.events import PAYLOAD, PAYLOAD_OF_KNOWN_RUN
from auditctl.model.errors import Unreadable
from auditctl.model.rules import Rule
from auditctl.parallel.vouching import vouching
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Json, Path

GENESIS = "0" * 64
_BATCH = 256  # lines
# A line is exactly {"payload":PAYLOAD,"signature":"SIGNATURE"} and a line end, with a signature of 88 characters.
# So the signed bytes start after the 11 of {"payload": and end 105 before the line does.
PAYLOAD_BYTES = slice(11, -105)
SIGNATURE_BYTES = slice(-91, -3)
_OPENING = b'{"payload":{'
# The last character before the padding has four unused bits, which must be zero.
_CLOSING = re.compile(rb'\},"signature":"[A-Za-z0-9+/]{85}[AQgw]=="\}\n').fullmatch


class Break(Exception):
    """The first error in a journal. Nothing from its record on is believed. The replay fills in `index`."""

    def __init__(self, rule: Rule, message: str, at: Path | None = ("payload", "entry", "event")) -> None:
        super().__init__(message)
        self.rule, self.message, self.at = rule, message, at
        self.index = 0


def is_framed(line: bytes) -> bool:
    """Whether a line has the exact frame of a record around its payload and signature."""
    return line.startswith(_OPENING) and _CLOSING(line, len(line) - 106) is not None


def lenient_payload(line: bytes) -> Any:
    """Return a line's payload without checking it, or None if it has none."""
    try:
        return orjson.loads(line[PAYLOAD_BYTES]) if is_framed(line) else None
    except ValueError:
        return None


def is_record(line: bytes) -> bool:
    """Whether a line is framed as a record and holds JSON."""
    return lenient_payload(line) is not None


def line_hash(line: bytes) -> str:
    """Return the hash of a line, which the next record holds as its `previous_hash`."""
    return sha256(line).hexdigest()


def payloads(lines: Sequence[bytes], first_unsigned: int | None, fragment: bytes = b"") -> Iterator[Json]:
    """Yield each record's payload, and raise Break at the first line that is not the next record."""
    return _checked(lines, range(len(lines)), first_unsigned, fragment)


@contextmanager
def payloads_with_help(lines: Sequence[bytes], fragment: bytes, jobs: int) -> Iterator[Iterator[Json]]:
    """Give the same as `payloads`, while another core runs ahead. The lines that it has checked are only parsed."""
    batches = [range(len(lines))[start : start + _BATCH] for start in range(0, len(lines), _BATCH)]

    def is_sound(number: int) -> bool:
        try:
            deque(_checked(lines, batches[number], None, fragment, only_exact=True), maxlen=0)
        except (Break, Unreadable):
            return False
        return True

    def every_payload(is_vouched_for: Callable[[int], bool]) -> Iterator[Json]:
        for number, batch in enumerate(batches):
            if is_vouched_for(number):
                yield from (orjson.loads(lines[index][PAYLOAD_BYTES]) for index in batch)
            else:
                yield from _checked(lines, batch, None, fragment)

    with vouching(range(len(batches)), is_sound, jobs) as is_vouched_for:
        yield every_payload(is_vouched_for)


def _checked(
    lines: Sequence[bytes], indices: range, first_unsigned: int | None, fragment: bytes, *, only_exact: bool = False
) -> Iterator[Json]:
    """Check some lines, given that those before them are sound. `only_exact` refuses any that orjson may misread.

    This loop runs once for every record of a large journal, so it avoids function calls.
    """
    loads, dumps, has_shape = orjson.loads, orjson.dumps, PAYLOAD_OF_KNOWN_RUN.holds
    previous, identity = GENESIS, None
    if indices.start:
        previous, identity = line_hash(lines[indices.start - 1]), _identity_in(lines[0])
    for index in indices:
        line = lines[index]
        if not line.startswith(_OPENING) or not _CLOSING(line, len(line) - 106):
            raise _unframed(lines[index:], fragment)
        stored = line[PAYLOAD_BYTES]
        try:
            payload = loads(stored)
            # Writing it back gives the same bytes only if nothing was dropped or rounded.
            exact = dumps(payload) == stored
        except ValueError as error:
            raise Break(rules.RECORD, f"the payload is not valid JSON: {error.args[0].split(':')[0]}", None) from None
        except TypeError:
            exact = False
        repeated = None
        if not exact and only_exact:
            raise Break(rules.RECORD, "it needs a careful reading")
        if not exact:
            payload, repeated = _read_carefully(stored)
        if index == first_unsigned:
            raise Break(rules.SIGNATURE, "the signature does not match the record's bytes", ("signature",))
        if repeated:
            raise Break(rules.DUPLICATE_KEY, f"the member {quote(repeated[-1])} occurs twice", ("payload", *repeated))
        if not has_shape(payload) or ("run_id" in payload) != (payload["version"] == 2):
            raise _misshapen(payload, index)
        entry = payload["entry"]
        own = payload.get("run_id"), entry["agent_id"]
        if own != identity and not PAYLOAD.holds(payload):
            raise _misshapen(payload, index)
        if payload["previous_hash"] != previous:
            message = f"previous_hash: expected {quote(previous, 12)}, found {quote(payload['previous_hash'], 12)}"
            raise Break(rules.CHAIN, message, ("payload", "previous_hash"))
        if entry["sequence"] != index:
            message = f"sequence: expected {index}, found {entry['sequence']}"
            raise Break(rules.SEQUENCE, message, ("payload", "entry", "sequence"))
        if own != identity:
            if identity:
                raise Break(rules.IDENTITY, f"expected {_identity(*identity)}, found {_identity(*own)}", ("payload",))
            identity = own
        yield payload
        previous = sha256(line).hexdigest()


@lru_cache(maxsize=1)
def _identity_in(line: bytes) -> tuple[str | None, str]:
    payload = parse_json(line[PAYLOAD_BYTES]).value
    return payload.get("run_id"), payload["entry"]["agent_id"]


def _identity(run_id: str | None, agent_id: str) -> str:
    return f"agent {agent_id} and " + (f"run {run_id}" if run_id else "version 1")


def _read_carefully(stored: bytes) -> tuple[Json, Path | None]:
    try:
        parsed = parse_json(stored)
    except Unreadable as refusal:
        raise Break(rules.RECORD, refusal.message, None) from None
    value = parsed.value
    if re.search(rb"-0[^0-9.eE]", stored):  # the runtime reads -0 as a float, and so as no unsigned integer
        import json

        value = json.loads(stored, parse_int=lambda digits: -0.0 if digits == "-0" else int(digits))
    return value, next(parsed.duplicates(), None)


def _unframed(rest: Sequence[bytes], fragment: bytes) -> Break:
    if rest[0].startswith(_OPENING):
        return Break(rules.RECORD, "the line does not end in a signature of 88 base64 characters and a brace", None)
    text = bytearray()
    for line in (*rest, fragment):
        text += line
        if len(text) > 4 * HEAD_BYTES:
            break
    value = first_value(text.decode("utf-8", "replace"))
    if type(value) is dict and "payload" in value and "signature" in value:
        return Break(rules.REFORMATTED, "a JSON formatter has changed the spacing or order of these records", None)
    return Break(rules.RECORD, 'expected a record, which starts with {"payload":{', None)


def _misshapen(payload: Json, index: int) -> Exception:
    version = payload.get("version")
    if index == 0 and type(version) is int and version not in (1, 2):
        return Unreadable(rules.UNSUPPORTED_VERSION, f"expected version 1 or 2, found {quote(version)}", line=1)
    for fault in PAYLOAD.faults(payload, ("payload",)):
        return Break(rules.SHAPE, fault.message, fault.path)
    return Break(rules.SHAPE, f"version {version} must {'' if version == 2 else 'not '}have a run_id", ("payload",))
