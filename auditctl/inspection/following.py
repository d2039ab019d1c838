"""Follows a journal's links up and down, visiting each file once."""

from __future__ import annotations

from functools import partial

from auditctl.config.context import Context
from auditctl.inspection.across import complete
from auditctl.inspection.examine import amend
from auditctl.inspection.search import Target, locate
from auditctl.inspection.targets import inspect_target
from auditctl.kinds.journal import family
from auditctl.kinds.registry import KINDS
from auditctl.model.report import Report
from auditctl.model.views import Tree


def inspect_family(path: str, context: Context) -> tuple[Report, Tree]:
    context = context._replace(kinds=frozenset(["journal"]), searched=True, memo={})
    check, start = KINDS["journal"].check, locate(path, context)
    first = inspect_target(start, context, check).results[0]
    members = {family.file_name(first.facts): first}
    # --run-id names FILE's run, which no relative can have.
    context = context._replace(trust=context.trust._replace(run_id=None))
    pending = family.links(first)
    while pending:
        name = pending.pop()
        if name not in members and (source := start.source.related(name)):
            members[name] = inspect_target(Target(source), context, check).results[0]
            pending += family.links(members[name])
    members = {
        name: amend(result, context, partial(family.check_children, result, members))
        for name, result in members.items()
    }
    first, *others = members.values()
    results = [first, *sorted(others, key=lambda result: result.path)]
    return complete(results, context), family.draw(results, members)
