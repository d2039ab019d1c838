"""The keys of a policy section about runs, and how an agent's own table combines with the section."""

from collections.abc import Iterator

from auditctl.config.globs import require_effective
from auditctl.config.policy import Demands
from auditctl.runs.model import STATUSES
from auditctl.validators.shapes import NOT_EMPTY, Array, Omissible, OneOf, each, integer, number

NAMES = Omissible(Array(NOT_EMPTY))
# Every section about runs has these keys.
COMMON_KEYS = {
    "status": Omissible(Array(OneOf(*STATUSES))),
    **each(NAMES, "allow_tools deny_tools allow_hosts deny_hosts allow_models"),
    "max_age_days": Omissible(number(0)),
    **each(Omissible(integer(0)), "max_total_tokens max_denied_calls"),
}
ALLOW_LISTS = (
    "allow_tools",
    "allow_hosts",
    "allow_methods",
    "allow_commands",
    "allow_writes",
    "allow_modes",
    "allow_models",
)
# An agent's table adds to these, so that it can never lift what the section demands.
ADDED_LISTS = ("deny_tools", "deny_hosts", "require_approval", "deny_commands", "deny_paths", "deny_modes")


def demands_for(section: Demands, agent: str | None) -> Demands:
    """Return the demands that hold for a run of this agent."""
    own = section.get("agents", {}).get(agent)
    if own is None:
        return section
    return {**section, **own, **{key: [*section.get(key, ()), *own.get(key, ())] for key in ADDED_LISTS}}


def tables(section: Demands) -> Iterator[tuple[str | None, Demands]]:
    """Yield the section itself, under no name, and then each agent's table."""
    yield None, section
    yield from section.get("agents", {}).items()


def place(agent: str | None, key: str) -> str:
    """Name a key of the section or of an agent's table."""
    return key if agent is None else f"agents.{agent}.{key}"


def limits(demands: Demands, *subjects: str) -> bool:
    """Whether there is a list that allows or denies any of these subjects, such as "tools" or "hosts"."""
    return any(f"allow_{subject}" in demands or demands.get(f"deny_{subject}") for subject in subjects)


def is_about_calls(demands: Demands) -> bool:
    """Whether any of the demands limits what a run may call."""
    return limits(demands, "tools", "hosts", "methods", "commands", "paths", "writes") or bool(
        demands.get("require_approval")
    )


def check_section(section: Demands, where: str) -> None:
    """Raise UsageError for an entry that can match nothing, in a list where that would let something through."""
    for agent, demands in tables(section):
        for key in ADDED_LISTS:
            require_effective(f"{where} {place(agent, key)}", demands.get(key, ()), is_host=key == "deny_hosts")
