"""The shape of a record's payload, and of every event."""

import re
from typing import Any

from auditctl.validators import times
from auditctl.validators.shapes import (
    ANY,
    ARRAY,
    BOOLEAN,
    NUMBER,
    OBJECT,
    STRING,
    UUID,
    Array,
    Either,
    MapOf,
    Maybe,
    Omissible,
    OneOf,
    Scalar,
    Shape,
    Variant,
    closed,
    each,
    integer,
    record,
)

U32_MAX = 2**32 - 1
U16, U32, U64 = integer(0, 2**16 - 1), integer(0, U32_MAX), integer(0, 2**64 - 1)
TIME = Scalar(
    "a time in UTC, such as 2027-01-31T09:00:00.5Z",
    "type(x) is str and {}(x) and {}(x[:10])",
    re.compile(rf"\d{{4}}-\d\d-\d\dT{times.CLOCK}(?:\.\d{{1,9}})?Z", re.ASCII).fullmatch,
    times.is_date,
    shows_text=True,
)
DURATION = closed(secs=U64, nanos=U32)
USAGE = record(**each(U32, "prompt_tokens completion_tokens total_tokens"))
REFERENCE = record(run_id=UUID, path=STRING, public_key=STRING)
REASON = Variant(
    "a reason",
    {"PolicyDenial": record(reason=STRING), "Error": record(message=STRING)},
    bare=("Completed", "MaxIterations", "MaxTokens", "Timeout", "UnconfirmedEffects"),
)
ACTION = Variant(
    "an action",
    {
        "ToolCall": record(**each(STRING, "call_id name arguments")),
        "Delegate": record(**each(STRING, "call_id target message")),
        "Respond": record(content=STRING),
        "Terminate": record(reason=STRING, output=STRING),
    },
)
STRATEGY = Variant(
    "a recovery strategy",
    {
        "Retry": record(max_attempts=U32, base_delay=DURATION),
        "Fallback": record(alternatives=Array(STRING)),
        "CachedResult": record(max_staleness=DURATION),
        "LlmRecovery": record(max_recovery_attempts=U32),
        "Escalate": record(queue=STRING, context_snapshot=BOOLEAN),
    },
    bare=("DeadLetter",),
)
_INTENT = closed(
    publication_id=UUID,
    bytes=U64,
    **each(STRING, "path parent_path candidate_name target_name sha256"),
    **each(Array(U64, 2, 2), "parent_identity candidate_identity"),
)
EFFECT = Variant(
    "an effect",
    {
        "NetworkRequestStarted": record(request_bytes=U64, **each(STRING, "request_id method url request_hash")),
        "NetworkRequestFinished": record(
            request_id=STRING,
            status=Maybe(U16),
            response_bytes=U64,
            **each(Maybe(STRING), "response_hash response_headers_hash error"),
        ),
        "FilePublicationPrepared": record(intent=_INTENT),
        "FilePublicationFinished": record(publication_id=UUID, confirmed=BOOLEAN, error=Maybe(STRING)),
    },
)
_TOOL_CHOICE = Either("a tool choice", record(type=OneOf("auto", "any")), record(type=OneOf("tool"), name=STRING))
_CONFIG = record(
    **each(U32, "max_iterations max_total_tokens"),
    **each(DURATION, "timeout tool_timeout"),
    **each(U64, "max_concurrent_tools context_token_budget"),
    **each(Omissible(U32), "max_output_tokens max_delegation_depth delegation_depth"),
    default_recovery=STRATEGY,
    temperature=Omissible(NUMBER),
    delegation_chain=Omissible(Array(STRING)),
    tool_definitions=Omissible(Array(record(name=STRING, description=STRING, parameters=ANY))),
    tool_choice=Maybe(_TOOL_CHOICE),
)
_OBSERVATION = record(
    source=STRING, content=STRING, is_error=BOOLEAN, call_id=Maybe(STRING), metadata=Omissible(MapOf(STRING))
)
_RESERVATION = closed(
    **each(UUID, "id root_id agent_id"),
    **each(U32, "input_tokens output_tokens iteration"),
    **each(STRING, "provider model request_hash"),
    ancestors=Array(closed(scope=U64, parent=Maybe(U64), limit=U32)),
    audit=Maybe(REFERENCE),
    request_bytes=U64,
)
_SNAPSHOT = record(
    root_id=UUID,
    scope=U64,
    usage=USAGE,
    exceeded=BOOLEAN,
    **each(U32, "limit reserved_tokens uncertain_tokens available_tokens"),
)

EVENT = Variant(
    "an object whose one member is the event",
    {
        "Started": record(agent_id=UUID, config=_CONFIG, execution_context=Omissible(OBJECT)),
        "Terminated": record(reason=REASON, iterations=U32, total_usage=USAGE, duration=DURATION),
        "ReasoningComplete": record(iteration=U32, actions=Array(ACTION), usage=USAGE),
        "PolicyEvaluated": record(
            iteration=U32,
            **each(U64, "action_count denied_count"),
            **each(Omissible(ARRAY), "approved_calls denied_calls"),
        ),
        "ToolDispatchStarted": record(dispatch_id=UUID, **each(STRING, "run_key call_id call_fingerprint tool_name")),
        "ToolDispatchFinished": record(dispatch_id=UUID, observation_hash=STRING, is_error=BOOLEAN),
        "ToolEffect": record(run_key=STRING, call_fingerprint=STRING, effect=EFFECT),
        "ToolsDispatched": record(iteration=U32, tool_count=U64, duration=DURATION),
        "ToolBatchCompleted": record(iteration=U32, duration=DURATION, observations=Array(_OBSERVATION)),
        "ObservationsCollected": record(iteration=U32, observation_count=U64),
        "RecoveryTriggered": record(iteration=U32, tool_name=STRING, strategy=STRATEGY, error=STRING),
        "DelegationStarted": record(
            child_agent_id=UUID,
            audit=REFERENCE,
            **each(STRING, "run_key call_id call_fingerprint target system_prompt_hash message_hash"),
        ),
        "DelegationFinished": record(audit=REFERENCE, reason=REASON, **each(STRING, "run_key call_id output_hash")),
        "InferenceRequested": record(
            reserved_output_tokens=U64, **each(STRING, "request_id endpoint model request_hash")
        ),
        "InferenceCompleted": record(request_id=STRING, status=U16, response_hash=STRING, response_bytes=U64),
        "DirectInferenceRequested": record(
            request_bytes=U64,
            recipient=Maybe(UUID),
            recipient_definition_hash=Maybe(STRING),
            **each(STRING, "call_id operation provider model request_hash"),
        ),
        "DirectInferenceResponseReceived": record(call_id=STRING, response_hash=STRING, response_bytes=U64),
        "DirectInferenceFinished": record(
            call_id=STRING,
            reason=REASON,
            response_hash=Maybe(STRING),
            response_bytes=U64,
            usage=USAGE,
            finish_reason=Maybe(OneOf("stop", "tool_calls", "max_tokens", "content_filter", "refusal")),
        ),
        "ResponseDeliveryStarted": record(fingerprint=STRING, request_hash=STRING, request_bytes=U64),
        "ResponseDeliveryFinished": record(fingerprint=STRING, confirmed=BOOLEAN, error=Maybe(STRING)),
        "BudgetOpened": record(root_id=UUID, limit=U32),
        "BudgetScopeLinked": record(root_id=UUID, scope=U64, root_audit=Maybe(REFERENCE)),
        "BudgetReservationStarted": record(reservation=_RESERVATION),
        "BudgetReservationFinished": record(
            root_id=UUID, reservation_id=UUID, usage=USAGE, outcome=OneOf("confirmed", "unknown", "exceeded")
        ),
        "BudgetUpdated": record(budget=_SNAPSHOT),
        "ImprovementOutput": record(output=STRING),
        "StepLimitReached": OBJECT,
        "PreHydrationComplete": OBJECT,
    },
)


def _payload(identifier: Shape) -> Shape:
    return closed(
        version=integer(1, 2),
        run_id=Omissible(identifier),
        previous_hash=ANY,  # any other value breaks the chain
        entry=record(sequence=U64, timestamp=TIME, agent_id=identifier, iteration=U32, event=EVENT),
    )


PAYLOAD = _payload(UUID)
PAYLOAD_OF_KNOWN_RUN = _payload(STRING)  # enough where the ids equal those of a record before


def name_of(variant: Any) -> str:
    """Return the name of an event, action or reason, which is written as a string or as an object of one member."""
    return variant if isinstance(variant, str) else str(next(iter(variant)))


def reason_detail(reason: Any) -> str | None:
    """Return the text of a reason that has one."""
    name = name_of(reason)
    member = {"PolicyDenial": "reason", "Error": "message"}.get(name)
    return reason[name][member] if member else None


def seconds(duration: dict[str, int]) -> float:
    """Return a recorded duration in seconds."""
    return duration["secs"] + duration["nanos"] / 1e9
