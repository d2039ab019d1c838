"""A history for people: which run is stuck or failed, which findings are open, which repair is unsettled."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from auditctl.kinds.projection import rules
from auditctl.kinds.projection.shape import ALLOWING, QUARANTINED, UNSUCCESSFUL
from auditctl.model.report import Result
from auditctl.model.views import Block, Fields, Span, Table, Timeline, Tone, View, first_rows
from auditctl.text.quoting import named
from auditctl.text.wording import count, duration, shorten, tally
from auditctl.validators import times

if TYPE_CHECKING:
    from auditctl.kinds.projection.schema import AutoEvent, AutoRun, ProjectionFacts


_GOOD_OUTCOMES = ("pass", "completed", *ALLOWING)


def view_projection(facts: ProjectionFacts, result: Result) -> View:
    """Return the view of a projection that is a file by itself."""
    form = "portable" if facts["reduced"] else "raw, not portable"
    fields = Fields([("Form", f"{form}; references outside it are not checked"), *history_fields(facts)])
    troubles = history_troubles(facts, result)
    headline = "; ".join(("consistent", *(troubles or [history_summary(facts)])))
    return View(
        headline, [fields, *history_blocks(facts, {}), *timelines(facts.get("timeline", []))], troubled=bool(troubles)
    )


def is_unsuccessful(run: AutoRun) -> bool:
    """Whether a run has ended without its result being accepted."""
    return run["claim"] in UNSUCCESSFUL or run["status"] in UNSUCCESSFUL


def history_troubles(facts: ProjectionFacts, result: Result) -> list[str]:
    """Return a phrase for each thing in a history that went wrong or is unresolved."""
    runs = facts["runs"]
    of_all = f"of {count(len(runs), 'Auto Mode run')}"
    troubles = []
    if stuck := [run for run in runs if not run["ended"]]:
        where = f", in {stuck[0]['phase']}" if len(stuck) == 1 else ""
        troubles.append(f"{len(stuck):,} {of_all} unfinished{where}")
    if failed := [run for run in runs if is_unsuccessful(run)]:
        how = f" ({failed[0]['claim']})" if len(failed) == 1 else ""
        troubles.append(f"{len(failed):,} {of_all} unsuccessful{how}")
    if unknown := facts["repair_outcomes"].get("outcome_unknown"):
        troubles.append(f"{count(unknown, 'repair')} with an unknown outcome")
    if unresolved := facts["open_material_findings"]:
        troubles.append(f"{count(unresolved, 'material finding')} open")
    if result.has(rules.VERIFIED_UNSUPPORTED.code):
        troubles.append("'verified' is claimed, but not borne out")
    return troubles


def history_summary(facts: ProjectionFacts) -> str:
    """Say how a history's runs ended, for one in which nothing went wrong."""
    if not facts["runs"]:
        return "no Auto Mode run"
    claims = Counter("claimed verified" if run["claim"] == "verified" else run["claim"] for run in facts["runs"])
    runs = count(len(facts["runs"]), "Auto Mode run")
    return f"{runs}: {tally(claims)}" if len(claims) > 1 else f"{runs} {next(iter(claims))}"


def history_fields(facts: ProjectionFacts) -> list[tuple[str, str | None]]:
    """Return the counts of a history as labelled lines."""
    counts = facts["counts"]
    return [
        ("Auto Mode", f"{count(counts['runs'], 'run')}, {count(counts['review_runs'], 'review')}"),
        ("Findings", tally(facts["severities"])),
        ("Repairs", tally(facts["repair_outcomes"])),
        ("Permissions", tally(facts["permission_outcomes"])),
    ]


def history_blocks(facts: ProjectionFacts, turns: Mapping[str | None, int]) -> list[Block]:
    """Return the tables of runs, open findings and unsettled repairs. `turns` numbers the turns of a package."""
    runs = sorted(facts["runs"], key=lambda run: (run["ended"], not is_unsuccessful(run)))
    run_rows = [
        (
            named(run["run_id"]),
            str(turns.get(run["turn_id"]) or named(run["turn_id"])),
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
    ]


def _state(run: AutoRun) -> str:
    imported = ", imported" if run["trust_state"] == QUARANTINED else ""
    if not run["ended"]:
        return f"UNFINISHED, in {run['phase']}{imported}"
    if run["claim"] == "verified":
        return f"claims verified{imported}"
    if imported:
        return "imported; its ending is lost"
    where = f" in {run['ended_in']}" if is_unsuccessful(run) else ""
    return f"{run['claim']}{where} ({named(run['reason'])})"


def timelines(items: list[AutoEvent]) -> list[Block]:
    """Return, for each run, a timeline of its reviews and repairs and a table of its events."""
    by_run: defaultdict[str, list[AutoEvent]] = defaultdict(list)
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


def _spans(events: list[AutoEvent], offsets: list[float | None]) -> list[Span]:
    spans: dict[str, Span] = {}
    for item, offset in zip(events, offsets, strict=True):
        if item["subject"] and offset is not None:
            span = spans.setdefault(item["subject"], Span(item["subject"], offset, None, tone="doubt"))
            if item["outcome"]:
                tone: Tone = "plain" if item["outcome"] in _GOOD_OUTCOMES else "doubt"
                spans[item["subject"]] = span._replace(end=offset, note=item["outcome"], tone=tone)
    return list(spans.values())
