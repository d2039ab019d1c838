"""The transcript kind, as the core sees it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from auditctl.config.context import Context
from auditctl.config.globs import plain_host
from auditctl.config.needs import Keep
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind, Outcome
from auditctl.kinds.shared.recording import RecordsRuns
from auditctl.kinds.transcript import rules
from auditctl.kinds.transcript.check import Transcript, check_transcript
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.runs.model import STATUSES, Child, Outline, Run, Tokens, Usage, grouped
from auditctl.runs.rows import TokenParts, call_members, count_calls
from auditctl.runs.story import story_of
from auditctl.validators import times
from auditctl.validators.shapes import (
    BOOLEAN,
    OBJECT,
    STRING,
    Array,
    Maybe,
    Nullable,
    Omissible,
    OneOf,
    Record,
    closed,
    each,
    integer,
    record,
    text_that,
)

if TYPE_CHECKING:
    from auditctl.kinds.transcript.schema import SubAgent, ToolUse, Touched, TranscriptFacts, TranscriptRun
    from auditctl.model.views import View

# What an outline needs of a run in a stored report.
_STORED_RUN = record(
    **each(Nullable(STRING), "run_id parent agent project"),
    **each(Nullable(text_that("a time", times.is_time)), "started ended"),
    status=Nullable(OneOf(*STATUSES)),
    modes=Array(STRING),
    tokens=Nullable(record(used=integer(0))),
    tools=OBJECT,
    children=Array(record(**each(Nullable(STRING), "run_id agent"), line=Nullable(integer(1)), alias=Maybe(STRING))),
    runtime=Maybe(STRING),
    aliases=Maybe(Array(STRING)),
    touched=Maybe(record(hosts=OBJECT)),
)


class TranscriptKind(Kind[Transcript, "TranscriptFacts"], RecordsRuns[Transcript]):
    """The unsigned record that a coding agent or a traced service keeps of its own runs."""

    name = "transcript"
    unlearned = frozenset(["allow_tools"])

    @cached_property
    def section(self) -> Record:  # type: ignore[override]
        from auditctl.runs.demands.table import keys_without

        return closed(**keys_without(("allow_methods", "require_approval")), deny_secrets=Omissible(BOOLEAN))

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Transcript]:
        return Outcome(check_transcript(source, context, out))

    def runs(self, model: Transcript) -> Sequence[Run]:
        return model.runs

    def outlines(self, result: Result) -> Sequence[Outline]:
        stored = result.facts.get("runs")
        runs = filter(_STORED_RUN.holds, stored) if type(stored) is list else ()
        return [_outline(run, str(result.facts.get("runtime")), result.sha256 or result.path) for run in runs]

    def gate(self, model: Transcript, demands: Demands, context: Context, out: Findings) -> object:
        for line, shape in model.secrets if demands.get("deny_secrets") else ():
            message = f"{'this line' if line else 'it'} holds {shape}, and the policy has deny_secrets"
            out.add(rules.POLICY_SECRET, message, line=line, subject=shape)
        return super().gate(model, demands, context, out)

    def facts(self, model: Transcript, context: Context) -> TranscriptFacts:
        facts: TranscriptFacts = {
            "runtime": model.runs[0].runtime if model.runs else None,
            "producer_version": model.version,
            "runs": [_run_facts(run, context) for run in model.runs],
        }
        if context.options.details:
            facts["calls"] = [
                call_members(call, context.options.show_arguments) for run in model.runs for call in run.calls
            ]
        return facts

    def setup(self, model: Transcript) -> Mapping[str, Any]:
        touched = [_touched(run) for run in model.runs]
        return {
            "runtime": model.runs[0].runtime,
            "runs": len(model.runs),
            "modes": sorted({mode for run in model.runs for mode in run.modes}),
            "programs": sorted({program for one in touched for program in one["programs"]}),
            "writes": sorted({path for one in touched for path in one["written"]}),
        }

    def view(self, facts: TranscriptFacts, result: Result) -> View:
        from auditctl.kinds.transcript.view import view_transcript

        return view_transcript(facts, result)


def _run_facts(run: Run, context: Context) -> TranscriptRun:
    facts: TranscriptRun = {
        "runtime": run.runtime,
        "run_id": run.id,
        "parent": run.parent,
        "agent": run.agent,
        "project": run.project,
        "branch": run.branch,
        "started": run.started,
        "ended": run.ended,
        "status": run.status,
        "models": list(run.models),
        "modes": list(run.modes),
        "tokens": cast(TokenParts, run.total._asdict()) if run.total else None,
        "counts": count_calls(run.calls),
        "tools": _tools(run),
        "children": list(map(_sub_agent, run.children)),
    }
    if run.aliases:
        facts["aliases"] = list(run.aliases)
    is_described = not context.needs.only_runs or context.options.details
    if is_described or context.policy.sections or context.needs.keep not in (Keep.COUNTS, Keep.RISKS):
        facts["touched"] = _touched(run)
    if is_described:
        facts["story"] = story_of([run], len(run.children))
    return facts


def _sub_agent(child: Child) -> SubAgent:
    facts: SubAgent = {"run_id": child.id, "agent": child.agent, "line": child.line}
    if child.alias:
        facts["alias"] = child.alias
    return facts


def _tools(run: Run) -> dict[str, ToolUse]:
    tools: dict[str, ToolUse] = {}
    for tool, calls in grouped(run.calls, lambda call: call.tool or "").items():
        deniers = [call.denied_by for call in calls]
        tools[tool] = {
            "allowed": deniers.count(None),
            "denied_by_user": deniers.count("user"),
            "denied_by_policy": deniers.count("policy"),
        }
    return tools


def _touched(run: Run) -> Touched:
    calls = [call for call in run.calls if call.is_gated]
    return {
        "programs": dict(Counter(program for call in calls for program in call.action.programs).most_common()),
        "written": dict(Counter(path for call in calls if call.took_effect for path in call.written)),
        "hosts": dict(Counter(plain_host(request.host) for request in run.requests if request.host).most_common()),
        "unreadable_commands": sum(call.action.obstacle is not None for call in calls),
    }


def _outline(facts: TranscriptRun, runtime: str, fallback_key: str) -> Outline:
    run = Run(
        facts.get("runtime") or runtime,
        facts["run_id"],
        key=facts["run_id"] or fallback_key,
        status=facts["status"],
        started=facts["started"],
        ended=facts["ended"],
        agent=facts["agent"],
        directory=facts["project"],
        modes=facts["modes"],
        is_child=facts["parent"] is not None,
        parent=facts["parent"],
        # A transcript's tokens leave out its sub-agents', so they are its own as they stand.
        usage=[Usage(Tokens(facts["tokens"]["used"]))] if facts["tokens"] else None,
        total=Tokens(facts["tokens"]["used"]) if facts["tokens"] else None,
        children=[
            Child(child["run_id"], child["agent"], child["line"], child.get("alias")) for child in facts["children"]
        ],
        aliases=facts.get("aliases") or (),
    )
    touched = facts.get("touched")
    return Outline(run, facts["tools"], touched["hosts"] if touched else ())
