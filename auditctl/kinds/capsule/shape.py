"""The members of a capsule, in both versions. A shape's tag is the code of its faults."""

import re
from functools import cache
from itertools import pairwise

from auditctl.kinds.shared.engine.form import ID, STAMP
from auditctl.validators import times
from auditctl.validators.pointers import dig, dig_text
from auditctl.validators.shapes import (
    ANY,
    DIGEST,
    NOT_BLANK,
    NULL,
    NUMBER,
    OBJECT,
    STRING,
    TRUE,
    Array,
    Chosen,
    MapOf,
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
    number,
    text_that,
)

VERSIONS = {"cce.capsule.v1": 1, "cce.capsule.v2": 2}


def _is_time(text: str) -> bool:
    match = re.fullmatch(rf"\d{{4}}-\d\d-\d\d[Tt]{times.CLOCK}(?:\.\d+)?(?:[Zz]|[+-](\d\d):(\d\d))", text, re.ASCII)
    return bool(match and times.is_date(text[:10]) and int(match[1] or 0) * 60 + int(match[2] or 0) < 1440)


def _ascends(ids: list[str]) -> bool:
    return all(one < other for one, other in pairwise(ids))


CAPSULE_ID = Pattern("'cap_' and 24 hex digits", "cap_[0-9a-f]{24}", "identifier")
_TIME = text_that("a date and time with Z or an offset", _is_time, "timestamp")
_UNIT = number(0, 1)
_LABEL = Nullable(STRING)
_SUMMARY = closed(
    node_id=ID,
    entity_type=NOT_BLANK,
    **each(_LABEL, "status criticality authority"),
    confidence=Nullable(_UNIT),
    summary=STRING,
)
_SUMMARIES = Array(_SUMMARY)
_TASK_IDS = Array(ID, 1, 128)
_OUT_OF_ORDER = Scalar("ids in strictly ascending order", "False")
_TASKS = Chosen("an array", lambda ids: _OUT_OF_ORDER if _TASK_IDS.holds(ids) and not _ascends(ids) else _TASK_IDS)
_SCOPES = closed(kind=OneOf("global", "tasks")), closed(kind=ANY, task_ids=_TASKS)
_CONFIRMATION = closed(**each(ID, "proposal_id confirmation_event_id decision_event_id"), authority_version=integer(1))

# The lists whose items are unique, and the member by which they are, if they hold objects.
UNIQUE = {
    ("observable_state", "active_assumptions"): "node_id",
    ("observable_state", "open_invalidations"): None,
    ("resume_packet", "authority", "instruction_precedence"): None,
    ("resume_packet", "mandatory_control"): "node_id",
}


def _control(confirmation: Shape) -> Record:
    return closed(
        node_id=ID,
        entity_type=OneOf("requirement", "constraint", "decision", "assumption"),
        origin=OneOf("confirmed", "runtime"),
        **each(_LABEL, "status criticality authority"),
        confidence=Nullable(_UNIT),
        **each(Nullable(_TIME), "valid_from valid_to"),
        authority_scope=Chosen("an object", lambda scope: _SCOPES[dig(scope, "kind") == "tasks"]),
        content=OBJECT,
        confirmation=confirmation,
    )


def _added_in_v2() -> dict[str, Shape]:
    confirmed, runtime, other = _control(_CONFIRMATION), _control(NULL), _control(Nullable(_CONFIRMATION))
    by_origin = {"confirmed": confirmed, "runtime": runtime}
    formats = "engine-json", "engine-markdown", "cli-json", "cli-markdown", "http-json", "mcp-json", "mcp-markdown"
    return {
        **each(ID, "tenant_id project_id"),
        "scope": Scalar("the scope of the whole project", "x == {}", {"kind": "project"}, tag="packet-scope"),
        "complete": TRUE,
        "max_response_bytes": integer(1, 1 << 20),
        "response_format": OneOf(*formats),
        "mandatory_control": Array(
            Chosen("an object", lambda item: by_origin.get(dig_text(item, "origin") or "", other))
        ),
        "authority_set_digest": DIGEST,
    }


def _packet(version: int) -> Record:
    just_text, objects = closed(summary=STRING), Array(OBJECT)
    invalidation = closed(
        invalidation_id=ID,
        **each(_LABEL, "status trigger_type target severity recommended_action"),
        affected_count=Nullable(integer(0)),
        minimal_causal_path=Nullable(Array(ID)),
    )
    return closed(
        schema_version=OneOf(f"cce.resume.v{version}", tag="packet-version"),
        packet_id=Pattern("'rsp_' and 24 hex digits", "rsp_[0-9a-f]{24}", "identifier"),
        generated_at=STAMP,
        project_state_at=Nullable(NOT_BLANK),
        project_state_basis=Nullable(
            closed(event_seq=integer(0), control_basis_digest=DIGEST, artifact_inputs=MapOf(DIGEST, NOT_BLANK))
        ),
        target=OBJECT,
        mission=closed(
            project=NOT_BLANK,
            objective=STRING,
            target=OBJECT,
            **each(_SUMMARIES, "pinned_control_state retired_control_state"),
        ),
        authority=closed(
            instruction_precedence=Array(NOT_BLANK), **each(_SUMMARIES, "active_requirements active_constraints")
        ),
        **each(_SUMMARIES, "accepted_decisions verified_progress"),
        invalidations=Array(invalidation),
        assumptions=closed(**each(_SUMMARIES, "active uncertain")),
        open_work=closed(
            **each(_SUMMARIES, "tasks blockers"),
            next_safe_action=Chosen(
                "an object", lambda it: _SUMMARY if type(it) is dict and len(it) > 1 else just_text
            ),
        ),
        environment=Chosen("an object or an array", lambda it: objects if type(it) is list else OBJECT),
        trust=closed(
            autonomy_level=Nullable(integer(0, 3)),
            **each(Array(NOT_BLANK), "required_verifiers gaps"),
            **each(_SUMMARIES, "completed_checks failed_or_stale_checks"),
            **each(OBJECT, "policy" if version == 2 else ""),
        ),
        continuity_lineage=closed(source_session=Nullable(ID), checkpoints=Array(ID), packet_generation_time=STAMP),
        evidence_index=Array(closed(claim_id=ID, evidence_ids=Array(NOT_BLANK))),
        evidence_coverage=_UNIT,
        omissions=objects,
        recent_context=Array(closed(node_id=ID, entity_type=NOT_BLANK, summary=STRING, score=NUMBER)),
        token_estimate=integer(0),
        packet_digest=DIGEST,
        signature=Omissible(ANY),
        **(_added_in_v2() if version == 2 else {}),
    )


@cache
def capsule(version: int) -> Record:
    """Return the shape of a capsule of this version. Signatures have codes of their own, and are judged apart."""
    assumption = closed(
        node_id=ID,
        statement=_LABEL,
        status=OneOf("active", "supported", "uncertain"),
        criticality=Nullable(NOT_BLANK),
        confidence=Nullable(_UNIT),
    )
    return closed(
        schema_version=ANY,
        capsule_id=CAPSULE_ID,
        created_at=STAMP,
        **each(ID, "tenant_id project_id"),
        source=closed(session_id=Nullable(ID), model=NOT_BLANK, runtime=NOT_BLANK),
        target=closed(adapter=NOT_BLANK),
        resume_packet=_packet(version),
        observable_state=closed(active_assumptions=Array(assumption), open_invalidations=Array(ID)),
        lineage=closed(exported_from_session=Nullable(ID), event_watermark=Nullable(NOT_BLANK)),
        content_digest=DIGEST,
        signature=Omissible(ANY),
    )
