"""Reads a sound package for what went wrong in its session. No input makes this fail, and no content is shown."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from auditctl.kinds.package import rules, turns
from auditctl.kinds.package.runtime import Runtime
from auditctl.kinds.package.session import Session
from auditctl.kinds.package.turns import SUCCESSFUL, Turn, whole, word
from auditctl.model.rules import Rule
from auditctl.text.quoting import token
from auditctl.text.wording import count, duration, tally
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex
from auditctl.validators.pointers import Json, dig

if TYPE_CHECKING:
    from auditctl.kinds.package.schema import PackageCounts, PackageFacts, TurnFacts

_STREAM_FAILURES = ("llm_stream_timeout", "llm_stream_interrupted")
_LONG_GAP_MS = 300_000


def report_turns(session: Session, turns: list[Turn], environment: Json) -> None:
    """Report each turn that did not succeed, and anything unusual in how a turn went."""
    for turn in turns:
        facts = turn.facts
        for rule, message in (*_ending(turn, environment), *_course(facts)):
            number = facts["index"]
            session.add(rule, f"turn {number} {message}", ("groups", turn.group), _subject(rule, facts), turn=number)


def _subject(rule: Rule, facts: TurnFacts) -> str | None:
    return facts["outcome"] if rule in (rules.STREAM_FAILURE, rules.TURN_STALLED, rules.TURN_FAILED) else None


def _ending(turn: Turn, environment: Json) -> Iterator[tuple[Rule, str]]:
    facts = turn.facts
    if facts["outcome"] in SUCCESSFUL:
        return
    rule, details = _cause(facts, dig(turn.ending, "error", "detail"), environment)
    if request := facts["request_id"]:
        # The producer's log bundle knows a request only by the start of its id's hash.
        details.append(f"request {request}, in the log bundle {sha256_hex(request.encode())[:12]}")
    ended = "has not ended" if facts["outcome"] == "open" else f"ended with {facts['outcome']}"
    yield rule, "; ".join(filter(None, (ended, *details)))


def _cause(facts: TurnFacts, error: Json | None, environment: Json) -> tuple[Rule, list[str | None]]:
    """Return the rule for a turn that did not succeed, and what the ledger records about why."""
    outcome = facts["outcome"]
    details: list[str | None] = []
    if outcome == "open":
        if facts["started_at"]:
            last = facts["started_at"] + (facts["duration_ms"] or 0)
            details.append(f"its last record is from {times.format_milliseconds(last)}")
        return rules.TURN_OPEN, details
    if outcome in _STREAM_FAILURES:
        return rules.STREAM_FAILURE, [*_silence(facts, error, environment)]
    if outcome in ("no_progress", "max_turns"):
        details.append(facts["progress_reason"])
        if facts["tool_calls"]:
            details.append(f"tool calls: {tally(facts['tool_calls'], 3)}")
        if facts["tool_errors"]:
            details.append(f"tool errors: {tally(facts['tool_errors'], 3)}")
        return rules.TURN_STALLED, details
    if outcome == "cancelled":
        return rules.TURN_CANCELLED, details
    details += [word(error, "category") or facts["error_type"], word(error, "code")]
    if status := whole(error, "status"):
        details.append(f"HTTP {status}")
    return rules.TURN_FAILED, details


def _silence(facts: TurnFacts, detail: Json | None, environment: Json) -> Iterator[str]:
    took, last = whole(detail, "call", "duration_ms"), whole(detail, "call", "last_delta_ms")
    silence = facts["tail_gap_ms"] if took is None or last is None else took - last
    if silence is not None:
        yield f"the model was silent for {silence / 1000:,.0f} s"
    timeout = dig(environment, "llm", "timeout_s")
    if type(timeout) in (int, float) and 0 <= timeout < 1e9:
        yield f"llm.timeout_s is {timeout:g}"
    if type(committed := dig(detail, "output_committed")) is bool:
        yield "output had been committed" if committed else "no output had been committed"


def _course(facts: TurnFacts) -> Iterator[tuple[Rule, str]]:
    if facts["malformed_tool_calls"]:
        yield rules.MALFORMED_CALLS, f"has {count(facts['malformed_tool_calls'], 'malformed tool call')}"
    if facts["outcome"] in SUCCESSFUL and sum(facts["tool_errors"].values()) >= 3:
        yield rules.TOOL_ERRORS, f"succeeded after tool errors: {tally(facts['tool_errors'], 3)}"
    if facts["outcome"] not in _STREAM_FAILURES and facts["longest_gap_ms"] >= _LONG_GAP_MS:
        yield rules.LONG_GAP, f"recorded nothing for {duration(facts['longest_gap_ms'] / 1000)}"


def triage(session: Session, auto_runs: list[Json]) -> PackageFacts:
    """Report what went wrong in a session, and return its facts. The caller adds those of its Auto Mode history."""
    groups, runtime = session.records("groups"), Runtime(session)
    environment, document = runtime.environment, session.documents["session.json"]
    gathered = turns.gather(groups)
    turns.attach_failures(gathered, session.records("messages"))
    turns.attach_runs(gathered, auto_runs)
    counts: PackageCounts = {
        "members": len(session.members),
        "messages": len(session.records("messages")),
        "groups": len(groups),
        "cells": len(session.records("cells")),
        "branches": len(session.records("branches")),
        "checkpoints": len(session.records("checkpoints")),
        "artifacts": len(session.records("artifacts")),
        "versions": len(session.records("versions")),
        "turns": len(gathered),
        "failed_turns": sum(turn.facts["outcome"] not in (*turns.SUCCESSFUL, "cancelled") for turn in gathered),
    }
    report_turns(session, gathered, environment)
    runtime.report_model_calls(gathered)
    runtime.report_children()
    runtime.report_work()
    runtime.report_installation()
    runtime.report_diagnosis(counts)
    llm = environment.get("llm")
    return {
        "intact": True,
        "flavour": "share" if "share_view_schema_version" in document else "export",
        "producer_version": word(environment, "openai4s", "version"),
        "python_version": word(environment, "python", "version"),
        "platform": _platform(environment.get("platform")),
        "llm": {"provider": word(llm, "provider"), "model": word(llm, "model")} if type(llm) is dict else None,
        "root_frame_id": session.root,
        "project_id": document["source"]["project_id"],
        "active_branch_id": session.active_branch,
        "imported": any(group.get("kind") == "session_import" for group in groups),
        "counts": counts,
        "turns": [turn.facts for turn in gathered],
        "cell_errors": runtime.report_cells(),
        "kernel_states": runtime.report_kernels(),
        "host_call_failures": runtime.report_host_calls(),
        "auto_mode": None,
    }


def _platform(platform: Any) -> dict[str, str | bool | None] | None:
    if type(platform) is not dict:
        return None
    return {key: value if type(value) is bool else token(value) for key, value in platform.items() if token(key)}
