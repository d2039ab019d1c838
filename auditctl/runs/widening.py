"""Finds the least that a policy section must also allow for some runs to meet it. Nothing that it denies is lifted."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from auditctl.config.drafting import Widening, literal_glob
from auditctl.config.globs import host_matches, matches_any, plain_host
from auditctl.config.policy import Demands
from auditctl.model.rules import Rule
from auditctl.runs import rules
from auditctl.runs.demands import demands_for
from auditctl.runs.model import Recorded, Run
from auditctl.runs.paths import matching_glob
from auditctl.runs.shell.matching import has_words, starts_with, words_to_allow

# Says whether a file's finding with this rule and subject is waived.
IsWaived = Callable[[Recorded, Rule, str | None], bool]


class _Lack(NamedTuple):
    """What one key must also have, and the finding that says so."""

    key: str
    value: tuple[str, ...] | int  # the words of an entry for a list, or a bound
    rule: Rule
    subject: str | None


def widen(name: str, section: Demands, recorded: Sequence[Recorded], is_waived: IsWaived) -> list[Widening]:
    """Return the additions to the section of this name. A run that was waived was an exception, and teaches nothing."""
    widenings = []
    for one in recorded:
        run, demands = one.run, demands_for(section, one.run.agent)
        # Where agents have tables, what one of them needs is allowed to that agent alone.
        has_table = "agents" in section and run.agent is not None
        table = (name, "agents", run.agent or "") if has_table else (name,)
        # An empty list of statuses is how a learned policy keeps out every agent that has no table.
        is_kept_out = has_table and demands is section and section.get("status") == []
        if is_kept_out and run.status == "completed" and not is_waived(one, rules.STATUS, run.status):
            widenings.append(Widening(table, "status", "completed", [], "completed"))
        for key, value, rule, subject in _lacks(run, demands):
            if is_waived(one, rule, subject):
                continue
            if isinstance(value, int):
                widenings.append(Widening(table, key, value, demands[key], ""))
            else:
                entry = value[0] if key == "allow_methods" else " ".join(map(literal_glob, value))
                widenings.append(Widening(table, key, entry, demands[key], " ".join(value)))
    return widenings


def _lacks(run: Run, demands: Demands) -> Iterator[_Lack]:
    calls = [call for call in run.calls if call.is_gated]
    hosts = [plain_host(request.host) for request in run.requests if request.host]
    named = (
        ("tools", rules.TOOL, matches_any, [name for call in calls for name in sorted(call.tool_names)]),
        ("hosts", rules.HOST, host_matches, hosts),
        ("models", rules.MODEL, matches_any, run.models),
        ("modes", rules.MODE, matches_any, run.modes),
    )
    for what, rule, matches, names in named:
        decided = [*demands.get(f"allow_{what}", ["*"]), *demands.get(f"deny_{what}", ())]
        for name in dict.fromkeys(names):
            if name and not matches(name, decided):
                yield _Lack(f"allow_{what}", (name,), rule, name)
    if "allow_methods" in demands:
        for method in dict.fromkeys((request.method or "").upper() for request in run.requests):
            if method and method not in map(str.upper, demands["allow_methods"]):
                yield _Lack("allow_methods", (method,), rules.METHOD, method)
    allowed, denied = demands.get("allow_commands", ["*"]), demands.get("deny_commands", ())
    for words in (words for call in calls if call.script for words in call.script.commands):
        is_decided = any(starts_with(words, one) for one in allowed) or any(has_words(words, one) for one in denied)
        if not is_decided and all(start := words_to_allow(words, allowed)):
            yield _Lack("allow_commands", start, rules.COMMAND, words[0])
    for path in (path for call in calls for path in call.writes):
        is_denied = matching_glob(path, demands.get("deny_paths", ()), run.directory, or_below=True)
        if not is_denied and not matching_glob(path, demands.get("allow_writes", ["*"]), run.directory):
            yield _Lack("allow_writes", (path,), rules.PATH, path)
    if run.total and (spent := run.total.used + run.total.uncertain) > demands.get("max_total_tokens", spent):
        yield _Lack("max_total_tokens", spent, rules.TOKENS, None)
