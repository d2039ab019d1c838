"""How the `catalog` commands load their inputs, and the answers of `catalog list` and `catalog diff`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from auditctl.config.context import Context
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Checker, Gated, Model, Outcome
from auditctl.kinds.catalog import rules
from auditctl.kinds.catalog.check import ENTRY, load_catalog, load_exclusions
from auditctl.kinds.catalog.coverage import load_operations
from auditctl.kinds.catalog.detect import CATALOG
from auditctl.kinds.catalog.gate import gate
from auditctl.kinds.catalog.model import Catalog, Entry, Route, route_facts
from auditctl.kinds.detector import Detector
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import suggestion

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import AnswerFacts, DiffFacts, ListedAction, ListFacts


def list_actions(catalog: Catalog, category: str | None, agent_safe: bool | None, out: Findings) -> ListFacts:
    """Return the actions that pass both filters. A filter of None lets every action through."""
    categories = {entry.given["sCategory"] for entry in catalog.entries}
    if category is not None and category not in categories:
        hint = suggestion(category, sorted(categories))
        out.add(rules.UNKNOWN_CATEGORY, f"no entry has the category {quote(category)}.{hint}")
    actions: list[ListedAction] = [
        {
            "name": entry.name,
            "category": entry.given["sCategory"],
            "method": entry.route.method,
            "path": entry.route.path,
            "agent_safe": entry.agent_safe,
            "open": catalog.is_open(entry.route),
            "query_fields": entry.query_fields,
            "description": entry.given["sDescription"],
        }
        for entry in catalog.entries
        if category in (None, entry.given["sCategory"]) and agent_safe in (None, entry.agent_safe)
    ]
    return {"count": len(actions), "actions": actions}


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


Question = Callable[[Catalog, Findings], "AnswerFacts | None"]  # None if another input was not sound


class _Subject(NamedTuple):
    """The sound catalog that a question is about, and the collector for what the answer finds."""

    catalog: Catalog
    out: Findings


class Asked(Checker[_Subject], Gated[_Subject]):
    """Loads a catalog and asks it a question. The answer takes the place of the catalog's usual facts."""

    def __init__(self, question: Question) -> None:
        self._question = question

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[_Subject]:
        catalog = load_catalog(source, out)
        if catalog is None:
            return Outcome(None)
        return Outcome(_Subject(catalog, out))

    def gate(self, model: _Subject, demands: Demands, context: Context, out: Findings) -> None:
        gate(model.catalog, demands, out)

    def facts(self, model: _Subject, context: Context) -> Mapping[str, object]:
        return self._question(model.catalog, model.out) or {}


class SideInput(Checker[Model]):
    """Loads an input that a question needs, but is not about."""

    is_side_input = True

    def __init__(self, detector: Detector, load: Callable[[Source, Findings], Model | None]) -> None:
        self.detector = detector
        self._load = load

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Model]:
        return Outcome(self._load(source, out))


def _not_evidence(name: str) -> Detector:
    """Give a name in the report to an input that is no kind of evidence."""
    return Detector(name, CATALOG.producer, CATALOG.implementation, CATALOG.facts_type)


OLD_CATALOG = SideInput(CATALOG, load_catalog)
OPENAPI = SideInput(_not_evidence("openapi"), load_operations)
EXCLUSIONS = SideInput(_not_evidence("catalog-exclusions"), load_exclusions)
