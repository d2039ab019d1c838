"""A run's verification record: its id, and that it is of the run's receipt."""

from __future__ import annotations

from typing import Any

from auditctl.kinds.receipt import rules, shape
from auditctl.kinds.shared.agentic_security import schema_name
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators.canonical import same_json
from auditctl.validators.digests import rfc8785_digest, short_digest
from auditctl.validators.pointers import Json, dig

_MATERIAL = """hypothesisId commit detectorOrigin oracle attempt outcome reason evidence evidenceRefs scope
preconditions confirmationLevel repair"""
_ASSERTIONS_LISTED = 16


def check_record(record: Any, receipt: Json | None, report: Json | None, out: Findings) -> None:
    """Check a verification record's id, and that it agrees with the receipt and the business-state report."""
    if schema_name(record) != "verification-record":
        out.add(rules.RECORD_ID, "expected an object with the schema of a verification record", ())
        return
    expected = "vrec:" + short_digest({"kind": "vrec", "material": {key: record.get(key) for key in _MATERIAL.split()}})
    if record.get("id") != expected:
        out.add(rules.RECORD_ID, f"its content gives the id '{expected}', not {quote(record.get('id'))}", ("id",))
    if receipt is None:
        return
    for path, value in _bound_members(receipt).items():
        if not same_json(dig(record, *path), value):
            message = f"{'.'.join(path)} is {quote(dig(record, *path))}, but the receipt gives {quote(value)}"
            out.add(rules.RECORD_BINDING, message, path)
    _check_evidence(record.get("evidence"), receipt, report, out)


def _bound_members(receipt: Json) -> dict[tuple[str, ...], Any]:
    settled = receipt["settled"]
    return {
        ("id",): receipt["recordId"],
        **{(key,): receipt["request"][key] for key in ("hypothesisId", "commit", "attempt")},
        **{("oracle", key): receipt["oracle"][key] for key in ("id", "version")},
        ("outcome",): settled["outcome"],
        ("preconditions", "valid"): settled["preconditionsHeld"],
        ("confirmationLevel",): "runtime-confirmed" if settled["outcome"] == "confirmed" else "none",
    }


def _check_evidence(evidence: Any, receipt: Json, report: Json | None, out: Findings) -> None:
    first, *later = evidence if type(evidence) is list and evidence else [None]
    digest = rfc8785_digest({"oracle": receipt["oracle"]["logicDigest"], "observed": receipt["observed"]})
    kind = "trusted-runtime-proof" if receipt["settled"]["outcome"] in shape.DECIDED else "observation"
    if (dig(first, "digest"), dig(first, "kind")) != (digest, kind):
        out.add(
            rules.RECORD_BINDING, f"the first evidence is not the receipt's observation, as a {kind}", ("evidence",)
        )
    if report is None:
        return
    expected = [
        (item["evidenceId"], rfc8785_digest({key: item[key] for key in ("id", "phase", "op", "violated", "ops")}))
        for item in report["assertions"][:_ASSERTIONS_LISTED]
    ]
    if [(dig(item, "id"), dig(item, "digest")) for item in later] != expected:
        out.add(rules.RECORD_BINDING, "the further evidence is not the report's assertions, in order", ("evidence",))
