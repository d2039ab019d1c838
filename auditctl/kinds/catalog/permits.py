"""`catalog permits`: would an agent be let through, and who would stop it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from auditctl.kinds.catalog import rules, templates
from auditctl.kinds.catalog.check import HTTP_METHODS, Exclusions, count_exclusions, unenforced
from auditctl.kinds.catalog.model import PERMITTING, SOCKET, Catalog, Entry, Route, unlisted_reason
from auditctl.model.errors import UsageError
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import listing, suggestion

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import PermitsFacts


class Request(NamedTuple):
    """A request to ask about. A concrete one has an actual path, and any other has a template."""

    route: Route
    concrete: bool = False


class Answer(NamedTuple):
    """Why a request is permitted or refused. `entry` is the action that the answer is about, if there is one."""

    asked: str
    reason: str
    method: str | None = None
    candidates: tuple[Route, ...] = ()
    by_client: bool = False
    entry: Entry | None = None
    hint: str = ""


def parse_request(method: str, path: str) -> Request:
    """Turn the METHOD and PATH of the command line into a Request, or raise UsageError."""
    method = method.upper() if method.isascii() else method
    if method == SOCKET:
        if not templates.is_token(path):
            raise UsageError("with WS, PATH is the name of a message, such as runAll")
        return Request(Route(path, method))
    if method not in HTTP_METHODS:
        raise UsageError(f"METHOD is one of {', '.join(HTTP_METHODS)} and WS")
    if not path.startswith("/"):
        raise UsageError("PATH starts with /, such as /api/steps/c1/create")
    path = re.split("[?#]", path)[0]
    if "{" not in path:
        return Request(Route(unquote(path, errors="replace"), method), concrete=True)
    if problem := templates.template_problem(path):
        raise UsageError(f"PATH has a brace, so it is taken for a template, but {problem}")
    return Request(Route(path, method))


def permits(catalog: Catalog, asked: Request | str, exclusions: Exclusions, out: Findings) -> PermitsFacts:
    """Decide whether an agent may make a request, or use the action with a given name."""
    excluded = exclusions or frozenset()
    if isinstance(asked, str):
        answer = _for_action(catalog, asked, excluded)
    else:
        answer = _for_request(catalog, asked, excluded, out)
    permitted, at = answer.reason in PERMITTING, answer.entry.at if answer.entry else None
    action = answer.entry.name if answer.entry else None
    if not permitted:
        out.add(rules.REFUSED[answer.reason], f"{answer.asked} is refused: {_why(answer)}", at, subject=action)
    if answer.entry and answer.reason == "user-only":
        for rule, message in unenforced(answer.entry, catalog):
            out.add(rule, message, at, subject=action)
    request = Request(answer.candidates[0]) if isinstance(asked, str) and permitted else asked
    if permitted and isinstance(request, Request) and not _names_container(request):
        out.add(
            rules.NO_CONTAINER_SEGMENT, f"the gate would permit {answer.asked}, but an agent cannot get that far", at
        )
    return {
        "asked": answer.asked,
        "permitted": permitted,
        "reason": answer.reason,
        "enforced_by": _enforcer(answer),
        "method": answer.method,
        "candidates": [route.path for route in answer.candidates],
        "route": answer.candidates[0].path if len(answer.candidates) == 1 else None,
        "actions": [entry.name for entry in catalog.entries if entry.route in answer.candidates],
        "exclusions": count_exclusions(exclusions, out),
    }


def _enforcer(answer: Answer) -> str | None:
    if answer.reason in (*PERMITTING, "ambiguous"):
        return None
    return "client" if answer.by_client else "server"


def _names_container(request: Request) -> bool:
    path, method = request.route
    if method == SOCKET:
        return True
    return bool(templates.container_segment(path)) if request.concrete else templates.is_container_scoped(path)


def _for_action(catalog: Catalog, name: str, excluded: frozenset[Route]) -> Answer:
    entry = catalog.by_name.get(name)
    if entry is None:
        return Answer(quote(name), "unknown-action", by_client=True, hint=suggestion(name, catalog.by_name))
    reason = "agent-safe" if entry.agent_safe else "user-only"
    if entry.route in excluded:
        reason = "excluded"
    by_client = reason == "user-only" and catalog.is_open(entry.route)
    return Answer(name, reason, entry.route.method, (entry.route,), by_client, entry)


def _for_request(catalog: Catalog, request: Request, excluded: frozenset[Route], out: Findings) -> Answer:
    asked = request.route
    known = sorted(route for route in {*catalog.by_route, *excluded} if route.method == asked.method)
    if request.concrete:
        candidates = tuple(route for route in known if templates.matches(route.path, asked.path))
    else:
        candidates = (asked,) if asked in known else ()
        for route in () if candidates else known:
            if templates.shape_of(route.path) == templates.shape_of(asked.path):
                at = catalog.by_route[route][0].at if route in catalog.by_route else None
                out.add(rules.ROUTE_SPELLING, f"the gate knows this route only as {route}", at)
    reasons = {catalog.reason(route, excluded) for route in candidates} or {unlisted_reason(asked)}
    reason = reasons.pop() if len(candidates) < 2 or reasons == {"agent-safe"} else "ambiguous"
    entries = catalog.by_route.get(candidates[0], []) if len(candidates) == 1 and reason != "excluded" else []
    return Answer(str(asked), reason, asked.method, candidates, asked.method == SOCKET, next(iter(entries), None))


def _why(answer: Answer) -> str:
    return {
        "excluded": "its route is on the exclusion list",
        "user-only": "it is for users only",
        "uncatalogued": "no entry has its route",
        "ambiguous": f"it matches {listing(route.path for route in answer.candidates)}",
        "unknown-action": f"no entry has that name.{answer.hint}" if answer.hint else "no entry has that name",
    }[answer.reason]
