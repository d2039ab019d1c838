"""A sound catalog, and the decision of the host's gate for a route."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from auditctl.validators.pointers import Json, Path

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import RouteFacts


MUTATING = ("POST", "PUT", "PATCH", "DELETE")
SOCKET = "WS"
PERMITTING = ("agent-safe", "read-default")


class Route(NamedTuple):
    """A path template and a method. Routes sort by path, then by method."""

    path: str
    method: str

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


def route_facts(routes: Iterable[Route]) -> list[RouteFacts]:
    """Return routes in the order and form that the report gives them."""
    return [{"method": route.method, "path": route.path} for route in sorted(routes)]


def unlisted_reason(route: Route) -> str:
    """Return the gate's decision on a route without an entry: it refuses writes and permits reads."""
    return "uncatalogued" if route.method in (*MUTATING, SOCKET) else "read-default"


class Entry(NamedTuple):
    """One action of a catalog. `given` is its object as the file has it."""

    at: Path
    name: str
    route: Route
    agent_safe: bool  # client and gate test the flag for truth, not for type
    given: Json

    @property
    def is_http(self) -> bool:
        """Whether the action is an HTTP request rather than a WebSocket message."""
        return self.route.method != SOCKET

    @property
    def query_fields(self) -> list[str]:
        """The names of the arguments that the client sends in the query string."""
        fields: list[str] = self.given.get("saQueryFields", [])
        return fields


class Catalog:
    """A sound catalog, indexed by name and by route. `opener` has the first agent-safe entry of each route."""

    def __init__(self, document: Json) -> None:
        self.document = document
        self.entries = [
            Entry(
                ("listActions", index),
                item["sName"],
                Route(item["sPath"], item["sMethod"]),
                bool(item["bAgentSafe"]),
                item,
            )
            for index, item in enumerate(document["listActions"])
        ]
        self.by_name = {entry.name: entry for entry in self.entries}
        self.by_route: dict[Route, list[Entry]] = {}
        for entry in self.entries:
            self.by_route.setdefault(entry.route, []).append(entry)
        self.opener = {entry.route: entry for entry in reversed(self.entries) if entry.agent_safe}

    def reason(self, route: Route, excluded: Collection[Route] = ()) -> str:
        """Why the route is permitted or refused. For WS it is the client's reason: the gate never sees those."""
        if route in excluded:
            return "excluded"
        if route in self.by_route:
            return "agent-safe" if route in self.opener else "user-only"
        return unlisted_reason(route)

    def is_open(self, route: Route) -> bool:
        """Whether the server would let an agent through, with no exclusion list."""
        return route in self.by_route if route.method == SOCKET else self.reason(route) in PERMITTING
