"""The fact `timeline`: each event in a few words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.kinds.projection import steps
from auditctl.kinds.projection.replay import Replay
from auditctl.kinds.projection.steps import Step
from auditctl.text.quoting import named, quote
from auditctl.text.wording import count
from auditctl.validators.pointers import Json

if TYPE_CHECKING:
    from auditctl.kinds.projection.schema import AutoEvent


def timeline(reduced: Json, replay: Replay, show_text: bool) -> list[AutoEvent]:
    """Describe each event. Those of one review, assessment or repair have the same subject."""
    runs = {run["run_id"]: run for run in reduced["runs"]}
    items: list[AutoEvent] = []
    for index, event in enumerate(reduced["events"]):
        payload = event["payload"]
        step = steps.step_of(event["type"], payload)
        summary = _summary(step, payload, runs[event["run_id"]])
        if show_text and "public_summary" in payload:
            summary += f": {quote(payload['public_summary'], 500)}"
        items.append(
            {
                "run_id": event["run_id"],
                "event_cursor": event["event_cursor"],
                "type": event["type"],
                "created_at": event.get("created_at"),
                "phase": None if step is steps.END else replay.phases[index],
                "subject": _subject(step, payload),
                "outcome": _outcome(step, payload),
                "summary": summary,
            }
        )
    return items


def _subject(step: Step, payload: Json) -> str | None:
    if step in (steps.REVIEW_START, steps.REVIEW_END):
        return f"review {named(payload['review_run_id'])}"
    if step in (steps.ASSESSMENT_START, steps.ASSESSMENT_END):
        return f"permission {named(payload['decision_id'])}"
    if step in (steps.OPENING, steps.BINDING, steps.REPAIR_END):
        return f"repair {named(payload['repair_run_id'])}"
    return None


def _outcome(step: Step, payload: Json) -> str | None:
    if step is steps.REVIEW_END or step is steps.ASSESSMENT_END:
        result = payload.get("verdict" if step is steps.REVIEW_END else "outcome")
        return str(result if result and payload["status"] == "completed" else payload["status"])
    return payload["status"] if step is steps.REPAIR_END else None


def _summary(step: Step, payload: Json, run: Json) -> str:
    if step is steps.START:
        return f"started in the mode {run['mode']}"
    if step is steps.CANDIDATE:
        versions = count(len(payload.get("candidate_version_ids", ())), "artifact version")
        return f"answer {named(payload['candidate_id'])} is ready, with {versions}"
    if step is steps.REVIEW_START:
        return f"review started: round {quote(payload['round'])}, attempt {quote(payload['attempt'])}"
    if step is steps.REVIEW_END:
        return f"review: {_outcome(step, payload)}, {count(payload['finding_count'], 'finding')}"
    if step is steps.ASSESSMENT_START:
        return f"permission {named(payload['decision_id'])} is being assessed"
    if step is steps.ASSESSMENT_END:
        return f"permission: {_outcome(step, payload)}, risk {payload.get('risk', 'not given')}"
    if step is steps.OPENING:
        return f"repair started, for {count(len(payload['finding_ids']), 'finding')}"
    if step is steps.BINDING:
        return f"repair runs the action group {named(payload['action_group_id'])}"
    if step is steps.REPAIR_END:
        return f"repair: {payload['status']}"
    claim = run.get("source_claimed_status")
    reason = named(run.get("source_terminal_reason", payload["terminal_reason"]))
    return f"ended, claiming {claim} ({reason})" if claim else f"ended as {payload['status']} ({reason})"
