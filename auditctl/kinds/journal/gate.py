"""The policy's [journal] section."""

from __future__ import annotations

from auditctl.config.globs import host_matches, matches_any, plain_host
from auditctl.config.policy import Demands
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.check import Journal
from auditctl.kinds.journal.facts import tokens_of
from auditctl.kinds.journal.replay.history import History
from auditctl.kinds.journal.replay.outcome import STATUSES
from auditctl.model.findings import Findings
from auditctl.text.wording import count, listing
from auditctl.validators.shapes import BOOLEAN, NOT_EMPTY, Array, MapOf, Omissible, OneOf, closed, each, integer

_DEMANDS = {
    "status": Omissible(Array(OneOf(*STATUSES))),
    "accept_reconciled": Omissible(BOOLEAN),
    **each(Omissible(Array(NOT_EMPTY)), "allow_tools deny_tools allow_hosts deny_hosts allow_methods require_approval"),
    **each(Omissible(integer(0)), "max_total_tokens max_denied_calls"),
}
SECTION = closed(**_DEMANDS, agents=Omissible(MapOf(closed(**_DEMANDS))))
ALLOW_LISTS = ("allow_tools", "allow_hosts", "allow_methods")
# An agent's table adds to these, so that it can never lift what the section demands.
ADDED_LISTS = ("deny_tools", "deny_hosts", "require_approval")


def demands_for(section: Demands, agent: str | None) -> Demands:
    """Return the demands that hold for a run of this agent."""
    own = section.get("agents", {}).get(agent)
    if own is None:
        return section
    return {**section, **own, **{key: [*section.get(key, ()), *own.get(key, ())] for key in ADDED_LISTS}}


def gate(journal: Journal, section: Demands, out: Findings) -> None:
    """Report each demand that the run does not meet. A broken journal is invalid already, and is not judged."""
    run, ending = journal.run, journal.ending
    if ending is None:
        return
    demands = demands_for(section, run.agent_name)
    if "status" in demands and ending.status not in demands["status"]:
        allowed = listing(demands["status"]) or "none"
        message = f"the status is {ending.status}; the policy allows {allowed}"
        out.add(rules.POLICY_STATUS, message, line=run.line or None, subject=ending.status)
    if "allow_tools" in demands or demands.get("deny_tools"):
        _gate_tools(run, demands, out)
    if "allow_hosts" in demands or demands.get("deny_hosts"):
        _gate_hosts(run, demands, out)
    if "allow_methods" in demands:
        _gate_methods(run, demands["allow_methods"], out)
    if demands.get("require_approval"):
        _gate_approvals(run, demands["require_approval"], out)
    if "max_total_tokens" in demands:
        _gate_tokens(run, demands["max_total_tokens"], out)
    if "max_denied_calls" in demands:
        _gate_denials(run, demands["max_denied_calls"], out)
    if journal.invocation.settled and demands.get("accept_reconciled"):
        out.waive({rule.code for rule in (*rules.SETTLED_BY_RESOLUTION, rules.POLICY_STATUS)})


def _gate_hosts(run: History, demands: Demands, out: Findings) -> None:
    for host, lines in run.hosts.items():
        if host is None:
            where = "a URL with no host"
        elif host_matches(host, demands.get("deny_hosts", ())):
            where = f"{host}, which is in deny_hosts"
        elif not host_matches(host, demands.get("allow_hosts", ["*"])):
            where = f"{host}, which is not in allow_hosts"
        else:
            continue
        message = f"{count(len(lines), 'request')} went to {where}"
        out.add(rules.POLICY_HOST, message, line=lines[0], subject=host and plain_host(host))


def _gate_methods(run: History, allowed: list[str], out: Findings) -> None:
    for method, lines in run.methods.items():
        if method not in map(str.upper, allowed):
            message = f"{count(len(lines), 'request')} had the method {method}, which is not in allow_methods"
            out.add(rules.POLICY_METHOD, message, line=lines[0], subject=method)


def _gate_approvals(run: History, globs: list[str], out: Findings) -> None:
    lacking: dict[str | None, list[int]] = {}
    for call in run.calls.all:
        if call.allowed and call.approver is None:
            lacking.setdefault(call.tool, []).append(call.line or 0)
    for line, tool in run.calls.unapproved:
        lacking.setdefault(tool, []).append(line)
    for call in run.calls.strays:
        if call.start and call.start.kind == "delegation":
            lacking.setdefault(call.tool, []).append(run.numbers[call.start.start])
    if run.calls.unlisted:
        lacking.setdefault(None, []).extend(run.calls.unlisted)
    for name, lines in lacking.items():
        if name is None:
            message = "actions were allowed without an approver, and the record does not say which"
            out.add(rules.POLICY_APPROVAL, message, line=min(lines))
        elif matches_any(name, globs):
            message = f"{count(len(lines), 'call')} of {name} had no approver"
            out.add(rules.POLICY_APPROVAL, message, line=min(lines), subject=name)


def _gate_denials(run: History, most: int, out: Findings) -> None:
    total = sum(number for _, number in run.calls.denied_at)
    so_far = 0
    for line, number in run.calls.denied_at:
        so_far += number
        if so_far > most:
            out.add(rules.POLICY_DENIED, f"{count(total, 'denied call')}; the policy allows {most:,}", line=line)
            return


def _gate_tools(run: History, demands: Demands, out: Findings) -> None:
    for line in run.calls.unlisted[:1]:
        out.add(rules.POLICY_TOOL, "actions were allowed here, and the record does not say which", line=line)
    for name, tool in run.calls.tools.items():
        if tool.line is None:  # the runtime denied every call of it
            continue
        did = "ran" if tool.dispatched else "was allowed"
        if name is None:
            out.add(rules.POLICY_TOOL, "a call was allowed that names no tool", line=tool.line)
        elif matches_any(name, demands.get("deny_tools", [])):
            out.add(rules.POLICY_TOOL, f"the tool {name} {did}, and is in deny_tools", line=tool.line, subject=name)
        elif not matches_any(name, demands.get("allow_tools", ["*"])):
            out.add(
                rules.POLICY_TOOL, f"the tool {name} {did}, and is not in allow_tools", line=tool.line, subject=name
            )


def _gate_tokens(run: History, most: int, out: Findings) -> None:
    tokens, last = tokens_of(run), run.line or None
    if tokens is None:
        message = f"the journal records no usage, so it cannot be shown to be within {most:,}"
        out.add(rules.POLICY_TOKENS, message, line=last)
    elif tokens["used"] + tokens["uncertain"] > most:
        spent = f"{tokens['used']:,} tokens used"
        if tokens["uncertain"]:
            spent += f" and {tokens['uncertain']:,} uncertain"
        line = next((line for line, total in run.ledger.spending if total > most), last)
        out.add(rules.POLICY_TOKENS, f"{spent}; the policy allows {most:,}", line=line)
