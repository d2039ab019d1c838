"""Learns a policy section from what some sound runs did, and widens one by the least that they need."""

from collections.abc import Callable, Collection, Iterator, Sequence

from auditctl.config.drafting import Draft, Learned, LearnedWaiver, Setting, Widening, written_value
from auditctl.config.policy import Demands
from auditctl.model.rules import Rule
from auditctl.runs import rules
from auditctl.runs.demands.breach import Breach, Remedy, Sample
from auditctl.runs.demands.table import DEMANDS, breaches, demands_for
from auditctl.runs.families import Families
from auditctl.runs.model import Recorded, Run, grouped
from auditctl.runs.sums import add_shares, share_of
from auditctl.text.wording import count

# Says whether a file's finding with this rule and subject is waived.
IsWaived = Callable[[Recorded, Rule, str | None], bool]


def _spent(runs: Sequence[Run], counts_descendants: bool) -> dict[str, int]:
    sums = add_shares(list(map(share_of, runs)), Families(runs), counts_descendants)
    return {key: whole.tokens for key, whole in sums.items()}


def learn(name: str, keys: Collection[str], recorded: Sequence[Recorded], counts_descendants: bool) -> Learned:
    """Return the section of this name, with only such settings as are among its `keys`."""
    runs = [one.run for one in recorded]
    spent = _spent(runs, counts_descendants)
    if "agents" in keys:
        agents = grouped(runs, lambda run: run.agent)
        nameless = agents.pop(None, [])
        why = (
            "This holds for any agent that has no table below, and allows only what the runs without an agent's name "
            f"did ({len(nameless):,} here). To let a new agent work, give it a table."
        )
        tables = [Draft((name,), why, _settings(Sample(nameless, runs, spent), keys))]
        for agent in sorted(agent for agent in agents if agent is not None):
            own = agents[agent]
            settings = _settings(Sample(own, own, spent), keys)
            tables.append(Draft((name, "agents", agent), f"From {count(len(own), 'run')}.", settings))
    else:
        tables = [Draft((name,), f"From {count(len(runs), 'run')}.", _settings(Sample(runs, runs, spent), keys))]
    return _with_waivers(tables, recorded)


def _settings(sample: Sample, keys: Collection[str]) -> list[Setting]:
    learners = (demand.learn for demand in DEMANDS if demand.learn)
    return [setting for learner in learners for setting in learner(sample) if setting.key in keys]


def _with_waivers(tables: Sequence[Draft], recorded: Sequence[Recorded]) -> Learned:
    """Hold the runs to what was learned. What their records cannot show is waived, for those very files alone."""
    own, *agents = (
        {one.key: written_value(one) for one in table.settings if one.value is not None} for table in tables
    )
    section = {**own, "agents": {table.name[-1]: keys for table, keys in zip(tables[1:], agents, strict=True)}}
    waivers: dict[tuple[str, str | None, str | None], LearnedWaiver] = {}
    unmet = []
    for run, result in recorded:
        for breach in breaches(run, demands_for(section, run.agent)) if run.status else ():
            if breach.is_unseen:
                waiver = LearnedWaiver(breach.rule.code, result.path, _reason(breach), breach.subject, result.sha256)
                waivers.setdefault((breach.rule.code, breach.subject, result.sha256), waiver)
            elif breach.rule is rules.RISK:
                unmet.append(f"{result.path}{f', line {breach.line}' if breach.line else ''}: {breach.message}")
    return Learned(tables, list(waivers.values()), unmet)


def _reason(breach: Breach) -> str:
    return f"the policy was learned from this run, in which {breach.message}"


def widen(
    name: str, section: Demands, recorded: Sequence[Recorded], counts_descendants: bool, is_waived: IsWaived
) -> list[Widening]:
    """Return the additions to the section of this name. A run that was waived was an exception, and teaches nothing."""
    spent = _spent([one.run for one in recorded], counts_descendants)
    widenings = []
    for one in (one for one in recorded if one.run.status):
        run, demands = one.run, demands_for(section, one.run.agent)
        # Where agents have tables, what one of them needs is allowed to that agent alone.
        has_table = "agents" in section and run.agent is not None
        table = (name, "agents", run.agent or "") if has_table else (name,)
        # An empty list of statuses is how a learned policy keeps out every agent that has no table.
        is_kept_out = has_table and demands is section and section.get("status") == []
        if is_kept_out and run.status == "completed" and not is_waived(one, rules.STATUS, run.status):
            widenings.append(Widening(table, "status", "completed", [], "completed"))
        for breach in _with_whole_bound(run, demands, spent[run.key]):
            if breach.remedy and not is_waived(one, breach.rule, breach.subject):
                value, text = breach.remedy
                widenings.append(Widening(table, breach.key, value, demands[breach.key], text))
    return widenings


def _with_whole_bound(run: Run, demands: Demands, spent: int) -> Iterator[Breach]:
    yield from breaches(run, demands)
    if spent > demands.get("max_total_tokens", spent):
        yield Breach("max_total_tokens", rules.TOKENS, "", remedy=Remedy(spent))
