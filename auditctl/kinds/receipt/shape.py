"""The members of a receipt and of a business-state report. Others are ignored, though digests cover them."""

from auditctl.kinds.shared.agentic_security import SCHEMA_PREFIX
from auditctl.validators.shapes import (
    ANY,
    ARRAY,
    BOOLEAN,
    COMMIT,
    DIGEST,
    NOT_EMPTY,
    OBJECT,
    Array,
    Maybe,
    Nullable,
    OneOf,
    each,
    number,
    record,
)

BUSINESS_STATE = "business-state"
CLASSES = (
    "injection-execution",
    "authorization-decision",
    "state-transition",
    "side-effect-reachability",
    "parser-resource",
    "replay-idempotency",
    "functional-regression",
    BUSINESS_STATE,
)
DECIDED = ("confirmed", "refuted")
CONTROL = ("controlRan", "controlDurableEffect", "controlClean", "cleanedUp")

RECEIPT = record(
    schema=OneOf(SCHEMA_PREFIX + "oracle-receipt"),
    issuedBy=OneOf("verifier"),
    oracle=record(**each(NOT_EMPTY, "id class version"), logicDigest=DIGEST),
    request=record(
        **each(NOT_EMPTY, "hypothesisId entry"),
        commit=Nullable(COMMIT),
        **each(DIGEST, "inputsDigest filesDigest"),
        attempt=number(1, whole=True),
    ),
    environment=OBJECT,
    run=record(status=NOT_EMPTY, **each(BOOLEAN, "executed cancelled"), survivors=number(whole=True)),
    observed=ANY,
    **each(DIGEST, "harnessDigest receiptDigest"),
    reportDigest=Maybe(DIGEST),
    settled=record(outcome=NOT_EMPTY, satisfied=Nullable(BOOLEAN), preconditionsHeld=BOOLEAN),
    recordId=Nullable(NOT_EMPTY),
)
OBSERVED = record(
    preconditions=record(**dict.fromkeys((*CONTROL, "deterministic"), BOOLEAN)),
    **each(ARRAY, "violatedAssertions evidenceIds"),
    assertions=number(whole=True),
    reportDigest=DIGEST,
)
REPORT = record(
    schema=OneOf(SCHEMA_PREFIX + "business-state-report"),
    **each(OBJECT, "invariant preconditions snapshots"),
    events=ARRAY,
    assertions=Array(
        record(**each(NOT_EMPTY, "id op evidenceId"), phase=OneOf("attack", "control"), violated=BOOLEAN, ops=ARRAY)
    ),
)
