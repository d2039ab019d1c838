"""Replays a journal's events into the state of its run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.config.context import Context
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.read.events import ACTION, EVENT, REASON, STRATEGY, name_of, reason_detail
from auditctl.kinds.journal.read.lines import Restored
from auditctl.kinds.journal.read.records import Break, payloads
from auditctl.kinds.journal.replay.calls import Calls
from auditctl.kinds.journal.replay.effects import Effect, Effects
from auditctl.kinds.journal.replay.ledger import Ledger
from auditctl.kinds.journal.replay.links import Link, Links
from auditctl.text.masking import mask_url
from auditctl.validators.pointers import Json, dig, dig_text
from auditctl.validators.shapes import Variant

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import Child, Parent, RecordSummary


class History:
    """What the records say. Each `_on_` method takes an event of that name, whose shape is known to hold."""

    def __init__(self, key: str | None, context: Context) -> None:
        self.first: Json | None = None  # the first payload
        self.entry: Json = {}  # the latest
        self.line = 0  # of the latest, as stored
        self.timestamps: list[str] = []
        self.started: Json | None = None
        self.terminated: Json | None = None
        self.budget: Json | None = None
        self.parent: Parent | None = None
        self.budget_root: Link | None = None
        self.children: list[Child] = []
        self.unknown_names: list[tuple[int, str, str]] = []
        self.publications: list[Json] = []  # the intent of each
        self.timeline: list[RecordSummary] = []
        self.effects = Effects()
        self.calls = Calls(context)
        self.numbers: Sequence[int] = ()  # the line of each record, as stored
        self.ledger = Ledger()
        self.links = Links(key)
        self._sequence = 0
        self._delegations: dict[tuple[str, ...], Child] = {}
        self._unobserved: dict[str, Effect] = {}

    @property
    def agent_name(self) -> str | None:
        """The name of the run's agent. A child has only the name by which its parent called it."""
        setting = dig(self.started, "execution_context")
        return dig_text(setting, "source_policy", "agent_name") or dig_text(setting, "delegation", "target")

    def _note_name(self, what: str, shape: Variant, value: Any) -> str:
        name = name_of(value)
        if not shape.knows(name):
            self.unknown_names.append((self.line, what, name))
        return name

    def _on_Started(self, event: Json) -> None:
        if self._sequence:
            raise Break(rules.START, f"Started must be the first record, and has the sequence {self._sequence}")
        if event["agent_id"] != self.entry["agent_id"]:
            raise Break(
                rules.START, f"it starts the agent {event['agent_id']}, in a record of {self.entry['agent_id']}"
            )
        self.started = event
        self._note_name("recovery strategy", STRATEGY, event["config"]["default_recovery"])
        delegation = dig(event, "execution_context", "delegation")
        if type(delegation) is dict:
            reference = delegation.get("parent_audit")
            link = None if reference is None else self.links.add("parent", reference, self.line)
            self.parent = {
                "agent_id": dig_text(delegation, "parent_agent_id") or (link.agent_id if link else None),
                "run_id": link.run_id if link else None,
                "call_id": dig_text(delegation, "call_id"),
                "named_run_id": dig_text(reference, "run_id"),
            }

    def _on_Terminated(self, event: Json) -> None:
        self.terminated = event
        self._note_name("reason", REASON, event["reason"])

    def _on_ReasoningComplete(self, event: Json) -> None:
        for action in event["actions"]:
            self._note_name("action", ACTION, action)

    def _on_RecoveryTriggered(self, event: Json) -> None:
        self._note_name("recovery strategy", STRATEGY, event["strategy"])

    def _on_PolicyEvaluated(self, event: Json) -> None:
        self.calls.evaluated(event, self.entry, self.line)

    def _on_ToolDispatchStarted(self, event: Json) -> None:
        effect = self.effects.start(("tool_dispatch", event["dispatch_id"]), self._sequence, event["tool_name"])
        self.calls.dispatched(effect, event["call_id"], self.entry["iteration"], event["call_fingerprint"])
        self._unobserved[event["call_id"]] = effect

    def _on_ToolDispatchFinished(self, event: Json) -> None:
        self.effects.finish(("tool_dispatch", event["dispatch_id"]), self._sequence, not event["is_error"])

    def _on_ToolBatchCompleted(self, event: Json) -> None:
        for observation in event["observations"]:
            effect = self._unobserved.pop(observation.get("call_id"), None)
            if effect and not effect.recorded:
                effect.text = effect.text or observation["content"]

    def _on_ToolEffect(self, event: Json) -> None:
        ((name, body),) = event["effect"].items()
        call = event["run_key"], event["call_fingerprint"]
        error = body.get("error")
        if name == "NetworkRequestStarted":
            identity = ("network_request", *call, body["request_id"])
            effect = self.effects.start(identity, self._sequence, f"{body['method']} {mask_url(body['url'])}")
            effect.method, effect.url = body["method"], body["url"]
            self.calls.attribute(effect, event["call_fingerprint"])
        elif name == "NetworkRequestFinished":
            recorded = body.get("status") is not None and body.get("response_hash") is not None and error is None
            effect = self.effects.finish(
                ("network_request", *call, body["request_id"]), self._sequence, recorded, error
            )
            effect.http_status = body.get("status")
        elif name == "FilePublicationPrepared":
            intent = body["intent"]
            self.publications.append(intent)
            identity = ("file_publication", *call, intent["publication_id"])
            self.calls.attribute(
                self.effects.start(identity, self._sequence, intent["path"]), event["call_fingerprint"]
            )
        elif name == "FilePublicationFinished":
            recorded = body["confirmed"] and error is None
            self.effects.finish(("file_publication", *call, body["publication_id"]), self._sequence, recorded, error)
        else:
            self.unknown_names.append((self.line, "effect", name))

    def _on_DelegationStarted(self, event: Json) -> None:
        identity = "delegation", event["run_key"], event["call_id"]
        effect = self._unobserved[event["call_id"]] = self.effects.start(identity, self._sequence, event["target"])
        self.calls.delegated(effect, event["call_id"])
        link = self.links.add("child", event["audit"], self.line, event["child_agent_id"])
        self._delegations[identity] = {
            "agent_id": event["child_agent_id"],
            "run_id": event["audit"]["run_id"],
            "call_id": event["call_id"],
            "target": event["target"],
            "recorded_outcome": None,
            "line": self.line,
            "linked": link is not None,
        }
        self.children.append(self._delegations[identity])

    def _on_DelegationFinished(self, event: Json) -> None:
        identity = "delegation", event["run_key"], event["call_id"]
        reason = self._note_name("reason", REASON, event["reason"])
        self.effects.finish(identity, self._sequence, reason == "Completed", reason_detail(event["reason"]))
        self._delegations[identity]["recorded_outcome"] = reason

    def _on_InferenceRequested(self, event: Json) -> None:
        self.effects.start(("inference", event["request_id"]), self._sequence, event["model"])

    def _on_InferenceCompleted(self, event: Json) -> None:
        self.effects.finish(("inference", event["request_id"]), self._sequence, True).http_status = event["status"]

    def _on_DirectInferenceRequested(self, event: Json) -> None:
        self.effects.start(("direct_inference", event["call_id"]), self._sequence, event["model"])

    def _on_DirectInferenceFinished(self, event: Json) -> None:
        completed = self._note_name("reason", REASON, event["reason"]) == "Completed"
        recorded = completed and event.get("response_hash") is not None
        identity = "direct_inference", event["call_id"]
        self.effects.finish(identity, self._sequence, recorded, reason_detail(event["reason"]))

    def _on_ResponseDeliveryStarted(self, event: Json) -> None:
        self.calls.delivered(self.effects.start(("response_delivery", event["fingerprint"]), self._sequence, None))

    def _on_ResponseDeliveryFinished(self, event: Json) -> None:
        identity = "response_delivery", event["fingerprint"]
        self.effects.finish(identity, self._sequence, event["confirmed"], event.get("error"))

    def _on_BudgetOpened(self, event: Json) -> None:
        self.ledger.open(event["root_id"], event["limit"])

    def _on_BudgetScopeLinked(self, event: Json) -> None:
        if event.get("root_audit") is not None:
            link = self.links.add("budget root", event["root_audit"], self.line)
            self.budget_root = self.budget_root or link

    def _on_BudgetReservationStarted(self, event: Json) -> None:
        reservation = event["reservation"]
        self.effects.start(("shared_inference", reservation["id"]), self._sequence, reservation["model"])
        self.ledger.reserve(reservation, self.entry["timestamp"])
        if audit := reservation.get("audit"):
            self.links.claim(audit["public_key"])

    def _on_BudgetReservationFinished(self, event: Json) -> None:
        self.effects.finish(("shared_inference", event["reservation_id"]), self._sequence, True)
        self.ledger.settle(event, self.line, self.entry["timestamp"])

    def _on_BudgetUpdated(self, event: Json) -> None:
        self.budget = {**event["budget"], "sequence": self._sequence, "recorded_at": self.entry["timestamp"]}

    def _apply(
        self, records: Iterable[Json], numbers: Sequence[int], summarise: Callable[[str, Json], str] | None
    ) -> None:
        handlers, timestamps, self.numbers = _HANDLERS, self.timestamps, numbers
        for payload, self.line in zip(records, numbers, strict=False):
            if self.terminated:
                raise Break(rules.AFTER_END, "the run had ended, and this record follows its Terminated")
            self.first = self.first or payload
            entry = self.entry = payload["entry"]
            self._sequence = entry["sequence"]
            ((name, event),) = entry["event"].items()
            if name in handlers:
                handlers[name](self, event)
            elif name not in EVENT.shapes:
                self.unknown_names.append((self.line, "event", name))
            timestamps.append(entry["timestamp"])
            if summarise:
                self.timeline.append(
                    {
                        "line": self.line,
                        "sequence": entry["sequence"],
                        "timestamp": entry["timestamp"],
                        "iteration": entry["iteration"],
                        "event": name,
                        "summary": summarise(name, event),
                    }
                )


_HANDLERS = {name.removeprefix("_on_"): method for name, method in vars(History).items() if name.startswith("_on_")}


class Replayed(NamedTuple):
    """The run as the records before the break describe it, and the break if there is one."""

    run: History
    fault: Break | None


def replay(restored: Restored, records: Iterable[Json], key: str | None, context: Context) -> Replayed:
    """Replay a journal up to its first error. `records` yields the payloads of its lines, or raises Break."""
    summarise = None
    if context.needs.timeline:
        from auditctl.kinds.journal.replay import summaries

        summarise = summaries.summarise
    run = History(key, context)
    try:
        run._apply(records, restored.numbers, summarise)
    except Break as fault:
        fault.index = len(run.timestamps)
        # The faulty record may be half applied, so start afresh and stop before it.
        run = History(key, context)
        run._apply(payloads(restored.lines[: fault.index], None), restored.numbers, summarise)
        return Replayed(run, fault)
    return Replayed(run, None)
