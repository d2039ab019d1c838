"""The facts of a catalog, and of the answer of each `catalog` command, as types."""

from typing import Annotated, TypedDict


class RouteFacts(TypedDict):
    """An HTTP route, or a WebSocket message with the method WS."""

    method: str
    path: str


class SharedRoute(RouteFacts):
    """A route that several actions have."""

    actions: list[str]


class CatalogFacts(TypedDict):
    """The facts of a catalog, from `inspect`."""

    schema_version: Annotated[str, "The version of the catalog's format."]
    actions: Annotated[int, "How many actions it has."]
    agent_safe: Annotated[int, "How many of them an agent may use."]
    user_only: Annotated[int, "How many of them are for users only."]
    http_routes: Annotated[int, "How many different HTTP routes the actions have."]
    ws_routes: Annotated[int, "How many different WebSocket messages they have."]
    categories: Annotated[dict[str, int], "How many actions each category has."]
    methods: Annotated[dict[str, int], "How many actions have each method."]
    shared_routes: Annotated[list[SharedRoute], "The routes that several actions have."]
    unenforced: Annotated[list[str], "The user-only actions that the server would let an agent call."]
    reach: Annotated[
        dict[str, dict[str, list[str]]], "For each category, its actions under agent_reads, agent_writes and user_only."
    ]


class ListedAction(RouteFacts):
    """One action of a catalog."""

    name: str
    category: str
    agent_safe: bool
    open: Annotated[bool, "Whether the server would let an agent call its route."]
    query_fields: list[str]
    description: str


class ListFacts(TypedDict):
    """The answer of `catalog list`."""

    count: Annotated[int, "How many actions pass the filters."]
    actions: Annotated[list[ListedAction], "Those actions, in the catalog's order."]


class PermitsFacts(TypedDict):
    """The answer of `catalog permits`."""

    asked: Annotated[str, "The request or action that was asked about."]
    permitted: Annotated[bool, "Whether an agent may make it."]
    reason: Annotated[
        str, "One of agent-safe, read-default, excluded, user-only, uncatalogued, ambiguous and unknown-action."
    ]
    enforced_by: Annotated[str | None, "Who would refuse it: the server, or only the client."]
    method: Annotated[str | None, "The method of the request."]
    candidates: Annotated[list[str], "The templates that match the request."]
    route: Annotated[str | None, "The matching template, if there is exactly one."]
    actions: Annotated[list[str], "The actions that have one of those templates."]
    exclusions: Annotated[int | None, "How many routes the exclusion list has, if one was given."]


class ChangedAction(TypedDict):
    """An action, and the names of some of its members or parameters."""

    name: str
    fields: list[str]


class DiffFacts(TypedDict):
    """The answer of `catalog diff`."""

    added: Annotated[list[str], "The actions that only the new catalog has."]
    removed: Annotated[list[str], "The actions that only the old catalog has."]
    changed: Annotated[list[ChangedAction], "The actions that changed, with the members that did."]
    promoted: Annotated[list[str], "The actions that went from user-only to agent-safe."]
    demoted: Annotated[list[str], "The actions that went from agent-safe to user-only."]
    widened: Annotated[list[RouteFacts], "The routes that an agent can now reach."]
    narrowed: Annotated[list[RouteFacts], "The routes that an agent can no longer reach."]


class CoverageFacts(TypedDict):
    """The answer of `catalog coverage`."""

    operations: Annotated[int, "How many operations the OpenAPI document has."]
    mutating_operations: Annotated[int, "How many of them write."]
    uncovered: Annotated[list[RouteFacts], "The writes that are neither in the catalog nor excluded."]
    no_route: Annotated[list[str], "The actions whose route the application lacks."]
    stale_exclusions: Annotated[list[RouteFacts], "The excluded routes that the application lacks."]
    overridden: Annotated[list[str], "The agent-safe actions whose route is excluded."]
    undeclared_query_fields: Annotated[list[ChangedAction], "The actions that do not list all their query parameters."]
    unlisted_reads: Annotated[list[RouteFacts], "The reads that an agent can reach although nothing lists them."]
    exclusions: Annotated[int | None, "How many routes the exclusion list has, if one was given."]


AnswerFacts = ListFacts | PermitsFacts | DiffFacts | CoverageFacts


AnyFacts = CatalogFacts | AnswerFacts
