"""Describes a journal for people: whether it is authentic, how the run ended, and what a retry would repeat."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditctl.kinds.journal import rules
from auditctl.kinds.journal.as_run import folder_of
from auditctl.kinds.journal.replay.effects import NOUNS
from auditctl.kinds.journal.results import run_key
from auditctl.kinds.journal.retry import retry_line
from auditctl.kinds.journal.story import ending_story, provider_failure
from auditctl.model import rules as general
from auditctl.model.report import Authenticity, Level, Result, Verdict
from auditctl.model.views import (
    PROJECT,
    Block,
    Fields,
    Span,
    Summary,
    Table,
    Timeline,
    View,
    unexplained,
    without_empty_columns,
)
from auditctl.runs.model import RECENT_SECONDS, seconds_since
from auditctl.runs.rules import new_agent_story
from auditctl.text.wording import count, duration, listing, moment
from auditctl.validators import times
from auditctl.validators.times import minute

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import EffectSummary, JournalFacts, Tokens


_ENDINGS = {
    "Completed": "completed",
    "MaxIterations": "hit its iteration limit",
    "MaxTokens": "hit its token limit",
    "Timeout": "timed out",
    "UnconfirmedEffects": "stopped on an unconfirmed effect",
    "PolicyDenial": "was stopped by its policy",
    "Error": "stopped on an error",
}


def view_journal(facts: JournalFacts, result: Result) -> View:
    """Return the view of one journal, with a timeline if its facts have one."""
    blocks: list[Block] = [Fields(_fields(facts, result)), _tools(facts)]
    if "calls" in facts and "effects" not in facts:
        fields = dict(_fields(facts, result))
        blocks = [
            Fields([(label, fields.get(label)) for label in ("Retry", "Agent", "Run", "Time", "Hosts")]),
            calls_table([facts]),
        ]
    elif "timeline" in facts:
        blocks += [_timeline(facts), _records(facts)]
    elif "effects" in facts:
        blocks.append(_effects(facts))
    else:
        blocks.append(_repeats(facts))
    blocks += [_permissions(facts), _children(facts)]
    headline = [_standing(facts, result), how_it_ended(facts, result.checked_at_ms)]
    if facts["status"] == "completed" and result.verdict is Verdict.ATTENTION:
        headline += unexplained(result, result.strict)
    folder = folder_of(result.path)
    identity = (
        (PROJECT, folder) if folder else ("File", ""),
        ("Agent", facts["agent_name"] or ""),
        ("Run", run_key(facts)[:8]),
    )
    signer = facts["key"] and facts["key"][:6]
    stories = [*new_agent_story(result, facts["agent_name"]), *ending_story(facts, result)] if result.findings else []
    is_troubled = facts["status"] != "completed"
    return View("; ".join(headline), blocks, is_troubled, identity, signer, stories, summary=_summary(facts))


def _summary(facts: JournalFacts) -> Summary:
    return Summary(
        facts["first_record_at"] and minute(facts["first_record_at"]),
        facts["status"],
        facts["tokens"]["used"] if facts["tokens"] else None,
        [run_key(facts)] if run_key(facts) else [],
        [*facts["tools"], *facts["hosts"], *facts["models"]],
    )


def _standing(facts: JournalFacts, result: Result) -> str:
    if line := facts["break_line"]:
        return f"broken at line {line:,}"
    distrust = {rules.UNTRUSTED_KEY: "not signed by a trusted key", general.REVOKED: "signed by a revoked key"}
    for rule, text in distrust.items():
        if result.has(rule.code):
            return text
    if errors := [finding.code for finding in result.findings if finding.level is Level.ERROR]:
        return f"fails {errors[0]}"
    return {Authenticity.VERIFIED: "authentic", Authenticity.NO_KEY: "no key"}.get(result.authenticity, "empty")


def how_it_ended(facts: JournalFacts, now_ms: float | None) -> str:
    """Say in a few words how the run ended, or how far the journal is sound."""
    if facts["status"] is None:
        return f"{count(facts['records'], 'record')} before it"
    claim = facts["invocation"]["status"] if facts["invocation"] else None
    if claim == "in_progress":
        return "the run is still going"
    if not facts["records"]:
        text = "the run left no record"
    elif facts["terminal"] is None:
        text = "the run was interrupted"
        if now_ms is not None and facts["last_record_at"]:
            silence = seconds_since(facts["last_record_at"], now_ms)
            if abs(silence) < RECENT_SECONDS:
                text = f"the run has not ended; last record {duration(max(silence, 0))} ago"
    elif failure := provider_failure(facts["terminal"]["detail"]):
        text = f"the run stopped because {failure[0]}"
    else:
        text = f"the run {_ENDINGS.get(facts['terminal']['reason'], 'stopped')}"
    if claim == "reconciled":
        return f"{text}, and was reconciled"
    doubts = facts["counts"]["unknown_effects"] + facts["counts"]["untracked_approvals"]
    return f"{text}, with {count(doubts, 'unknown outcome')}" if doubts else text


def tokens_text(tokens: Tokens) -> str:
    """Write a number of tokens, followed by the uncertain ones if there are any."""
    if tokens["uncertain"]:
        return f"{tokens['used']:,} (+{tokens['uncertain']:,} uncertain)"
    return f"{tokens['used']:,}"


def _fields(facts: JournalFacts, result: Result) -> list[tuple[str, str | None]]:
    name, agent_id = facts["agent_name"], facts["agent_id"]
    if agent_id is None:
        return []
    rows = [
        ("Agent", f"{name} ({agent_id})" if name else agent_id),
        ("Run", facts["run_id"] or "no id (a journal of version 1)"),
        ("Time", _time(facts)),
        ("Signer", _signer(facts, result.signer)),
        ("Tokens", _tokens(facts)),
        ("Hosts", listing(f"{host} ({requests:,})" for host, requests in facts["hosts"].items())),
    ]
    if parent := facts["parent"]:
        rows.append(("Parent", f"run {parent['run_id']}" if parent["run_id"] else f"agent {parent['agent_id']}"))
    if invocation := facts["invocation"]:
        rows.append(("Invocation", f"{invocation['id']}, {_CLAIMS[invocation['status']]}"))
        if resolution := invocation["resolution"]:
            rows.append(("Resolution", f"{resolution['outcome']}: {resolution['rationale']}"))
    # A stored report of 0.1.0 does not have what the line is made from.
    return [*rows, ("Retry", retry_line([result]) if "retry" in facts else None)]


_CLAIMS = {
    "unavailable": "its claim was not read",
    "reconciled": "reconciled",
    "recorded": "result saved",
    "unresolved": "unresolved",
    "in_progress": "in progress",
}


def _time(facts: JournalFacts) -> str | None:
    first, last = facts["first_record_at"], facts["last_record_at"]
    if first is None or last is None:
        return None
    text = f"{moment(first)} UTC, {duration((times.parse_time(last) - times.parse_time(first)) / times.SECOND)}"
    if terminal := facts["terminal"]:
        text += f", {count(terminal['iterations'], 'iteration')}"
    return text


def _signer(facts: JournalFacts, name: str | None) -> str:
    if not facts["records"]:
        return "none: there is no record"
    if not facts["key"]:
        claimed = facts["claimed_key"]
        return "not verified" + (f"; the journal itself names the key {claimed[:16]}..." if claimed else "")
    key = f"{name} (key {facts['key'][:8]}...)" if name else f"key {facts['key'][:16]}..."
    if facts["signatures_checked"] < facts["records"]:
        return f"{key}, by the last of {facts['records']:,} chained records"
    return f"{key}, {count(facts['signatures_checked'], 'signature')} verified"


def _tokens(facts: JournalFacts) -> str | None:
    if not facts["records"]:
        return None
    if facts["tokens"] is None:
        return "counted in the root's journal" if facts["budget_root"] else "not recorded"
    text = tokens_text(facts["tokens"])
    if facts["limits"] and facts["limits"]["max_total_tokens"]:
        text += f" of {facts['limits']['max_total_tokens']:,}"
    if facts["children"]:
        text += ", with its children's"
    return text


def _tools(facts: JournalFacts) -> Table:
    rows = [(name, n["allowed"], n["denied"], n["dispatched"], n["unknown"]) for name, n in facts["tools"].items()]
    return Table("", ("Tool", "Allowed", "Denied", "Ran", "Outcome unknown"), rows, caption="Tools")


def _what(effect: EffectSummary) -> str:
    noun = "" if effect["kind"] == "network_request" else NOUNS[effect["kind"]]
    return f"{noun} {effect['label'] or ''}".strip()


def _result(effect: EffectSummary) -> str:
    status = None if effect["http_status"] is None else f"HTTP {effect['http_status']}"
    if effect["outcome"] == "unknown":
        return f"UNKNOWN ({status})" if status else "UNKNOWN"
    return status or "recorded"


def _repeats(facts: JournalFacts) -> Table:
    listed = facts["repeats"]["listed"]
    rows: list[tuple[str | int, ...]] = [(_what(effect), _result(effect), effect["times"]) for effect in listed]
    if rest := facts["repeats"]["total"] - sum(effect["times"] for effect in listed):
        rows.append(("others; --details lists them", "", rest))
    return Table("", ("Side effect", "Result", "Times"), rows, caption="Side effects")


def _effects(facts: JournalFacts) -> Table:
    rows = [(effect["line"], _what(effect), _result(effect)) for effect in facts["effects"]]
    return Table("", ("Line", "Effect", "Result"), rows, caption="Effects")


def _permissions(facts: JournalFacts) -> Table:
    rows = [
        (
            call["line"],
            call["decision"],
            call["tool_name"] or " ".join(filter(None, (call["action_type"], call["target"]))),
            call["reason"] or listing(call["grants"]),
        )
        for call in facts.get("permissions", ())
    ]
    return Table("", ("Line", "Decision", "Call", "Grants, or reason"), rows, caption="Decisions")


def _children(facts: JournalFacts) -> Table:
    rows = [(child["target"], child["run_id"], child["recorded_outcome"] or "none") for child in facts["children"]]
    title = "Children (their own journals are verified by `auditctl journal tree`)"
    return Table(title, ("Agent", "Run", "Recorded outcome"), rows)


def _offsets(facts: JournalFacts) -> list[float]:
    moments = [times.parse_time(record["timestamp"]) for record in facts["timeline"]]
    return [(moment - moments[0]) / times.SECOND for moment in moments]


def _timeline(facts: JournalFacts) -> Timeline:
    offsets = _offsets(facts)
    spans = [
        Span(
            _what(effect),
            offsets[effect["start_sequence"]],
            None if effect["finish_sequence"] is None else offsets[effect["finish_sequence"]],
            _result(effect).removeprefix("recorded"),
            "doubt" if effect["outcome"] == "unknown" else "plain",
        )
        for effect in facts["effects"]
    ]
    return Timeline("Effects", max(offsets, default=0), spans)


def _records(facts: JournalFacts) -> Table:
    rows = [
        (record["line"], f"{offset:.3f}", record["event"], record["summary"])
        for record, offset in zip(facts["timeline"], _offsets(facts), strict=True)
    ]
    return Table("", ("Line", "At (s)", "Event", "Summary"), rows, caption="Records")


def calls_table(runs: Sequence[JournalFacts]) -> Table:
    """Return a row for each call. With several runs, each row says whose call it is."""
    from auditctl.runs.wording import call_deeds, call_name, call_result

    rows: list[Sequence[str | int]] = []
    for run in runs:
        agent = (run["agent_name"] or run_key(run)[:8]) if len(runs) > 1 else ""
        for call in sorted(
            (*run.get("calls", ()), *run.get("undecided_calls", ())), key=lambda call: call["line"] or 0
        ):
            rows.append(
                (
                    agent,
                    call["line"] or 0,
                    call_name(call),
                    call["approver"] or "",
                    call_deeds(call),
                    call_result(call),
                )
            )
    return without_empty_columns(
        Table("", ("Agent", "Line", "Call", "Approved by", "What it did", "Result"), rows, caption="Calls")
    )
