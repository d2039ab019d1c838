"""Tells what a run did, with its sub-agents: what it changed, tested, pushed and fetched."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from auditctl.config.globs import plain_host
from auditctl.effects.model import FILE_CHANGES, Does, Effect, Place, Risk, Severity
from auditctl.runs.accounts import Account, order_of_time
from auditctl.runs.families import Families
from auditctl.runs.model import Call, Run, grouped
from auditctl.runs.risks import Found, risks_of
from auditctl.runs.rows import RiskCounts, RunStory, StoryLine, Unseen, call_members
from auditctl.runs.testing import tested_by, together
from auditctl.runs.wording import asked_for

_MOST_LINES = 5


def count_risks(risks: Iterable[Risk]) -> RiskCounts:
    """Count risks by their severity."""
    counts = Counter(risk.severity for risk in risks)
    return {"high": counts[Severity.HIGH], "medium": counts[Severity.MEDIUM], "low": counts[Severity.LOW]}


def count_unseen(calls: Iterable[Call], sub_agents: int) -> Unseen:
    """Count what some calls may have done that their records do not show."""
    unseen = Unseen(unreadable=0, unrecorded=0, open_ended=0, sub_agents=sub_agents)
    for action in (call.action for call in calls if call.took_effect):
        if action.obstacle:
            unseen["unreadable"] += 1
        elif action.is_unrecorded:
            unseen["unrecorded"] += 1
        elif any(effect.does is Does.RUN for effect in action.effects):
            unseen["open_ended"] += 1
    return unseen


class Storyteller:
    """Tells the story of any of some runs, given the calls that count for each."""

    def __init__(self, accounts: Sequence[Account], calls: Mapping[Account, Sequence[Call]]) -> None:
        self.families, self.calls = Families(account.run for account in accounts), calls
        self._by_key = {account.run.key: account for account in accounts}

    def family_of(self, account: Account) -> list[Account]:
        """Return a run, and then its descendants."""
        return [account, *(self._by_key[key] for key in self.families.with_descendants(account.run.key)[1:])]

    def story_of(self, account: Account) -> RunStory:
        """Return what a run did, with its descendants."""
        family = self.family_of(account)
        unread = sum(len(self.families.unread_children(member.run)) for member in family)
        return story_of([member.run._replace(calls=self.calls[member]) for member in family], unread)


def story_of(family: Sequence[Run], unread_children: int) -> RunStory:
    """Return the story of a run, which comes first, and of its descendants. Each must have its calls counted once."""
    calls = [call for run in family for call in run.calls]
    if len(family) > 1 and all(call.time for call in calls):
        calls.sort(key=lambda call: order_of_time(call.time))
    done = [call for call in calls if call.took_effect]
    changes = [effect for call in done for effect in call.action.effects if effect.does in FILE_CHANGES]
    last_change = {effect.target or "": effect.does for effect in changes if effect.place is Place.PROJECT}
    changed = sorted(path for path, does in last_change.items() if does is Does.WRITE)
    edits = Counter(effect.target for effect in changes if effect.does is Does.WRITE)
    found = [found for run in family for found in risks_of(run)]
    denied = [call for call in calls if not call.is_allowed]

    def targets(does: Does) -> list[str]:
        return [target for call in done for target in call.action.targets(does)]

    def calls_that(does: Does) -> int:
        return sum(any(effect.does is does for effect in call.action.effects) for call in done)

    return {
        "changed": changed,
        "deleted": sorted(path for path, does in last_change.items() if does is Does.DELETE),
        "commits": calls_that(Does.COMMIT),
        "pushes": calls_that(Does.PUSH),
        "hosts": sorted({plain_host(one.host) for call in done for one in call.requests if one.host}),
        "installed": sorted(set(targets(Does.INSTALL))),
        "tests": together([tested_by(run.calls) for run in family]).result,
        "risks": count_risks(one.risk for one in found),
        "calls": len(calls),
        "sub_agents": len(family) - 1 + unread_children,
        "edits": {path: edits[path] for path in changed},
        "elsewhere": sorted({one.target or "" for one in changes if one.place in (Place.HOME, Place.OUTSIDE)}),
        "unplaced": sum(effect.place is Place.UNKNOWN for effect in changes),
        "test_runs": dict(Counter(call.test_result for call in done if call.test_result)),
        "test_programs": list(dict.fromkeys(targets(Does.TEST))),
        "pushed": list(dict.fromkeys(targets(Does.PUSH))),
        "pull_requests": list(dict.fromkeys(number for run in family for number in run.pull_requests)),
        "sent_to": sorted(set(map(plain_host, targets(Does.SEND)))),
        "sent_with": sorted({_sender(call) for call in done if Effect(Does.SEND) in call.action.effects}),
        "gravest": _gravest(found),
        "denials": [_denial(call) for call in denied[:_MOST_LINES]],
        "denied": len(denied),
        "unseen": count_unseen(done, unread_children),
        "programs": [name for name, _ in Counter(targets(Does.RUN)).most_common(20)],
    }


def _sender(call: Call) -> str:
    programs = call.action.programs
    return programs[0] if len(programs) == 1 else "a command" if programs else call.tool or "a tool"


def _gravest(found: Sequence[Found]) -> list[StoryLine]:
    same = grouped(found, lambda one: one.risk)
    lines = []
    for risk in sorted(same, key=lambda risk: -risk.severity.rank)[:_MOST_LINES]:
        call = same[risk][0].call
        lines.append(StoryLine(label=risk.severity.value, words=risk.message, line=call.line if call else None))
    return lines


def _denial(call: Call) -> StoryLine:
    return StoryLine(label=call.denied_by or "", words=asked_for(call_members(call, False)), line=call.line)
