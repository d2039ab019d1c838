"""Entries of a sound catalog that do not do what they seem to."""

from __future__ import annotations

from collections.abc import Iterator

from auditctl.kinds.catalog import rules, templates
from auditctl.kinds.catalog.form import ENTRY, TOP
from auditctl.kinds.catalog.model import MUTATING, Catalog, Entry, Route
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.text.wording import listing
from auditctl.validators.pointers import Json, Path
from auditctl.validators.shapes import Record


def report_hazards(catalog: Catalog, out: Findings) -> None:
    """Report the entries that the client or the gate treats differently from how they read."""
    if not catalog.entries:
        out.add(rules.EMPTY, "listActions has no entry", ("listActions",))
    spellings: dict[Route, dict[str, Entry]] = {}  # the first entry of each spelling, by method and shape
    for entry in catalog.entries:
        for rule, message in (*unenforced(entry, catalog), *_hazards(entry)):
            out.add(rule, message, entry.at, subject=entry.name)
        earlier = spellings.setdefault(Route(templates.shape_of(entry.route.path), entry.route.method), {})
        if other := next((other for path, other in earlier.items() if path != entry.route.path), None):
            out.add(
                rules.ROUTE_SPELLING,
                f"{entry.name} has {entry.route}, but {other.name} has {other.route}",
                entry.at,
                subject=entry.name,
            )
        earlier.setdefault(entry.route.path, entry)
    _report_unknown_members(catalog.document, TOP, (), out)
    for entry in catalog.entries:
        _report_unknown_members(entry.given, ENTRY, entry.at, out)


def _report_unknown_members(given: Json, shape: Record, at: Path, out: Findings) -> None:
    for name in given:
        if name not in shape.members:
            out.add(rules.UNKNOWN_FIELD, f"the member {quote(name)} is ignored", (*at, name))


def unenforced(entry: Entry, catalog: Catalog) -> Iterator[tuple[Rule, str]]:
    """Yield the warning for a user-only action that the server would not keep from an agent."""
    if entry.agent_safe:
        return
    if not entry.is_http:
        yield rules.USER_ONLY_WEBSOCKET, f"{entry.name} is user-only, but no server check covers {entry.route}"
    elif opener := catalog.opener.get(entry.route):
        yield rules.USER_ONLY_SHADOWED, f"{entry.name} is user-only, but {opener.name} opens its route, {entry.route}"


def _hazards(entry: Entry) -> Iterator[tuple[Rule, str]]:
    name, (path, method), flag = entry.name, entry.route, entry.given["bAgentSafe"]
    if type(flag) is not bool:
        rule, meaning = (rules.FLAG_READS_AS_TRUE, "agent-safe") if flag else (rules.FLAG_NOT_BOOLEAN, "user-only")
        yield rule, f"{name} has the bAgentSafe {quote(flag)}, which means {meaning}"
    if method in ("PATCH", "HEAD"):
        yield rules.UNUSUAL_METHOD, f"{name} has the method {method}"
    if not (entry.agent_safe and entry.is_http):
        return
    if not templates.is_container_scoped(path):
        yield rules.NO_CONTAINER_SEGMENT, f"{name} is agent-safe, but {path} is not container-scoped"
    if method in MUTATING and entry.query_fields:
        yield rules.QUERY_FIELD_IN_BODY, f"{name} is a {method} with the query fields {listing(entry.query_fields)}"
    if unfilled := sorted(templates.converters(path) - {"path"}):
        yield rules.UNFILLED_PLACEHOLDER, f"{name} has the converter {listing(unfilled)} in {path}"
