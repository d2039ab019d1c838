"""How an unbroken run ended, whether a retry is safe, and the findings that say why."""

from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.read.events import name_of, reason_detail
from auditctl.kinds.journal.read.lines import Restored
from auditctl.kinds.journal.replay.decisions import DENIED_BY_A_PERSON
from auditctl.kinds.journal.replay.effects import INFERENCES, NOUNS, Effect
from auditctl.kinds.journal.replay.history import History
from auditctl.kinds.journal.story import provider_failure
from auditctl.model.findings import Findings
from auditctl.runs.model import Role
from auditctl.text.masking import mask
from auditctl.text.quoting import quote
from auditctl.text.wording import count

STOPS = {
    "MaxIterations": "it reached its limit of iterations",
    "MaxTokens": "it reached its limit of tokens",
    "Timeout": "it ran out of time",
    "UnconfirmedEffects": "an effect was not confirmed",
    "PolicyDenial": "its policy denied it",
    "Error": "it met an error",
}
_LONGEST_TEXT = 1000
_MODEL_CALL = "the call to the model {}", "It can only have cost tokens; the provider's bill has the figure."
_EFFECTS = {
    "tool_dispatch": ("the tool {}", "Before a retry, check whether the tool did its work."),
    "network_request": (
        "the request {}",
        "Before a retry, check in that service's log whether it acted on the request.",
    ),
    "file_publication": ("the publication of {}", "Before a retry, check whether the file is there, and whole."),
    "delegation": ("the delegation to {}", "Before a retry, see what the child did: `auditctl journal tree FILE`."),
    "response_delivery": ("the delivery of the answer", "Before a retry, check whether the recipient has the answer."),
    **dict.fromkeys(INFERENCES, _MODEL_CALL),
}


class Ending(NamedTuple):
    """How a run ended, and whether its side effects are `none`, `recorded` or `unknown`."""

    status: str
    side_effects: str

    @property
    def requires_reconciliation(self) -> bool:
        """Whether someone must find out what happened before the run is retried."""
        return self.status in ("incomplete", "unknown_effects")


def ending(run: History, restored: Restored) -> Ending:
    """Work out how a run ended from its records."""
    unknown = {effect.kind for effect in run.effects.all if not effect.recorded}
    untracked = run.calls.untracked()
    if not run.started or not run.terminated or restored.fragment:
        status = "incomplete"
    elif unknown or untracked:
        status = "unknown_effects"
    else:
        status = "completed" if run.terminated["reason"] == "Completed" else "stopped"
    if unknown - INFERENCES or untracked or restored.fragment or run.unknown_names or not run.started:
        return Ending(status, "unknown")
    return Ending(status, "recorded" if any(effect.kind not in INFERENCES for effect in run.effects.all) else "none")


def report_ending(run: History, restored: Restored, live: bool | None, context: Context, out: Findings) -> None:
    """Report what is unfinished or unknown about a run.

    `live` means that the runtime is still working on it, and is None if this system cannot tell.
    """
    if not run.started:
        out.add(rules.NO_START, f"expected Started first, found {_first_event(run)}", line=restored.numbers[0])
    if not run.terminated:
        if live:
            why = "the runtime still holds this invocation, so the run is still going"
        else:
            why = "the run crashed, was interrupted, is still going or outgrew a limit, or the file was cut"
        if live is None:
            why += ". Whether the runtime still holds it could not be checked, because that needs Linux's /proc/locks"
        out.add(rules.NO_END, f"the last record is {name_of(run.entry['event'])}, not Terminated: {why}", line=run.line)
    elif (reason := name_of(run.terminated["reason"])) != "Completed":
        detail = reason_detail(run.terminated["reason"])
        because = STOPS.get(reason, "of a reason that is not known")
        message = f"the run stopped because {because} ({reason})"
        out.add(
            rules.STOPPED,
            message + (f": {mask(detail, most=_LONGEST_TEXT)}" if detail else ""),
            line=run.line,
            advice=failure[1] if (failure := provider_failure(detail)) else "",
            subject=reason,
        )
    if restored.fragment:
        message = f"the file ends in {count(len(restored.fragment), 'byte')} of an unfinished record"
        out.add(rules.FRAGMENT, message, line=restored.fragment_line)
    for effect in run.effects.all:
        if not effect.recorded:
            _report_unknown(effect, restored.numbers[effect.start], context, out)
    for line, what, name in run.unknown_names:
        out.add(rules.UNKNOWN_EVENT, f"the {what} {quote(name)} is not known, and may stand for an effect", line=line)


def _first_event(run: History) -> str:
    return name_of(run.first["entry"]["event"]) if run.first else "nothing"


def _report_unknown(effect: Effect, line: int, context: Context, out: Findings) -> None:
    subject, advice = _EFFECTS[effect.kind]
    how = "was started, and no result was recorded"
    if effect.finish is not None:
        status = "" if effect.http_status is None else f" (HTTP {effect.http_status})"
        how = f"ended without a confirmed result{status}, which does not show that nothing happened"
    message = f"{subject.format(mask(effect.label or '', most=300))} {how}"
    if effect.text and context.options.show_text:
        message += f". Recorded: {mask(effect.text, most=_LONGEST_TEXT)}"
    elif effect.text:
        advice += " --show-text prints the recorded error."
    out.add(rules.UNKNOWN_EFFECT, message, line=line, advice=advice, subject=NOUNS[effect.kind])


def report_calls(run: History, out: Findings) -> None:
    """Report approvals and dispatches that do not pair up, and the calls that were denied."""
    for call in run.calls.untracked():
        message = f"a call of {call.tool or 'an unnamed tool'} was approved, and no dispatch of it was recorded"
        out.add(rules.UNTRACKED_APPROVAL, message, line=run.numbers[call.sequence])
    for call in run.calls.all:
        if call.role is Role.TOOL and not call.is_decided:
            message = f"{call.tool} was dispatched, and no approval was left for it"
            out.add(rules.UNAPPROVED_DISPATCH, message, line=run.numbers[call.sequence])
    for (action, name, reason), lines in run.calls.denials.items():
        times = f" {len(lines):,} times" if len(lines) > 1 else ""
        subject = f"the action {action}" if action else "a call"
        if name:
            subject = f"the tool {name}"
        out.add(
            rules.DENIED,
            f"{subject} was denied{times}: {reason or 'no reason is recorded'}",
            line=lines[0],
            advice="A person refused it, so it did not run. Ask them why." if reason in DENIED_BY_A_PERSON else "",
            subject=name,
        )


def report_spending(run: History, out: Findings) -> None:
    """Report each model call whose usage is unknown or exceeds its reservation."""
    for line, outcome, model, reserved, reported in run.ledger.irregular:
        if outcome == "unknown":
            out.add(rules.USAGE_UNKNOWN, f"{model} reported no usage, so {reserved:,} tokens are uncertain", line=line)
        else:
            message = f"{model} reported {reported:,} tokens, which do not fit the {reserved:,} reserved for the call"
            out.add(rules.BUDGET_EXCEEDED, message, line=line)
