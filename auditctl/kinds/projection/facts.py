"""What a sound history says, read from its reduction."""

from __future__ import annotations

from collections import Counter

from auditctl.config.context import Json
from auditctl.kinds.projection import shape
from auditctl.kinds.projection.replay import Replay, Run

_TALLIED = {
    "reviews": "review_runs",
    "findings": "findings",
    "repairs": "repair_runs",
    "assessments": "permission_assessments",
}


def claim_of(record: Json) -> str:
    return str(record.get("source_claimed_status", record["status"]))


def reason_of(record: Json) -> str | None:
    reason: str | None = record.get("source_terminal_reason", record.get("terminal_reason"))
    return reason


def last_event_at(run: Run, replay: Replay) -> int | None:
    time = replay.events[run.last or 0].get("created_at")
    return time if type(time) is int else None


def is_open(finding: Json) -> bool:
    return finding["severity"] in shape.MATERIAL and finding["status"] in shape.UNRESOLVED


def repair_outcome(repair: Json, replay: Replay) -> str:
    outcome: str = replay.ending(replay.repairs[repair["repair_run_id"]]).get("status", "open")
    return outcome


def history_facts(reduced: Json, replay: Replay, show_text: bool) -> Json:
    numbers = {fact: Counter(record["run_id"] for record in reduced[name]) for fact, name in _TALLIED.items()}
    outcomes = [repair_outcome(repair, replay) for repair in reduced["repair_runs"]]
    shown = "finding_id", "run_id", "severity", "status", "category", *(["claim"] if show_text else [])
    open_findings = [{key: finding[key] for key in shown} for finding in filter(is_open, reduced["findings"])]
    return {
        "counts": {name: len(reduced[name]) for name in shape.MOST_RECORDS},
        "severities": dict(Counter(finding["severity"] for finding in reduced["findings"])),
        "open_material_findings": len(open_findings),
        "repair_outcomes": dict(Counter(outcomes)),
        "permission_outcomes": dict(Counter(item.get("outcome", "open") for item in reduced["permission_assessments"])),
        "runs": [
            _run_facts(record, replay.runs[record["run_id"]], replay)
            | {fact: tally[record["run_id"]] for fact, tally in numbers.items()}
            for record in reduced["runs"]
        ],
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


def _run_facts(record: Json, run: Run, replay: Replay) -> Json:
    return {
        "run_id": record["run_id"],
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
    }
