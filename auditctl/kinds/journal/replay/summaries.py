"""One line for each record of a timeline. None has a prompt, an argument, an answer or an observation."""

from collections.abc import Callable

from auditctl.kinds.journal.read.events import name_of, seconds
from auditctl.text.masking import mask_url
from auditctl.text.wording import count, duration, listing
from auditctl.validators.pointers import Json, dig_text


def _action(action: Json) -> str:
    if (tool := dig_text(action, "ToolCall", "name")) is not None:
        return f"call {tool}"
    target = dig_text(action, "Delegate", "target")
    return name_of(action).lower() if target is None else f"delegate to {target}"


def _effect(event: Json) -> str:
    ((name, body),) = event["effect"].items()
    if name == "NetworkRequestStarted":
        return f"{body['method']} {mask_url(body['url'])}"
    if name == "NetworkRequestFinished":
        status = "no response" if body.get("status") is None else f"HTTP {body['status']}"
        return status + ("" if body.get("error") is None else ", with an error")
    if name == "FilePublicationPrepared":
        return f"publish {body['intent']['path']}"
    if name == "FilePublicationFinished":
        return "published" if body["confirmed"] and body.get("error") is None else "publication not confirmed"
    return f"unknown effect {name}"


def _reservation(event: Json) -> str:
    reservation = event["reservation"]
    return f"{reservation['model']}, {reservation['input_tokens'] + reservation['output_tokens']:,} tokens reserved"


_SUMMARIES: dict[str, Callable[[Json], str]] = {
    "Started": lambda e: f"up to {count(e['config']['max_iterations'], 'iteration')}",
    "Terminated": lambda e: f"{name_of(e['reason'])} after {count(e['iterations'], 'iteration')}",
    "ReasoningComplete": lambda e: "the model proposes: " + (listing(map(_action, e["actions"]), 4) or "nothing"),
    "PolicyEvaluated": lambda e: f"{count(e['action_count'], 'action')}, {e['denied_count']:,} denied",
    "ToolDispatchStarted": lambda e: f"run {e['tool_name']}",
    "ToolDispatchFinished": lambda e: "the tool reported an error" if e["is_error"] else "the tool returned",
    "ToolEffect": _effect,
    "ToolsDispatched": lambda e: f"{count(e['tool_count'], 'tool')} in {duration(seconds(e['duration']))}",
    "ToolBatchCompleted": lambda e: count(len(e["observations"]), "result"),
    "ObservationsCollected": lambda e: count(e["observation_count"], "observation"),
    "RecoveryTriggered": lambda e: f"{name_of(e['strategy'])} for {e['tool_name']}",
    "DelegationStarted": lambda e: f"delegate to {e['target']}",
    "DelegationFinished": lambda e: f"the child ended: {name_of(e['reason'])}",
    "InferenceRequested": lambda e: f"ask {e['model']}",
    "InferenceCompleted": lambda e: f"HTTP {e['status']}",
    "DirectInferenceRequested": lambda e: f"ask {e['model']}",
    "DirectInferenceResponseReceived": lambda e: count(e["response_bytes"], "byte"),
    "DirectInferenceFinished": lambda e: f"{name_of(e['reason'])}, {count(e['usage']['total_tokens'], 'token')}",
    "ResponseDeliveryStarted": lambda e: f"deliver {count(e['request_bytes'], 'byte')}",
    "ResponseDeliveryFinished": lambda e: "delivered" if e["confirmed"] else "delivery not confirmed",
    "BudgetOpened": lambda e: f"a budget of {count(e['limit'], 'token')}",
    "BudgetScopeLinked": lambda e: f"scope {e['scope']} of a shared budget",
    "BudgetReservationStarted": _reservation,
    "BudgetReservationFinished": lambda e: f"{count(e['usage']['total_tokens'], 'token')}, {e['outcome']}",
    "BudgetUpdated": lambda e: f"{count(e['budget']['available_tokens'], 'token')} left",
    "ImprovementOutput": lambda e: "an improvement was recorded",
    "StepLimitReached": lambda e: "a step limit was reached",
    "PreHydrationComplete": lambda e: "context was loaded",
}


def summarise(name: str, event: Json) -> str:
    """Describe one event in a few words."""
    return _SUMMARIES[name](event) if name in _SUMMARIES else "an unknown event"
