"""The members of a proof, and of the statement that can wrap one."""

from auditctl.kinds.shared.engine.detection import SCHEMAS
from auditctl.kinds.shared.engine.form import ID, STAMP
from auditctl.validators.shapes import (
    ANY,
    BOOLEAN,
    DIGEST,
    HEX_256,
    NOT_BLANK,
    OBJECT,
    STRING,
    Array,
    Maybe,
    Nullable,
    Omissible,
    OneOf,
    Pattern,
    Scalar,
    closed,
    each,
    number,
)

VERSIONS = ("cce.proof.v1", "cce.proof.v2")
PREDICATE_TYPES = {
    f"{SCHEMAS}v0.1.0/schemas/cce.proof-predicate.v1.json": "cce.proof.v1",
    f"{SCHEMAS}v0.2.0/schemas/cce.proof-predicate.v2.json": "cce.proof.v2",
}
# The results of a verifier, in the order in which one hides another: a retry never erases a failure.
RESULTS = ("failed", "inconclusive", "stale", "missing", "skipped", "passed")
SUMMARY_LISTS = ("required", "passed", "failed", "inconclusive", "missing", "skipped", "unbacked_self_assertions")

STATEMENT = closed(
    _type=OneOf("https://in-toto.io/Statement/v1"),
    predicateType=ANY,
    subject=Array(closed(name=NOT_BLANK, digest=closed(sha256=HEX_256))),
    predicate=Scalar(
        "an object without a subject or schema_version of its own",
        "type(x) is dict and 'subject' not in x and 'schema_version' not in x",
    ),
)

_INTEGER = Scalar("an integer", "type(x) is int")
_STRINGS = Array(STRING)
_CONTROL = closed(
    command_present=BOOLEAN,
    status=OneOf("held", "unmet", "absent", "inconclusive"),
    exit_code=Nullable(_INTEGER),
    details=STRING,
)
_REPORT = closed(
    verifier=NOT_BLANK,
    result=OneOf(*RESULTS),
    source=Omissible(OneOf("executed", "verifier_authoritative", "self_asserted")),
    pinned=Omissible(BOOLEAN),
    **each(Omissible(STRING), "kind started_at details network"),
    duration_seconds=Omissible(number(0)),
    exit_code=Maybe(_INTEGER),
    **each(Maybe(DIGEST), "command_digest definition_digest output_digest evidence_digest"),
    **each(Maybe(OBJECT), "coverage observed"),
    control=Maybe(_CONTROL),
)
_DECISION = closed(
    decision=OneOf("allow", "deny"),
    **each(Omissible(STRING), "reason action_type decided_at"),
    **each(Omissible(_INTEGER), "required_level effective_level"),
    action_scope=Maybe(STRING),
    **each(Omissible(_STRINGS), "applicable_grant_ids reasons action_scopes"),
    policy_config=Omissible(OBJECT),
    scope_decisions=Omissible(Array(OBJECT)),
)
_LINKS = "task_ids requirement_ids decision_ids assumption_ids artifact_ids evidence_ids action_ids"
PROOF = closed(
    schema_version=ANY,
    proof_id=Pattern("'prf_' and 24 hex digits", "prf_[0-9a-f]{24}", "identifier"),
    created_at=STAMP,
    **each(ID, "tenant_id project_id action_id"),
    action_intent=closed(type=NOT_BLANK, statement=STRING, requirement_ids=Array(ID)),
    **each(OBJECT, "actor environment"),
    subject=Array(closed(name=NOT_BLANK, digest=DIGEST)),
    inputs=Array(closed(name=NOT_BLANK, digest=DIGEST, kind=NOT_BLANK)),
    execution=Array(
        closed(
            **each(NOT_BLANK, "tool started_at"),
            exit_code=Nullable(_INTEGER),
            **each(Nullable(DIGEST), "command_digest output_digest"),
        )
    ),
    verifications=Array(_REPORT),
    policy_decision=_DECISION,
    continuity_links=closed(proof_node_id=Omissible(ID), **each(Omissible(Array(ID)), _LINKS)),
    evidence_context=closed(
        **each(Omissible(_STRINGS), "unpinned_required policy_pinned"),
        mutation=Maybe(OBJECT),
        determinism=Omissible(OBJECT),
    ),
    status=OneOf("verified", "failed", "incomplete", "inconclusive", "draft", "stale", "invalid"),
    verification_summary=closed(required=Array(NOT_BLANK), **dict.fromkeys(SUMMARY_LISTS[1:], _STRINGS)),
    proof_digest=DIGEST,
    signature=Omissible(ANY),
)
