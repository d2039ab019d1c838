"""Checks a receipt, and works out its conditions anew. What it says is reported only if it has no error."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from auditctl.config.trust.keys import Trust
from auditctl.evidence.source import Source
from auditctl.kinds.continuity import rules, shape
from auditctl.kinds.continuity.detect import is_bare_receipt
from auditctl.kinds.shared.documents import note_mark
from auditctl.kinds.shared.engine.form import check_digest, check_identity, check_shape, is_strict
from auditctl.kinds.shared.engine.signature import HMAC, LAMPORT, Signed, check_signature
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule, cause_words
from auditctl.text.quoting import named, quote
from auditctl.text.wording import listing
from auditctl.validators.canonical import rfc8785, same_json
from auditctl.validators.digests import rfc8785_digest, without
from auditctl.validators.pointers import Json, dig, dig_text


class Condition(NamedTuple):
    """One condition, as the state gives it. `behind` names what keeps it from being met."""

    name: str
    rule: Rule
    leads_to: str
    evidence: Any
    observed: Any
    required: Any
    behind: Sequence[Any] = ()

    @property
    def is_met(self) -> bool:
        """Whether what was observed is what is required."""
        return same_json(self.observed, self.required)


def conditions(state: Json) -> list[Condition]:
    """Return the conditions in the order in which they decide."""
    integrity, revision, packet = state["integrity"], state["revision"], state["packet"]
    broken = [name.removesuffix("_intact") for name in ("event_log_intact", "audit_log_intact") if not integrity[name]]
    is_decidable = not revision["uncertain"] and not revision["external_without_frontier"]
    critical = [one["node_id"] for one in state["invalidations"] if one["severity"] in ("high", "critical")]
    pending = [one["node_id"] for one in state["invalidations"] if one["status"] == "pending_confirmation"]
    conflicts, proofs, gaps = state["conflicts"], state["proofs"], state["verifier_gaps"]

    def none_of(name: str, rule: Rule, leads_to: str, items: list[Any], ids: list[Any]) -> Condition:
        return Condition(name, rule, leads_to, items, len(items), 0, ids)

    return [
        Condition("integrity_chains_intact", rules.LOG_BROKEN, "cancelled", integrity, not broken, True, broken),
        Condition("revision_frontier_decidable", rules.REVISION_UNKNOWN, "cancelled", revision, is_decidable, True),
        none_of("critical_invalidations_empty", rules.CRITICAL_INVALIDATION, "action_required", critical, critical),
        none_of("human_approvals_complete", rules.APPROVAL_PENDING, "action_required", pending, pending),
        none_of("authority_conflicts_empty", rules.AUTHORITY_CONFLICT, "action_required", conflicts, _ids(conflicts)),
        none_of("active_proof_failures_empty", rules.PROOF_FAILED, "failure", proofs, _ids(proofs)),
        Condition("required_verifiers_current", rules.VERIFIER_GAP, "failure", state["trusted_passes"], gaps, [], gaps),
        Condition("resume_packet_current", rules.PACKET_STALE, "neutral", packet, packet["current"], True),
    ]


def _ids(items: list[Json]) -> list[Any]:
    return [item["node_id"] for item in items]


def as_predicate(condition: Condition, receipt: Json) -> Json:
    """Return a condition as the receipt must list it, without the words of its remedy."""
    is_revision = condition.rule is rules.REVISION_UNKNOWN
    return {
        "predicate": condition.name,
        "satisfied": condition.is_met,
        "subject": receipt["decision_state"]["revision"]["tracked_ref"]
        if is_revision
        else receipt["basis"]["project_id"],
        "observed": condition.observed,
        "required": condition.required,
        "evidence_digest": rfc8785_digest(condition.evidence),
    }


def decision(derived: Sequence[Condition]) -> str:
    """Return what the first condition that is not met leads to."""
    return next((condition.leads_to for condition in derived if not condition.is_met), "success")


_EMPTY_TIP = "sha256:" + "0" * 64
_MODES = {HMAC: ("locally_authenticated_mac", False), LAMPORT: ("registered_public_key", True)}


class Receipt(NamedTuple):
    """A checked receipt. If it has an error, `unmet` is None and the document may have any shape."""

    document: Json
    form: Literal["receipt", "check"]
    signed: Signed
    out: Findings  # locates findings inside the receipt
    unmet: list[Condition] | None = None


def check_receipt(source: Source, trust: Trust, out: Findings) -> Receipt:
    """Check a receipt's form, digests, derived members and signature."""
    parsed = source.json().strict()
    if is_bare_receipt(parsed.value):
        receipt = Receipt(parsed.value, "receipt", Signed(), out)
    else:
        receipt = Receipt(parsed.value["continuity_receipt"], "check", Signed(), out.within("continuity_receipt"))
    document, inside = receipt.document, receipt.out
    if document["schema_version"] not in shape.VERSIONS:
        message = f"expected {' or '.join(shape.VERSIONS)}, found {quote(document['schema_version'])}"
        raise Unreadable(rules.ENGINE.unsupported_version, message)
    note_mark(parsed.mark, rules.ENGINE.encoding, out)
    if not is_strict(parsed, rules.ENGINE, out):
        return receipt
    if receipt.form == "check" and not same_json(parsed.value.get("conclusion"), document.get("decision")):
        stated = named(parsed.value.get("conclusion"))
        out.add(
            rules.WRAPPER,
            f"the conclusion is {stated}, but the receipt says {named(document.get('decision'))}",
            ("conclusion",),
        )
    derived = []
    if check_shape(shape.receipt(document["schema_version"]), document, rules.ENGINE, inside):
        derived = conditions(document["decision_state"])
        _check_basis(document, inside.within("basis"))
        _check_derived(document, derived, inside)
        _check_issuer(document, inside)
    check_digest(rules.DIGEST, document, "receipt_digest", without(document, "receipt_digest", "signature"), inside)
    check_identity(document.get("basis"), trust, rules.ENGINE, inside.within("basis"))
    receipt = receipt._replace(signed=check_signature(document, "generated_at", trust, rules.ENGINE, inside))
    if out.errors:
        return receipt
    unmet = [condition for condition in derived if not condition.is_met]
    _report_unmet(document, unmet, inside)
    return receipt._replace(unmet=unmet)


def _check_basis(receipt: Json, out: Findings) -> None:
    basis, state = receipt["basis"], receipt["decision_state"]
    check_digest(rules.STATE_DIGEST, basis, "decision_state_digest", state, out)
    for name in ("tracked_ref", "current_head_sha"):
        if basis[name] != state["revision"][name]:
            out.add(
                rules.BASIS,
                f"{name} is {quote(basis[name])}, but the state has {quote(state['revision'][name])}",
                (name,),
            )
    for name in ("event_log", "audit_log"):
        if basis[name]["intact"] != state["integrity"][f"{name}_intact"]:
            out.add(rules.BASIS, f"the basis and the state disagree on whether the {name} is intact", (name, "intact"))
        if basis[name]["count"] == 0 and basis[name]["tip"] != _EMPTY_TIP:
            out.add(rules.BASIS, f"the {name} has no entry, but has a tip", (name, "tip"))


def _same_items(left: Iterable[Any], right: Iterable[Any]) -> bool:
    return Counter(map(rfc8785, left)) == Counter(map(rfc8785, right))


def _check_derived(receipt: Json, derived: list[Condition], out: Findings) -> None:
    listed = receipt["decision_state"]["predicates"]
    expected = [as_predicate(condition, receipt) for condition in derived]
    stated = [{name: one[name] for name in expected[0]} for one in listed]
    if not _same_items(expected, stated):
        forms = set(map(rfc8785, stated))
        wrong = listing(one["predicate"] for one in expected if rfc8785(one) not in forms)
        message = f"the state gives another answer for {wrong}" if wrong else "there are more than the eight conditions"
        out.add(rules.PREDICATE, message, ("decision_state", "predicates"))
    for name, branch, is_met in (("satisfied", "from_success", True), ("blockers", "to_success", False)):
        if not _same_items(receipt[name], (one for one in listed if one["satisfied"] is is_met)):
            out.add(rules.PARTITION, f"'{name}' does not hold exactly the conditions that the state marks so", (name,))
        names = [condition.name for condition in derived if condition.is_met is is_met]
        if not _same_items(receipt["flip_conditions"][branch]["predicates"], names):
            out.add(rules.FLIPS, f"expected it to name {listing(names) or 'no condition'}", ("flip_conditions", branch))
    if receipt["decision"] != decision(derived):
        message = f"the state makes the decision '{decision(derived)}', but it says '{receipt['decision']}'"
        out.add(rules.DECISION, message, ("decision",))


def _check_issuer(receipt: Json, out: Findings) -> None:
    issuer, signature = receipt["issuer"], receipt.get("signature")
    algorithm = dig_text(signature, "algorithm") or ""
    if algorithm not in _MODES:
        return  # the signature's own check reports it
    stated = (
        issuer["configured_key_id"],
        issuer["algorithm"],
        issuer["verification_mode"],
        issuer["independently_verifiable"],
    )
    if stated != (dig(signature, "key_id"), algorithm, *_MODES[algorithm]):
        out.add(
            rules.ISSUER, f"it does not describe the key and the algorithm ({algorithm}) of the signature", ("issuer",)
        )


def _report_unmet(receipt: Json, unmet: list[Condition], out: Findings) -> None:
    places = {blocker["predicate"]: index for index, blocker in enumerate(receipt["blockers"])}
    for condition in unmet:
        names = list(map(named, condition.behind))
        message = cause_words(condition.rule, None) + (f": {listing(names)}" if names else "")
        subject = names[0] if condition.rule is rules.VERIFIER_GAP and len(names) == 1 else None
        out.add(condition.rule, message, ("blockers", places[condition.name]), subject=subject)
