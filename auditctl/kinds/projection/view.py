"""A history for people: which run is stuck or failed, which findings are open, which repair is unsettled."""

from __future__ import annotations

from collections import Counter, defaultdict

from auditctl.config.context import Json
from auditctl.kinds.projection import rules
from auditctl.kinds.projection.shape import ALLOWING, QUARANTINED, UNSUCCESSFUL
from auditctl.model.report import Result
from auditctl.model.views import Block, Fields, Span, Table, Timeline, Tone, View, first_rows
from auditctl.validators import times
from auditctl.validators.quoting import named
from auditctl.wording import count, duration, shorten, tally

_GOOD_OUTCOMES = ("pass", "completed", *ALLOWING)


def view_projection(result: Result) -> View:
    facts = result.facts
    form = "portable" if facts["reduced"] else "raw, not portable"
    fields = Fields([("Form", f"{form}; references outside it are not checked"), *history_fields(facts)])
    troubles = history_troubles(result, facts)
    headline = "; ".join(("consistent", *(troubles or [history_summary(facts)])))
    return View(headline, [fields, *history_blocks(facts)], troubled=bool(troubles))


def _unsuccessful(run: Json) -> bool:
    return run["claim"] in UNSUCCESSFUL or run["status"] in UNSUCCESSFUL


def history_troubles(result: Result, facts: Json) -> list[str]:
    runs = facts["runs"]
    stuck = [run for run in runs if not run["ended"]]
    failed = [run for run in runs if _unsuccessful(run)]
    unknown, unresolved = facts["repair_outcomes"].get("outcome_unknown"), facts["open_material_findings"]
    of_all = f"of {count(len(runs), 'Auto Mode run')}"
    troubles = (
        stuck and f"{len(stuck):,} {of_all} unfinished" + (f", in {stuck[0]['phase']}" if len(stuck) == 1 else ""),
        failed and f"{len(failed):,} {of_all} unsuccessful" + (f" ({failed[0]['claim']})" if len(failed) == 1 else ""),
        unknown and f"{count(unknown, 'repair')} with an unknown outcome",
        unresolved and f"{count(unresolved, 'material finding')} open",
        result.has(rules.VERIFIED_UNSUPPORTED.code) and "'verified' is claimed, but not borne out",
    )
    return [str(trouble) for trouble in troubles if trouble]


def history_summary(facts: Json) -> str:
    if not facts["runs"]:
        return "no Auto Mode run"
    claims = Counter("claimed verified" if run["claim"] == "verified" else run["claim"] for run in facts["runs"])
    runs = count(len(facts["runs"]), "Auto Mode run")
    return f"{runs}: {tally(claims)}" if len(claims) > 1 else f"{runs} {next(iter(claims))}"


def history_fields(facts: Json) -> list[tuple[str, str | None]]:
    counts = facts["counts"]
    return [
        ("Auto Mode", f"{count(counts['runs'], 'run')}, {count(counts['review_runs'], 'review')}"),
        ("Findings", tally(facts["severities"])),
        ("Repairs", tally(facts["repair_outcomes"])),
        ("Permissions", tally(facts["permission_outcomes"])),
    ]


def history_blocks(facts: Json, turns: dict[str, int] | None = None) -> list[Block]:
    """`turns` gives each turn's number, inside a package."""
    runs = sorted(facts["runs"], key=lambda run: (run["ended"], not _unsuccessful(run)))
    run_rows = [
        (
            named(run["run_id"]),
            str((turns or {}).get(run["turn_id"]) or named(run["turn_id"])),
            _state(run),
            named(run["last_verdict"]),
        )
        for run in runs
    ]
    claims = any("claim" in finding for finding in facts["open_findings"])
    finding_rows = [
        (
            named(finding["finding_id"]),
            named(finding["run_id"]),
            f"{finding['severity']}, {finding['status']}",
            shorten(finding["claim"], 300) if claims else named(finding["category"]),
        )
        for finding in facts["open_findings"]
    ]
    repair_rows = [
        (
            named(repair["repair_run_id"]),
            named(repair["run_id"]),
            "unknown" if repair["outcome"] == "outcome_unknown" else "never finished",
            repair["action_groups"],
        )
        for repair in facts["unsettled_repairs"]
    ]
    return [
        first_rows("Auto Mode runs", ("Run", "Turn", "State", "Last review"), run_rows),
        first_rows(
            "Open material findings", ("Finding", "Run", "State", "Claim" if claims else "Category"), finding_rows
        ),
        first_rows("Unsettled repairs", ("Repair", "Run", "Outcome", "Action groups begun"), repair_rows),
        *_timelines(facts.get("timeline", [])),
    ]


def _state(run: Json) -> str:
    imported = ", imported" if run["trust_state"] == QUARANTINED else ""
    if not run["ended"]:
        return f"UNFINISHED, in {run['phase']}{imported}"
    if run["claim"] == "verified":
        return f"claims verified{imported}"
    if imported:
        return "imported; its ending is lost"
    where = f" in {run['ended_in']}" if _unsuccessful(run) else ""
    return f"{run['claim']}{where} ({named(run['reason'])})"


def _timelines(items: list[Json]) -> list[Block]:
    by_run: defaultdict[str, list[Json]] = defaultdict(list)
    for item in items:
        by_run[item["run_id"]].append(item)
    blocks: list[Block] = []
    for run_id, events in by_run.items():
        moments = [item["created_at"] if _is_time(item["created_at"]) else None for item in events]
        start = next((moment for moment in moments if moment is not None), None)
        offsets = [None if moment is None or start is None else (moment - start) / 1000 for moment in moments]
        began = "" if start is None else f", from {times.format_milliseconds(start)}"
        rows = [
            (
                item["event_cursor"],
                "" if offset is None else duration(offset),
                item["phase"] or "ended",
                item["summary"],
            )
            for item, offset in zip(events, offsets, strict=True)
        ]
        name = f"Run {named(run_id)}"
        blocks.append(Timeline(name, max(filter(None, offsets), default=0), _spans(events, offsets)))
        blocks.append(Table(name + began, ("Event", "After", "Phase", "What happened"), rows))
    return blocks


def _is_time(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < 1e15


def _spans(events: list[Json], offsets: list[float | None]) -> list[Span]:
    spans: dict[str, Span] = {}
    for item, offset in zip(events, offsets, strict=True):
        if item["subject"] and offset is not None:
            span = spans.setdefault(item["subject"], Span(item["subject"], offset, None, tone="doubt"))
            if item["outcome"]:
                tone: Tone = "plain" if item["outcome"] in _GOOD_OUTCOMES else "doubt"
                spans[item["subject"]] = span._replace(end=offset, note=item["outcome"], tone=tone)
    return list(spans.values())
