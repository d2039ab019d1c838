"""Triage of turns: which did not succeed, and what the ledger says about why."""

from __future__ import annotations

from collections.abc import Iterator

from auditctl.config.context import Json
from auditctl.kinds.package import rules
from auditctl.kinds.package.lenient import whole, word
from auditctl.kinds.package.session import Session
from auditctl.kinds.package.turns import SUCCESSFUL, Turn
from auditctl.model.rules import Rule
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex
from auditctl.validators.pointers import dig
from auditctl.wording import count, duration, tally

_STREAM_FAILURES = ("llm_stream_timeout", "llm_stream_interrupted")
_LONG_GAP_MS = 300_000


def report_turns(session: Session, turns: list[Turn], environment: Json) -> None:
    for turn in turns:
        facts = turn.facts
        for rule, message in (*_ending(turn, environment), *_course(facts)):
            session.add(rule, f"turn {facts['index']} {message}", ("groups", turn.group))


def _ending(turn: Turn, environment: Json) -> Iterator[tuple[Rule, str]]:
    facts, detail = turn.facts, dig(turn.ending, "error", "detail")
    outcome, request = facts["outcome"], facts["request_id"]
    details: list[str | int | None]
    if outcome in SUCCESSFUL:
        return
    if outcome == "open":
        last = facts["started_at"] and facts["started_at"] + facts["duration_ms"]
        rule, details = rules.TURN_OPEN, [last and f"its last record is of {times.format_milliseconds(last)}"]
    elif outcome in _STREAM_FAILURES:
        rule, details = rules.STREAM_FAILURE, [*_silence(facts, detail, environment)]
    elif outcome in ("no_progress", "max_turns"):
        used, failing = tally(facts["tool_calls"], 3), tally(facts["tool_errors"], 3)
        rule = rules.TURN_STALLED
        details = [facts["progress_reason"], used and f"tool calls: {used}", failing and f"tool errors: {failing}"]
    elif outcome == "cancelled":
        rule, details = rules.TURN_CANCELLED, []
    else:
        status = whole(detail, "status")
        rule = rules.TURN_FAILED
        details = [word(detail, "category") or facts["error_type"], word(detail, "code"), status and f"HTTP {status}"]
    details.append(request and f"request {request}, in the log bundle {sha256_hex(request.encode())[:12]}")
    ended = "has not ended" if outcome == "open" else f"ended with {outcome}"
    yield rule, "; ".join(map(str, filter(None, (ended, *details))))


def _silence(facts: Json, detail: Json | None, environment: Json) -> Iterator[str]:
    took, last = whole(detail, "call", "duration_ms"), whole(detail, "call", "last_delta_ms")
    silence = facts["tail_gap_ms"] if took is None or last is None else took - last
    if silence is not None:
        yield f"the model was silent for {silence / 1000:,.0f} s"
    timeout = dig(environment, "llm", "timeout_s")
    if type(timeout) in (int, float) and 0 <= timeout < 1e9:
        yield f"llm.timeout_s is {timeout:g}"
    if type(committed := dig(detail, "output_committed")) is bool:
        yield "output had been committed" if committed else "no output had been committed"


def _course(facts: Json) -> Iterator[tuple[Rule, str]]:
    if facts["malformed_tool_calls"]:
        yield rules.MALFORMED_CALLS, f"has {count(facts['malformed_tool_calls'], 'malformed tool call')}"
    if facts["outcome"] in SUCCESSFUL and sum(facts["tool_errors"].values()) >= 3:
        yield rules.TOOL_ERRORS, f"succeeded after tool errors: {tally(facts['tool_errors'], 3)}"
    if facts["outcome"] not in _STREAM_FAILURES and facts["longest_gap_ms"] >= _LONG_GAP_MS:
        yield rules.LONG_GAP, f"recorded nothing for {duration(facts['longest_gap_ms'] / 1000)}"
