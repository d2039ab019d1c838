"""Stage 4: each record says what its events say."""

from collections import Counter
from typing import NamedTuple

from auditctl.kinds.projection import rules, shape
from auditctl.kinds.projection.replay import Replay, Run, Trace
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.text.wording import count
from auditctl.validators.pointers import Json, Path


class Paired(NamedTuple):
    """A record with a start event and a completion event, and the fields that it shares with each."""

    pairing: Rule
    mismatch: Rule
    at_start: tuple[str, ...]
    at_end: tuple[str, ...]
    results: tuple[str, ...]  # absent until it is completed
    subject: str | None = None  # the field that its events call subject_entity_id


def _audit(always: str, at_start: str, at_end: str, results: str, subject: str) -> Paired:
    both = "audit_request_digest", subject, *always.split()
    outcome = "assessment_digest", *results.split()
    ending = *both, *outcome, "public_summary", *at_end.split()
    return Paired(rules.AUDIT_PAIRING, rules.AUDIT_MISMATCH, (*both, *at_start.split()), ending, outcome, subject)


_REVIEW = _audit(
    "review_run_id",
    "candidate_snapshot_sha256 evidence_snapshot_sha256 round attempt model_profile_id model_profile_revision "
    "model_fingerprint",
    "attempt",
    "verdict",
    "candidate_id",
)
_ASSESSMENT = _audit("assessment_id action_digest", "policy_version", "", "outcome risk", "decision_id")
_REPAIR = Paired(
    rules.REPAIR_PAIRING,
    rules.REPAIR_MISMATCH,
    ("finding_ids", "before_version_ids"),
    ("after_version_ids", "execution_group_ids"),
    ("after_version_ids",),
)


def check_records(replay: Replay) -> None:
    """Report each run, review, assessment or repair whose record differs from what its events say."""
    history = replay.history
    for index, record in history.judged("runs"):
        _check_run(replay.runs[record["run_id"]], ("runs", index), replay)
    findings = Counter(finding["review_run_id"] for _, finding in history.judged("findings"))
    for index, review in history.judged("review_runs"):
        if ending := _check_pair(review, _REVIEW, ("review_runs", index), replay):
            reported, found = ending.get("finding_count"), findings[review["review_run_id"]]
            if reported != found:
                said = "no finding_count" if reported is None else f"the finding_count {quote(reported)}"
                message = f"its completion event has {said}, and the history has {count(found, 'finding')} of it"
                history.fault(rules.FINDING_COUNT, message, ("review_runs", index))
    for index, assessment in history.judged("permission_assessments"):
        ending = _check_pair(assessment, _ASSESSMENT, ("permission_assessments", index), replay)
        if ending.get("outcome") in shape.ALLOWING and ending["status"] != "completed":
            message = f"its outcome is {ending['outcome']}, though it ended as {ending['status']}"
            history.fault(rules.FAILED_ALLOW, message, ("permission_assessments", index))
    for index, repair in history.judged("repair_runs"):
        ending = _check_pair(repair, _REPAIR, ("repair_runs", index), replay)
        _check_ledger(repair, ending, ("repair_runs", index, "execution_group_ids"), replay)


def _check_run(run: Run, at: Path, replay: Replay) -> None:
    history, record = replay.history, run.record
    history.must_equal(rules.RUN_CANDIDATE, at, record, run.candidate, shape.CANDIDATE, "its current candidate")
    if run.quarantined:
        _check_inert(record, at, replay)
    if run.terminal is not None:
        event = replay.events[run.terminal]
        ending = {**event["payload"], "finished_at": event.get("created_at")}
        names = "status", "terminal_reason", "stop_reason", *([] if run.quarantined else ["finished_at"])
        history.must_equal(rules.RUN_STATUS, at, record, ending, names, "its terminal event")
    elif not run.quarantined:
        expected: Json = {"status": run.phase}
        names = "status", "finished_at", "stop_reason", "terminal_reason"
        if record["status"] == "unverified":  # an export parks an active run so
            expected = {"source_claimed_status": run.phase}
            if "terminal_reason" in record:
                expected["terminal_reason"] = "portable_execution_inert"
            names = "source_claimed_status", *names[1:]
        history.must_equal(rules.RUN_STATUS, at, record, expected, names, "a run that has not ended")


def _check_inert(record: Json, at: Path, replay: Replay) -> None:
    replay.history.must_be(rules.NOT_INERT, (*at, "status"), record["status"], shape.INERT, "all of an imported run")


def _check_pair(record: Json, paired: Paired, at: Path, replay: Replay) -> Json:
    """Returns the payload of the completion event, which is empty if there is no single one."""
    history, run = replay.history, replay.runs[record["run_id"]]
    trace = replay.audits[record["audit_id"]] if paired.subject else replay.repairs[record["repair_run_id"]]
    if problem := _unpaired(trace, must_end=bool(paired.subject) and run.terminal is not None):
        history.fault(paired.pairing, problem, at)
        return {}
    events = [
        (trace.starts[0], paired.at_start, "created_at"),
        *((end, paired.at_end, "finished_at") for end in trace.ends),
    ]
    for index, names, time in events:
        event, where = replay.events[index], f"its event /events/{index}"
        history.must_equal(paired.mismatch, at, record, event["payload"], names, where)
        history.must_be(paired.mismatch, (*at, time), record.get(time), event.get("created_at"), where)
        if paired.subject:
            subject = event["payload"].get("subject_entity_id")
            history.must_be(
                paired.mismatch, (*at, paired.subject), record[paired.subject], subject, f"the subject of {where}"
            )
    ending = replay.ending(trace)
    if not ending:
        parked = run.quarantined and record["status"] == shape.INERT
        expected = {"status": shape.INERT if parked else "started"}
        names = "status", "finished_at", *paired.results
        history.must_equal(paired.mismatch, at, record, expected, names, "one without a completion event")
    elif run.quarantined:
        _check_inert(record, at, replay)
    else:
        history.must_equal(paired.mismatch, at, record, ending, ["status"], "its completion event")
    return ending


def _unpaired(trace: Trace, must_end: bool) -> str | None:
    if len(trace.starts) != 1:
        return f"it has {count(len(trace.starts), 'start event')}; expected one"
    if len(trace.ends) > 1:
        return f"it has {len(trace.ends):,} completion events; expected one at most"
    if trace.ends and trace.ends[0] < trace.starts[0]:
        return f"it is completed at /events/{trace.ends[0]}, before it starts at /events/{trace.starts[0]}"
    return "its run has ended, but it has no completion event" if must_end and not trace.ends else None


def _check_ledger(repair: Json, ending: Json, at: Path, replay: Replay) -> None:
    bound = replay.repairs[repair["repair_run_id"]].bound
    if len(set(bound)) < len(bound):
        replay.history.fault(rules.REPAIR_LEDGER, "an action group is bound to this repair twice", at)
    elif not bound and ending.get("status") == "completed":
        replay.history.fault(rules.REPAIR_LEDGER, "the repair completed, but no action group was bound to it", at)
    else:
        found = repair.get("execution_group_ids")
        replay.history.must_be(rules.REPAIR_LEDGER, at, found, bound, "the series of its binding events")
