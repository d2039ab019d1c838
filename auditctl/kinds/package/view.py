"""A package for a support engineer: is it intact, which turn or run went wrong, and what is still open."""

from __future__ import annotations

from auditctl.config.context import Json
from auditctl.kinds.package import rules
from auditctl.kinds.package.turns import SUCCESSFUL
from auditctl.kinds.projection.view import history_blocks, history_fields, history_summary, history_troubles
from auditctl.model.report import Level, Result
from auditctl.model.views import Block, Fields, Table, View, faults, first_rows
from auditctl.validators import times
from auditctl.validators.quoting import named
from auditctl.wording import count, duration


def view_package(result: Result) -> View:
    facts = result.facts
    if not facts["intact"]:
        return View(f"not intact; {faults(result)}")
    history, turns = facts["auto_mode"], facts["turns"]
    blocks: list[Block] = [Fields(_fields(facts)), _turns(turns)]
    if history:
        numbers = {turn["turn_id"]: turn["index"] for turn in turns}
        blocks += history_blocks({**history, "timeline": facts.get("timeline", [])}, numbers)
    troubles = [*_turn_troubles(turns), *(history_troubles(result, history) if history else ())]
    standing = "edited and sealed again" if result.has(rules.STALE_DIAGNOSIS.code) else "intact"
    warnings = sum(finding.level is Level.WARNING and not finding.waived for finding in result.findings)
    news = troubles or [_good_news(turns), *([history_summary(history)] if history and history["runs"] else ())]
    news += [count(warnings, "warning")] if warnings and not troubles else []
    return View("; ".join((standing, *news)), blocks, troubled=bool(troubles or warnings))


def _turn_troubles(turns: list[Json]) -> list[str]:
    outcomes = [turn["outcome"] for turn in turns]
    failed = sum(outcome not in (*SUCCESSFUL, "cancelled", "open") for outcome in outcomes)
    numbers = {"failed": failed, "unfinished": outcomes.count("open"), "cancelled": outcomes.count("cancelled")}
    return [f"{number:,} of {count(len(turns), 'turn')} {what}" for what, number in numbers.items() if number]


def _good_news(turns: list[Json]) -> str:
    return f"{count(len(turns), 'turn')} succeeded" if turns else "no turn"


def _fields(facts: Json) -> list[tuple[str, str | None]]:
    counts, llm, history = facts["counts"], facts["llm"] or {}, facts["auto_mode"]
    origin = facts["flavour"] + (" of an imported session" if facts["imported"] else "")
    system = (facts["platform"] or {}).get("system")
    producer = facts["producer_version"] and f"OpenAI4S {facts['producer_version']}" + (
        f" on {system}" if system else ""
    )
    parts = (
        ("messages", "message", ""),
        ("cells", "cell", ""),
        ("artifacts", "artifact", ""),
        ("branches", "branch", "branches"),
    )
    return [
        ("Package", f"{origin}; {count(counts['members'], 'member')}, whose hashes and references hold"),
        (
            "Session",
            f"{named(facts['root_frame_id'])}: " + ", ".join(count(counts[key], *nouns) for key, *nouns in parts),
        ),
        ("Producer", producer or "its version is not recorded"),
        ("Model", llm.get("model") and f"{llm['model']} ({llm['provider'] or 'provider not recorded'})"),
        *(history_fields(history) if history and history["runs"] else [("Auto Mode", "no run")]),
    ]


def _turns(turns: list[Json]) -> Table:
    rows = [
        (
            turn["index"],
            "" if turn["started_at"] is None else times.format_milliseconds(turn["started_at"]).removesuffix(" UTC"),
            "" if turn["duration_ms"] is None else duration(turn["duration_ms"] / 1000),
            sum(turn["tokens"].values()),
            _outcome(turn),
        )
        for turn in sorted(turns, key=lambda turn: turn["outcome"] in SUCCESSFUL)
    ]
    return first_rows("Turns", ("Turn", "Started (UTC)", "Took", "Tokens", "Outcome"), rows)


def _outcome(turn: Json) -> str:
    outcome, why = turn["outcome"], turn["progress_reason"] or turn["error_type"]
    if outcome in (*SUCCESSFUL, "cancelled", "open"):
        return "UNFINISHED" if outcome == "open" else str(outcome)
    return f"FAILED: {outcome}" + (f" ({why})" if why else "")
