"""The policy's [catalog] section."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from auditctl.config.context import Context
from auditctl.config.drafting import Draft, Learned, Setting
from auditctl.config.globs import matches_any
from auditctl.config.policy import Demands
from auditctl.kinds.catalog import rules
from auditctl.kinds.catalog.model import Catalog
from auditctl.model import rules as general
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.text.quoting import quote
from auditctl.text.wording import count, suggestion
from auditctl.validators.shapes import NOT_EMPTY, STRING, Array, MapOf, Omissible, closed

SECTION = closed(user_only=Omissible(Array(NOT_EMPTY)))
_REACH = MapOf(MapOf(Array(STRING)))  # the fact may come from a stored report


def gate(catalog: Catalog, demands: Demands, out: Findings) -> None:
    """Report each action that the policy keeps for users, but that an agent can reach."""
    globs = demands.get("user_only", [])
    for entry in catalog.entries:
        if matches_any(entry.name, globs) and catalog.is_open(entry.route):
            why = "is agent-safe" if entry.agent_safe else f"is marked user-only, but {entry.route} is open to agents"
            out.add(rules.POLICY_USER_ONLY, f"{entry.name} {why}", entry.at, subject=entry.name)


def check_unmatched(results: Sequence[Result], context: Context, out: Amendments) -> None:
    """Report each `user_only` glob that matches no action of any inspected catalog."""
    globs = context.policy.sections.get("catalog", {}).get("user_only", ())
    reaches = [result.facts["reach"] for result in results if _REACH.holds(result.facts.get("reach"))]
    if not reaches or context.options.shard is not None:
        return
    actions = {
        name for reach in reaches for category in reach.values() for names in category.values() for name in names
    }
    for glob in globs:
        if not any(fnmatchcase(name, glob) for name in actions):
            message = f"the entry {quote(glob)} of user_only matches no action.{suggestion(glob, actions)}"
            out.on_file(context.policy.path, context.policy.sha256).add(
                general.POLICY_UNMATCHED, message.removesuffix("."), subject=glob
            )


def learn(results: Sequence[Result]) -> Learned:
    """Return a section that keeps for users each action which no catalog lets an agent reach."""
    for_users: set[str] = set()
    reachable: set[str] = set()
    for result in results:
        reachable.update(result.facts["unenforced"])
        for category in result.facts["reach"].values():
            for who, names in category.items():
                (for_users if who == "user_only" else reachable).update(names)
    names = sorted(for_users - reachable)
    setting = Setting("user_only", names, f"The {count(len(names), 'action')} that no agent can reach.", are_globs=True)
    return Learned([Draft(("catalog",), f"From {count(len(results), 'catalog')}.", [setting])])
