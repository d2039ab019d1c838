"""The policy's [catalog] section."""

from __future__ import annotations

from auditctl.config.policy import Demands, matches_any
from auditctl.kinds.catalog import rules
from auditctl.kinds.catalog.model import Catalog
from auditctl.model.findings import Findings
from auditctl.validators.shapes import TEXT, Array, Omissible, closed

SECTION = closed(user_only=Omissible(Array(TEXT)))


def gate(catalog: Catalog, demands: Demands, out: Findings) -> None:
    """Report each action that the policy keeps for users, but that an agent can reach."""
    globs = demands.get("user_only", [])
    for entry in catalog.entries:
        if matches_any(entry.name, globs) and catalog.is_open(entry.route):
            why = "is agent-safe" if entry.agent_safe else f"is marked user-only, but {entry.route} is open to agents"
            out.add(rules.POLICY_USER_ONLY, f"{entry.name} {why}", entry.at)
