"""Builds the facts of a journal from its replayed run."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from auditctl.config.options import Options
from auditctl.kinds.journal.check import Journal
from auditctl.kinds.journal.read.events import name_of, reason_detail, seconds
from auditctl.kinds.journal.replay.calls import Call
from auditctl.kinds.journal.replay.effects import INFERENCES, Effect
from auditctl.kinds.journal.replay.history import History
from auditctl.kinds.journal.replay.ledger import usage_of
from auditctl.kinds.journal.retry import retry_facts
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
        Tokens,
        ToolCounts,
        Usage,
    )


_MOST_SIDE_EFFECTS = 20


def journal_facts(journal: Journal, options: Options) -> JournalFacts:
    """Return the facts of a checked journal. The long lists are there only if the options ask for them."""
    run, identity, ending = journal.run, journal.identity, journal.ending
    setting = dig(run.started, "execution_context")
    unknown = [effect for effect in run.effects.all if not effect.recorded]
    root = run.budget_root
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
        "limits": _limits(run.started),
        "source": dig(setting, "agent_definition"),
        "counts": {
            "effects": len(run.effects.all),
            "unknown_effects": len(unknown),
            "untracked_approvals": len(run.calls.untracked()),
            "allowed_calls": run.calls.allowed,
            "denied_calls": run.calls.denied,
            "unnamed_actions": len(run.calls.unlisted)
            + (run.calls.tools[None].allowed if None in run.calls.tools else 0),
        },
        "tools": _tools(run, unknown),
        "hosts": {host: len(lines) for host, lines in run.hosts.items() if host},
        "methods": {method: len(lines) for method, lines in run.methods.items()},
        "tokens": tokens_of(run),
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
    if options.calls:
        facts["calls"] = [_call(call, options.show_arguments) for call in run.calls.all]
    if options.details:
        facts["effects"] = [_effect(effect, run.numbers[effect.start]) for effect in run.effects.all]
        facts["permissions"] = run.calls.permissions
    if options.timeline:
        facts["timeline"] = run.timeline
    return facts


def tokens_of(run: History) -> Tokens | None:
    """Return what a run and its descendants spent, from the best source that the journal has."""
    if any(effect.kind == "inference" for effect in run.effects.all):
        return None  # a managed run records no usage, so any figure would be too low
    if replayed := run.ledger.total():
        return replayed
    if run.budget:
        return {"used": run.budget["usage"]["total_tokens"], "uncertain": run.budget["uncertain_tokens"]}
    if run.terminated:
        return {"used": run.terminated["total_usage"]["total_tokens"], "uncertain": 0}
    return None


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


def _limits(started: Json | None) -> RunLimits | None:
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


def _tools(run: History, unknown: list[Effect]) -> dict[str, ToolCounts]:
    doubtful = Counter(effect.label for effect in unknown if effect.kind == "tool_dispatch")
    return {
        name: {"allowed": tool.allowed, "denied": tool.denied, "dispatched": tool.dispatched, "unknown": doubtful[name]}
        for name, tool in run.calls.tools.items()
        if name is not None
    }


def _call(call: Call, with_arguments: bool) -> CallFacts:
    facts: CallFacts = {
        "line": call.line or 0,
        "tool": call.tool,
        "decision": "allowed" if call.allowed else "denied",
        "approver": call.approver,
        "requests": [
            {
                "method": effect.method,
                "url": effect.url,
                "http_status": effect.http_status,
            }
            for effect in call.effects
            if effect.method is not None
        ],
        "files": [effect.label or "" for effect in call.effects if effect.method is None],
        "access": call.access,
        "outcome": call.outcome,
    }
    if with_arguments:
        facts["arguments"] = call.arguments
    return facts


def _effect(effect: Effect, line: int) -> EffectFacts:
    return {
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
