"""A journal for people: is it authentic, how did the run end, what could it do, what did it cost, is a retry safe."""

from __future__ import annotations

from auditctl.config.context import Json
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.effects import NOUNS
from auditctl.model import rules as general
from auditctl.model.report import Authenticity, Level, Result, Verdict
from auditctl.model.views import Block, Fields, Span, Table, Timeline, View, unexplained
from auditctl.validators import times
from auditctl.wording import count, duration, listing, tally

_STOPS = {
    "MaxIterations": "hit its iteration limit",
    "MaxTokens": "hit its token limit",
    "Timeout": "timed out",
    "UnconfirmedEffects": "stopped on an unconfirmed effect",
    "PolicyDenial": "was stopped by its policy",
    "Error": "stopped on an error",
}


def view_journal(result: Result) -> View:
    facts = result.facts
    blocks: list[Block] = [Fields(_fields(result)), _tools(facts)]
    if "timeline" in facts:
        blocks += [_timeline(facts), _records(facts)]
    else:
        blocks.append(_effects(facts) if "effects" in facts else _repeats(facts))
    blocks += [_permissions(facts), _children(facts)]
    headline = f"{standing(result)}; {how_it_ended(facts)}"
    if facts["status"] == "completed" and result.verdict is Verdict.ATTENTION:
        headline = "; ".join((headline, *unexplained(result, result.strict)))
    return View(headline, blocks, troubled=facts["status"] != "completed", subject=facts["agent_name"])


def standing(result: Result) -> str:
    if line := result.facts["break_line"]:
        return f"broken at line {line:,}"
    distrust = {rules.UNTRUSTED_KEY: "not signed by a trusted key", general.REVOKED: "signed by a revoked key"}
    for rule, text in distrust.items():
        if result.has(rule.code):
            return text
    if errors := [finding.code for finding in result.findings if finding.level is Level.ERROR]:
        return f"fails {errors[0]}"
    return {Authenticity.VERIFIED: "authentic", Authenticity.NO_KEY: "no key"}.get(result.authenticity, "empty")


def how_it_ended(facts: Json) -> str:
    status, invocation, counts = facts["status"], facts["invocation"] or {}, facts["counts"]
    if status is None:
        return f"{count(facts['records'], 'record')} before it"
    if invocation.get("status") == "in_progress":
        return "the run is still going"
    reason = facts["terminal"] and facts["terminal"]["reason"]
    text = "completed" if reason == "Completed" else _STOPS.get(reason, "stopped") if reason else "was interrupted"
    text = f"the run {text if facts['records'] else 'left no record'}"
    if invocation.get("status") == "reconciled":
        return f"{text}, and was reconciled"
    doubts = counts["unknown_effects"] + counts["untracked_approvals"]
    return f"{text}, with {count(doubts, 'unknown outcome')}" if doubts else text


def moment(timestamp: str) -> str:
    return timestamp[:19].replace("T", " ")


def tokens_text(tokens: Json | None) -> str:
    if tokens is None:
        return "not recorded"
    return f"{tokens['used']:,}" + (f" (+{tokens['uncertain']:,} uncertain)" if tokens["uncertain"] else "")


def _fields(result: Result) -> list[tuple[str, str | None]]:
    facts = result.facts
    parent, invocation = facts["parent"], facts["invocation"]
    resolution = invocation and invocation["resolution"]
    name, agent_id = facts["agent_name"], facts["agent_id"]
    if agent_id is None:
        return []
    return [
        ("Agent", f"{name} ({agent_id})" if name else agent_id),
        ("Run", facts["run_id"] or "no id (a journal of version 1)"),
        ("Time", _time(facts)),
        ("Signer", _signer(result)),
        ("Tokens", _tokens(facts)),
        ("Hosts", tally(facts["hosts"]) and listing(f"{host} ({n:,})" for host, n in facts["hosts"].items())),
        ("Parent", parent and (f"run {parent['run_id']}" if parent["run_id"] else f"agent {parent['agent_id']}")),
        ("Invocation", invocation and f"{invocation['id']}, {_CLAIMS[invocation['status']]}"),
        ("Resolution", resolution and f"{resolution['outcome']}: {resolution['rationale']}"),
        (
            "Retry",
            _retry(facts, proven=result.authenticity is Authenticity.VERIFIED and not result.has(general.REVOKED.code)),
        ),
    ]


_CLAIMS = {
    "unavailable": "no claim read",
    "reconciled": "reconciled",
    "recorded": "result saved",
    "unresolved": "unresolved",
    "in_progress": "in progress",
}


def _time(facts: Json) -> str | None:
    first, last, terminal = facts["first_record_at"], facts["last_record_at"], facts["terminal"]
    if not first:
        return None
    took = duration((times.parse_time(last) - times.parse_time(first)) / times.SECOND)
    return f"{moment(first)} UTC, {took}" + (f", {count(terminal['iterations'], 'iteration')}" if terminal else "")


def _signer(result: Result) -> str:
    facts = result.facts
    if not facts["records"]:
        return "none: there is no record"
    if not facts["key"]:
        claimed = facts["claimed_key"]
        return "not verified" + (f"; the journal itself names the key {claimed[:16]}..." if claimed else "")
    key = f"{result.signer} (key {facts['key'][:8]}...)" if result.signer else f"key {facts['key'][:16]}..."
    if facts["signatures_checked"] < facts["records"]:
        return f"{key}, by the last of {facts['records']:,} chained records"
    return f"{key}, {count(facts['signatures_checked'], 'signature')} verified"


def _tokens(facts: Json) -> str | None:
    tokens, limit = facts["tokens"], facts["limits"] and facts["limits"]["max_total_tokens"]
    if not facts["records"]:
        return None
    if tokens is None:
        return "counted in the root's journal" if facts["budget_root"] else "not recorded"
    text = tokens_text(tokens) + (f" of {limit:,}" if limit else "")
    return text + (", with its children's" if facts["children"] else "")


def _retry(facts: Json, proven: bool) -> str:
    total = facts["repeats"]["total"]
    if facts["side_effects"] == "none":
        if facts["status"] == "incomplete":
            return "repeats nothing that is recorded; a cut file would look the same"
        return "safe: no side effects" if proven else "no side effects, by a record that is not authenticated"
    if facts["side_effects"] == "recorded":
        return f"would repeat {count(total, 'side effect')}"
    if facts["side_effects"] is None:
        return "not known to be safe: only the records before the break are shown"
    return "not known to be safe: see the findings first"


def _tools(facts: Json) -> Table:
    rows = [(name, n["allowed"], n["denied"], n["dispatched"], n["unknown"]) for name, n in facts["tools"].items()]
    return Table("", ("Tool", "Allowed", "Denied", "Ran", "Outcome unknown"), rows)


def _what(effect: Json) -> str:
    noun = "" if effect["kind"] == "network_request" else NOUNS[effect["kind"]]
    return f"{noun} {effect['label'] or ''}".strip()


def _result(effect: Json) -> str:
    status = effect["http_status"] is not None and f"HTTP {effect['http_status']}"
    if effect["outcome"] == "unknown":
        return f"UNKNOWN ({status})" if status else "UNKNOWN"
    return status or "recorded"


def _repeats(facts: Json) -> Table:
    listed = facts["repeats"]["listed"]
    rows: list[tuple[str | int, ...]] = [(_what(effect), _result(effect), effect["times"]) for effect in listed]
    if rest := facts["repeats"]["total"] - sum(effect["times"] for effect in listed):
        rows.append(("others; --details lists them", "", rest))
    return Table("", ("Side effect", "Result", "Times"), rows)


def _effects(facts: Json) -> Table:
    rows = [(effect["start_sequence"], _what(effect), _result(effect)) for effect in facts["effects"]]
    return Table("", ("Seq", "Effect", "Result"), rows)


def _permissions(facts: Json) -> Table:
    rows = [
        (
            call["sequence"],
            call["decision"],
            call["tool_name"] or " ".join(filter(None, (call["action_type"], call["target"]))),
            call["reason"] or listing(call["grants"]),
        )
        for call in facts.get("permissions", ())
    ]
    return Table("", ("Seq", "Decision", "Call", "Grants, or reason"), rows)


def _children(facts: Json) -> Table:
    rows = [(child["target"], child["run_id"], child["recorded_outcome"] or "none") for child in facts["children"]]
    title = "Children (their own journals are verified by `auditctl journal tree`)"
    return Table(title, ("Agent", "Run", "Recorded outcome"), rows)


def _offsets(facts: Json) -> list[float]:
    moments = [times.parse_time(record["timestamp"]) for record in facts["timeline"]]
    return [(moment - moments[0]) / times.SECOND for moment in moments]


def _timeline(facts: Json) -> Timeline:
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


def _records(facts: Json) -> Table:
    rows = [
        (record["line"], f"{offset:.3f}", record["event"], record["summary"])
        for record, offset in zip(facts["timeline"], _offsets(facts), strict=True)
    ]
    return Table("", ("Line", "At (s)", "Event", "Summary"), rows)
