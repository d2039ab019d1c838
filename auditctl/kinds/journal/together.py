"""Judges a set of journals together. This rests on results alone, so `merge` can do it as well as one run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from auditctl.config.context import Context
from auditctl.config.globs import host_matches, matches_any, require_effective, why_inert
from auditctl.config.policy import Demands
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.gate import ADDED_LISTS, ALLOW_LISTS, demands_for
from auditctl.model import rules as general
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result, Unused
from auditctl.text.quoting import quote
from auditctl.text.wording import count, suggestion
from auditctl.validators.pointers import dig_objects, dig_text


def _tables(section: Demands) -> Iterator[tuple[str | None, Demands]]:
    yield None, section
    yield from section.get("agents", {}).items()


def _place(agent: str | None, key: str) -> str:
    return key if agent is None else f"agents.{agent}.{key}"


def check_section(section: Demands, where: str) -> None:
    """Raise UsageError for an entry that can match nothing, in a list where that would let something through."""
    for agent, demands in _tables(section):
        for key in ADDED_LISTS:
            require_effective(f"{where} {_place(agent, key)}", demands.get(key, ()), is_host=key == "deny_hosts")


def check_together(results: Sequence[Result], context: Context, out: Amendments) -> None:
    """Report foreign keys in a project, children that were not inspected, and entries that match nothing."""
    is_whole = context.options.shard is None
    if is_whole and len(results) > 1:
        _check_keys(results, out)
    if section := context.policy.sections.get("journal"):
        _note_unused(results, section, out)
        if is_whole:
            _check_entries(results, section, out.on_file(context.policy.path, context.policy.sha256))
            _check_children(results, section, out)


def _check_keys(results: Sequence[Result], out: Amendments) -> None:
    """A project has one key, so a journal under another one may have been put there."""
    folders: defaultdict[str, defaultdict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        folder = result.path.rpartition("/")[0]
        if folder.lower().rpartition("/")[2] == "governed" and (key := dig_text(result.facts, "key")):
            folders[folder][key].append(result)
    for by_key in folders.values():
        usual = min(by_key, key=lambda key: (-len(by_key[key]), key))
        for key, signed in by_key.items():
            for result in signed if key != usual else ():
                others = count(len(by_key[usual]), "journal")
                message = f"it is signed by the key {key[:16]}..., and {others} beside it by {usual[:16]}..."
                out.on(result).add(rules.MIXED_KEYS, message)


def _note_unused(results: Sequence[Result], section: Demands, out: Amendments) -> None:
    for agent, demands in _tables(section):
        for key, fact, matches in (("deny_tools", "tools", matches_any), ("deny_hosts", "hosts", host_matches)):
            if globs := demands.get(key):
                own = (result for result in results if agent in (None, result.facts.get("agent_name")))
                names = {name for result in own for name in _names(result, fact)}
                out.unused += [Unused(key, glob) for glob in globs if not any(matches(name, [glob]) for name in names)]


def _names(result: Result, fact: str) -> Iterable[str]:
    names = result.facts.get(fact)
    return names if type(names) is dict else ()


def _check_entries(results: Sequence[Result], section: Demands, out: Findings) -> None:
    agents = {dig_text(result.facts, "agent_name") or "" for result in results}
    for agent, demands in _tables(section):
        if agent is not None and agent not in agents:
            message = f"the table for the agent {quote(agent)} matches no run.{suggestion(agent, agents)}"
            out.add(general.POLICY_UNMATCHED, message.removesuffix("."), subject=agent)
        for key in ALLOW_LISTS:
            for glob in demands.get(key, ()):
                if why := why_inert(glob, is_host=key == "allow_hosts"):
                    out.add(
                        general.POLICY_UNMATCHED, f"the entry {quote(glob)} of {_place(agent, key)} {why}", subject=glob
                    )


def _is_about_calls(demands: Demands) -> bool:
    return any(key in demands for key in ALLOW_LISTS) or any(demands.get(key) for key in ADDED_LISTS)


def _check_children(results: Sequence[Result], section: Demands, out: Amendments) -> None:
    inspected = {(dig_text(result.facts, "agent_id"), dig_text(result.facts, "run_id")) for result in results}
    for result in results:
        for child in dig_objects(result.facts, "children"):
            agents = dig_text(result.facts, "agent_name"), dig_text(child, "target")
            is_absent = (dig_text(child, "agent_id"), dig_text(child, "run_id")) not in inspected
            if is_absent and any(_is_about_calls(demands_for(section, agent)) for agent in agents):
                target, line = dig_text(child, "target"), child.get("line")
                message = f"the run delegated to {target}, whose journal was not inspected and could show anything"
                line = line if type(line) is int and line > 0 else None
                out.on(result).add(rules.POLICY_CHILDREN, message, line=line, subject=target)
