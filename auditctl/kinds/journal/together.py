"""Holds a set of journals to the policy. This rests on results alone, so `merge` can do it as well as one run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from auditctl.config.context import Context
from auditctl.config.globs import require_effective, why_inert
from auditctl.config.policy import Demands
from auditctl.kinds.journal import rules
from auditctl.model import rules as general
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result, Unused
from auditctl.validators.pointers import dig_objects, dig_text
from auditctl.validators.quoting import quote

_ABOUT_CALLS = ("allow_tools", "allow_hosts")


def check_section(demands: Demands, where: str) -> None:
    """Raise UsageError for an entry of a deny list that can match nothing."""
    require_effective(f"{where} deny_tools", demands.get("deny_tools", ()))


def check_together(results: Sequence[Result], context: Context, out: Amendments) -> None:
    """Report the children that were not inspected, and the entries of the policy that match nothing."""
    demands = context.policy.sections.get("journal")
    if not demands:
        return
    tools = {name for result in results for name in _names(result, "tools")}
    for glob in demands.get("deny_tools", ()):
        if not any(fnmatchcase(name, glob) for name in tools):
            out.unused.append(Unused("deny_tools", glob))
    if context.options.shard is None:
        _check_entries(demands, out.on_file(context.policy.path, context.policy.sha256))
        if demands.keys() & set(_ABOUT_CALLS) or demands.get("deny_tools"):
            _check_children(results, out)


def _names(result: Result, fact: str) -> Iterable[str]:
    names = result.facts.get(fact)
    return names if type(names) is dict else ()


def _check_entries(demands: Demands, out: Findings) -> None:
    for key in _ABOUT_CALLS:
        for glob in demands.get(key, ()):
            if why := why_inert(glob, is_host=key == "allow_hosts"):
                out.add(general.POLICY_UNMATCHED, f"the entry {quote(glob)} of {key} {why}", subject=glob)


def _check_children(results: Sequence[Result], out: Amendments) -> None:
    inspected = {(dig_text(result.facts, "agent_id"), dig_text(result.facts, "run_id")) for result in results}
    for result in results:
        for child in dig_objects(result.facts, "children"):
            if (dig_text(child, "agent_id"), dig_text(child, "run_id")) not in inspected:
                target, line = dig_text(child, "target"), child.get("line")
                message = f"the run delegated to {target}, whose journal was not inspected and could show anything"
                line = line if type(line) is int and line > 0 else None
                out.on(result).add(rules.POLICY_CHILDREN, message, line=line, subject=target)
