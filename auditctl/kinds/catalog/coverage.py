"""`catalog coverage`: the catalog and the exclusion list against the application's OpenAPI document."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.evidence.source import Source
from auditctl.kinds.catalog import rules, templates
from auditctl.kinds.catalog.check import HTTP_METHODS, Exclusions, count_exclusions
from auditctl.kinds.catalog.model import MUTATING, Catalog, Route, route_facts
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import listing
from auditctl.validators.pointers import dig, dig_objects, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import CoverageFacts


Operations = dict[Route, set[str]]  # each with its query parameters


def load_operations(source: Source, out: Findings) -> Operations:
    """Read the operations of an OpenAPI 3 document, each with the names of its query parameters."""
    document = source.json().strict().value
    if not (dig_text(document, "openapi") or "").startswith("3.") or type(dig(document, "paths")) is not dict:
        raise Unreadable(
            rules.BAD_OPENAPI, "expected an object whose 'openapi' starts with '3.', with an object 'paths'"
        )
    operations = {}
    for path, item in document["paths"].items():
        if not path.startswith("/"):
            continue
        if type(item) is not dict or "$ref" in item:
            raise Unreadable(
                rules.BAD_OPENAPI, f"the path {quote(path)} is a $ref or no object, which could hide operations"
            )
        for method in HTTP_METHODS:
            if method.lower() not in item:
                continue
            operation = item[method.lower()]
            if type(operation) is not dict:
                raise Unreadable(rules.BAD_OPENAPI, f"the operation {method} {quote(path)} is not an object")
            parameters = (*dig_objects(item, "parameters"), *dig_objects(operation, "parameters"))
            names = (dig_text(parameter, "name") for parameter in parameters if parameter.get("in") == "query")
            operations[Route(path, method)] = {name for name in names if name is not None}
    return operations


def _operation(route: Route) -> Route:
    return route._replace(path=templates.without_converters(route.path))


def coverage(catalog: Catalog, operations: Operations, exclusions: Exclusions, out: Findings) -> CoverageFacts:
    """Report where the catalog and the exclusions differ from the application's operations."""
    excluded = exclusions or frozenset()
    unnamed = sorted(operations.keys() - map(_operation, {*catalog.by_route, *excluded}))
    uncovered = [route for route in unnamed if route.method in MUTATING]
    for route in uncovered:
        out.add(rules.UNCOVERED_ROUTE, f"{route} has no entry and no exclusion")
    no_route, overridden = [], []
    undeclared: dict[str, list[str]] = {}
    for entry in (entry for entry in catalog.entries if entry.is_http):
        parameters = operations.get(_operation(entry.route))
        if parameters is None:
            no_route.append(entry.name)
            out.add(
                rules.NO_SUCH_ROUTE,
                f"{entry.name} has {entry.route}, which the application lacks",
                entry.at,
                subject=entry.name,
            )
        elif fields := sorted(parameters.difference(entry.query_fields)):
            undeclared[entry.name] = fields
            out.add(
                rules.UNDECLARED_QUERY_FIELD,
                f"{entry.name} does not list {listing(fields)}",
                entry.at,
                subject=entry.name,
            )
        if entry.agent_safe and entry.route in excluded:
            overridden.append(entry.name)
            out.add(
                rules.EXCLUDED_BUT_AGENT_SAFE,
                f"{entry.name} is agent-safe, but {entry.route} is excluded",
                entry.at,
                subject=entry.name,
            )
    stale = sorted(route for route in excluded if _operation(route) not in operations)
    for route in stale:
        out.add(rules.STALE_EXCLUSION, f"{route} is excluded, but the application lacks it")
    return {
        "operations": len(operations),
        "mutating_operations": sum(route.method in MUTATING for route in operations),
        "uncovered": route_facts(uncovered),
        "no_route": sorted(no_route),
        "stale_exclusions": route_facts(stale),
        "overridden": sorted(overridden),
        "undeclared_query_fields": [{"name": name, "fields": undeclared[name]} for name in sorted(undeclared)],
        "unlisted_reads": route_facts(
            route for route in unnamed if route.method not in MUTATING and templates.is_container_scoped(route.path)
        ),
        "exclusions": count_exclusions(exclusions, out),
    }
