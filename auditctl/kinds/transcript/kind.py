"""The transcript kind, as the core sees it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from auditctl.config.context import Context
from auditctl.config.globs import plain_host
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind, Outcome
from auditctl.kinds.shared.recording import RecordsRuns
from auditctl.kinds.transcript import rules
from auditctl.kinds.transcript.check import Transcript, check_transcript
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.runs.demands import COMMON_KEYS, NAMES
from auditctl.runs.model import STATUSES, Child, Outline, Run, Tokens, Usage, grouped
from auditctl.runs.rows import TokenParts, call_members, count_calls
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
    closed,
    each,
    integer,
    record,
    text_that,
)

if TYPE_CHECKING:
    from auditctl.kinds.transcript.schema import ToolUse, Touched, TranscriptFacts, TranscriptRun
    from auditctl.model.views import View

# What an outline needs of a run in a stored report.
_STORED_RUN = record(
    **each(Nullable(STRING), "run_id parent agent project"),
    **each(Nullable(text_that("a time", times.is_time)), "started ended"),
    status=Nullable(OneOf(*STATUSES)),
    modes=Array(STRING),
    tokens=Nullable(record(used=integer(0))),
    tools=OBJECT,
    children=Array(record(**each(Nullable(STRING), "run_id agent"), line=Nullable(integer(1)))),
    touched=Maybe(record(hosts=OBJECT)),
)


class TranscriptKind(Kind[Transcript, "TranscriptFacts"], RecordsRuns[Transcript]):
    """The unsigned record that a coding agent or a traced service keeps of its own runs."""

    name = "transcript"
    section = closed(
        **COMMON_KEYS,
        **each(NAMES, "allow_commands deny_commands deny_paths allow_writes allow_modes deny_modes"),
        deny_secrets=Omissible(BOOLEAN),
    )

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Transcript]:
        return Outcome(check_transcript(source, context, out))

    def runs(self, model: Transcript) -> Sequence[Run]:
        return model.runs

    def outlines(self, result: Result) -> Sequence[Outline]:
        stored = result.facts.get("runs")
        runs = filter(_STORED_RUN.holds, stored) if type(stored) is list else ()
        return [_outline(run, str(result.facts.get("runtime")), result.sha256 or result.path) for run in runs]

    def gate(self, model: Transcript, demands: Demands, context: Context, out: Findings) -> None:
        super().gate(model, demands, context, out)
        for line, shape in model.secrets if demands.get("deny_secrets") else ():
            out.add(
                rules.POLICY_SECRET,
                f"this line holds {shape}, and the policy has deny_secrets",
                line=line,
                subject=shape,
            )

    def facts(self, model: Transcript, context: Context) -> TranscriptFacts:
        facts: TranscriptFacts = {
            "runtime": model.runs[0].runtime if model.runs else None,
            "producer_version": model.version,
            "runs": [_run_facts(run, model.counts_only) for run in model.runs],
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


def _run_facts(run: Run, counts_only: bool) -> TranscriptRun:
    facts: TranscriptRun = {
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
        "children": [{"run_id": child.id, "agent": child.agent, "line": child.line} for child in run.children],
    }
    if not counts_only:
        facts["touched"] = _touched(run)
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
        "programs": dict(Counter(program for call in calls for program in call.programs).most_common()),
        "written": dict(Counter(path for call in calls for path in call.writes)),
        "hosts": dict(Counter(plain_host(request.host) for request in run.requests if request.host).most_common()),
        "unreadable_commands": sum(bool(call.script and call.script.obstacle) for call in calls),
    }


def _outline(facts: TranscriptRun, runtime: str, fallback_key: str) -> Outline:
    run = Run(
        runtime,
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
        children=[Child(child["run_id"], child["agent"], child["line"]) for child in facts["children"]],
    )
    touched = facts.get("touched")
    return Outline(run, facts["tools"], touched["hosts"] if touched else ())
