"""Recognises oracle receipts: alone, in a run, or in a list of results."""

from typing import Any

from auditctl.kinds.detector import Detector, Signs, Traces
from auditctl.kinds.shared.agentic_security import PRODUCER, schema_name
from auditctl.validators.pointers import dig, dig_text


def receipt_form(value: Any) -> str | None:
    """Say whether a value is a receipt, a run or a list of results."""
    if type(value) is list:
        return "results" if value and all(map(_is_invariant_result, value)) else None
    if schema_name(value) == "oracle-receipt":
        return "receipt"
    if type(value) is not dict or "schema" in value or "receipt" not in value:
        return None
    if schema_name(value, "receipt") == "oracle-receipt" or schema_name(value, "record") == "verification-record":
        return "run"
    return None


def _is_invariant_result(item: Any) -> bool:
    runs = dig(item, "result", "results")
    return dig_text(item, "invariantId") is not None and type(runs) is list and all(type(run) is dict for run in runs)


def _claims_json(value: Any) -> bool:
    return receipt_form(value) is not None


RECEIPT = Detector(
    name="receipt",
    producer=PRODUCER,
    implementation="auditctl.kinds.receipt.kind:ReceiptKind",
    facts_type="auditctl.kinds.receipt.check:ReceiptFacts",
    signs=Signs(json=_claims_json),
    traces=Traces(({"invariantId"}, {"receiptDigest"}), ("agentic-security/oracle-receipt",), wrapped_in="receipt"),
    withholds_secrets=True,
)
