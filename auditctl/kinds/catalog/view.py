"""A catalog for a reviewer, and the answer of each `catalog` command, told apart by their facts."""

from __future__ import annotations

from auditctl.config.context import Json
from auditctl.model.report import Result
from auditctl.model.views import Fields, Table, View
from auditctl.wording import count, listing, tally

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
_ENFORCERS = {"server": "the host's gate", "client": "only the client, which an agent can go round"}


def view_catalog(result: Result) -> View:
    views = {"permitted": _permits, "widened": _diff, "uncovered": _coverage, "count": _list}
    return next((view for key, view in views.items() if key in result.facts), _whole)(result.facts)


def _whole(facts: Json) -> View:
    reach, unenforced = facts["reach"], facts["unenforced"]
    columns = "agent_reads", "agent_writes", "user_only"
    numbers = [(category, *(len(names.get(key, ())) for key in columns)) for category, names in sorted(reach.items())]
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
        Table("", ("Category", "Agent reads", "Agent writes", "User-only"), numbers),
        Table("What an agent may change or run", ("Category", "Actions"), writes),
    )
    return View(headline, blocks, troubled=bool(unenforced))


def _list(facts: Json) -> View:
    rows = [
        (
            action["name"],
            "agent" if action["agent_safe"] else "user, but OPEN" if action["open"] else "user",
            _route(action),
        )
        for action in facts["actions"]
    ]
    safe = sum(action["agent_safe"] for action in facts["actions"])
    split = tally({"agent-safe": safe, "user-only": facts["count"] - safe})
    return View(
        count(facts["count"], "action") + (f": {split}" if split else ""), [Table("", ("Action", "For", "Route"), rows)]
    )


def _route(route: Json) -> str:
    return f"{route['method']} {route['path']}"


def _permits(facts: Json) -> View:
    fields = [
        ("Why", _REASONS[facts["reason"]]),
        ("Route", listing(f"{facts['method']} {path}" for path in facts["candidates"])),
        ("Actions", listing(facts["actions"])),
        ("Refused by", _ENFORCERS.get(facts["enforced_by"])),
    ]
    return View(f"{facts['asked']} is {'permitted' if facts['permitted'] else 'refused'}", [Fields(fields)])


def _diff(facts: Json) -> View:
    reach = [(change, _route(route)) for change in ("widened", "narrowed") for route in facts[change]]
    fields = [
        (change.title(), listing(facts[change], _MOST_NAMES)) for change in ("added", "removed", "promoted", "demoted")
    ]
    changed = [(item["name"], listing(item["fields"])) for item in facts["changed"]]
    entries = tally({change: len(facts[change]) for change in ("added", "removed", "changed")})
    widened = len(facts["widened"])
    headline = f"an agent's reach widens by {count(widened, 'route')}" if widened else "an agent's reach does not widen"
    blocks = Table("", ("Reach", "Route"), reach), Fields(fields), Table("", ("Changed action", "Members"), changed)
    return View(f"{headline}; actions: {entries or 'no change'}", blocks, troubled=bool(widened or facts["promoted"]))


def _coverage(facts: Json) -> View:
    writes, uncovered, dead = facts["mutating_operations"], len(facts["uncovered"]), len(facts["no_route"])
    headline = f"{writes - uncovered:,} of {count(writes, 'write')} decided"
    headline += f"; {count(dead, 'entry', 'entries')} without a route" if dead else ""
    fields = [
        ("Operations", f"{facts['operations']:,}, of which {writes:,} write"),
        ("Exclusions", "none given" if facts["exclusions"] is None else f"{facts['exclusions']:,}"),
    ]
    reads = [(_route(route),) for route in facts["unlisted_reads"]]
    return View(
        headline, [Fields(fields), Table("", ("Reads that an agent can reach, though nothing lists them",), reads)]
    )
