"""Finds the risks of a run: those of its calls that took effect, and those that only the whole run shows."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from auditctl.effects.model import OPEN_ENDED, Does, Effect, Place, Risk, RiskName, Severity
from auditctl.effects.places import with_tilde
from auditctl.runs.model import Call, Run

Limit = Literal["none", "low", "medium", "high"]
LIMITS: tuple[Limit, ...] = ("none", "low", "medium", "high")
_ASKS_NOBODY = ("bypassPermissions", "danger-full-access", "allow-all", "yolo")


class Found(NamedTuple):
    """A risk, and the call that has it. A risk of the whole run has none."""

    risk: Risk
    call: Call | None


def is_above(severity: Severity, limit: Limit) -> bool:
    """Whether a severity is more than a limit accepts."""
    return severity.rank > LIMITS.index(limit)


def has_high_risk(call: Call) -> bool:
    """Whether a call's own words give it a high risk, so that no policy should be learned from it."""
    return any(risk.severity is Severity.HIGH for risk in call.action.risks)


def mode_risk(run: Run) -> Risk | None:
    """Return the one risk that is of a whole run, and of no call."""
    mode = next((mode for mode in run.modes if mode in _ASKS_NOBODY), None)
    return RiskName.UNATTENDED.low(f"ran in the mode {mode}, which asks nobody") if mode else None


def risks_of(run: Run) -> Iterator[Found]:
    """Yield each risk of a run, in the order of its calls."""
    if of_mode := mode_risk(run):
        yield Found(of_mode, None)
    for call in run.calls:
        if call.took_effect:
            yield from (Found(risk, call) for risk in call.action.risks)


def with_run_risks(calls: Sequence[Call]) -> list[Call]:
    """Return a run's calls with the risks that depend on the others. A kind does this once, when it makes the run."""
    denied: dict[tuple[Does, str | None], Call] = {}
    marked = []
    for call in calls:
        action, risks = call.action, call.action.risks
        if not call.is_allowed:
            denied.update({(effect.does, effect.target): call for effect in action.effects if _can_recur(effect)})
        elif denied and call.approver is None and (risk := _after_denial(call, denied)):
            risks = (*risks, risk)
        if action.obstacle and not risks:
            risks = (RiskName.UNREADABLE.low(f"ran a command that cannot be read, because {action.obstacle}"),)
        marked.append(call if risks is action.risks else call._replace(action=action._replace(risks=risks)))
    return marked


def _can_recur(effect: Effect) -> bool:
    """Whether doing this after it was denied is a risk. Work in a temporary folder never is."""
    is_scratch_work = effect.place is Place.SCRATCH and effect.does is not Does.PUSH
    return effect.target is not None and effect.does not in OPEN_ENDED and not is_scratch_work


def _gave_way(denied: Call, later: Call) -> bool:
    """Whether a rule refused to let a call past a guard, such as the sandbox, and the later call kept within it."""
    was_guarded, is_guarded = (any(one.name is RiskName.GUARD for one in call.action.risks) for call in (denied, later))
    return denied.denied_by == "policy" and was_guarded and not is_guarded


def _after_denial(call: Call, denied: dict[tuple[Does, str | None], Call]) -> Risk | None:
    for does, target, _ in call.action.effects:
        earlier = denied.get((does, target))
        if earlier and earlier.turn == call.turn and not _gave_way(earlier, call):
            where = f" on line {earlier.line}" if earlier.line else ""
            return RiskName.AFTER_DENIAL.high(f"did what was denied{where}: {does} {with_tilde(target or '')}")
    return None
