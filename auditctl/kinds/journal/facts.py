"""The facts of a journal, as the report gives them."""

from __future__ import annotations

from collections import Counter

from auditctl.config.context import Context, Json
from auditctl.kinds.journal.effects import INFERENCES, Effect
from auditctl.kinds.journal.events import name_of, reason_detail, seconds
from auditctl.kinds.journal.ledger import USAGE_NAMES
from auditctl.kinds.journal.replay import Run
from auditctl.validators.pointers import dig, dig_text
from auditctl.validators.secrets import mask

_MOST_SIDE_EFFECTS = 20
_SNAPSHOT = ("root_id", "scope", "limit", "reserved_tokens", "uncertain_tokens", "available_tokens", "exceeded")


def run_facts(run: Run, context: Context) -> Json:
    setting = dig(run.started, "execution_context")
    unknown = [effect for effect in run.effects.all if not effect.recorded]
    ledger = run.ledger.snapshots() or None
    root = run.budget_root
    facts = {
        "agent_name": dig_text(setting, "source_policy", "agent_name") or dig_text(setting, "delegation", "target"),
        "claimed_key": run.links.claimed_key,
        "first_record_at": run.timestamps[0] if run.timestamps else None,
        "last_record_at": run.timestamps[-1] if run.timestamps else None,
        "terminal": run.terminated and _terminal(run.terminated),
        "limits": run.started and _limits(run.started["config"]),
        "source": dig(setting, "agent_definition"),
        "counts": {
            "effects": len(run.effects.all),
            "unknown_effects": len(unknown),
            "untracked_approvals": len(run.calls.untracked()),
            "allowed_calls": run.calls.allowed,
            "denied_calls": run.calls.denied,
        },
        "tools": _tools(run, unknown),
        "hosts": {host: len(lines) for host, lines in run.hosts.items() if host},
        "tokens": _tokens(run, ledger),
        "models": {model: dict(zip(USAGE_NAMES, sums, strict=True)) for model, sums in run.ledger.models.items()},
        "budget": run.budget and _budget(run.budget),
        "ledger": ledger,
        "parent": run.parent,
        "budget_root": root and {"agent_id": root.agent_id, "run_id": root.run_id},
        "children": run.children,
        "links": sorted({link.file_name for link in run.links.sound}),
        "repeats": _repeats(run.effects.all),
    }
    if context.details:
        facts["effects"] = [_effect(effect) for effect in run.effects.all]
        facts["permissions"] = run.calls.permissions
    if context.timeline:
        facts["timeline"] = run.timeline
    return facts


def _usage(usage: Json) -> Json:
    return {name: usage[name] for name in USAGE_NAMES}


def _terminal(event: Json) -> Json:
    detail = reason_detail(event["reason"])
    return {
        "reason": name_of(event["reason"]),
        "detail": detail and mask(detail),
        "iterations": event["iterations"],
        "usage": _usage(event["total_usage"]),
        "duration_seconds": seconds(event["duration"]),
    }


def _limits(config: Json) -> Json:
    return {
        "max_total_tokens": config["max_total_tokens"],
        "max_iterations": config["max_iterations"],
        "timeout_seconds": seconds(config["timeout"]),
        "delegation_depth": config.get("delegation_depth", 0),
        "max_delegation_depth": config.get("max_delegation_depth", 3),
    }


def _budget(budget: Json) -> Json:
    return {name: budget[name] for name in (*_SNAPSHOT, "sequence", "recorded_at")} | {"usage": _usage(budget["usage"])}


def _tools(run: Run, unknown: list[Effect]) -> Json:
    doubts = [effect.label for effect in unknown if effect.kind == "tool_dispatch"]
    doubtful = Counter(doubts) if doubts else {}
    return {
        name: {
            "allowed": tool.allowed,
            "denied": tool.denied,
            "dispatched": tool.dispatched,
            "unknown": doubtful.get(name, 0),
        }
        for name, tool in run.calls.tools.items()
        if name is not None
    }


def _tokens(run: Run, ledger: list[Json] | None) -> Json | None:
    if any(effect.kind == "inference" for effect in run.effects.all):
        return None  # a managed run records no usage, so any figure would be too low
    if snapshot := ledger[0] if ledger else run.budget:
        return {"used": snapshot["usage"]["total_tokens"], "uncertain": snapshot["uncertain_tokens"]}
    return run.terminated and {"used": run.terminated["total_usage"]["total_tokens"], "uncertain": 0}


def _effect(effect: Effect) -> Json:
    return {
        "kind": effect.kind,
        "start_sequence": effect.start,
        "finish_sequence": effect.finish,
        "outcome": effect.outcome,
        "http_status": effect.http_status,
        "label": effect.label,
    }


def _repeats(effects: list[Effect]) -> Json:
    """The side effects that a retry would repeat: like ones together, those of unknown outcome first."""
    groups: dict[tuple[str, str | None, str, int | None], int] = {}
    for effect in effects:
        if effect.kind not in INFERENCES:
            group = effect.kind, effect.label, effect.outcome, effect.http_status
            groups[group] = groups.get(group, 0) + 1
    listed = sorted(groups, key=lambda group: group[2] != "unknown")[:_MOST_SIDE_EFFECTS]
    return {
        "total": sum(groups.values()),
        "listed": [
            {"kind": group[0], "label": group[1], "outcome": group[2], "http_status": group[3], "times": groups[group]}
            for group in listed
        ],
    }
