"""Writes Auto Mode histories."""

import copy

from tests.producers.common import NOON, sha

ROOT = "f-root"
LISTS = ("runs", "events", "review_runs", "findings", "repair_runs", "permission_assessments")
CLAIM = "CLAIM-TEXT: the fitted slope is not in the table"


def resealed(document):
    """With each payload's digest made anew, as an editor would."""
    for event in document["events"] if isinstance(document.get("events"), list) else ():
        if isinstance(event, dict):
            event["payload_sha256"] = sha(event.get("payload") or {})
    return document


class History:
    """Each method adds to the latest run."""

    def __init__(self):
        self.lists = {name: [] for name in LISTS}
        self.now = NOON

    def _add(self, name, **fields):
        self.lists[name].append({**self._scope, **fields})
        return self.lists[name][-1]

    def _id(self, name, prefix):
        return f"{prefix}-{len(self.lists[name]) + 1}"

    def _event(self, event_type, after_ms=100, /, **payload):
        self.now += after_ms
        cursor = len(self.lists["events"]) + 1
        self._add(
            "events",
            event_id=f"event-{cursor}",
            type=event_type,
            event_cursor=cursor,
            payload=payload,
            created_at=self.now,
        )
        return self.now

    def run(self, mode="auto_fix"):
        number = len(self.lists["runs"]) + 1
        self._scope = {"run_id": f"run-{number}", "root_frame_id": ROOT, "branch_id": ROOT}
        self._scope |= {"turn_id": f"turn-{number}", "execution_id": f"exec-{number}"}
        began = self._event("auto_run_started", 1000, mode=mode, status="running")
        self._run = self._add("runs", mode=mode, status="running", created_at=began, trust_state="local")
        return self

    def candidate(self):
        name = self._id("events", "answer")
        snapshots = {"candidate_snapshot_sha256": sha(name), "evidence_snapshot_sha256": sha([name])}
        self._about = {"candidate_id": name, **snapshots}
        self._candidate = {
            **self._about,
            "candidate_artifact_ids": ["artifact-1"],
            "candidate_version_ids": ["version-1"],
        }
        self._event("candidate_ready", 4000, status="candidate", **self._candidate)
        self._run.update(self._candidate, status="candidate")
        return self

    def _audit(self, name, subject, always, at_start, at_end):
        """Without `at_end` the audit stays open."""
        always |= {"audit_id": self._id("events", "audit"), "audit_request_digest": sha(always)}
        about = dict(zip(("subject_kind", "subject_entity_kind", "subject_entity_id"), subject, strict=True))
        began = self._event("auto_audit_started", status="started", **about, **always, **at_start)
        record = self._add(name, status="started", created_at=began, **always, **at_start)
        if at_end:
            at_end |= {"status": "completed", "assessment_digest": sha(at_end), "public_summary": "SUMMARY-TEXT"}
            record["finished_at"] = self._event("auto_audit_completed", 2500, **about, **always, **at_end)
            record.update({key: value for key, value in at_end.items() if key != "finding_count"})
        return record

    def review(self, verdict=None, *severities):
        identity = {"review_run_id": self._id("review_runs", "review"), "candidate_id": self._about["candidate_id"]}
        model = {"model_profile_id": "reviewer", "model_profile_revision": 1, "model_fingerprint": "example-model"}
        snapshots = {key: value for key, value in self._about.items() if key != "candidate_id"}
        subject = "result_review", "candidate_evidence_snapshot", identity["candidate_id"]
        ending = verdict and {"verdict": verdict, "finding_count": len(severities)}
        self._audit("review_runs", subject, {**identity, "attempt": 1}, {"round": 0, **model, **snapshots}, ending)
        self._run["status"] = "candidate" if verdict else "reviewing"
        self._findings = [
            self._add(
                "findings",
                **identity,
                finding_id=self._id("findings", "finding"),
                severity=severity,
                status="open",
                fingerprint="0f",
                category="evidence",
                claim=CLAIM,
                artifact_ids=["artifact-1"],
                version_ids=["version-1"],
                cell_ids=["cell-1"],
                created_at=self.now,
                updated_at=self.now,
            )
            for severity in severities
        ]
        return self

    def assess(self, outcome=None):
        name = self._id("permission_assessments", "decision")
        always = {"assessment_id": f"of-{name}", "decision_id": name, "action_digest": sha(name)}
        subject, ending = (
            ("permission_review", "approval_action", name),
            outcome and {"outcome": outcome, "risk": "low"},
        )
        self._audit("permission_assessments", subject, always, {"policy_version": "guardian-1"}, ending)
        return self

    def repair(self, status=None):
        identity = {"repair_run_id": self._id("repair_runs", "repair")}
        opening = {"finding_ids": [one["finding_id"] for one in self._findings], "before_version_ids": ["version-1"]}
        began = self._event("repair_started", status="started", **identity, **opening)
        groups = {"execution_group_ids": [f"code-{self._scope['turn_id']}"]}
        record = self._add("repair_runs", status="started", created_at=began, **identity, **opening, **groups)
        bound = {"phase": "execution_group_bound", "action_group_id": groups["execution_group_ids"][0]}
        self._event("repair_started", status="started", **identity, **bound)
        self._run["status"] = "candidate" if status else "repairing"
        if status:
            record.update(
                status=status, finished_at=self._event("repair_completed", 6000, status=status, **identity, **groups)
            )
        if status == "completed":
            self._run["status"] = "running"
            for key in self._candidate:
                del self._run[key]
            for finding in self._findings:
                finding["status"] = "resolved"
        return self

    def end(self, status, reason):
        ended = self._event("auto_run_terminal", status=status, terminal_reason=reason)
        self._run.update(status=status, terminal_reason=reason, finished_at=ended)
        return self

    def raw(self):
        """As the store gives it: live claims, and reasoning that must not travel."""
        document = resealed({"schema_version": 1, "trust_state": "local", **copy.deepcopy(self.lists)})
        for review in document["review_runs"]:
            review["rationale"] = "PRIVATE-TEXT"
        return document

    def exported(self):
        selection = {"approvals_reviewer": "user", "preset": "off", "result_review_mode": "off"}
        document = {"schema_version": 1, "trust_state": "local", **copy.deepcopy(self.lists)}
        ends = {event["run_id"]: event for event in document["events"] if event["type"] == "auto_run_terminal"}
        for run in document["runs"]:
            parked = {"status": "unverified", "terminal_reason": "portable_execution_inert"}
            if run["status"] == "verified":
                parked["terminal_reason"] = "portable_proof_incomplete"
                run["source_terminal_reason"] = run["terminal_reason"]
                ends[run["run_id"]]["payload"].update(parked)
            if run["status"] == "verified" or run["run_id"] not in ends:
                run.update(parked, source_claimed_status=run["status"])
        return resealed({**document, "historical_selection": None, "effective_selection": selection})


def repaired(history=None):
    """Events: 0 start, 1-2 assessment, 3 answer, 4-5 review, 6-8 repair, 9 answer, 10-11 review, 12 end."""
    history = (history or History()).run().assess("allow_once").candidate().review("needs_repair", "high")
    return history.repair("completed").candidate().review("pass").end("verified", "review_passed")


def stuck(history=None):
    history = (history or History()).run().candidate().review("needs_repair", "high")
    return history.repair("outcome_unknown").review()
