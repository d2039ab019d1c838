"""`catalog list`: the entries that pass every filter."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.kinds.catalog import rules
from auditctl.kinds.catalog.model import Catalog
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import suggestion

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import ListedAction, ListFacts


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
