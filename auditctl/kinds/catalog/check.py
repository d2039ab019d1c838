"""Reads a catalog and its list of exclusions, and finds the entries that do not do what they seem to."""

import io
import re
from collections.abc import Iterator
from typing import Any

from auditctl.evidence import limits
from auditctl.evidence.source import Source
from auditctl.kinds.catalog import rules, templates
from auditctl.kinds.catalog.model import MUTATING, SOCKET, Catalog, Entry, Route
from auditctl.kinds.shared.documents import note_mark
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.text.wording import listing
from auditctl.validators.pointers import Json, Path, dig_text
from auditctl.validators.shapes import ANY, ARRAY, STRING, Array, Omissible, OneOf, Pattern, Record, each, record

VERSION = "1.0"
TOP = record(sSchemaVersion=STRING, listActions=ARRAY)
ENTRY = record(
    **each(STRING, "sName sCategory sMethod sPath sDescription"), bAgentSafe=ANY, saQueryFields=Omissible(Array(STRING))
)
_NAME = Pattern("a letter or digit, then letters, digits or ._-", "[A-Za-z0-9][A-Za-z0-9._-]*")
_METHOD = OneOf("GET", "HEAD", *MUTATING, SOCKET)


def load_catalog(source: Source, out: Findings) -> Catalog | None:
    """Read a catalog and report its errors. Return None if it has any."""
    parsed = source.json().strict()
    document = parsed.value
    version = dig_text(document, "sSchemaVersion")
    if version not in (None, VERSION):
        raise Unreadable(rules.UNSUPPORTED_VERSION, f"expected the sSchemaVersion '{VERSION}', found {quote(version)}")
    note_mark(parsed.mark, rules.ENCODING, out)
    for path in parsed.duplicates():
        if len(path) == 1 or (len(path) == 3 and path[0] == "listActions"):
            out.add(rules.DUPLICATE_KEY, f"{quote(path[-1])} appears more than once; readers keep the last", path)
    _check_types(document, TOP, (), out)
    names: dict[str, int] = {}
    for index, entry in enumerate(document["listActions"] if type(document["listActions"]) is list else ()):
        at = "listActions", index
        _check_types(entry, ENTRY, at, out)
        if (name := dig_text(entry, "sName")) is not None:
            out.add_faults(rules.BAD_NAME, _NAME.faults(name, (*at, "sName")))
            if names.setdefault(name, index) != index:
                out.add(rules.DUPLICATE_NAME, f"entry {names[name]} has the name {quote(name)} too", (*at, "sName"))
        _check_route(dig_text(entry, "sMethod"), dig_text(entry, "sPath"), at, out)
    return None if out.errors else Catalog(document)


def _check_types(value: Any, shape: Record, at: Path, out: Findings) -> None:
    for fault in shape.faults(value, at):
        if fault.problem == "missing":
            out.add_fault(rules.MISSING_FIELD, fault, at)
        else:
            out.add_fault(rules.WRONG_TYPE, fault)


def _check_route(method: str | None, path: str | None, at: Path, out: Findings) -> None:
    if method is None:
        return
    is_known = out.add_faults(rules.BAD_METHOD, _METHOD.faults(method, (*at, "sMethod")))
    if not is_known or path is None:
        return
    problem = None
    if method != SOCKET:
        problem = templates.template_problem(path)
    elif not templates.is_token(path):
        problem = "a WS entry names a message: a letter, then letters, digits or _"
    if problem:
        out.add(rules.BAD_PATH, f"{quote(path)}: {problem}", (*at, "sPath"))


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


HTTP_METHODS = ("GET", "HEAD", "OPTIONS", *MUTATING)
Exclusions = frozenset[Route] | None  # None if no list was given


def load_exclusions(source: Source, out: Findings) -> frozenset[Route]:
    """Read an exclusion list, which has a method and a route template on each line."""
    try:
        text = source.read(limits.SETTINGS_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable(general.SYNTAX, "the exclusion list is not UTF-8 text", advice="Save it as UTF-8.") from None
    routes = set()
    for number, whole in enumerate(io.StringIO(text, newline="\n"), 1):
        line = whole.removesuffix("\n").removesuffix("\r").strip(" \t")
        if not line or line.startswith("#"):
            continue
        method, _, path = re.sub("[ \t]+", " ", line, count=1).partition(" ")
        if method not in HTTP_METHODS:
            out.add(
                rules.BAD_EXCLUSION, f"{quote(line)}: it does not start with an HTTP method in upper case", line=number
            )
        elif problem := templates.template_problem(path):
            out.add(rules.BAD_EXCLUSION, f"{quote(line)}: {problem}", line=number)
        routes.add(Route(path, method))
    return frozenset(routes)


def count_exclusions(excluded: Exclusions, out: Findings) -> int | None:
    """Return how many routes are excluded. If no list was given, add a note and return None."""
    if excluded is None:
        out.add(rules.NO_EXCLUSIONS, "without --exclusions, no route is taken as excluded")
        return None
    return len(excluded)
