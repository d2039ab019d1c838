"""A catalog for a reviewer, and the answer of each `catalog` command, told apart by their facts."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from auditctl.model.views import Fields, Table, View
from auditctl.text.wording import count, listing, tally

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import (
        AnswerFacts,
        CatalogFacts,
        CoverageFacts,
        DiffFacts,
        ListedAction,
        ListFacts,
        PermitsFacts,
        RouteFacts,
    )


_MOST_NAMES = 60
_REASONS = {
    "agent-safe": "an agent-safe entry has this route",
    "read-default": "it has no entry, and the gate lets such reads through",
    "excluded": "it is on the exclusion list",
    "user-only": "it is for users only",
    "uncatalogued": "it has no entry",
    "ambiguous": "several routes match, and not all are permitted",
    "unknown-action": "no entry has this name",
}
_ENFORCERS = {"server": "the host's gate", "client": "only the client, which an agent can bypass"}


def view_catalog(facts: CatalogFacts | AnswerFacts) -> View:
    """Return the view of a catalog, or of a command's answer. Each has a fact that none of the others has."""
    if "permitted" in facts:
        return _permits(cast("PermitsFacts", facts))
    if "widened" in facts:
        return _diff(cast("DiffFacts", facts))
    if "uncovered" in facts:
        return _coverage(cast("CoverageFacts", facts))
    if "count" in facts:
        return _list(cast("ListFacts", facts))
    return _whole(cast("CatalogFacts", facts))


def _whole(facts: CatalogFacts) -> View:
    reach, unenforced = facts["reach"], facts["unenforced"]
    columns = "agent_reads", "agent_writes", "user_only"
    numbers: list[tuple[str | int, ...]] = [
        (category, *(len(names.get(key, ())) for key in columns)) for category, names in sorted(reach.items())
    ]
    writes = [
        (category, listing(names["agent_writes"], _MOST_NAMES))
        for category, names in sorted(reach.items())
        if "agent_writes" in names
    ]
    headline = f"consistent; an agent may use {facts['agent_safe']:,} of {count(facts['actions'], 'action')}"
    if unenforced:
        headline += f", and can reach {len(unenforced):,} marked user-only"
    blocks = (
        Fields(
            [
                ("Routes", f"{facts['http_routes']:,} HTTP, {facts['ws_routes']:,} WebSocket"),
                ("Not enforced", listing(unenforced, _MOST_NAMES)),
            ]
        ),
        Table("", ("Category", "Agent reads", "Agent writes", "User-only"), numbers, caption="Actions by category"),
        Table("What an agent may change or run", ("Category", "Actions"), writes),
    )
    return View(headline, blocks, troubled=bool(unenforced))


def _list(facts: ListFacts) -> View:
    rows = [(action["name"], _audience(action), _route(action)) for action in facts["actions"]]
    safe = sum(action["agent_safe"] for action in facts["actions"])
    headline = count(facts["count"], "action")
    if facts["count"]:
        headline += f": {tally({'agent-safe': safe, 'user-only': facts['count'] - safe})}"
    return View(headline, [Table("", ("Action", "For", "Route"), rows, caption="Actions")])


def _audience(action: ListedAction) -> str:
    if action["agent_safe"]:
        return "agent"
    return "user, but OPEN" if action["open"] else "user"


def _route(route: RouteFacts) -> str:
    return f"{route['method']} {route['path']}"


def _permits(facts: PermitsFacts) -> View:
    fields = [
        ("Why", _REASONS[facts["reason"]]),
        ("Route", listing(f"{facts['method']} {path}" for path in facts["candidates"])),
        ("Actions", listing(facts["actions"])),
        ("Refused by", _ENFORCERS.get(facts["enforced_by"] or "")),
    ]
    return View(f"{facts['asked']} is {'permitted' if facts['permitted'] else 'refused'}", [Fields(fields)])


def _diff(facts: DiffFacts) -> View:
    reach = [("widened", _route(route)) for route in facts["widened"]]
    reach += [("narrowed", _route(route)) for route in facts["narrowed"]]
    names = {
        "Added": facts["added"],
        "Removed": facts["removed"],
        "Promoted": facts["promoted"],
        "Demoted": facts["demoted"],
    }
    fields = [(label, listing(actions, _MOST_NAMES)) for label, actions in names.items()]
    changed = [(item["name"], listing(item["fields"])) for item in facts["changed"]]
    entries = tally({"added": len(facts["added"]), "removed": len(facts["removed"]), "changed": len(changed)})
    widened = len(facts["widened"])
    headline = f"an agent's reach widens by {count(widened, 'route')}" if widened else "an agent's reach does not widen"
    blocks = (
        Table("", ("Reach", "Route"), reach, caption="Changes of reach"),
        Fields(fields),
        Table("", ("Changed action", "Members"), changed, caption="Changed actions"),
    )
    return View(f"{headline}; actions: {entries or 'no change'}", blocks, troubled=bool(widened or facts["promoted"]))


def _coverage(facts: CoverageFacts) -> View:
    writes, uncovered, dead = facts["mutating_operations"], len(facts["uncovered"]), len(facts["no_route"])
    headline = f"{writes - uncovered:,} of {count(writes, 'write')} decided"
    if dead:
        headline += f"; {count(dead, 'entry', 'entries')} without a route"
    fields = [
        ("Operations", f"{facts['operations']:,}, of which {writes:,} write"),
        ("Exclusions", "none given" if facts["exclusions"] is None else f"{facts['exclusions']:,}"),
    ]
    reads = [(_route(route),) for route in facts["unlisted_reads"]]
    return View(
        headline,
        [
            Fields(fields),
            Table("", ("Reads that an agent can reach, though nothing lists them",), reads, caption="Unlisted reads"),
        ],
    )
