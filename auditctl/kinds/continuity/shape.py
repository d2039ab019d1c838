"""The members of a continuity receipt, in both versions."""

from functools import cache
from typing import Any

from auditctl.kinds.shared.engine.detection import SCHEMAS
from auditctl.kinds.shared.engine.form import ID, STAMP
from auditctl.validators.shapes import (
    ANY,
    BOOLEAN,
    DIGEST,
    NOT_EMPTY,
    STRING,
    Array,
    Chosen,
    Nullable,
    Omissible,
    OneOf,
    Pattern,
    Record,
    Scalar,
    Shape,
    closed,
    each,
    integer,
)

# For each version, the release under which its schema is labelled.
VERSIONS = {"cce.continuity-receipt.v1": "v0.1.0", "cce.continuity-receipt.v2": "v0.2.0"}

_COUNT = integer(0)
_STRINGS = Array(STRING)
_OUT_OF_ORDER = Scalar("names in ascending order, with no repeats", "False")
_PREDICATES = Array(
    closed(
        **each(STRING, "predicate remediation"),
        satisfied=BOOLEAN,
        **each(ANY, "subject observed required evidence_digest"),
    )
)
_LOG = closed(count=_COUNT, tip=STRING, intact=BOOLEAN)
_PASS = "node_id source command_digest definition_digest head_sha app app_id workflow_id workflow_path installation_id"


def _gaps(names: Any) -> Shape:
    return _OUT_OF_ORDER if _STRINGS.holds(names) and names != sorted(set(names)) else _STRINGS


_STATE = closed(
    invalidations=Array(closed(**each(ANY, "node_id status severity trigger_type target_node_id affected"))),
    conflicts=Array(closed(**each(ANY, "node_id entity_type status authority statement_digest"))),
    proofs=Array(closed(**each(ANY, "node_id status proof_id claim_key intent_type"))),
    verifier_requirements=Array(closed(**each(ANY, "name pinned command_digest definition_digest"))),
    trusted_passes=Array(closed(verifier=STRING, **each(ANY, _PASS))),
    verifier_gaps=Chosen("an array", _gaps),
    packet=closed(
        current=BOOLEAN, **each(ANY, "packet_id last_event_seq packet_digest control_basis_digest audit_entry_hash")
    ),
    revision=closed(
        **each(Nullable(STRING), "tracked_ref current_head_sha"), **each(BOOLEAN, "uncertain external_without_frontier")
    ),
    integrity=closed(**each(BOOLEAN, "event_log_intact audit_log_intact")),
    predicates=_PREDICATES,
)
_BASIS = closed(
    **each(ID, "tenant_id project_id"),
    **each(Nullable(STRING), "tracked_ref current_head_sha"),
    **each(DIGEST, "policy_digest projection_digest decision_state_digest"),
    project_event_frontier=closed(count=_COUNT, max_seq=_COUNT, entries_digest=DIGEST),
    **each(_LOG, "event_log audit_log"),
)


@cache
def receipt(version: str) -> Record:
    """Return the shape of a receipt of this version. Its signature has codes of its own, and is judged apart."""
    scope = {} if version.endswith(".v1") else {"scope": closed(kind=OneOf("project"))}
    return closed(
        schema_version=ANY,
        payload_type=OneOf(f"{SCHEMAS}{VERSIONS[version]}/schemas/{version}.json"),
        **scope,
        receipt_id=Pattern("a string that starts with 'prf_'", "(?s)prf_.*", "identifier"),
        generated_at=STAMP,
        decision=OneOf("success", "neutral", "failure", "action_required", "cancelled"),
        audience=OneOf("operator"),
        **each(NOT_EMPTY, "privacy_notice trust_limit"),
        issuer=closed(
            **each(STRING, "configured_key_id algorithm verification_mode"), independently_verifiable=BOOLEAN
        ),
        basis=_BASIS,
        decision_state=_STATE,
        **each(_PREDICATES, "satisfied blockers"),
        flip_conditions=closed(
            semantics=OneOf("ceteris_paribus_boolean_frontier"),
            to_success=closed(operator=OneOf("all"), predicates=_STRINGS),
            from_success=closed(operator=OneOf("any"), predicates=_STRINGS),
        ),
        receipt_digest=DIGEST,
        signature=Omissible(ANY),
    )
