"""The portable form of a sound history: nothing in it is live, and nothing claims to be verified."""

from collections.abc import Iterator

from auditctl.kinds.projection import shape
from auditctl.kinds.projection.replay import Replay, Run
from auditctl.validators.canonical import python_form
from auditctl.validators.digests import python_digest
from auditctl.validators.pointers import Json

_RECORDS_A_PIECE = 256


def reduce(replay: Replay) -> Json:
    """Return the portable form of a sound history. The given records are copied where they change."""
    history = replay.history
    lists = {name: list(records) for name, records in history.lists.items()}
    for run in replay.runs.values():
        record = lists["runs"][run.index] = {"trust_state": history.trust_state, **run.record}
        if record["status"] == "verified" or record["status"] in shape.ACTIVE:
            _downgrade(run, record, lists["events"])
    pairs = ("review_runs", "audit_id"), ("permission_assessments", "audit_id"), ("repair_runs", "repair_run_id")
    for name, key in pairs:
        traces = replay.audits if key == "audit_id" else replay.repairs
        for index, record in enumerate(lists[name]):
            if replay.runs[record["run_id"]].quarantined and not traces[record[key]].ends:
                lists[name][index] = {**record, "status": shape.INERT}
    return {
        "schema_version": 1,
        "trust_state": history.trust_state,
        "historical_selection": history.selection,
        "effective_selection": {"approvals_reviewer": "user", "preset": "off", "result_review_mode": "off"},
        **lists,
    }


def _downgrade(run: Run, record: Json, events: list[Json]) -> None:
    reason = "portable_proof_incomplete" if record["status"] == "verified" else "portable_execution_inert"
    parked = {"status": "unverified", "terminal_reason": reason}
    record.setdefault("source_claimed_status", record["status"])
    if run.terminal is not None:
        record.setdefault("source_terminal_reason", record["terminal_reason"])
        payload = {**events[run.terminal]["payload"], **parked}
        events[run.terminal] = {**events[run.terminal], "payload": payload, "payload_sha256": python_digest(payload)}
    record.update(parked)


def pieces(reduced: Json) -> Iterator[bytes]:
    """The canonical form, in pieces, so that it can be hashed without being held."""
    for position, name in enumerate(sorted(reduced)):
        value = reduced[name]
        yield (b"," if position else b"{") + python_form(name) + b":"
        if type(value) is not list:
            yield python_form(value)
            continue
        yield b"["
        for start in range(0, len(value), _RECORDS_A_PIECE):
            yield (b"," if start else b"") + python_form(value[start : start + _RECORDS_A_PIECE])[1:-1]
        yield b"]"
    yield b"}"
