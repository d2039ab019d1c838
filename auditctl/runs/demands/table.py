"""The one table of the keys that a policy section about runs can have."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from auditctl.config.drafting import Setting
from auditctl.config.globs import require_effective
from auditctl.config.policy import Demands
from auditctl.runs import rules
from auditctl.runs.demands import bounds, doings, names
from auditctl.runs.demands.breach import Breach, Sample, is_set
from auditctl.runs.effect_names import require_effect_names
from auditctl.runs.model import STATUSES, Run
from auditctl.runs.risks import LIMITS
from auditctl.validators.shapes import BOOLEAN, NOT_EMPTY, Array, Omissible, OneOf, Shape, integer, number

_NAMES = Array(NOT_EMPTY)


class Demand(NamedTuple):
    """Some keys that are judged together. A policy is widened by the remedies of the breaches that `check` finds."""

    keys: Mapping[str, Shape]
    # This is None if the demand is judged across files, or by the clock.
    check: Callable[[Run, Demands], Iterable[Breach]] | None
    learn: Callable[[Sample], Iterable[Setting]] | None = None
    # What else must be so for a run to meet it.
    needs_readable_commands: bool = False
    needs_arguments: bool = False
    needs_children: bool = False


def _on_doings(
    keys: str,
    check: Callable[[Run, Demands], Iterable[Breach]],
    learn: Callable[[Sample], Iterable[Setting]] | None = None,
) -> Demand:
    return Demand(dict.fromkeys(keys.split(), _NAMES), check, learn, True, True, True)


DEMANDS = (
    Demand({"max_risk": OneOf(*LIMITS)}, doings.check_risks, doings.learn_risks, False, True, True),
    Demand({"status": Array(OneOf(*STATUSES))}, bounds.check_status, bounds.learn_status),
    Demand({"allow_tools": _NAMES, "deny_tools": _NAMES}, names.check_tools, names.learn_tools, needs_children=True),
    _on_doings("allow_hosts deny_hosts", names.check_hosts, names.learn_hosts),
    Demand({"allow_methods": _NAMES}, names.check_methods, names.learn_methods, needs_children=True),
    _on_doings("allow_effects deny_effects", doings.check_effects, doings.learn_effects),
    _on_doings("allow_commands deny_commands", doings.check_commands),
    _on_doings("allow_writes deny_paths", doings.check_paths, doings.learn_writes),
    Demand({"require_approval": _NAMES}, names.check_approvals, names.learn_approvals, needs_children=True),
    Demand({"max_total_tokens": integer(0)}, bounds.check_tokens, bounds.learn_tokens),
    Demand({"max_denied_calls": integer(0)}, bounds.check_denials),
    Demand({"allow_models": _NAMES}, names.check_models),
    Demand({"allow_modes": _NAMES, "deny_modes": _NAMES}, names.check_modes),
    Demand({"require_tests": BOOLEAN}, None, None, False, True, True),
    Demand({"max_age_days": number(0)}, None),
)
KEYS = {key: shape for demand in DEMANDS for key, shape in demand.keys.items()}
ALLOW_LISTS = [key for key in KEYS if key.startswith("allow_")]
DENY_LISTS = [key for key in KEYS if key.startswith("deny_")]
# An agent's table adds to these, so that it can never lift what the section demands.
_ADDED_LISTS = (*DENY_LISTS, "require_approval")


def keys_without(left_out: Iterable[str]) -> dict[str, Omissible]:
    """Return the shapes of the keys of a section, apart from those that its kind does not take."""
    return {key: Omissible(shape) for key, shape in KEYS.items() if key not in left_out}


def in_force(demands: Demands) -> list[Demand]:
    """Return the rows of the table of which a policy sets any key."""
    return [demand for demand in DEMANDS if any(is_set(demands, key) for key in demand.keys)]


def breaches(run: Run, demands: Demands) -> Iterator[Breach]:
    """Yield each way in which one file's record of a run does not meet the demands."""
    rows = in_force(demands)
    checks = [row.check for row in rows if row.check]
    if rules.DEFAULT_MAX_RISK in demands:
        checks.append(doings.check_risks)
    if any(row.needs_arguments for row in rows):
        checks.append(doings.check_recorded)
    if any(row.needs_arguments and row.check is not names.check_hosts for row in rows):
        checks.append(doings.check_listed)  # requests are recorded whichever call sent them
    if any(row.needs_readable_commands for row in rows):
        checks.append(doings.check_readable)
    for check in checks:
        yield from check(run, demands)


def demands_for(section: Demands, agent: str | None) -> Demands:
    """Return the demands that hold for a run of this agent."""
    own = section.get("agents", {}).get(agent)
    if own is None:
        return section
    return {**section, **own, **{key: [*section.get(key, ()), *own.get(key, ())] for key in _ADDED_LISTS}}


def tables(section: Demands) -> Iterator[tuple[str | None, Demands]]:
    """Yield the section itself, under no name, and then each agent's table."""
    yield None, section
    yield from section.get("agents", {}).items()


def place(agent: str | None, key: str) -> str:
    """Name a key of the section or of an agent's table."""
    return key if agent is None else f"agents.{agent}.{key}"


def check_section(section: Demands, where: str) -> None:
    """Raise UsageError for an entry that can match nothing, in a list where that would let something through."""
    for agent, demands in tables(section):
        for key in _ADDED_LISTS:
            require_effective(f"{where} {place(agent, key)}", demands.get(key, ()), is_host=key == "deny_hosts")
        for key in ("allow_effects", "deny_effects"):
            require_effect_names(f"{where} {place(agent, key)}", demands.get(key, ()))
