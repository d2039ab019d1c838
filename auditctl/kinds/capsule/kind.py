"""The capsule kind, and its facts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from auditctl.config.age import gate_age
from auditctl.config.context import Context
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import (
    Aging,
    Comparable,
    Compared,
    CrossChecked,
    Dating,
    Difference,
    HasSection,
    Kind,
    Outcome,
    Signed,
    Signing,
    differing,
)
from auditctl.kinds.capsule import rules
from auditctl.kinds.capsule.check import Capsule, check_capsule
from auditctl.kinds.shared.engine.form import length
from auditctl.kinds.shared.engine.reuse import check_key_reuse
from auditctl.kinds.shared.engine.signature import signature_facts, signing_of
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.text.wording import count
from auditctl.validators.digests import short_digest
from auditctl.validators.pointers import dig, dig_text
from auditctl.validators.shapes import Omissible, closed, number

if TYPE_CHECKING:
    from auditctl.config.drafting import Learned
    from auditctl.kinds.capsule.schema import CapsuleFacts, CapsuleSource, Handover
    from auditctl.model.views import View
    from auditctl.runs.model import Recorded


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


def handover_of(capsule: Capsule) -> Handover:
    """Return what a sound capsule tells the agent that resumes from it."""
    packet = capsule.document["resume_packet"]
    return {
        "objective": packet["mission"]["objective"],
        "next_safe_action": packet["open_work"]["next_safe_action"]["summary"],
        "accepted_decisions": [item["summary"] for item in packet["accepted_decisions"]],
        "constraints": [item["summary"] for item in packet["authority"]["active_constraints"]],
        # An omission has no fixed members, so only its plain values are taken.
        "omissions": [
            ", ".join(f"{name}: {value}" for name, value in item.items() if type(value) in (str, int))
            for item in packet["omissions"]
        ],
    }


def _traits(compared: Compared[Capsule]) -> dict[str, Any]:
    """Without --show-text, each text is compared and shown by its digest."""
    traits: dict[str, Any] = dict(handover_of(compared.model))
    for name, value in traits.items():
        texts = [value] if isinstance(value, str) else sorted(value)
        shown = texts if "handover" in compared.result.facts else list(map(short_digest, texts))
        traits[name] = shown[0] if isinstance(value, str) else shown
    return {**traits, "autonomy": compared.result.facts["autonomy_level"]}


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


class CapsuleKind(Kind[Capsule, "CapsuleFacts"], HasSection[Capsule], Signed, CrossChecked, Aging, Comparable[Capsule]):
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

    def facts(self, model: Capsule, context: Context) -> CapsuleFacts:
        facts = capsule_facts(model)
        if context.options.show_text and model.challenge is not None:
            facts["handover"] = handover_of(model)
        return facts

    def differences(self, a: Compared[Capsule], b: Compared[Capsule]) -> list[Difference]:
        return differing(_traits(a), _traits(b))

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        return signing_of(facts, "created_at", rules.ENGINE)

    def datings(self, result: Result, section: Demands) -> Sequence[Dating]:
        return [Dating(dig_text(result.facts, "created_at"), section, ("created_at",))]

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        check_key_reuse(results, rules.ENGINE, out)

    def view(self, facts: CapsuleFacts, result: Result) -> View:
        from auditctl.kinds.capsule.view import view_capsule

        return view_capsule(facts, result)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        from auditctl.config.drafting import SUGGESTED_AGE, Draft, Learned

        return Learned(
            [Draft(("capsule",), f"From {count(len(results), 'capsule')}. One must arrive.", [SUGGESTED_AGE])]
        )
