"""Stage 2: identities, the references between records, and those to the package around the history, if there is one."""

from collections.abc import Container, Mapping
from operator import itemgetter
from typing import NamedTuple

from auditctl.kinds.projection import rules, shape
from auditctl.kinds.projection.history import History
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Json, Path

_IDENTITIES = (
    ("runs", "run_id"),
    ("events", "event_id"),
    ("review_runs", "review_run_id"),
    ("review_runs", "audit_id"),
    ("findings", "finding_id"),
    ("repair_runs", "repair_run_id"),
    ("permission_assessments", "assessment_id"),
    ("permission_assessments", "decision_id"),
    ("permission_assessments", "audit_id"),
)
_PAYLOAD_REFERENCES = frozenset(("review_run_id", "repair_run_id", "assessment_id", "decision_id", "finding_id"))
_PROOFS = {
    "review_runs": ("verdict", "assessment_digest"),
    "permission_assessments": ("outcome", "risk", "assessment_digest"),
}
_scope = itemgetter(*shape.SCOPE)


class Links:
    """An index of the records by their ids, against which references are checked."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._records: dict[str, dict[str, Json]] = {}

    def check(self) -> None:
        """Report repeated ids, dangling references, and references that cross from one run into another."""
        self._index()
        for name in shape.MOST_RECORDS:
            self._check_scopes(name)
        for index, finding in self._history.judged("findings"):
            self._check_finding(finding, ("findings", index))
        for index, repair in self._history.judged("repair_runs"):
            self._check_repair(repair, ("repair_runs", index))
        for index, event in self._history.judged("events"):
            self._check_event(event, ("events", index, "payload"))
        for name in _PROOFS:
            self._check_proofs(name)

    def _index(self) -> None:
        for name, key in _IDENTITIES:
            known = self._records.setdefault(key, {})
            for index, record in enumerate(self._history.lists[name]):
                identity = record.get(key)
                if type(identity) is not str:
                    continue
                if identity in known:
                    self._history.fault(
                        rules.DUPLICATE_ID, f"{key} {quote(identity)} is used twice", (name, index, key)
                    )
                    self._history.hopeless |= key == "run_id"
                    self._history.spoil_run(known[identity]["run_id"])
                else:
                    known[identity] = record

    def _find(self, key: str, identity: str, at: Path) -> Json | None:
        found = self._records[key].get(identity)
        if found is None:
            self._history.fault(rules.DANGLING_REFERENCE, f"no record has the {key} {quote(identity)}", at)
        return found

    def _check_scopes(self, name: str) -> None:
        runs = self._records["run_id"]
        for index, record in self._history.judged(name):
            run = runs.get(record["run_id"]) or self._find("run_id", record["run_id"], (name, index, "run_id"))
            if run is None:
                self._history.hopeless = True
            elif _scope(record) != _scope(run):
                self._history.must_equal(rules.SCOPE, (name, index), record, run, shape.SCOPE, "its run")

    def _must_own(self, record: Json, other: Json | None, what: str, at: Path) -> None:
        if other is not None and other["run_id"] != record["run_id"]:
            message = f"{what} belongs to the run {quote(other['run_id'])}, not to {quote(record['run_id'])}"
            self._history.fault(rules.OWNERSHIP, message, at)
            self._history.spoil_run(other["run_id"])

    def _check_finding(self, finding: Json, at: Path) -> None:
        if review := self._find("review_run_id", finding["review_run_id"], (*at, "review_run_id")):
            self._must_own(finding, review, "its review", (*at, "review_run_id"))
            self._history.must_equal(rules.OWNERSHIP, at, finding, review, ["candidate_id"], "its review")

    def _check_repair(self, repair: Json, at: Path) -> None:
        if not repair.get("finding_ids"):
            self._history.fault(rules.OWNERSHIP, "the repair lists no finding; expected one or more", at)
        for position, identity in enumerate(repair.get("finding_ids", ())):
            where = *at, "finding_ids", position
            self._must_own(repair, self._find("finding_id", identity, where), "this finding", where)
        self._check_unverified(repair, at)

    def _check_unverified(self, repair: Json, at: Path) -> None:
        if "verification_review_run_id" in repair:
            message = "a repair cannot name the review that verifies it"
            self._history.fault(rules.SELF_VERIFICATION, message, (*at, "verification_review_run_id"))

    def _check_event(self, event: Json, at: Path) -> None:
        payload, event_type = event["payload"], event["type"]
        for key in payload:
            if key in _PAYLOAD_REFERENCES and payload[key] not in self._records[key]:
                self._find(key, payload[key], (*at, key))
        for position, identity in enumerate(payload.get("finding_ids", ())):
            self._find("finding_id", identity, (*at, "finding_ids", position))
        if event_type in ("auto_audit_started", "auto_audit_completed"):
            audit = self._find("audit_id", payload["audit_id"], (*at, "audit_id"))
            if audit and ("review_run_id" in audit) != (payload["subject_kind"] == "result_review"):
                message = f"no {payload['subject_kind']} has the audit_id {quote(payload['audit_id'])}"
                self._history.fault(rules.DANGLING_REFERENCE, message, (*at, "audit_id"))
            self._must_own(event, audit, "its audit", (*at, "audit_id"))
        elif event_type in ("repair_started", "repair_completed"):
            repair = self._records["repair_run_id"].get(payload["repair_run_id"])
            self._must_own(event, repair, "its repair", (*at, "repair_run_id"))
            if event_type == "repair_completed":
                self._check_unverified(payload, at)

    def _check_proofs(self, name: str) -> None:
        for index, audit in self._history.judged(name):
            lacking = [key for key in _PROOFS[name] if key not in audit]
            if not lacking or audit["status"] == "started":
                continue
            run = self._records["run_id"].get(audit["run_id"], {})
            if audit["status"] != shape.INERT or not self._history.is_quarantined(run):
                message = f"the status is {audit['status']}, but it has no {' and no '.join(lacking)}"
                self._history.fault(rules.INCOMPLETE_PROOF, message, (name, index))


_GROUP_SCOPE = ("root_frame_id", "branch_id", "turn_id")


class Surroundings(NamedTuple):
    """The ids of everything in a package that its history may refer to."""

    root: str
    branches: Container[str]
    turns: Container[str]
    artifacts: Container[str]
    versions: Container[str]
    cells: Container[str]
    groups: Mapping[str, Json]


def check_closure(history: History, around: Surroundings) -> None:
    """Report each reference from the history to something that its package does not have."""
    targets: dict[str, tuple[str, Container[str]]] = {
        "root_frame_id": ("session", {around.root}),
        "branch_id": ("branch", around.branches),
        "turn_id": ("turn", around.turns),
        "cell_ids": ("cell", around.cells),
        **dict.fromkeys(("artifact_ids", "candidate_artifact_ids"), ("artifact", around.artifacts)),
        **{f"{kind}version_ids": ("version", around.versions) for kind in ("", "candidate_", "before_", "after_")},
        **dict.fromkeys(("execution_group_ids", "action_group_id"), ("action group", around.groups)),
    }

    def check(fields: Json, at: Path) -> None:
        for key in filter(targets.__contains__, fields):
            noun, known = targets[key]
            for identity in (fields[key],) if type(fields[key]) is str else fields[key]:
                if identity not in known:
                    history.fault(rules.EXTERNAL_REFERENCE, f"the package has no {noun} {quote(identity)}", (*at, key))

    for name in history.lists:
        for index, record in history.judged(name):
            check(record, (name, index))
            if name == "events":
                check(record["payload"], (name, index, "payload"))
                if group := record["payload"].get("action_group_id"):
                    _check_group(record, around.groups.get(group), (name, index, "payload", "action_group_id"), history)
            for group in record.get("execution_group_ids", ()):
                _check_group(record, around.groups.get(group), (name, index, "execution_group_ids"), history)


def _check_group(record: Json, group: Json | None, at: Path, history: History) -> None:
    if group and (other := [key for key in _GROUP_SCOPE if group.get(key) != record[key]]):
        message = f"the action group {quote(group['group_id'])} has another {other[0]} than this repair"
        history.fault(rules.EXTERNAL_REFERENCE, message, at)
