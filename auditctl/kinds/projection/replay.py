"""Stage 3: each run's events, in order, against the table of steps."""

from collections import defaultdict
from collections.abc import Iterator

from auditctl.kinds.projection import rules, shape, steps
from auditctl.kinds.projection.history import History
from auditctl.kinds.projection.steps import Step
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Json


class Run:
    """What a run's events show. Events are named by their index in the list."""

    def __init__(self, index: int, record: Json, quarantined: bool) -> None:
        self.index, self.record, self.quarantined = index, record, quarantined
        self.phase: str | None = None
        self.last_active: str | None = None  # the phase in which it ended
        self.candidate: Json = {}  # the payload that announced the current one
        self.announced: dict[str, Json] = {}
        self.reviewed: list[Json] = []  # the payloads of its completed reviews
        self.last: int | None = None
        self.terminal: int | None = None
        self.broken = False


class Trace:
    """The events of one audit or repair."""

    def __init__(self) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.bound: list[str] = []


class Replay:
    """The state of each run, audit and repair after its events have been applied."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.events = history.lists["events"]
        self.runs = {run["run_id"]: Run(at, run, history.is_quarantined(run)) for at, run in history.judged("runs")}
        self.audits: defaultdict[str, Trace] = defaultdict(Trace)
        self.repairs: defaultdict[str, Trace] = defaultdict(Trace)
        self.phases: dict[int, str | None] = {}  # after each event

    def check(self) -> None:
        """Apply every event in order, and report the first one of each run that is out of place."""
        for index, event in self.history.judged("events"):
            run = self.runs[event["run_id"]]
            if run.broken:
                continue
            for rule, message in self._apply(run, index, event):
                run.broken = True
                self.history.fault(rule, message, ("events", index))
        for run in self.runs.values():
            if run.phase is None and not run.broken:
                run.broken = True
                self.history.fault(rules.RUN_START, "the run has no event; expected its start", ("runs", run.index))
        for index, review in self.history.judged("review_runs"):
            self._check_reviewed(review, index)

    def ending(self, trace: Trace) -> Json:
        """The payload that completed an audit or repair, or an empty one."""
        return self.events[trace.ends[0]]["payload"] if trace.ends else {}

    def _apply(self, run: Run, index: int, event: Json) -> Iterator[tuple[Rule, str]]:
        payload = event["payload"]
        step = steps.step_of(event["type"], payload)
        if run.terminal is not None or run.phase not in step.allowed_in:
            yield from _misplaced(run, step)
            return
        run.phase, run.last = step.then or run.phase, index
        if step is steps.START:
            yield from _check_start(run.record, event)
        elif step is steps.CANDIDATE:
            earlier = run.announced.setdefault(payload["candidate_id"], payload)
            if other := [key for key in shape.CANDIDATE if (earlier.get(key) or None) != (payload.get(key) or None)]:
                yield rules.CANDIDATE_BINDING, f"this candidate was announced before, with another {other[0]}"
            run.candidate = payload
        elif step is steps.OPENING:
            if payload.get("before_version_ids", []) != run.candidate.get("candidate_version_ids", []):
                yield rules.CANDIDATE_BINDING, "the repair starts from other versions than the current candidate has"
        elif step is steps.REPAIR_END and payload["status"] == "completed":
            run.phase, run.candidate = "running", {}
        elif step is steps.REVIEW_END:
            run.reviewed.append(payload)
        elif step is steps.END:
            run.last_active, run.phase, run.terminal = run.phase, payload["status"], index
        self._trace(step, index, event)
        current = run.candidate.get("candidate_id")
        if payload.get("candidate_id", current) != current:
            has = f"the current one is {quote(current)}" if current else "the run has none at this point"
            yield rules.CANDIDATE_BINDING, f"it names the candidate {quote(payload['candidate_id'])}, but {has}"

    def _trace(self, step: Step, index: int, event: Json) -> None:
        payload, event_type = event["payload"], event["type"]
        self.phases[index] = self.runs[event["run_id"]].phase
        if event_type == "auto_audit_started":
            self.audits[payload["audit_id"]].starts.append(index)
        elif event_type == "auto_audit_completed":
            self.audits[payload["audit_id"]].ends.append(index)
        elif step is steps.OPENING:
            self.repairs[payload["repair_run_id"]].starts.append(index)
        elif step is steps.BINDING:
            self.repairs[payload["repair_run_id"]].bound.append(payload["action_group_id"])
        elif step is steps.REPAIR_END:
            self.repairs[payload["repair_run_id"]].ends.append(index)

    def _check_reviewed(self, review: Json, index: int) -> None:
        run, at = self.runs[review["run_id"]], ("review_runs", index)
        if run.broken:
            return
        if announced := run.announced.get(review["candidate_id"]):
            snapshots = "candidate_snapshot_sha256", "evidence_snapshot_sha256"
            self.history.must_equal(rules.CANDIDATE_BINDING, at, review, announced, snapshots, "the candidate")
        else:
            message = f"its run never announced the candidate {quote(review['candidate_id'])}"
            self.history.fault(rules.CANDIDATE_BINDING, message, (*at, "candidate_id"))


def _misplaced(run: Run, step: Step) -> Iterator[tuple[Rule, str]]:
    if run.terminal is not None:
        yield rules.AFTER_TERMINAL, f"the run ended at /events/{run.terminal}, and this is a further event of it"
    if step is steps.START:
        yield rules.RUN_START, "the run is started a second time"
    elif run.phase is None:
        yield rules.RUN_START, f"the run's first event is the {step.name}; expected its start"
    elif run.terminal is None:
        allowed = " or ".join(map(str, step.allowed_in))
        yield rules.PHASE, f"the {step.name} needs the phase {allowed}, and the run is in {run.phase}"


def _check_start(run: Json, event: Json) -> Iterator[tuple[Rule, str]]:
    for name, found in (("mode", event["payload"].get("mode")), ("created_at", event.get("created_at"))):
        if found != run.get(name):
            yield rules.RUN_START, f"the start has the {name} {quote(found)}, but its run has {quote(run.get(name))}"
