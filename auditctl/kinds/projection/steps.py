"""What each event is in its run: what its payload must have, and the phases that it may come in and leads to."""

from typing import NamedTuple

from auditctl.kinds.projection.shape import ACTIVE, TERMINAL
from auditctl.validators.pointers import Json
from auditctl.validators.shapes import ANY, Omissible, OneOf, Record, Scalar, Shape, each


class Step(NamedTuple):
    """One sort of event, the phases in which it may come, and the phase that follows.

    Without `then` the phase stays as it is, unless the payload's status decides it.
    """

    name: str
    payload: Record
    allowed_in: tuple[str | None, ...]
    then: str | None = None


def _payload(status: Shape, needs: str = "", **more: Shape) -> Record:
    unbound = each(Omissible(Scalar("nothing, as only a binding has it", "False")), "phase action_group_id")
    return Record({"status": status, **each(ANY, needs), **unbound, **more})


def _audit(subject: str, entity: str) -> tuple[Record, Record]:
    needs = "audit_id audit_request_digest"
    about = {"subject_kind": OneOf(subject), "subject_entity_kind": OneOf(entity)}
    finished = OneOf("completed", "unavailable", "failed")
    return _payload(OneOf("started"), needs, **about), _payload(finished, needs + " assessment_digest", **about)


_REVIEW = _audit("result_review", "candidate_evidence_snapshot")
_ASSESSMENT = _audit("permission_review", "approval_action")
_BOUND = Record({"status": OneOf("started"), **each(ANY, "repair_run_id phase action_group_id")}, closed=True)
_REPAIRED = _payload(OneOf("completed", "failed", "outcome_unknown"), "repair_run_id")

START = Step("start", _payload(Omissible(OneOf("running"))), (None,), "running")
CANDIDATE = Step(
    "candidate", _payload(Omissible(OneOf("candidate")), "candidate_id"), ("running", "candidate"), "candidate"
)
REVIEW_START = Step("start of a review", _REVIEW[0], ("candidate",), "reviewing")
REVIEW_END = Step("completion of a review", _REVIEW[1], ("reviewing",), "candidate")
ASSESSMENT_START = Step("start of an assessment", _ASSESSMENT[0], ACTIVE)
ASSESSMENT_END = Step("completion of an assessment", _ASSESSMENT[1], ACTIVE)
OPENING = Step("opening of a repair", _payload(OneOf("started"), "repair_run_id"), ("candidate",), "repairing")
BINDING = Step("binding of an action group", _BOUND, ("repairing",))
REPAIR_END = Step("completion of a repair", _REPAIRED, ("repairing",), "candidate")
END = Step("end of the run", _payload(OneOf(*TERMINAL), "terminal_reason"), ("running", "candidate"))

_BY_TYPE = {
    "auto_run_started": START,
    "candidate_ready": CANDIDATE,
    "auto_audit_started": REVIEW_START,
    "auto_audit_completed": REVIEW_END,
    "repair_started": OPENING,
    "repair_completed": REPAIR_END,
    "auto_run_terminal": END,
}


def step_of(event_type: str, payload: Json) -> Step:
    """Return the step that an event is. Three event types stand for two steps each, which their payloads tell apart."""
    step = _BY_TYPE[event_type]
    if step is OPENING and payload.get("phase") == "execution_group_bound":
        return BINDING
    if (step is REVIEW_START or step is REVIEW_END) and payload.get("subject_kind") == "permission_review":
        return ASSESSMENT_START if step is REVIEW_START else ASSESSMENT_END
    return step
