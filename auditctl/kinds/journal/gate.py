"""The policy's [journal] section."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from auditctl.config.context import Json
from auditctl.config.policy import matches_any
from auditctl.kinds.journal.outcome import STATUSES
from auditctl.kinds.journal.replay import Run
from auditctl.model import rules
from auditctl.model.findings import Findings
from auditctl.validators.shapes import BOOLEAN, TEXT, Array, Omissible, OneOf, closed, each, integer
from auditctl.wording import count, listing

SECTION = closed(
    status=Omissible(Array(OneOf(*STATUSES))),
    accept_reconciled=Omissible(BOOLEAN),
    **each(Omissible(Array(TEXT)), "allow_tools deny_tools allow_hosts"),
    **each(Omissible(integer(0)), "max_total_tokens max_denied_calls"),
)


def gate(run: Run, facts: Json, demands: Mapping[str, Any], out: Findings) -> None:
    last = run.line or None
    if "status" in demands and facts["status"] not in demands["status"]:
        allowed = listing(demands["status"]) or "none"
        out.add(rules.POLICY_STATUS, f"the status is {facts['status']}; the policy allows {allowed}", line=last)
    if "allow_tools" in demands or "deny_tools" in demands:
        _gate_tools(run, demands, out)
    if "allow_hosts" in demands:
        globs = [glob.lower() for glob in demands["allow_hosts"]]
        for host, lines in run.hosts.items():
            if host is None or not matches_any(host, globs):
                where = f"{host}, which is not in allow_hosts" if host else "a URL with no host"
                out.add(rules.POLICY_HOST, f"{count(len(lines), 'request')} went to {where}", line=lines[0])
    if "max_total_tokens" in demands:
        _gate_tokens(run, facts["tokens"], demands["max_total_tokens"], out)
    if "max_denied_calls" in demands:
        most, totals = demands["max_denied_calls"], list(accumulate(number for _, number in run.calls.denied_at))
        if totals and totals[-1] > most:
            line = next(line for (line, _), total in zip(run.calls.denied_at, totals, strict=True) if total > most)
            out.add(rules.POLICY_DENIED, f"{count(totals[-1], 'denied call')}; the policy allows {most:,}", line=line)


def _gate_tools(run: Run, demands: Mapping[str, Any], out: Findings) -> None:
    for name, tool in run.calls.tools.items():
        if tool.line is None:  # the runtime denied every call of it
            continue
        did = "ran" if tool.dispatched else "was allowed"
        if name is None:
            out.add(rules.POLICY_TOOL, "a call was allowed that names no tool", line=tool.line)
        elif matches_any(name, demands.get("deny_tools", [])):
            out.add(rules.POLICY_TOOL, f"the tool {name} {did}, and is in deny_tools", line=tool.line)
        elif not matches_any(name, demands.get("allow_tools", ["*"])):
            out.add(rules.POLICY_TOOL, f"the tool {name} {did}, and is not in allow_tools", line=tool.line)


def _gate_tokens(run: Run, tokens: Json | None, most: int, out: Findings) -> None:
    last = run.line or None
    if tokens is None:
        out.add(
            rules.POLICY_TOKENS, f"the journal records no usage, so it cannot be shown to be within {most:,}", line=last
        )
    elif tokens["used"] + tokens["uncertain"] > most:
        spent = f"{tokens['used']:,} tokens used" + (
            f" and {tokens['uncertain']:,} uncertain" if tokens["uncertain"] else ""
        )
        line = next((line for line, total in run.ledger.spending if total > most), last)
        out.add(rules.POLICY_TOKENS, f"{spent}; the policy allows {most:,}", line=line)
