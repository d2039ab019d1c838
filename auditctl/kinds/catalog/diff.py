"""`catalog diff`: what changed by name, and how an agent's reach changed by route."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.kinds.catalog import rules
from auditctl.kinds.catalog.form import ENTRY
from auditctl.kinds.catalog.model import Catalog, Entry, Route, route_facts
from auditctl.model.findings import Findings

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import DiffFacts


def diff(old: Catalog, new: Catalog, out: Findings) -> DiffFacts:
    """Report each route that the new catalog opens to agents, and return all the differences."""
    routes = sorted({*old.by_route, *new.by_route})
    widened = [route for route in routes if new.is_open(route) and not old.is_open(route)]
    for route in widened:
        entry = new.opener.get(route) or next(iter(new.by_route.get(route, ())), None)
        out.add(
            rules.REACH_WIDENED,
            f"{route} is now open to agents: {_cause(route, entry)}",
            entry.at if entry else None,
            subject=entry.name if entry else None,
        )
    pairs = [(old.by_name[name], new.by_name[name]) for name in sorted(old.by_name.keys() & new.by_name.keys())]
    promoted = [after for before, after in pairs if after.agent_safe and not before.agent_safe]
    demoted = [after for before, after in pairs if before.agent_safe and not after.agent_safe]
    for entry in promoted:
        out.add(rules.PROMOTED, f"{entry.name} was user-only, and is now agent-safe", entry.at, subject=entry.name)
    for entry in demoted:
        if new.is_open(entry.route):
            out.add(
                rules.DEMOTION_NOT_ENFORCED,
                f"{entry.name} is now user-only, but {entry.route} is open",
                entry.at,
                subject=entry.name,
            )
    return {
        "added": sorted(new.by_name.keys() - old.by_name.keys()),
        "removed": sorted(old.by_name.keys() - new.by_name.keys()),
        "changed": [
            {"name": after.name, "fields": fields} for before, after in pairs if (fields := _changes(before, after))
        ],
        "promoted": [entry.name for entry in promoted],
        "demoted": [entry.name for entry in demoted],
        "widened": route_facts(widened),
        "narrowed": route_facts(route for route in routes if old.is_open(route) and not new.is_open(route)),
    }


def _cause(route: Route, entry: Entry | None) -> str:
    if entry is None:
        return f"it lost its user-only entry, and the gate permits a {route.method} that has none"
    return f"{entry.name} is agent-safe" if entry.agent_safe else f"{entry.name} is a message that the gate never sees"


def _changes(before: Entry, after: Entry) -> list[str]:
    old, new = (
        {**one.given, "bAgentSafe": one.agent_safe, "saQueryFields": set(one.query_fields)} for one in (before, after)
    )
    return sorted(name for name in ENTRY.members if old[name] != new[name])
