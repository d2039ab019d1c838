"""What a sound history says, read from its reduction."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.kinds.projection import shape, steps
from auditctl.kinds.projection.check import Sound
from auditctl.kinds.projection.replay import Replay, Run
from auditctl.kinds.projection.steps import Step
from auditctl.text.quoting import named, quote
from auditctl.text.wording import count
from auditctl.validators.pointers import Json

if TYPE_CHECKING:
    from auditctl.kinds.projection.schema import AutoEvent, AutoRun, OpenFinding, ProjectionFacts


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


_OWNED_LISTS = ("review_runs", "findings", "repair_runs", "permission_assessments")


def claim_of(record: Json) -> str:
    """Return the status that a run had before any export made it inert."""
    return str(record.get("source_claimed_status", record["status"]))


def reason_of(record: Json) -> str | None:
    """Return the reason for which a run ended, from before any export replaced it."""
    reason: str | None = record.get("source_terminal_reason", record.get("terminal_reason"))
    return reason


def last_event_at(run: Run, replay: Replay) -> int | None:
    """Return the time of a run's last event, if that has one."""
    time = replay.events[run.last or 0].get("created_at")
    return time if type(time) is int else None


def is_open(finding: Json) -> bool:
    """Whether a review's finding is material and still unresolved."""
    return finding["severity"] in shape.MATERIAL and finding["status"] in shape.UNRESOLVED


def repair_outcome(repair: Json, replay: Replay) -> str:
    """Return how a repair ended, or "open" if it has not."""
    outcome: str = replay.ending(replay.repairs[repair["repair_run_id"]]).get("status", "open")
    return outcome


def history_facts(history: Sound, context: Context, *, closed: bool) -> ProjectionFacts:
    """Return the facts of a sound history. `closed` says that a package around it has vouched for its references."""
    reduced, replay = history.reduced, history.replay
    per_run = {name: Counter(item["run_id"] for item in reduced[name]) for name in _OWNED_LISTS}
    outcomes = [repair_outcome(repair, replay) for repair in reduced["repair_runs"]]
    open_findings = [
        _open_finding(finding, context.options.show_text) for finding in reduced["findings"] if is_open(finding)
    ]
    facts: ProjectionFacts = {
        "trust_state": reduced["trust_state"],
        "reduced": history.is_portable,
        "reduced_sha256": history.sha256,
        "references_closed": closed,
        "counts": {name: len(reduced[name]) for name in shape.MOST_RECORDS},
        "severities": dict(Counter(finding["severity"] for finding in reduced["findings"])),
        "open_material_findings": len(open_findings),
        "repair_outcomes": dict(Counter(outcomes)),
        "permission_outcomes": dict(Counter(item.get("outcome", "open") for item in reduced["permission_assessments"])),
        "runs": [_run_facts(record, replay, per_run) for record in reduced["runs"]],
        "open_findings": open_findings,
        "unsettled_repairs": [
            {
                "repair_run_id": repair["repair_run_id"],
                "run_id": repair["run_id"],
                "outcome": outcome,
                "action_groups": len(repair.get("execution_group_ids", ())),
            }
            for repair, outcome in zip(reduced["repair_runs"], outcomes, strict=True)
            if outcome in ("open", "outcome_unknown")
        ],
    }
    if context.needs.timeline:
        facts["timeline"] = timeline(reduced, replay, context.options.show_text)
    return facts


def _open_finding(finding: Json, show_text: bool) -> OpenFinding:
    facts: OpenFinding = {
        "finding_id": finding["finding_id"],
        "run_id": finding["run_id"],
        "severity": finding["severity"],
        "status": finding["status"],
        "category": finding["category"],
    }
    if show_text:
        facts["claim"] = finding["claim"]
    return facts


def _run_facts(record: Json, replay: Replay, per_run: dict[str, Counter[str]]) -> AutoRun:
    run_id = record["run_id"]
    run = replay.runs[run_id]
    return {
        "run_id": run_id,
        "turn_id": record["turn_id"],
        "mode": record["mode"],
        "trust_state": record["trust_state"],
        "status": record["status"],
        "claim": claim_of(record),
        "ended": run.terminal is not None,
        "phase": run.phase if run.terminal is None else None,
        "ended_in": None if run.terminal is None else run.last_active,
        "reason": reason_of(record),
        "last_verdict": run.reviewed[-1].get("verdict") if run.reviewed else None,
        "last_event_at": last_event_at(run, replay),
        "reviews": per_run["review_runs"][run_id],
        "findings": per_run["findings"][run_id],
        "repairs": per_run["repair_runs"][run_id],
        "assessments": per_run["permission_assessments"][run_id],
    }
