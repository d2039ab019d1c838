"""The members of a store, a unit, a ledger and a retention entry. Others are ignored, though digests cover them."""

from auditctl.kinds.shared.agentic_security import SCHEMA_PREFIX
from auditctl.validators.pointers import dig_text
from auditctl.validators.shapes import (
    ARRAY,
    COMMIT,
    DIGEST,
    NOT_EMPTY,
    NUMBER,
    OBJECT,
    STRING,
    Array,
    Chosen,
    MapOf,
    Nullable,
    OneOf,
    Scalar,
    closed,
    each,
    number,
    record,
)

STATES = ("pending", "leased", "running", "verified", "blocked", "failed", "canceled")
IN_WORK = ("leased", "running")
DIMENSIONS = ("wallMs", "spendUsd", "requests", "storageBytes")
LONGEST_DAYS = {"replay-evidence": 1095, "metadata": 1825, "model-trace": 90, "secret": 7}

VERSION = Scalar("the number 1", "type(x) is not bool and x == 1")
STATE = OneOf(*STATES)
_COUNT = number(0, whole=True)
_TASKS = "sast-scan sca-reachability boundary-graph invariant-scenarios verification-replay attestation"

STORE = record(schema=OneOf(SCHEMA_PREFIX + "portfolio-store"), version=VERSION, units=OBJECT)
UNIT = record(
    **each(NOT_EMPTY, "id repository"),
    commit=COMMIT,
    taskType=OneOf(*_TASKS.split()),
    requiredInputs=Array(STRING),
    state=STRING,
    **each(_COUNT, "retryCount maxRetries generation attemptSeq"),
    **each(Nullable(OBJECT), "lease result"),
    **each(Array(OBJECT), "stale events"),
    blockedReason=Nullable(STRING),
)
DEPENDENCIES = closed(**each(DIGEST, "code policy graph invariant oracle toolchain"))

_AMOUNT = dict.fromkeys(DIMENSIONS, number(0))
LEDGER = record(
    schema=OneOf(SCHEMA_PREFIX + "portfolio-ledger"),
    version=VERSION,
    usage=record(portfolio=record(**_AMOUNT), repositories=MapOf(record(**_AMOUNT))),
    reservations=MapOf(
        record(**_AMOUNT, **each(NOT_EMPTY, "unitId repository"), used=record(**each(number(0), "spendUsd requests")))
    ),
    settled=MapOf(STRING),
    grants=MapOf(_COUNT),
    heartbeats=OBJECT,
    **each(ARRAY, "cancellations overruns"),
)

_ENTRY = {
    "schema": OneOf(SCHEMA_PREFIX + "retention-log"),
    "type": OneOf("delete-intent", "deleted", "delete-failed"),
    "recordId": NOT_EMPTY,
    "at": STRING,
}
_INTENT = {"class": OneOf(*LONGEST_DAYS), "contentDigest": DIGEST, **each(NUMBER, "ageDays ttlDays")}
_ENTRIES = {"delete-intent": record(**_ENTRY, **_INTENT), "deleted": record(**_ENTRY, contentDigest=DIGEST)}
_OTHER_ENTRY = record(**_ENTRY)
RETENTION_ENTRY = Chosen("an object", lambda entry: _ENTRIES.get(dig_text(entry, "type") or "", _OTHER_ENTRY))
