"""The capsule kind: its facts, and how people see who vouches for a capsule and what it leaves unresolved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from auditctl.config.age import gate_age
from auditctl.config.context import Context
from auditctl.config.drafting import Draft, Learned
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Aging, CrossChecked, Dating, HasSection, Kind, Outcome, Signed, Signing
from auditctl.kinds.capsule import challenge as costs
from auditctl.kinds.capsule import rules
from auditctl.kinds.capsule.check import Capsule, check_capsule
from auditctl.kinds.shared.engine.form import SUGGESTED_AGE, length, shown_stamp
from auditctl.kinds.shared.engine.reuse import check_key_reuse
from auditctl.kinds.shared.engine.signature import signature_facts, signing_of, voucher
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity, Result, Verdict
from auditctl.model.views import Fields, Table, View, faults, first_rows
from auditctl.runs.model import Recorded
from auditctl.text.wording import count, shorten
from auditctl.validators.pointers import dig, dig_text
from auditctl.validators.shapes import Omissible, closed, number

if TYPE_CHECKING:
    from auditctl.kinds.capsule.schema import CapsuleFacts, CapsuleSource, Challenge


def capsule_facts(capsule: Capsule) -> CapsuleFacts:
    """Return the facts of a capsule, however damaged it is."""
    document = capsule.document
    packet, state = document.get("resume_packet"), document.get("observable_state")
    return {
        "schema_version": dig_text(document, "schema_version"),
        "capsule_id": dig_text(document, "capsule_id"),
        "created_at": dig_text(document, "created_at"),
        "tenant_id": dig_text(document, "tenant_id"),
        "project_id": dig_text(document, "project_id"),
        "content_digest": dig_text(document, "content_digest"),
        "source": _source(document.get("source")),
        "target_adapter": dig_text(document, "target", "adapter"),
        "event_watermark": dig_text(document, "lineage", "event_watermark"),
        "event_seq": _integer(dig(packet, "project_state_basis", "event_seq")),
        "control_basis_digest": dig_text(packet, "project_state_basis", "control_basis_digest"),
        "autonomy_level": _integer(dig(packet, "trust", "autonomy_level")),
        "signature": signature_facts(document.get("signature"), capsule.signed),
        "packet_signed": "signature" in packet if type(packet) is dict else None,
        "counts": {
            "assumptions": length(dig(state, "active_assumptions")),
            "open_invalidations": length(dig(state, "open_invalidations")),
            "open_tasks": length(dig(packet, "open_work", "tasks")),
            "blockers": length(dig(packet, "open_work", "blockers")),
            "omissions": length(dig(packet, "omissions")),
            "mandatory_controls": length(dig(packet, "mandatory_control")),
        },
        "challenge": capsule.challenge,
    }


def _source(source: Any) -> CapsuleSource | None:
    if type(source) is not dict:
        return None
    return {
        "session_id": dig_text(source, "session_id"),
        "model": dig_text(source, "model"),
        "runtime": dig_text(source, "runtime"),
    }


def _integer(value: Any) -> int | None:
    return value if type(value) is int else None


def view_capsule(facts: CapsuleFacts, result: Result) -> View:
    """Return the view of one capsule."""
    challenge = facts["challenge"]
    fields = Fields(_fields(facts, result))
    if result.verdict is Verdict.INVALID or challenge is None:
        return View(f"not to be imported; {faults(result)}", [fields])
    standing = "authentic" if result.authenticity is Authenticity.VERIFIED else "no key"
    outcome = "passes" if challenge["passed"] else f"fails, with a score of {challenge['migration_score']:g}"
    compared = "" if challenge["control_drift"] is None else " against the newer capsule"
    blocks = fields, _unresolved(challenge)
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
    return first_rows("", ("Unresolved", "To pass", "Cost"), rows)


class CapsuleKind(Kind[Capsule, "CapsuleFacts"], HasSection[Capsule], Signed, CrossChecked, Aging):
    """A signed export of a project's state. If `newer` is given, it stands in for the live project."""

    section = closed(max_age_days=Omissible(number(0)))

    def __init__(self, newer: Capsule | None = None) -> None:
        self._newer = newer

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Capsule]:
        capsule = check_capsule(source, context.trust, out, self._newer)
        return Outcome(capsule, capsule.signed.authenticity, capsule.signed.signer)

    def gate(self, model: Capsule, demands: Demands, context: Context, out: Findings) -> None:
        if model.challenge is not None:
            gate_age(model.document["created_at"], demands, context.now_ms, out, ("created_at",))

    def facts(self, model: Capsule, options: Options) -> CapsuleFacts:
        return capsule_facts(model)

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        return signing_of(facts, "created_at", rules.ENGINE)

    def datings(self, result: Result, section: Demands) -> Sequence[Dating]:
        return [Dating(dig_text(result.facts, "created_at"), section, ("created_at",))]

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        check_key_reuse(results, rules.ENGINE, out)

    def view(self, facts: CapsuleFacts, result: Result) -> View:
        return view_capsule(facts, result)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        return Learned(
            [Draft(("capsule",), f"From {count(len(results), 'capsule')}. One must arrive.", [SUGGESTED_AGE])]
        )
