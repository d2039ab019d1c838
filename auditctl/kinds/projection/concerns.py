"""What in a sound history needs a decision or a second look."""

from auditctl.kinds.projection import rules, shape
from auditctl.kinds.projection.check import Sound
from auditctl.kinds.projection.facts import claim_of, is_open, last_event_at, reason_of, repair_outcome
from auditctl.kinds.projection.form import private_keys
from auditctl.kinds.projection.replay import Replay, Run
from auditctl.model.findings import Findings
from auditctl.text.quoting import named, quote
from auditctl.text.wording import count
from auditctl.validators import times
from auditctl.validators.pointers import Json

WAITING_FOR = {
    "running": "the agent's answer",
    "candidate": "a review, a repair or its end",
    "reviewing": "the reviewer's verdict",
    "repairing": "a repair to finish",
}


def report_concerns(history: Sound, show_text: bool) -> None:
    """Report the runs, repairs and findings that are unresolved, and a file that is not in the portable form."""
    _report_runs(history.reduced, history.replay, history.out)
    _report_unresolved(history.reduced, history.replay, show_text, history.out)
    if not history.is_portable:
        history.out.add(rules.NOT_REDUCED, "this is not the portable form: reducing it changes or drops something", ())
        if path := next(private_keys(history.given), None):
            history.out.add(rules.PRIVATE_DROPPED, f"it has private members; the first is '{path[-1]}'", path)


def _report_runs(reduced: Json, replay: Replay, out: Findings) -> None:
    material = {
        (finding["run_id"], finding["candidate_id"])
        for finding in reduced["findings"]
        if finding["severity"] in shape.MATERIAL
    }
    assessing = {
        item["run_id"] for item in reduced["permission_assessments"] if not replay.audits[item["audit_id"]].ends
    }
    for index, record in enumerate(reduced["runs"]):
        run, at, name = replay.runs[record["run_id"]], ("runs", index), f"the run {named(record['run_id'])}"
        about = out.about_run(record["run_id"])
        if run.terminal is None:
            about.add(rules.RUN_OPEN, f"{name} {_stuck(run, record['run_id'] in assessing, replay)}", at)
        if claim_of(record) == "verified":
            about.add(rules.VERIFIED_UNPROVEN, f"{name} claims to be verified, which no export can prove", at)
            if gap := _gap_in_proof(run, material):
                about.add(rules.VERIFIED_UNSUPPORTED, f"{name} claims to be verified, but {gap}", at)
        if ending := next((word for word in (claim_of(record), record["status"]) if word in shape.UNSUCCESSFUL), None):
            reason = reason_of(record)
            about.add(rules.RUN_UNSUCCESSFUL, f"{name} ended as {ending}, for the reason {named(reason)}", at)
        if run.quarantined:
            about.add(rules.QUARANTINED, f"{name} was imported from another session's package", at)


def _report_unresolved(reduced: Json, replay: Replay, show_text: bool, out: Findings) -> None:
    for index, repair in enumerate(reduced["repair_runs"]):
        if repair_outcome(repair, replay) == "outcome_unknown":
            groups = count(len(repair.get("execution_group_ids", ())), "action group")
            message = f"the repair {named(repair['repair_run_id'])} had begun {groups}, and what it did is not known"
            out.add(rules.REPAIR_UNKNOWN, message, ("repair_runs", index))
    for index, finding in enumerate(reduced["findings"]):
        if is_open(finding):
            message = f"the {finding['severity']} finding {named(finding['finding_id'])} is {finding['status']}"
            claim = f": {quote(finding['claim'], 500)}" if show_text else ""
            out.add(rules.OPEN_FINDINGS, message + claim, ("findings", index))


def _stuck(run: Run, assessing: bool, replay: Replay) -> str:
    waiting = "a permission to be assessed" if assessing else WAITING_FOR[str(run.phase)]
    time = last_event_at(run, replay)
    since = f" since {times.format_milliseconds(time)}" if time is not None and not run.quarantined else ""
    return f"has not ended: it is in the phase {run.phase}, waiting for {waiting}{since}"


def _gap_in_proof(run: Run, material: set[tuple[str, str]]) -> str | None:
    candidate = run.candidate.get("candidate_id")
    if candidate is None:
        return "it has no current answer"
    review = next((payload for payload in reversed(run.reviewed) if payload.get("candidate_id") == candidate), None)
    if review is None:
        return "no review of its answer was completed"
    if (review["status"], review.get("verdict")) != ("completed", "pass"):
        return f"the last review of its answer is {review['status']}, with the verdict {named(review.get('verdict'))}"
    return "its answer has a material finding" if (run.record["run_id"], candidate) in material else None
