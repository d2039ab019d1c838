"""Holds one run to a policy, and keeps what the checks across files will need of it."""

from collections.abc import Sequence

from auditctl.config.age import gate_age
from auditctl.config.context import Context
from auditctl.config.policy import Demands
from auditctl.model.findings import Findings
from auditctl.model.report import Origin
from auditctl.runs import rules
from auditctl.runs.demands.breach import Breach, is_set
from auditctl.runs.demands.table import breaches, demands_for
from auditctl.runs.model import Run
from auditctl.runs.risks import LIMITS
from auditctl.runs.rows import GateFacts
from auditctl.runs.sums import share_of

_SUMMED_KEYS = ("max_total_tokens", "max_denied_calls", "require_tests")


def demands_on(agent: str | None, section: Demands, context: Context) -> Demands:
    """Return the demands on a run of this agent, with --max-risk among them. Of two limits, the stricter holds."""
    demands = demands_for(section, agent)
    limits = [limit for limit in (demands.get("max_risk"), context.options.max_risk) if limit]
    if limits:
        return {**demands, "max_risk": min(limits, key=LIMITS.index)}
    if context.needs.flags_high_risks:
        return {**demands, rules.DEFAULT_MAX_RISK: "medium"}
    return demands


def gate(runs: Sequence[Run], section: Demands, context: Context, out: Findings) -> GateFacts:
    """Report each demand that the runs of a file do not meet. A broken record is invalid already, and is not judged."""
    facts = GateFacts(matched={}, runs=[])
    for run in (run for run in runs if run.status is not None):
        demands, about = demands_on(run.agent, section, context), out.about_run(run.id)
        reported = set()
        for breach in breaches(run, demands):
            if breach.entry and breach.entry not in facts["matched"].setdefault(breach.key, []):
                facts["matched"][breach.key].append(breach.entry)
            if (breach.message, breach.line) not in reported:  # two entries can deny one thing
                reported.add((breach.message, breach.line))
                _report(breach, run, demands, about)
        gate_age(run.ended, demands, context.now_ms, about.within(line=run.last_line))
        if any(is_set(demands, key) for key in _SUMMED_KEYS):
            facts["runs"].append(share_of(run))
    return facts


def _report(breach: Breach, run: Run, demands: Demands, out: Findings) -> None:
    message, advice, origin = breach.message, "", None
    if breach.key.startswith("deny_"):
        advice = rules.decide(breach.key)
    elif breach.key == "max_risk":
        advice = rules.advice_on_risk(breach.subject or "")
        origin = Origin.DEFAULT_LIMIT if rules.DEFAULT_MAX_RISK in demands else None
    elif _is_for_want_of_a_table(breach, run, demands):
        message = f"the policy has no table for the agent {run.agent}, so only its section applies: {message}"
        advice, origin = rules.NO_TABLE, Origin.NEW_AGENT
    elif breach.key.startswith("allow_") and breach.remedy is None and breach.rule is not rules.UNRECORDED:
        advice = rules.decide(breach.key)
    out.add(breach.rule, message, line=breach.line, subject=breach.subject, advice=advice, origin=origin)


def _is_for_want_of_a_table(breach: Breach, run: Run, demands: Demands) -> bool:
    """A learned policy allows an agent without a table next to nothing, and that is the cause to name."""
    if run.agent is None or run.agent in demands.get("agents", [run.agent]):
        return False
    return breach.key.startswith("allow_") or (breach.key == "status" and not demands["status"])
