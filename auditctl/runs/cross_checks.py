"""Holds many runs to a policy together. This rests on outlines alone, so `merge` can do it as well as one run."""

from collections import Counter
from collections.abc import Sequence

from auditctl.config.context import Context
from auditctl.config.globs import host_matches, matches_any, why_inert
from auditctl.config.policy import Demands
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result, Unused
from auditctl.model.rules import POLICY_UNMATCHED
from auditctl.runs import rules
from auditctl.runs.demands import ALLOW_LISTS, demands_for, is_about_calls, place, tables
from auditctl.runs.model import Outline, seconds_since
from auditctl.runs.paths import matching_glob
from auditctl.text.masking import MASKED
from auditctl.text.quoting import quote
from auditctl.text.wording import suggestion


def check_together(runs: Sequence[tuple[Outline, Result]], section: Demands, context: Context, out: Amendments) -> None:
    """Report children that were not inspected, and entries of the policy that match nothing."""
    outlines = [outline for outline, _ in runs]
    _note_unused(outlines, section, out)
    _note_unused_by_findings(runs, section, out)
    if context.options.shard is not None:
        return
    since_ms = context.needs.written_since_ms
    if since_ms is None:
        _check_entries(outlines, section, out.on_file(context.policy.path, context.policy.sha256))
    _check_children(runs, section, since_ms, out)


def _note_unused(outlines: Sequence[Outline], section: Demands, out: Amendments) -> None:
    for agent, demands in tables(section):
        own = [outline for outline in outlines if agent in (None, outline.run.agent)]
        seen = (
            ("deny_tools", {name for outline in own for name in outline.tools}, matches_any),
            ("deny_hosts", {name for outline in own for name in outline.hosts}, host_matches),
            ("deny_modes", {name for outline in own for name in outline.run.modes}, matches_any),
        )
        for key, names, matches in seen:
            for glob in demands.get(key, ()):
                if not any(matches(name, [glob]) for name in names):
                    out.unused.append(Unused(key, glob))


def _note_unused_by_findings(runs: Sequence[tuple[Outline, Result]], section: Demands, out: Amendments) -> None:
    """Commands and their words are in no facts, so it is the findings that show which entries matched."""
    subjects = {
        (finding.code, finding.subject, outline.run.directory)
        for outline, result in runs
        for finding in result.findings
    }
    for entry in section.get("deny_commands", ()):
        if not any((code, subject) == (rules.COMMAND.code, entry) for code, subject, _ in subjects):
            out.unused.append(Unused("deny_commands", entry))
    named = [(subject or "", directory) for code, subject, directory in subjects if code == rules.PATH.code]
    for glob in section.get("deny_paths", ()):
        if not any(path == glob or matching_glob(path, [glob], directory, or_below=True) for path, directory in named):
            out.unused.append(Unused("deny_paths", glob))


def _check_entries(outlines: Sequence[Outline], section: Demands, out: Findings) -> None:
    agents = {outline.run.agent or "" for outline in outlines}
    for agent, demands in tables(section):
        if agent is not None and agent not in agents:
            message = f"the table for the agent {quote(agent)} matches no run.{suggestion(agent, agents)}"
            out.add(POLICY_UNMATCHED, message.removesuffix("."), subject=agent)
        for key in ALLOW_LISTS:
            for glob in demands.get(key, ()):
                if why := why_inert(glob, is_host=key == "allow_hosts"):
                    out.add(POLICY_UNMATCHED, f"the entry {quote(glob)} of {place(agent, key)} {why}", subject=glob)


def _check_children(
    runs: Sequence[tuple[Outline, Result]], section: Demands, since_ms: float | None, out: Amendments
) -> None:
    # In a stored report, a masked id could be any id, and a masked name that of any agent.
    inspected = {outline.run.key for outline, result in runs if not (result.merged and MASKED in outline.run.key)}
    # A child whose id was never recorded is taken to be one that names this parent, and that no other call started.
    named = {child.id for outline, _ in runs for child in outline.run.children}
    unclaimed = Counter(
        {outline.run.key: outline.run.parent for outline, _ in runs if outline.run.key not in named}.values()
    )
    for outline, result in runs:
        if since_ms is not None and outline.run.started and seconds_since(outline.run.started, since_ms) > 0:
            continue  # its children may be among the files that were too old to be opened
        spare = unclaimed[outline.run.key]
        for child in outline.run.children:
            if child.id is None and spare:
                spare -= 1
                continue
            agents = [outline.run.agent, child.agent]
            if result.merged and any(MASKED in (agent or "") for agent in agents):
                agents += section.get("agents", {})
            if child.id not in inspected and any(is_about_calls(demands_for(section, agent)) for agent in agents):
                name = child.agent or "a child"
                message = f"the run delegated to {name}, whose record was not inspected and could show anything"
                about = out.on(result).about_run(outline.run.id)
                about.add(rules.CHILDREN, message, line=child.line, subject=child.agent)
