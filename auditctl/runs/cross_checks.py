"""Holds many runs to a policy together. This rests on facts alone, so `merge` can do it as well as one inspection."""

from collections.abc import Iterator, Sequence

from auditctl.config.context import Context
from auditctl.config.globs import host_matches, matches_any, why_inert
from auditctl.config.policy import Demands
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import GATE, Result, Unused
from auditctl.model.rules import POLICY_UNMATCHED
from auditctl.runs import rules
from auditctl.runs.demands.breach import is_set
from auditctl.runs.demands.table import ALLOW_LISTS, DENY_LISTS, in_force, place, tables
from auditctl.runs.families import Families
from auditctl.runs.gate import demands_on
from auditctl.runs.model import Outline, Run, seconds_since
from auditctl.runs.rows import GateFacts, RunShare
from auditctl.runs.sums import Sums, add_shares
from auditctl.text.masking import MASKED
from auditctl.text.quoting import quote
from auditctl.text.wording import count, suggestion
from auditctl.validators import times
from auditctl.validators.shapes import (
    BOOLEAN,
    STRING,
    Array,
    MapOf,
    Maybe,
    Nullable,
    OneOf,
    each,
    integer,
    record,
    text_that,
)

_STORED = record(
    matched=MapOf(Array(STRING)),
    runs=Array(
        record(
            **each(STRING, "key part"),
            **each(integer(0), "tokens denied"),
            **each(Nullable(text_that("a time", times.is_time)), "tested_at changed_at"),
            tests=Nullable(OneOf("passed", "failed", "unknown", "stale")),
            has_changed=BOOLEAN,
            span_tokens=Maybe(MapOf(integer(0))),
            span_parents=Maybe(MapOf(STRING)),
        )
    ),
)
_TESTS = {
    None: "ran no tests",
    "stale": "ran no tests after its last change",
    "failed": "its last tests failed",
    "unknown": "the record does not show that its last tests passed",
}
Runs = Sequence[tuple[Outline, Result]]


def check_together(runs: Runs, section: Demands, counts_descendants: bool, context: Context, out: Amendments) -> None:
    """Report children that were not inspected, sums past a bound, and entries of the policy that match nothing."""
    _note_unused(runs, section, out)
    if context.options.shard is not None:
        return
    since_ms = context.needs.written_since_ms
    if since_ms is None and section:
        _check_entries(runs, section, out.on_file(context.policy.path, context.policy.sha256))
    # In a stored report, a masked id could be any id.
    families = Families(one.run for one, result in runs if not (result.merged and MASKED in one.run.key))
    shares = {id(result): _gate_facts(result) for _, result in runs}
    sums = add_shares(
        [one for facts in shares.values() if facts for one in facts["runs"]], families, counts_descendants
    )
    for (run, _, _), result in runs:
        about = out.on(result).about_run(run.id)
        # The children of a run that began before the window may be among the files that were not opened.
        if not (since_ms is not None and run.started and seconds_since(run.started, since_ms) > 0):
            _check_children(run, result, families, section, counts_descendants, context, about)
        facts = shares[id(result)]
        own = next((share for share in facts["runs"] if share["key"] == run.key), None) if facts else None
        if own:
            demands = demands_on(run.agent, section, context)
            _check_sums(run, own, sums[run.key], demands, run.key not in families.parents, about)


def _gate_facts(result: Result) -> GateFacts | None:
    """A report of 0.3.0 has none, and one that was edited may have any shape."""
    facts: GateFacts | None = result.facts.get(GATE)
    return facts if not result.merged or _STORED.holds(facts) else None


def _note_unused(runs: Runs, section: Demands, out: Amendments) -> None:
    for agent, demands in tables(section):
        own = [(outline, result) for outline, result in runs if agent in (None, outline.run.agent)]
        gated = [_gate_facts(result) for _, result in own] if demands.keys() & DENY_LISTS else []
        for key in DENY_LISTS:
            matched = {entry for facts in gated if facts for entry in facts["matched"].get(key, ())}
            for entry in demands.get(key, ()):
                if entry not in matched and not any(_may_match(key, entry, *one) for one in own):
                    out.unused.append(Unused(key, entry))


def _may_match(key: str, entry: str, outline: Outline, result: Result) -> bool:
    """Whether an entry that made no breach still names something that was seen, such as a tool that was denied."""
    if key == "deny_tools":
        return any(matches_any(name, [entry]) for name in outline.tools)
    if key == "deny_hosts":
        return any(host_matches(name, [entry]) for name in outline.hosts)
    return result.merged and (GATE not in result.facts or MASKED in str(result.facts[GATE]))


def _check_entries(runs: Runs, section: Demands, out: Findings) -> None:
    agents = {outline.run.agent or "" for outline, _ in runs}
    for agent, demands in tables(section):
        if agent is not None and agent not in agents:
            message = f"the table for the agent {quote(agent)} matches no run.{suggestion(agent, agents)}"
            out.add(POLICY_UNMATCHED, message.removesuffix("."), subject=agent)
        for key in ALLOW_LISTS:
            for glob in demands.get(key, ()):
                if why := why_inert(glob, is_host=key == "allow_hosts"):
                    out.add(POLICY_UNMATCHED, f"the entry {quote(glob)} of {place(agent, key)} {why}", subject=glob)


def _check_children(
    run: Run,
    result: Result,
    families: Families,
    section: Demands,
    counts_descendants: bool,
    context: Context,
    out: Findings,
) -> None:
    def needs_children(agent: str | None) -> bool:
        demands = demands_on(agent, section, context)
        needs_their_tokens = "max_total_tokens" in demands and not counts_descendants
        return needs_their_tokens or any(row.needs_children for row in in_force(demands))

    for child in families.unread_children(run):
        agents = [run.agent, child.agent]
        if result.merged and any(MASKED in (agent or "") for agent in agents):  # a masked name could be any
            agents += section.get("agents", {})
        if any(map(needs_children, agents)):
            name = child.agent or "a child"
            message = f"the run delegated to {name}, whose record was not inspected and could show anything"
            out.add(rules.CHILDREN, message, line=child.line, subject=child.agent)


def _check_sums(run: Run, own: RunShare, sums: Sums, demands: Demands, is_root: bool, out: Findings) -> None:
    """A bound that this file alone is past has its finding already."""
    for message in _past_bound(own["tokens"], sums.tokens, demands.get("max_total_tokens"), "token"):
        out.add(rules.TOKENS, f"with its sub-agents and its other files, the run used {message}", line=run.last_line)
    for message in _past_bound(own["denied"], sums.denied, demands.get("max_denied_calls"), "denied call"):
        out.add(rules.DENIED, f"with its other files, the run has {message}", line=run.last_line)
    tested = sums.tested
    if is_root and is_set(demands, "require_tests") and tested.has_changed and tested.result != "passed":
        message = f"the run changed the project, and {_TESTS[tested.result]}"
        out.add(rules.TESTS, message, line=run.last_line, subject=tested.result)


def _past_bound(own: int, whole: int, most: int | None, noun: str) -> Iterator[str]:
    if most is not None and own <= most < whole:
        yield f"{count(whole, noun)}; the policy allows {most:,}"
