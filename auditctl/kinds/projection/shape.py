"""The fields that a projection's reduction keeps, and their vocabularies. A field that is null is dropped first."""

from collections.abc import Mapping

from auditctl.validators.shapes import (
    ANY,
    BOOLEAN,
    HEX_256,
    NOT_EMPTY,
    OBJECT,
    Array,
    MapOf,
    Omissible,
    OneOf,
    Pattern,
    Record,
    Scalar,
    Shape,
    each,
    integer,
)

MOST_ITEMS = 4096
LONGEST_STRING = 1 << 20
DEEPEST = 32
REDUCED_BYTES = 32 << 20
MOST_RECORDS = {
    "runs": 25_000,
    "events": 100_000,
    "review_runs": 50_000,
    "findings": 100_000,
    "repair_runs": 25_000,
    "permission_assessments": 100_000,
}

LOCAL, QUARANTINED, INERT = "local", "quarantined_import", "unverified_import"
SCOPE = ("root_frame_id", "branch_id", "turn_id", "execution_id")
ACTIVE = ("running", "candidate", "reviewing", "repairing")
UNSUCCESSFUL = ("failed", "blocked_by_guardian", "review_unavailable", "paused")
TERMINAL = ("verified", "completed_with_issues", *UNSUCCESSFUL, "cancelled", "unverified", INERT)
MATERIAL = ("major", "material", "high", "critical")
UNRESOLVED = ("open", "claimed", "unaddressed")
ALLOWING = ("allow", "allow_once", "allowed", "shadow_allow")
PRIVATE_NAMES = frozenset(
    """authorization authorizations credential credentials hidden_rationale permission_payload prompt raw_payload
    rationale secret secrets system_prompt""".split()  # noqa: SIM905
)
OLD_FINDING_KEYS = {"artifact_ids": "artifact_id", "version_ids": "version_id", "cell_ids": "producing_cell_id"}
CANDIDATE = (
    "candidate_id",
    "candidate_snapshot_sha256",
    "evidence_snapshot_sha256",
    "artifact_set_sha256",
    "candidate_artifact_ids",
    "candidate_version_ids",
)


def _words(words: str, *more: str) -> OneOf:
    return OneOf(*words.split(), *more, tag="vocabulary")


def _fields(required: Mapping[str, Shape], optional: Mapping[str, Shape]) -> Record:
    return Record({**required, **{name: Omissible(shape) for name, shape in optional.items()}}, closed=True)


def _record(required: Mapping[str, Shape], optional: Mapping[str, Shape]) -> Record:
    return _fields({**each(BOUNDED_TEXT, " ".join(("run_id", *SCOPE))), **required}, optional)


# These include the bounds, so that a record which has its shape needs no second look.
BOUNDED_TEXT = Scalar("a non-empty string", f"type(x) is str and 0 < len(x) <= {LONGEST_STRING}")
IDS = Array(BOUNDED_TEXT, most=MOST_ITEMS)
INT = integer(0)
TRUST_STATE = _words(LOCAL, QUARANTINED)
_MODE = _words("off review_only auto_fix")
_RUN_STATUS = _words("", *ACTIVE, *TERMINAL)
_AUDIT_STATUS = _words("started completed unavailable failed", INERT)
_TIMES = each(INT, "created_at finished_at")
_SNAPSHOTS = each(HEX_256, "candidate_snapshot_sha256 evidence_snapshot_sha256")

SELECTION = _fields(
    {},
    {
        "preset": _words("off autonomous"),
        "result_review_mode": _MODE,
        "approvals_reviewer": _words("user auto_review"),
        "source": BOUNDED_TEXT,
    },
)
RECORDS = {
    "runs": _record(
        {"mode": _MODE, "status": _RUN_STATUS},
        {
            "source_claimed_status": _RUN_STATUS,
            "trust_state": TRUST_STATE,
            **each(BOUNDED_TEXT, "candidate_id artifact_set_sha256 terminal_reason stop_reason source_terminal_reason"),
            **each(IDS, "candidate_artifact_ids candidate_version_ids"),
            **_SNAPSHOTS,
            **_TIMES,
        },
    ),
    "events": _record(
        {
            "event_id": BOUNDED_TEXT,
            "type": _words(
                "auto_run_started candidate_ready auto_audit_started auto_audit_completed repair_started "
                "repair_completed auto_run_terminal"
            ),
            "event_cursor": integer(1),
            "payload": OBJECT,
            "payload_sha256": HEX_256,
        },
        {"created_at": ANY},
    ),
    "review_runs": _record(
        {
            "status": _AUDIT_STATUS,
            **each(BOUNDED_TEXT, "review_run_id audit_id candidate_id model_profile_id model_fingerprint"),
            "audit_request_digest": HEX_256,
            "round": INT,
            **each(integer(1), "attempt model_profile_revision"),
        },
        {
            "verdict": _words(
                "pass completed_with_issues issues fail failed incomplete needs_repair review_unavailable unavailable"
            ),
            **each(BOUNDED_TEXT, "failure_reason public_summary"),
            "assessment_digest": HEX_256,
            **_SNAPSHOTS,
            **_TIMES,
        },
    ),
    "findings": _record(
        {
            "severity": _words("info minor", *MATERIAL),
            "status": _words("resolved accepted addressed_pending_review", *UNRESOLVED, INERT),
            **each(BOUNDED_TEXT, "finding_id review_run_id candidate_id fingerprint category claim"),
            **each(INT, "created_at updated_at"),
            **each(IDS, "artifact_ids version_ids cell_ids"),
        },
        {"evidence_refs": IDS},
    ),
    "repair_runs": _record(
        {"status": _words("started completed failed outcome_unknown", INERT), "repair_run_id": BOUNDED_TEXT},
        {
            "verification_review_run_id": BOUNDED_TEXT,
            **each(IDS, "finding_ids before_version_ids after_version_ids execution_group_ids"),
            **_TIMES,
        },
    ),
    "permission_assessments": _record(
        {
            "status": _AUDIT_STATUS,
            **each(BOUNDED_TEXT, "assessment_id audit_id decision_id"),
            "policy_version": Pattern("1 to 128 letters, digits or ._:-", "[A-Za-z0-9][A-Za-z0-9._:-]{0,127}"),
            **each(HEX_256, "action_digest audit_request_digest"),
        },
        {
            "outcome": _words("deny denied shadow_deny ask unavailable failed", *ALLOWING),
            "risk": _words("low medium high critical unknown"),
            "public_summary": BOUNDED_TEXT,
            "assessment_digest": HEX_256,
            **_TIMES,
        },
    ),
}
PAYLOAD = _fields(
    {},
    {
        **each(
            BOUNDED_TEXT,
            """mode status phase terminal_reason stop_reason reason_code failure_kind candidate_id audit_id
            subject_kind subject_entity_kind subject_entity_id review_run_id repair_run_id assessment_id decision_id
            finding_id action_group_id verification_review_run_id policy_version model_profile_id model_fingerprint
            verdict decision outcome risk public_summary""",
        ),
        **each(HEX_256, "artifact_set_sha256 action_digest audit_request_digest assessment_digest"),
        **_SNAPSHOTS,
        **each(
            IDS,
            """artifact_ids version_ids candidate_artifact_ids candidate_version_ids finding_ids before_version_ids
            after_version_ids execution_group_ids""",
        ),
        **each(INT, "round attempt finding_count model_profile_revision"),
        "retryable": BOOLEAN,
        "counts": MapOf(INT, NOT_EMPTY),
    },
)
