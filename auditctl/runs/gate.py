"""Holds one run to the demands of a policy. A demand whose fact the run does not record is unmet."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from auditctl.config.age import gate_age
from auditctl.config.globs import host_matches, matches_any, plain_host
from auditctl.config.policy import Demands
from auditctl.model.findings import Findings
from auditctl.model.report import Finding
from auditctl.runs import rules
from auditctl.runs.command_gate import gate_commands
from auditctl.runs.demands import limits
from auditctl.runs.model import Role, Run, grouped
from auditctl.text.wording import count, listing

_ALLOWED_BY_A_TABLE = {rule.code for rule in (rules.STATUS, rules.TOOL, rules.HOST, rules.METHOD, rules.MODEL)}
_DENIED_BY_A_LIST = {rule.code for rule in (rules.TOOL, rules.HOST, rules.MODE, rules.COMMAND, rules.PATH)}


def gate(run: Run, demands: Demands, now_ms: float, out: Findings) -> None:
    """Report each demand that the run does not meet. A broken record is invalid already, and is not judged."""
    if run.status is None:
        return
    if "status" in demands and run.status not in demands["status"]:
        message = f"the status is {run.status}; the policy allows {listing(demands['status']) or 'none'}"
        out.add(rules.STATUS, message, line=run.last_line, subject=run.status)
    if limits(demands, "tools"):
        _gate_tools(run, demands, out)
    if limits(demands, "hosts"):
        _gate_hosts(run, demands, out)
    if "allow_methods" in demands:
        _gate_methods(run, demands["allow_methods"], out)
    if demands.get("require_approval"):
        _gate_approvals(run, demands["require_approval"], out)
    if "max_total_tokens" in demands:
        _gate_tokens(run, demands["max_total_tokens"], out)
    if "max_denied_calls" in demands:
        _gate_denials(run, demands["max_denied_calls"], out)
    if "allow_models" in demands:
        _gate_models(run, demands["allow_models"], out)
    if limits(demands, "modes"):
        _gate_modes(run, demands, out)
    gate_age(run.ended, demands, now_ms, out.within(line=run.last_line))
    gate_commands(run, demands, out)
    if run.agent is not None and run.agent not in demands.get("agents", [run.agent]):
        out.amend(_ALLOWED_BY_A_TABLE, lambda finding: _for_a_new_agent(finding, run.agent, demands))
    out.amend(_DENIED_BY_A_LIST, lambda found: replace(found, advice=rules.advice_on(found.message) or found.advice))


def _for_a_new_agent(finding: Finding, agent: str | None, demands: Demands) -> Finding:
    """A learned policy allows an agent without a table next to nothing, and that is the cause to name."""
    if rules.advice_on(finding.message) or (finding.code == rules.STATUS.code and demands["status"]):
        return finding
    message = f"the policy has no table for the agent {agent}, so only its section applies: {finding.message}"
    return replace(finding, message=message, advice=rules.NO_TABLE)


def _gate_tools(run: Run, demands: Demands, out: Findings) -> None:
    if run.unlisted:
        out.add(rules.TOOL, "actions were allowed here, and the record does not say which", line=run.unlisted[0])
    calls = [call for call in run.calls if call.role is Role.TOOL and call.is_gated]
    started = {call.ran_as for call in calls}
    first_lines: dict[str | None, int | None] = {}
    for call in calls:
        first_lines.setdefault(call.tool, call.line)
        if call.ran_as is not None:
            first_lines.setdefault(call.ran_as, call.line)
    for name, line in first_lines.items():
        did = "ran" if name in started else "was allowed"
        if name is None:
            out.add(rules.TOOL, "a call was allowed that names no tool", line=line)
        elif matches_any(name, demands.get("deny_tools", [])):
            out.add(rules.TOOL, f"the tool {name} {did}, and is in deny_tools", line=line, subject=name)
        elif not matches_any(name, demands.get("allow_tools", ["*"])):
            out.add(rules.TOOL, f"the tool {name} {did}, and is not in allow_tools", line=line, subject=name)


def _gate_hosts(run: Run, demands: Demands, out: Findings) -> None:
    for host, requests in grouped(run.requests, lambda request: request.host).items():
        if host is None:
            where = "a URL with no host"
        elif host_matches(host, demands.get("deny_hosts", ())):
            where = f"{host}, which is in deny_hosts"
        elif not host_matches(host, demands.get("allow_hosts", ["*"])):
            where = f"{host}, which is not in allow_hosts"
        else:
            continue
        did = ("URL", "named") if requests[0].method is None else ("request", "went to")
        message = f"{count(len(requests), did[0])} {did[1]} {where}"
        out.add(rules.HOST, message, line=requests[0].line, subject=host and plain_host(host))


def _gate_methods(run: Run, allowed: list[str], out: Findings) -> None:
    for method, requests in grouped(run.requests, lambda request: (request.method or "").upper()).items():
        if method not in map(str.upper, allowed):
            message = f"{count(len(requests), 'request')} had the method {method}, which is not in allow_methods"
            out.add(rules.METHOD, message, line=requests[0].line, subject=method)


def _gate_models(run: Run, globs: list[str], out: Findings) -> None:
    for model in run.models:
        if not matches_any(model, globs):
            out.add(rules.MODEL, f"the model {model} is not in allow_models", subject=model)
    has_worked = run.calls or (run.total and run.total.used)
    if has_worked and not run.models and run.usage_kept_by is None:
        out.add(rules.MODEL, "the run records no model, so it cannot be shown to meet allow_models")


def _gate_modes(run: Run, demands: Demands, out: Findings) -> None:
    for mode in run.modes:
        if matches_any(mode, demands.get("deny_modes", ())):
            out.add(rules.MODE, f"the run was in the mode {mode}, which is in deny_modes", subject=mode)
        elif not matches_any(mode, demands.get("allow_modes", ["*"])):
            out.add(rules.MODE, f"the run was in the mode {mode}, which is not in allow_modes", subject=mode)
    if run.calls and not run.modes and not run.is_child:
        out.add(rules.UNRECORDED, "the run made calls, and records no permission mode", subject="mode")


def _gate_approvals(run: Run, globs: list[str], out: Findings) -> None:
    lacking: defaultdict[str | None, list[int]] = defaultdict(list)
    for call in run.calls:
        if call.is_allowed and call.approver is None and call.role in (Role.TOOL, Role.DELEGATION):
            lacking[call.tool].append(call.line or 0)
    if run.unlisted:
        lacking[None].extend(run.unlisted)
    for name, lines in lacking.items():
        if name is None:
            message = "actions were allowed without an approver, and the record does not say which"
            out.add(rules.APPROVAL, message, line=min(lines))
        elif matches_any(name, globs):
            message = f"{count(len(lines), 'call')} of {name} had no approver"
            out.add(rules.APPROVAL, message, line=min(lines), subject=name)


def _gate_denials(run: Run, most: int, out: Findings) -> None:
    total = sum(number for _, number in run.denials)
    if total > most:
        message = f"{count(total, 'denied call')}; the policy allows {most:,}"
        out.add(rules.DENIED, message, line=_line_past(most, run.denials))


def _gate_tokens(run: Run, most: int, out: Findings) -> None:
    if run.total is None:
        message = f"the run records no usage, so it cannot be shown to be within {most:,}"
        out.add(rules.TOKENS, message, line=run.last_line)
    elif run.total.used + run.total.uncertain > most:
        spent = f"{run.total.used:,} tokens used"
        if run.total.uncertain:
            spent += f" and {run.total.uncertain:,} uncertain"
        amounts = ((usage.line, usage.tokens.used + usage.tokens.uncertain) for usage in run.usage or ())
        out.add(rules.TOKENS, f"{spent}; the policy allows {most:,}", line=_line_past(most, amounts) or run.last_line)


def _line_past(most: int, amounts: Iterable[tuple[int | None, int]]) -> int | None:
    """Return the line whose amount takes the running total past a limit."""
    so_far = 0
    for line, amount in amounts:
        so_far += amount
        if so_far > most:
            return line
    return None
