"""Describes a package for a support engineer: which turn or run went wrong, and what is still open."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.kinds.package import rules
from auditctl.kinds.package.reply import explanation, hand_off, last_failed, reply, story_of_turn
from auditctl.kinds.package.turns import SUCCESSFUL
from auditctl.kinds.projection.view import history_blocks, history_fields, history_summary, history_troubles, timelines
from auditctl.model.report import Level, Result
from auditctl.model.views import Block, Fields, Summary, Table, View, faults, first_rows
from auditctl.text.quoting import named
from auditctl.text.wording import count, duration
from auditctl.validators import times

if TYPE_CHECKING:
    from auditctl.kinds.package.schema import DamagedPackageFacts, PackageFacts, TurnFacts


def view_package(facts: PackageFacts, result: Result) -> View:
    """Return the view of an intact package."""
    history, turns = facts["auto_mode"], facts["turns"]
    blocks: list[Block] = [Fields(_fields(facts)), _turns(turns)]
    troubles = _turn_troubles(turns)
    if history:
        blocks += history_blocks(history, {turn["turn_id"]: turn["index"] for turn in turns})
        blocks += timelines(facts.get("timeline", []))
        troubles += history_troubles(history, result)
    standing = "edited and sealed again" if result.has(rules.STALE_DIAGNOSIS.code) else "intact"
    warnings = sum(finding.level is Level.WARNING and not finding.waived for finding in result.findings)
    news = troubles or _good_news(facts, warnings)
    failed = last_failed(turns)
    stories = story_of_turn(failed, result)
    if failed and failed["outcome"] != "open":
        news = [f"{news[0]}: {explanation(failed).happened}", *news[1:]]
    return View(
        "; ".join((standing, *news)),
        blocks,
        troubled=bool(troubles),
        trouble=_trouble(turns),
        stories=stories,
        reply=reply(turns, history, result),
        hand_off=[("Producer", _producer(facts)), ("Model", _model(facts)), *hand_off(failed, stories, result)],
        summary=_summary(turns, [_model(facts) or "", facts["producer_version"] or ""]),
    )


def view_damaged(facts: DamagedPackageFacts, result: Result) -> View:
    """Return the view of a package that has an error, with whatever its ledger still shows."""
    turns = facts.get("turns", [])
    headline = f"not intact; {faults(result)}"
    if failed := last_failed(turns):
        headline += f"; unverified: {explanation(failed).happened}"
    table = _turns(turns)
    blocks = [table._replace(title=f"UNVERIFIED, because the package is not intact. {table.title}")]
    return View(
        headline,
        blocks,
        reply=reply(turns, None, result),
        hand_off=hand_off(failed, [], result),
        summary=_summary(turns, []),
    )


def _summary(turns: list[TurnFacts], keywords: list[str]) -> Summary:
    began = next((turn["started_at"] for turn in turns if turn["started_at"] is not None), None)
    return Summary(
        None if began is None else times.format_milliseconds(began)[:16],
        turns[-1]["outcome"] if turns else None,
        sum(turn["tokens"]["input"] + turn["tokens"]["output"] for turn in turns),
        keywords=[*keywords, *(tool for turn in turns for tool in turn["tool_calls"])],
    )


def _model(facts: PackageFacts) -> str | None:
    llm = facts["llm"]
    return f"{llm['model']} ({llm['provider'] or 'provider not recorded'})" if llm and llm["model"] else None


def _turn_troubles(turns: list[TurnFacts]) -> list[str]:
    outcomes = [turn["outcome"] for turn in turns]
    failed = sum(outcome not in (*SUCCESSFUL, "cancelled", "open") for outcome in outcomes)
    numbers = {"failed": failed, "unfinished": outcomes.count("open"), "cancelled": outcomes.count("cancelled")}
    return [f"{number:,} of {count(len(turns), 'turn')} {what}" for what, number in numbers.items() if number]


def _trouble(turns: list[TurnFacts]) -> str:
    """Say how a troubled package is counted. If its turns all succeeded, the trouble is in its Auto Mode history."""
    if failed := last_failed(turns):
        return "unfinished" if failed["outcome"] == "open" else "with a failure"
    return "cancelled" if any(turn["outcome"] == "cancelled" for turn in turns) else "with an Auto Mode issue"


def _good_news(facts: PackageFacts, warnings: int) -> list[str]:
    news = [f"{count(len(facts['turns']), 'turn')} succeeded" if facts["turns"] else "no turn"]
    if facts["auto_mode"] and facts["auto_mode"]["runs"]:
        news.append(history_summary(facts["auto_mode"]))
    if warnings:
        news.append(count(warnings, "warning"))
    return news


def _fields(facts: PackageFacts) -> list[tuple[str, str | None]]:
    counts, history = facts["counts"], facts["auto_mode"]
    origin = facts["flavour"]
    if facts["imported"]:
        origin += " of an imported session"
    contents = (
        count(counts["messages"], "message"),
        count(counts["cells"], "cell"),
        count(counts["artifacts"], "artifact"),
        count(counts["branches"], "branch", "branches"),
    )
    rows: list[tuple[str, str | None]] = [
        ("Package", f"{origin}; {count(counts['members'], 'member')}, whose hashes and references hold"),
        ("Session", f"{named(facts['root_frame_id'])}: {', '.join(contents)}"),
        ("Producer", _producer(facts)),
        ("Model", _model(facts)),
    ]
    if history and history["runs"]:
        return rows + history_fields(history)
    return [*rows, ("Auto Mode", "no run")]


def _producer(facts: PackageFacts) -> str:
    if not facts["producer_version"]:
        return "its version is not recorded"
    text = f"OpenAI4S {facts['producer_version']}"
    if system := (facts["platform"] or {}).get("system"):
        text += f" on {system}"
    return text


def _turns(turns: list[TurnFacts]) -> Table:
    rows = []
    for turn in sorted(turns, key=lambda turn: turn["outcome"] in SUCCESSFUL):
        started = took = ""
        if turn["started_at"] is not None:
            started = times.format_milliseconds(turn["started_at"]).removesuffix(" UTC")
        if turn["duration_ms"] is not None:
            took = duration(turn["duration_ms"] / 1000)
        rows.append((turn["index"], started, took, turn["tokens"]["input"] + turn["tokens"]["output"], _outcome(turn)))
    return first_rows("Turns", ("Turn", "Started (UTC)", "Took", "Tokens", "Outcome"), rows)


def _outcome(turn: TurnFacts) -> str:
    outcome, why = turn["outcome"], turn["progress_reason"] or turn["error_type"]
    if outcome == "open":
        return "UNFINISHED"
    if outcome in (*SUCCESSFUL, "cancelled"):
        return outcome
    return f"FAILED: {outcome} ({why})" if why else f"FAILED: {outcome}"
