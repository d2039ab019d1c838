"""Builds the facts of a journal from its replayed run."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.config.globs import host_of
from auditctl.kinds.journal.as_run import calls_of, tokens_of
from auditctl.kinds.journal.check import Journal
from auditctl.kinds.journal.read.events import name_of, reason_detail, seconds
from auditctl.kinds.journal.replay.calls import Attempt
from auditctl.kinds.journal.replay.effects import INFERENCES, Effect
from auditctl.kinds.journal.replay.history import History
from auditctl.kinds.journal.replay.ledger import usage_of
from auditctl.kinds.journal.retry import retry_facts
from auditctl.runs.model import Role
from auditctl.validators.pointers import Json, dig

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import (
        BudgetUpdate,
        CallFacts,
        EffectFacts,
        JournalFacts,
        RepeatedEffect,
        Repeats,
        RunLimits,
        Terminal,
        ToolCounts,
        Usage,
    )


_MOST_SIDE_EFFECTS = 20


def journal_facts(journal: Journal, context: Context) -> JournalFacts:
    """Return the facts of a checked journal. The long lists are there only if the options ask for them."""
    run, identity, ending = journal.run, journal.identity, journal.ending
    setting = dig(run.started, "execution_context")
    unknown = [effect for effect in run.effects.all if not effect.recorded]
    tool_calls = [call for call in run.calls.all if call.role is Role.TOOL]
    requests = [effect for effect in run.effects.all if effect.url is not None]
    root, tokens = run.budget_root, tokens_of(run)
    facts: JournalFacts = {
        "version": run.first["version"] if run.first else None,
        "run_id": identity.run_id if identity else None,
        "agent_id": identity.agent_id if identity else None,
        "key": journal.key.material.hex() if journal.key else None,
        "records": len(run.timestamps),
        "head": journal.head,
        "tail_bytes": journal.tail_bytes,
        "signatures_checked": journal.signatures_checked,
        "break_line": journal.break_line,
        "status": ending.status if ending else None,
        "requires_reconciliation": ending.requires_reconciliation if ending else None,
        "side_effects": ending.side_effects if ending else None,
        "invocation": journal.invocation.facts(),
        "agent_name": run.agent_name,
        "claimed_key": run.links.claimed_key,
        "first_record_at": run.timestamps[0] if run.timestamps else None,
        "last_record_at": run.timestamps[-1] if run.timestamps else None,
        "terminal": _terminal(run.terminated),
        "limits": limits_of(run.started),
        "source": dig(setting, "agent_definition"),
        "counts": {
            "effects": len(run.effects.all),
            "unknown_effects": len(unknown),
            "untracked_approvals": len(run.calls.untracked()),
            "allowed_calls": run.calls.allowed,
            "denied_calls": run.calls.denied,
            "unnamed_actions": len(run.calls.unlisted)
            + sum(call.is_allowed and call.tool is None for call in tool_calls),
        },
        "tools": _tools(tool_calls),
        "hosts": dict(Counter(host for effect in requests if (host := host_of(effect.url)))),
        "methods": dict(Counter((effect.method or "").upper() for effect in requests)),
        "tokens": {"used": tokens.used, "uncertain": tokens.uncertain} if tokens else None,
        "models": {model: usage_of(*sums) for model, sums in run.ledger.models.items()},
        "budget": _budget(run.budget),
        "ledger": run.ledger.snapshots() or None,
        "parent": run.parent,
        "budget_root": {"agent_id": root.agent_id, "run_id": root.run_id} if root else None,
        "children": run.children,
        "links": sorted({link.file_name for link in run.links.sound}),
        "repeats": _repeats(run.effects.all),
        "retry": retry_facts(run),
        "spending": run.ledger.shares() if run.ledger.root_id else None,
    }
    if context.needs.calls:
        facts["calls"] = _calls(run, context, are_decided=True)
        facts["undecided_calls"] = _calls(run, context, are_decided=False)
    if context.options.details:
        facts["effects"] = [_effect(effect, run.numbers[effect.start]) for effect in run.effects.all]
        facts["permissions"] = run.calls.permissions
    if context.needs.timeline:
        facts["timeline"] = run.timeline
    return facts


def _usage(usage: Json) -> Usage:
    return usage_of(usage["prompt_tokens"], usage["completion_tokens"], usage["total_tokens"])


def _terminal(event: Json | None) -> Terminal | None:
    if event is None:
        return None
    return {
        "reason": name_of(event["reason"]),
        "detail": reason_detail(event["reason"]),
        "iterations": event["iterations"],
        "usage": _usage(event["total_usage"]),
        "duration_seconds": seconds(event["duration"]),
    }


def limits_of(started: Json | None) -> RunLimits | None:
    """Return the limits in a Started event."""
    if started is None:
        return None
    config = started["config"]
    return {
        "max_total_tokens": config["max_total_tokens"],
        "max_iterations": config["max_iterations"],
        "timeout_seconds": seconds(config["timeout"]),
        # The runtime leaves these two out when they have their default values.
        "delegation_depth": config.get("delegation_depth", 0),
        "max_delegation_depth": config.get("max_delegation_depth", 3),
    }


def _budget(budget: Json | None) -> BudgetUpdate | None:
    if budget is None:
        return None
    return {
        "root_id": budget["root_id"],
        "scope": budget["scope"],
        "limit": budget["limit"],
        "reserved_tokens": budget["reserved_tokens"],
        "uncertain_tokens": budget["uncertain_tokens"],
        "available_tokens": budget["available_tokens"],
        "exceeded": budget["exceeded"],
        "sequence": budget["sequence"],
        "recorded_at": budget["recorded_at"],
        "usage": _usage(budget["usage"]),
    }


def _tools(calls: list[Attempt]) -> dict[str, ToolCounts]:
    tools: defaultdict[str, ToolCounts] = defaultdict(
        lambda: {"allowed": 0, "denied": 0, "dispatched": 0, "unknown": 0}
    )
    for call in calls:
        if call.is_decided and call.tool is not None:
            tools[call.tool]["allowed" if call.is_allowed else "denied"] += 1
        if call.start:
            tools[call.start.label or ""]["dispatched"] += 1
            tools[call.start.label or ""]["unknown"] += not call.start.recorded
    return dict(tools)


def _calls(run: History, context: Context, *, are_decided: bool) -> list[CallFacts]:
    from auditctl.runs.rows import call_members

    return [
        {
            **call_members(call, context.options.show_arguments),
            "files": [effect.label or "" for effect in attempt.effects if effect.url is None],
        }
        for attempt, call in zip(run.calls.all, calls_of(run), strict=True)
        if attempt.is_decided is are_decided
    ]


def _effect(effect: Effect, line: int) -> EffectFacts:
    return {
        "id": effect.id,
        "line": line,
        "kind": effect.kind,
        "start_sequence": effect.start,
        "finish_sequence": effect.finish,
        "outcome": effect.outcome,
        "http_status": effect.http_status,
        "label": effect.label,
    }


def _repeats(effects: list[Effect]) -> Repeats:
    """Group the side effects that a retry would repeat, with those of unknown outcome first."""
    groups = Counter(
        (effect.kind, effect.label, effect.outcome, effect.http_status)
        for effect in effects
        if effect.kind not in INFERENCES
    )
    listed: list[RepeatedEffect] = [
        {"kind": kind, "label": label, "outcome": outcome, "http_status": status, "times": number}
        for (kind, label, outcome, status), number in groups.items()
    ]
    listed.sort(key=lambda group: group["outcome"] != "unknown")
    return {"total": groups.total(), "listed": listed[:_MOST_SIDE_EFFECTS]}
