"""Describes a journal in the model of a run."""

from typing import Any

from auditctl.kinds.journal.check import Journal
from auditctl.kinds.journal.read.events import TIME
from auditctl.kinds.journal.replay.effects import INFERENCES
from auditctl.kinds.journal.replay.history import History
from auditctl.model.report import Result
from auditctl.runs.model import STATUSES, Aspect, Call, Child, Outline, Run, Tokens, Usage
from auditctl.validators import times
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text
from auditctl.validators.shapes import STRING, Array, Nullable, each, integer, record

RUNTIME = "symbiont"
_SPENT = each(integer(0), "used uncertain")
_TOKENS, _SHARES = record(**_SPENT), Array(record(run_id=Nullable(STRING), model=STRING, **_SPENT))


def folder_of(path: str) -> str | None:
    """Return the folder above `.symbiont` in a journal's path, if the path has one."""
    above, found, _ = f"/{path}".rpartition("/.symbiont/")
    return (above[1:] or ".") if found else None


def run_of(journal: Journal) -> Run | None:
    """Return the run of a checked journal, or None if not even its first record says whose it is."""
    history, identity = journal.run, journal.identity
    if identity is None:
        return None
    return Run(
        RUNTIME,
        identity.run_id,
        key=identity.run_id or identity.agent_id,
        status=journal.ending.status if journal.ending else None,
        started=history.timestamps[0] if history.timestamps else None,
        ended=history.timestamps[-1] if history.timestamps else None,
        left_empty=times.iso(int(journal.modified_ms) * times.MILLISECOND) if journal.modified_ms else None,
        has_ended=history.terminated is not None or journal.ending is None,
        is_held=journal.invocation.status == "in_progress",
        has_gaps=bool(history.calls.unlisted or history.unknown_names),
        last_line=history.line or None,
        records=len(history.timestamps),
        agent=history.agent_name,
        agent_id=identity.agent_id,
        invocation=journal.invocation.id,
        folder=folder_of(journal.path),
        is_child=history.parent is not None,
        parent=history.parent["named_run_id"] if history.parent else None,
        children=[Child(child["run_id"], child["target"], child["line"]) for child in history.children],
        models=sorted({effect.label or "" for effect in history.effects.all if effect.kind in INFERENCES}),
        total=tokens_of(history),
        usage=history.ledger.usage() if history.ledger.root_id else None,
        usage_kept_by=history.budget_root.run_id if history.budget_root else None,
        calls=calls_of(history),
        recorded=(Aspect.APPROVERS, Aspect.MODELS),
        unlisted=history.calls.unlisted,
        denials=history.calls.denied_at,
    )


def calls_of(history: History) -> list[Call]:
    """Return the calls as they stand at the end of the journal."""
    from auditctl.kinds.journal.calls import call_of
    from auditctl.runs.risks import with_run_risks

    return with_run_risks([call_of(attempt, history) for attempt in history.calls.all])


def tokens_of(history: History) -> Tokens | None:
    """Return what a run and its descendants spent, from the best source that the journal has."""
    if any(effect.kind == "inference" for effect in history.effects.all):
        return None  # a managed run records no usage, so any figure would be too low
    if replayed := history.ledger.total():
        return replayed
    if history.budget:
        return _reported(history.budget["usage"], history.budget["uncertain_tokens"])
    return _reported(history.terminated["total_usage"], 0) if history.terminated else None


def _reported(usage: Json, uncertain: int) -> Tokens:
    return Tokens(usage["total_tokens"], uncertain, usage["prompt_tokens"], usage["completion_tokens"])


def outline_of(result: Result) -> Outline | None:
    """Return what a journal's facts keep of its run. They may come from a stored report, and have any shape."""
    facts = result.facts
    run_id, agent_id = dig_text(facts, "run_id"), dig_text(facts, "agent_id")
    if agent_id is None:
        return None
    started, tokens, shares = facts.get("first_record_at"), facts.get("tokens"), facts.get("spending")
    run = Run(
        RUNTIME,
        run_id,
        key=run_id or agent_id,
        status=facts["status"] if facts.get("status") in STATUSES else None,
        started=started if TIME.holds(started) else None,
        ended=ended if TIME.holds(ended := facts.get("last_record_at")) else None,
        last_line=_positive(facts.get("records")),
        records=_positive(facts.get("records")) or 0,
        agent=dig_text(facts, "agent_name"),
        is_child=bool(facts.get("parent")),
        children=[
            Child(dig_text(child, "run_id"), dig_text(child, "target"), _positive(child.get("line")))
            for child in dig_objects(facts, "children")
        ],
        total=_stored_tokens(tokens) if _TOKENS.holds(tokens) else None,
        usage=list(map(_stored_usage, shares or ())) if _SHARES.holds(shares) else None,
        usage_kept_by=dig_text(facts, "budget_root", "run_id"),
    )
    tools, hosts = (names if type(names := dig(facts, fact)) is dict else {} for fact in ("tools", "hosts"))
    return Outline(run, tools, hosts)


def _positive(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None


def _stored_tokens(item: Any) -> Tokens:
    return Tokens(item["used"], item["uncertain"])


def _stored_usage(share: Json) -> Usage:
    return Usage(_stored_tokens(share), share["model"], spender=share["run_id"])
