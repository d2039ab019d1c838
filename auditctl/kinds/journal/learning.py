"""Learns the policy's [journal] section from sound runs."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from auditctl.config.drafting import Draft, Learned, Setting, literal_glob
from auditctl.config.globs import plain_host
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.results import facts_of
from auditctl.model.report import Result
from auditctl.model.rules import Rule
from auditctl.text.wording import count

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts


class _Seen:
    """What the runs of one agent did."""

    def __init__(self) -> None:
        self.runs = self.most_tokens = self.unrecorded = 0
        self.statuses: Counter[str] = Counter()
        self.tools: Counter[str] = Counter()
        self.hosts: Counter[str] = Counter()
        self.methods: Counter[str] = Counter()
        self.approved: Counter[str] = Counter()
        self.unapproved: set[str] = set()
        self.has_unknown_calls = False  # then nothing is known to have always had an approver

    def add(self, facts: JournalFacts) -> None:
        self.runs += 1
        self.statuses[facts["status"] or "incomplete"] += 1
        self.tools += Counter({name: max(tool["allowed"], tool["dispatched"]) for name, tool in facts["tools"].items()})
        for host, requests in facts["hosts"].items():
            self.hosts[plain_host(host)] += requests
        self.methods.update(facts["methods"])
        if tokens := facts["tokens"]:
            self.most_tokens = max(self.most_tokens, tokens["used"] + tokens["uncertain"])
        self.unrecorded += facts["tokens"] is None
        allowed = [call for call in facts["calls"] if call["decision"] == "allowed"]
        self.approved.update(call["tool"] or "" for call in allowed if call["approver"] is not None)
        self.unapproved.update(call["tool"] or "" for call in allowed if call["approver"] is None)
        retry = facts["retry"]
        has_strays = retry["unknown"] > sum(call["access"] == "unknown" for call in allowed)
        self.has_unknown_calls |= has_strays or facts["counts"]["unnamed_actions"] > 0


def learn(results: Sequence[Result]) -> Learned:
    """Return a table for each agent, and a section that allows only what the runs without a name did."""
    agents: defaultdict[str | None, _Seen] = defaultdict(_Seen)
    everyone = _Seen()
    waivers = []
    for result in results:
        if facts := facts_of(result):
            agents[facts["agent_name"]].add(facts)
            everyone.add(facts)
            waivers += [(rule.code, result.path, reason) for rule, reason in _beyond_demands(facts)]
    nameless = agents.pop(None, _Seen())
    why = (
        f"This holds for any agent that has no table below, and allows only what the runs without an agent's name did "
        f"({nameless.runs:,} here). To let a new agent work, give it a table."
    )
    # An agent's table cannot lift a token bound or an approval of the section, so those must fit every run.
    tables = [Draft(("journal",), why, _settings(nameless, everyone))]
    for name, seen in sorted(agents.items(), key=lambda item: item[0] or ""):
        tables.append(
            Draft(("journal", "agents", name or ""), f"From {count(seen.runs, 'run')}.", _settings(seen, seen))
        )
    return Learned(tables, waivers)


def _beyond_demands(facts: JournalFacts) -> Iterator[tuple[Rule, str]]:
    """Yield what a run did that no list can allow."""
    if facts["counts"]["unnamed_actions"] or "" in facts["tools"]:
        yield rules.POLICY_TOOL, "this run was allowed actions that its journal does not name"
    if sum(facts["methods"].values()) > sum(facts["hosts"].values()):
        yield rules.POLICY_HOST, "this run sent a request to a URL with no host"
    if "" in facts["methods"]:
        yield rules.POLICY_METHOD, "this run sent a request with no method"


def _settings(seen: _Seen, bound: _Seen) -> list[Setting]:
    """`bound` has all the runs that the token bound and the approvals will hold for."""
    settings = [
        _listed("status", seen.statuses, "run", str),
        _listed("allow_tools", seen.tools, "call", literal_glob),
        _listed("allow_hosts", seen.hosts, "request", literal_glob),
        _listed("allow_methods", seen.methods, "request", str),
    ]
    always = Counter({name: calls for name, calls in seen.approved.items() if name not in bound.unapproved})
    if always and not bound.has_unknown_calls:
        settings.append(_listed("require_approval", always, "approved call", literal_glob))
    if bound.unrecorded:
        why = f"There is no max_total_tokens, because {count(bound.unrecorded, 'run records', 'runs record')} no usage."
        settings.append(Setting("max_total_tokens", None, why))
    elif seen.runs:
        why = f"The most that a run spent was {seen.most_tokens:,}. This is at least half as much again."
        settings.append(Setting("max_total_tokens", max(math.ceil(seen.most_tokens * 1.5 / 1000), 1) * 1000, why))
    return settings


def _listed(key: str, counts: Counter[str], noun: str, spell: Callable[[str], str]) -> Setting:
    names = sorted(filter(None, counts))
    return Setting(key, list(map(spell, names)), notes=[count(counts[name], noun) for name in names])
