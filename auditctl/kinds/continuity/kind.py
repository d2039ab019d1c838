"""The continuity kind: its facts, and how people see whether the project was fit to go on."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict

from auditctl.config.context import Context
from auditctl.config.drafting import Learned
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Aging, CrossChecked, Dating, HasSection, Kind, Outcome, Signed, Signing
from auditctl.kinds.continuity import gate, rules
from auditctl.kinds.continuity.check import Receipt, check_receipt
from auditctl.kinds.shared.engine.form import length, shown_stamp, texts
from auditctl.kinds.shared.engine.reuse import check_key_reuse
from auditctl.kinds.shared.engine.signature import EngineSignature, signature_facts, signing_of, voucher
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity, Result, Verdict
from auditctl.model.views import Fields, Table, View, faults
from auditctl.runs.model import Recorded
from auditctl.text.quoting import named
from auditctl.text.wording import listing, shorten
from auditctl.validators.pointers import dig, dig_text


class ContinuityCounts(TypedDict):
    """How many open items of each sort the project had."""

    invalidations: int | None
    conflicts: int | None
    proofs: Annotated[int | None, "The proofs that did not verify, and still stand."]


class UnmetCondition(TypedDict):
    """A condition that keeps the project from going on."""

    predicate: str
    code: Annotated[str, "The code of its finding."]
    behind: Annotated[list[str], "The ids or names that keep it from being met."]


class ContinuityFacts(TypedDict):
    """The facts of a continuity receipt. What cannot be read from a damaged one is null."""

    schema_version: Annotated[str | None, "The version of the receipt's format."]
    form: Annotated[Literal["receipt", "check"], "Whether the receipt is bare, or in the output of a check."]
    receipt_id: Annotated[str | None, "The receipt's own id."]
    generated_at: Annotated[str | None, "When it was made, as it is written."]
    tenant_id: Annotated[str | None, "The tenant that it belongs to."]
    project_id: Annotated[str | None, "The project that it belongs to."]
    receipt_digest: Annotated[str | None, "The digest that it records for its content."]
    signature: Annotated[EngineSignature | None, "How it is signed."]
    decision: Annotated[str | None, "One of success, neutral, failure, action_required and cancelled."]
    tracked_ref: Annotated[str | None, "The ref that the project tracks."]
    commit: Annotated[str | None, "The last push to that ref which the engine was told of."]
    events: Annotated[int | None, "How many events the project had."]
    blockers: Annotated[list[str] | None, "The conditions that are not met, in the file's order."]
    unmet: Annotated[list[UnmetCondition] | None, "The same, in the order in which they decide. Null after an error."]
    passed: Annotated[list[str] | None, "The verifier of each trusted pass."]
    verifier_gaps: Annotated[list[str] | None, "The required verifiers that have no current pass."]
    counts: Annotated[ContinuityCounts, "How many open items of each sort the project had."]


def receipt_facts(receipt: Receipt) -> ContinuityFacts:
    """Return the facts of a receipt, however damaged it is."""
    document = receipt.document
    basis, state = document.get("basis"), document.get("decision_state")
    events = dig(basis, "project_event_frontier", "count")
    unmet: list[UnmetCondition] = [
        {"predicate": one.name, "code": one.rule.code, "behind": list(map(named, one.behind))}
        for one in receipt.unmet or ()
    ]
    return {
        "schema_version": dig_text(document, "schema_version"),
        "form": receipt.form,
        "receipt_id": dig_text(document, "receipt_id"),
        "generated_at": dig_text(document, "generated_at"),
        "tenant_id": dig_text(basis, "tenant_id"),
        "project_id": dig_text(basis, "project_id"),
        "receipt_digest": dig_text(document, "receipt_digest"),
        "signature": signature_facts(document.get("signature"), receipt.signed),
        "decision": dig_text(document, "decision"),
        "tracked_ref": dig_text(basis, "tracked_ref"),
        "commit": dig_text(basis, "current_head_sha"),
        "events": events if type(events) is int else None,
        "blockers": _column(document.get("blockers"), "predicate"),
        "unmet": None if receipt.unmet is None else unmet,
        "passed": _column(dig(state, "trusted_passes"), "verifier"),
        "verifier_gaps": texts(dig(state, "verifier_gaps")),
        "counts": {
            "invalidations": length(dig(state, "invalidations")),
            "conflicts": length(dig(state, "conflicts")),
            "proofs": length(dig(state, "proofs")),
        },
    }


def _column(items: Any, name: str) -> list[str] | None:
    return texts([dig(item, name) for item in items]) if type(items) is list else None


_CONDITIONS = 8
_REMEDIES = {
    rules.LOG_BROKEN.code: "restore the store",
    rules.REVISION_UNKNOWN.code: "ingest a push",
    rules.CRITICAL_INVALIDATION.code: "resolve it",
    rules.APPROVAL_PENDING.code: "confirm or reject it",
    rules.AUTHORITY_CONFLICT.code: "decide between them",
    rules.PROOF_FAILED.code: "mend it, and verify again",
    rules.VERIFIER_GAP.code: "run cce-engine verify",
    rules.PACKET_STALE.code: "run cce-engine resume",
}


def view_receipt(facts: ContinuityFacts, result: Result) -> View:
    """Return the view of one receipt."""
    fields = Fields(
        [
            ("Project", facts["project_id"] and shorten(f"{facts['project_id']} (tenant {facts['tenant_id']})", 300)),
            ("Revision", shorten(" ".join(filter(None, (facts["tracked_ref"], facts["commit"]))), 300)),
            ("Passed", listing(dict.fromkeys(facts["passed"] or ()))),
            ("Created", shown_stamp(facts["generated_at"])),
            ("Vouched by", voucher(facts["signature"], result)),
        ]
    )
    unmet = facts["unmet"]
    if result.verdict is Verdict.INVALID or unmet is None:
        return View(f"not to be relied on; {faults(result)}", [fields])
    standing = "authentic; " if result.authenticity is Authenticity.VERIFIED else "no key; claims "
    place = f"{(facts['tracked_ref'] or '').removeprefix('refs/heads/')[:60]} {(facts['commit'] or '')[:7]}".strip()
    tally = f"{len(unmet)} of {_CONDITIONS} conditions unmet" if unmet else f"all {_CONDITIONS} conditions met"
    rows = [(one["predicate"].replace("_", " "), listing(one["behind"], 4), _REMEDIES[one["code"]]) for one in unmet]
    blocks = fields, Table("", ("Unmet condition", "Because of", "To pass"), rows, caption="Unmet conditions")
    return View(
        f"{standing}{facts['decision']}{f' at {place}' if place else ''}: {tally}", blocks, troubled=bool(unmet)
    )


class ContinuityKind(Kind[Receipt, "ContinuityFacts"], HasSection[Receipt], Signed, CrossChecked, Aging):
    """A signed record of whether a whole project was fit to go on at one moment."""

    section = gate.SECTION

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Receipt]:
        receipt = check_receipt(source, context.trust, out)
        return Outcome(receipt, receipt.signed.authenticity, receipt.signed.signer)

    def gate(self, model: Receipt, demands: Demands, context: Context, out: Findings) -> None:
        gate.gate(model, demands, context.now_ms)

    def facts(self, model: Receipt, context: Context) -> ContinuityFacts:
        return receipt_facts(model)

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        return signing_of(facts, "generated_at", rules.ENGINE)

    def datings(self, result: Result, section: Demands) -> Sequence[Dating]:
        return [Dating(dig_text(result.facts, "generated_at"), section, ("generated_at",))]

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        check_key_reuse(results, rules.ENGINE, out)

    def view(self, facts: ContinuityFacts, result: Result) -> View:
        return view_receipt(facts, result)

    def learn(self, results: Sequence[Result], runs: Sequence[Recorded]) -> Learned:
        return gate.learn(results)
