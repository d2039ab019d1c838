"""Describes a capsule for people: who vouches for it, what it hands over, and what it leaves unresolved."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.kinds.capsule import challenge as costs
from auditctl.kinds.shared.engine.form import shown_stamp
from auditctl.kinds.shared.engine.signature import voucher
from auditctl.model.report import Authenticity, Result, Verdict
from auditctl.model.views import MOST_ROWS, Fields, Table, View, faults, first_rows
from auditctl.text.wording import count, shorten

if TYPE_CHECKING:
    from auditctl.kinds.capsule.schema import CapsuleFacts, Challenge, Handover


def view_capsule(facts: CapsuleFacts, result: Result) -> View:
    """Return the view of one capsule."""
    challenge = facts["challenge"]
    fields = Fields(_fields(facts, result))
    if result.verdict is Verdict.INVALID or challenge is None:
        return View(f"not to be imported; {faults(result)}", [fields])
    standing = "authentic" if result.authenticity is Authenticity.VERIFIED else "no key"
    outcome = "passes" if challenge["passed"] else f"fails, with a score of {challenge['migration_score']:g}"
    compared = "" if challenge["control_drift"] is None else " against the newer capsule"
    blocks = fields, _handover(facts.get("handover")), _unresolved(challenge)
    return View(f"{standing}; the challenge{compared} {outcome}", blocks, not challenge["passed"])


def _fields(facts: CapsuleFacts, result: Result) -> list[tuple[str, str | None]]:
    rows = [
        ("Capsule", _shown(facts["capsule_id"], "", facts["schema_version"])),
        ("Project", _shown(facts["project_id"], "tenant ", facts["tenant_id"])),
    ]
    if created_at := facts["created_at"]:
        rows.append(("Created", shown_stamp(created_at)))
    if source := facts["source"]:
        rows.append(("From", _shown(source["model"], "runtime ", source["runtime"])))
    counts = facts["counts"]
    held = {
        "assumption": counts["assumptions"],
        "open task": counts["open_tasks"],
        "blocker": counts["blockers"],
        "omission": counts["omissions"],
    }
    autonomy = []
    if facts["autonomy_level"] is not None:
        autonomy.append(f"level {facts['autonomy_level']}")
    if facts["challenge"] and not facts["challenge"]["passed"]:
        autonomy.append("an import limits the agent to level 1")
    return [
        *rows,
        ("Vouched by", voucher(facts["signature"], result)),
        ("Holds", ", ".join(count(number, noun) for noun, number in held.items() if number)),
        ("Autonomy", "; ".join(autonomy)),
    ]


def _handover(handover: Handover | None) -> Fields:
    if handover is None:
        return Fields([])
    rows = [("Objective", handover["objective"] or "none"), ("Next action", handover["next_safe_action"] or "none")]
    lists = {
        "Decided": handover["accepted_decisions"],
        "Constraint": handover["constraints"],
        "Left out": handover["omissions"],
    }
    for label, texts in lists.items():
        rows += [(label, shorten(text, 500)) for text in texts[:MOST_ROWS] or ["nothing"]]
        if len(texts) > MOST_ROWS:
            rows.append((label, f"and {len(texts) - MOST_ROWS:,} more, which --format json has"))
    return Fields(rows, "What it hands over")


def _shown(text: str | None, label: str, aside: str | None) -> str | None:
    """Write a recorded name, with a second one in brackets after it."""
    if not text:
        return None
    if not aside:
        return shorten(text, 130)
    return f"{shorten(text, 130)} ({label}{shorten(aside, 130)})"


def _unresolved(challenge: Challenge) -> Table:
    rows: list[tuple[str, str, int]] = []
    for item in challenge["uncertainties"]:
        what = item["kind"].replace("_", " ") + f": {shorten(item['statement'] or item['node_id'], 120)}"
        rows.append((what, "confirm or retire it", costs.ASSUMPTION_COST))
    for conflict in challenge["conflicts"]:
        if conflict["kind"] == "open_invalidation":
            rows.append((f"open invalidation {conflict['node_id']}", "resolve it", costs.INVALIDATION_COST))
        else:
            what = "events" if conflict["kind"] == "target_event_frontier_changed" else "control state"
            rows.append((f"the project's {what} changed since", "use the newer capsule", costs.DRIFT_COST))
    for gap in challenge["verifier_gaps"]:
        if gap == costs.NO_VERIFIER:
            rows.append(("proof is demanded, with no verifier", "name one, or demand none", costs.GAP_COST))
        else:
            rows.append((f"verifier {shorten(gap, 120)} has not passed", "run it", costs.GAP_COST))
    if challenge["environment_missing"]:
        rows.append(("no environment is recorded", "record one, or waive it", costs.ENVIRONMENT_COST))
    return first_rows("", ("Unresolved", "To pass", "Cost"), rows, "The challenge")
