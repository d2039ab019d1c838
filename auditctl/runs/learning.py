"""Learns a policy section that allows what some sound runs did, and no more."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from auditctl.config.drafting import Draft, Learned, Setting
from auditctl.config.globs import plain_host
from auditctl.model.rules import Rule
from auditctl.runs import rules
from auditctl.runs.model import Call, Recorded, Role, Run, grouped
from auditctl.text.wording import count

_HEADROOM = 1.5  # of the token bound, over the most that a run spent


def learn(name: str, keys: Collection[str], recorded: Sequence[Recorded]) -> Learned:
    """Return the section of this name, with only such settings as are among its `keys`."""
    runs = [one.run for one in recorded]
    excused = ((rule.code, result.path, reason) for run, result in recorded for rule, reason in _beyond_demands(run))
    waivers = list(dict.fromkeys(excused))
    if "agents" not in keys:
        return Learned([Draft((name,), f"From {count(len(runs), 'run')}.", _settings(runs, runs, keys))], waivers)
    agents = grouped(runs, lambda run: run.agent)
    nameless = agents.pop(None, [])
    why = (
        f"This holds for any agent that has no table below, and allows only what the runs without an agent's name did "
        f"({len(nameless):,} here). To let a new agent work, give it a table."
    )
    # An agent's table cannot lift a token bound or an approval of the section, so those must fit every run.
    tables = [Draft((name,), why, _settings(nameless, runs, keys))]
    for agent in sorted(agent for agent in agents if agent is not None):
        own = agents[agent]
        tables.append(Draft((name, "agents", agent), f"From {count(len(own), 'run')}.", _settings(own, own, keys)))
    return Learned(tables, waivers)


def _beyond_demands(run: Run) -> Iterator[tuple[Rule, str]]:
    """Yield what a run did that no list can allow."""
    if _has_unnamed_calls(run) or any("" in call.tool_names for call in run.calls):
        yield rules.TOOL, "this run was allowed actions that its record does not name"
    if any(request.host is None for request in run.requests):
        yield rules.HOST, "this run sent a request to a URL with no host"
    calls = _allowed([run])
    if any(call.script and call.script.obstacle for call in calls):
        yield rules.OPAQUE_COMMAND, "this run had a command that cannot be read"
    if any(call.is_unrecorded for call in calls):
        yield rules.UNRECORDED, "this run had a call whose arguments were not recorded"
    if any(request.method == "" for request in run.requests):
        yield rules.METHOD, "this run sent a request with no method"


def _has_unnamed_calls(run: Run) -> bool:
    return bool(run.unlisted) or any(call.role is Role.TOOL and call.tool is None for call in _allowed([run]))


def _allowed(runs: Iterable[Run]) -> list[Call]:
    return [call for run in runs for call in run.calls if call.is_gated and call.role is not Role.RESPONSE]


def _settings(runs: Sequence[Run], bound: Sequence[Run], keys: Collection[str]) -> list[Setting]:
    """`bound` has all the runs that the token bound and the approvals will hold for."""
    requests = [request for run in runs for request in run.requests]
    settings = [
        _listed("status", (run.status for run in runs), "run", are_globs=False),
        _listed("allow_tools", (name for call in _allowed(runs) for name in call.tool_names), "call"),
        _listed("allow_hosts", (plain_host(request.host or "") for request in requests), "request"),
        _listed("allow_methods", ((one.method or "").upper() for one in requests), "request", are_globs=False),
        _listed("allow_commands", (program for call in _allowed(runs) for program in call.programs), "call"),
        _listed("allow_writes", (path for call in _allowed(runs) for path in call.writes), "call"),
    ]
    # These demands are unmet by a run that does not record what they are about.
    if all(run.modes or run.is_child or not run.calls for run in runs):
        settings.append(_listed("allow_modes", (mode for run in runs for mode in run.modes), "run"))
    if all(run.models or not (run.calls or run.total) for run in runs):
        settings.append(_listed("allow_models", (model for run in runs for model in run.models), "run"))
    if always := _always_approved(runs, bound):
        settings.append(_listed("require_approval", always, "approved call"))
    if unrecorded := sum(run.total is None for run in bound):
        why = f"There is no max_total_tokens, because {count(unrecorded, 'run records', 'runs record')} no usage."
        settings.append(Setting("max_total_tokens", None, why))
    elif runs:
        most = max(run.total.used + run.total.uncertain for run in runs if run.total)
        why = f"The most that a run spent was {most:,}. This is at least half as much again."
        settings.append(Setting("max_total_tokens", max(math.ceil(most * _HEADROOM / 1000), 1) * 1000, why))
    return [setting for setting in settings if setting.key in keys]


def _always_approved(runs: Sequence[Run], bound: Sequence[Run]) -> list[str]:
    """Return the tool of each call of the runs, if no call of that tool went without an approver."""
    calls = _allowed(bound)
    if any(map(_has_unnamed_calls, bound)) or any(not call.is_decided or call.tool is None for call in calls):
        return []
    unapproved = {call.tool for call in calls if call.approver is None}
    return [call.tool for call in _allowed(runs) if call.tool and call.tool not in unapproved]


def _listed(key: str, seen: Iterable[str | None], noun: str, *, are_globs: bool = True) -> Setting:
    counts = Counter(name for name in seen if name)
    names = sorted(counts)
    return Setting(key, names, notes=[count(counts[name], noun) for name in names], are_globs=are_globs)
