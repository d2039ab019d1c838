"""Stage 1: the form of each record and event. What the reduction keeps of them goes into the History.

A record that is already portable is kept as it is, so that a large export is not held twice. None is ever changed.
"""

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from auditctl.kinds.projection import rules, shape
from auditctl.kinds.projection.history import History
from auditctl.kinds.projection.steps import step_of
from auditctl.model.findings import Findings
from auditctl.parallel.vouching import vouching
from auditctl.text.quoting import quote
from auditctl.validators.canonical import NotCanonical, has_python_form, is_plain
from auditctl.validators.digests import mismatch, python_digest
from auditctl.validators.pointers import Json, Path, children, containers
from auditctl.validators.shapes import ARRAY, HEX_256, OBJECT, Fault, Record, Shape

_AT_ONCE = 256  # records that get one quick look together
_NO_FORM = "it holds NaN, an infinity or half a surrogate pair, which canonical JSON cannot spell"


def read(given: Json, trust_state: str | None, history: History, jobs: int = 1) -> None:
    """Check the form of every record and event, and put the members that the portable form keeps into `history`."""
    history.trust_state = trust_state or given.get("trust_state", shape.LOCAL)
    if not shape.TRUST_STATE.holds(history.trust_state):
        history.out.add_faults(rules.VOCABULARY, shape.TRUST_STATE.faults(history.trust_state, ("trust_state",)))
        history.hopeless = True
    if type(selection := given.get("historical_selection")) is dict:
        history.selection = _kept(selection, shape.SELECTION)
        _check_fields(history.selection, shape.SELECTION, ("historical_selection",), history)
        _check_canonical(history.selection, ("historical_selection",), history)
    batches: list[tuple[str, list[Any]]] = []
    for name, most in shape.MOST_RECORDS.items():
        records = given.get(name, [])
        if not _has_structure(records, ARRAY, (name,), history):
            continue
        if len(records) > most:
            history.fault(rules.BOUNDS, f"{name} has {len(records):,} items; the limit is {most:,}", (name,))
        else:
            batches += [(name, records[start : start + _AT_ONCE]) for start in range(0, len(records), _AT_ONCE)]
    # Another core starts from the last batch, and the two meet in the middle.
    with vouching(range(len(batches))[::-1], lambda number: _is_portable(*batches[number]), jobs) as is_vouched_for:
        for number, (name, records) in enumerate(batches):
            if is_vouched_for(number):
                history.lists[name] += records
            else:
                _read_batch(name, records, history)
    _check_order(history)


def _is_portable(name: str, records: list[Any]) -> bool:
    """Whether these records have no fault, and are all kept as they are."""
    trial = History(Findings())
    _read_batch(name, records, trial)
    return trial.sound and not trial.out.listed and all(map(operator.is_, records, trial.lists[name]))


def _has_structure(value: Any, expected: Shape, at: Path, history: History) -> bool:
    for fault in expected.faults(value, at):
        history.fault(rules.STRUCTURE, fault.message, at)
        return False
    return True


def _kept(given: Json, fields: Record) -> Json:
    return {name: value for name, value in given.items() if value is not None and name in fields.members}


def _read_batch(name: str, records: list[Any], history: History) -> None:
    """Read the next records of a list."""
    kept, fields = history.lists[name], shape.RECORDS[name]
    portable, are_plain = fields.holds, is_plain(records)
    for index, given in enumerate(records, len(kept)):
        at = name, index
        if portable(given) and type(given.get("created_at", 0)) is int:
            kept.append(given)
        elif type(given) is dict:
            kept.append(_kept(given, fields))
            _read_other(name, given, kept[index], at, history)
        else:
            kept.append({})
            _has_structure(given, OBJECT, at, history)
            continue
        record = kept[index]
        if name == "events":
            record = kept[index] = _read_payload(record, at, history)
        elif name == "findings":
            _check_times(record, at, history)
        if not are_plain:
            _check_canonical(record, at, history)


def _read_other(name: str, given: Json, kept: Json, at: Path, history: History) -> None:
    """A record that has nulls, old or unlisted keys, or faults."""
    if name == "runs" and "trust_state" in given:
        kept["trust_state"] = given["trust_state"]
    elif name == "findings":
        for new, old in shape.OLD_FINDING_KEYS.items():
            _within_bounds(given.get(old), (*at, old), history)
            kept.setdefault(new, [] if given.get(old) is None else [given[old]])
    elif name == "events":
        if "event_cursor" not in given and given.get("event_ordinal") is not None:
            kept["event_cursor"] = given["event_ordinal"]
        if not _has_structure(kept.setdefault("payload", {}), OBJECT, (*at, "payload"), history):
            kept.update(payload={}, payload_sha256=python_digest({}))
        _check_private(kept.get("created_at"), (*at, "created_at"), history)
    _check_fields(kept, shape.RECORDS[name], at, history)


def _check_fields(kept: Json, fields: Record, at: Path, history: History) -> None:
    beyond = {
        name for name, value in kept.items() if name != "payload" and not _within_bounds(value, (*at, name), history)
    }
    _report((fault for fault in fields.faults(kept, at) if fault.path[len(at)] not in beyond), at, history)


def _report(faults: Iterable[Fault], at: Path, history: History) -> bool:
    sound = True
    for fault in faults:
        sound = False
        unknown_word = fault.shape.tag == "vocabulary" and type(fault.found) is str
        history.out.add_fault(rules.VOCABULARY if unknown_word else rules.FIELD, fault)
    if not sound:
        history.spoil(at)
    return sound


def _check_times(finding: Json, at: Path, history: History) -> None:
    created, updated = finding.get("created_at"), finding.get("updated_at")
    if type(created) is int and type(updated) is int and updated < created:
        history.fault(rules.FIELD, "the finding was updated before it was created", (*at, "updated_at"))


def _read_payload(event: Json, at: Path, history: History) -> Json:
    whole, where = event["payload"], (*at, "payload")
    payload, typed = whole, True
    if not shape.PAYLOAD.holds(whole) or "counts" in whole:
        payload = _kept(whole, shape.PAYLOAD)
        typed = _within_bounds(whole, where, history) and _report(shape.PAYLOAD.faults(payload, where), at, history)
        _check_private(payload.get("counts"), (*where, "counts"), history)
    if typed and shape.RECORDS["events"].members["type"].holds(event.get("type")):
        step = step_of(event["type"], payload)
        for fault in step.payload.faults(payload, where):
            history.fault(rules.EVENT_PAYLOAD, f"in the {step.name}, {fault.message}", fault.path)
    try:
        digest = python_digest(whole)
    except NotCanonical:
        history.fault(rules.NOT_CANONICAL, _NO_FORM, where)
        return {**event, "payload": {}}
    recorded = event.get("payload_sha256")
    if recorded != digest and HEX_256.holds(recorded):
        history.fault(rules.EVENT_DIGEST, mismatch("payload_sha256", digest, recorded) or "", (*at, "payload_sha256"))
    return event if payload is whole else {**event, "payload": payload, "payload_sha256": python_digest(payload)}


def _check_canonical(kept: Json, at: Path, history: History) -> None:
    if not has_python_form(kept):
        history.fault(rules.NOT_CANONICAL, _NO_FORM, at)


def _within_bounds(value: Any, at: Path, history: History) -> bool:
    excess = _excess(value, 0)
    if excess:
        history.fault(rules.BOUNDS, f"{at[-1]} {excess}", at)
    return not excess


def _excess(value: Any, depth: int) -> str | None:
    if depth > shape.DEEPEST:
        return f"is nested more than {shape.DEEPEST} levels deep"
    if type(value) is str and len(value) > shape.LONGEST_STRING:
        return f"has a string of {len(value):,} characters; the limit is {shape.LONGEST_STRING:,}"
    if type(value) is not dict and type(value) is not list:
        return None
    if len(value) > shape.MOST_ITEMS:
        return f"has a list or object of {len(value):,} items; the limit is {shape.MOST_ITEMS:,}"
    return next(filter(None, (_excess(item, depth + 1) for _, item in children(value))), None)


def private_keys(value: Any) -> Iterator[Path]:
    """The path of each member with a private name, at any depth."""
    for path, container in containers(value):
        if type(container) is dict and not shape.PRIVATE_NAMES.isdisjoint(map(str.lower, container)):
            yield from ((*path, name) for name in container if name.lower() in shape.PRIVATE_NAMES)


def _check_private(value: Any, at: Path, history: History) -> None:
    if path := next(private_keys(value), None):
        history.fault(rules.PRIVATE_KEY, f"{at[-1]} has a member with the private name '{path[-1]}'", (*at, *path))


def _check_order(history: History) -> None:
    before = 0
    for index, event in enumerate(history.lists["events"]):
        cursor = event.get("event_cursor")
        if type(cursor) is int and cursor > 0:
            if cursor <= before:
                message = f"the cursor {quote(cursor)} follows {quote(before)}; expected a greater one"
                history.fault(rules.EVENT_ORDER, message, ("events", index, "event_cursor"))
            before = cursor
