"""One run of an oracle: its receipt, and that all else in the run agrees with it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from auditctl.kinds.receipt import rules, shape
from auditctl.kinds.receipt.business import check_observed, check_report
from auditctl.kinds.receipt.record import check_record
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import listing
from auditctl.validators.canonical import same_json
from auditctl.validators.digests import mismatch, rfc8785_digest, seal_without
from auditctl.validators.pointers import Json, dig, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.receipt.schema import OracleRun


def check_run(run: Json, out: Findings, in_receipt: Findings) -> OracleRun:
    """Check one run, and return its facts. `in_receipt` is located at its receipt, which may be the whole file."""
    receipt, report, record = run.get("receipt"), run.get("report"), run.get("record")
    if receipt is not None:
        outcome = dig(receipt, "settled", "outcome")
    else:
        outcome = dig(run if record is None else record, "outcome")
    if receipt is not None and not in_receipt.add_faults(rules.SHAPE, shape.RECEIPT.faults(receipt)):
        return _facts(outcome, None, None)
    if run.get("outcome") is not None and not same_json(run["outcome"], outcome):
        source = "record" if receipt is None else "receipt"
        out.add(
            rules.ENVELOPE,
            f"the run says {quote(run['outcome'])}, but its {source} says {quote(outcome)}",
            ("outcome",),
        )
    business_report = None
    if receipt is not None:
        _check_receipt(receipt, in_receipt)
        _check_companions(run, receipt, out, in_receipt)
        if receipt["oracle"]["class"] == shape.BUSINESS_STATE:
            business_report = check_report(report, out.within("report"))
            check_observed(receipt, business_report, in_receipt)
    elif report is not None or outcome in shape.DECIDED:
        has = f"the outcome {outcome}" if outcome in shape.DECIDED else "a report"
        out.add(rules.MISSING, f"the run has {has}, but no receipt", ())
    if record is not None:
        check_record(record, receipt, business_report, out.within("record"))
    facts = _facts(outcome, receipt, business_report)
    _report_outcome(facts, out)
    return facts


def _outcome_of(receipt: Json) -> str:
    """Return the outcome that the verifier gives a run like this one."""
    run, settled = receipt["run"], receipt["settled"]
    if not run["executed"]:
        return "not-run"
    if run["status"] == "error":
        return "error"
    if receipt["request"]["commit"] is None:
        return "inconclusive"
    if settled["satisfied"] is True:
        return "confirmed"
    if settled["satisfied"] is False and settled["preconditionsHeld"]:
        return "refuted"
    return "inconclusive"


def _check_receipt(receipt: Json, out: Findings) -> None:
    run, settled, expected = receipt["run"], receipt["settled"], _outcome_of(receipt)
    if wrong := mismatch("receiptDigest", seal_without(receipt, "receiptDigest"), receipt["receiptDigest"]):
        out.add(rules.DIGEST, wrong, ("receiptDigest",))
    if settled["outcome"] != expected:
        out.add(
            rules.OUTCOME, f"the outcome is {quote(settled['outcome'])}, but the run gives '{expected}'", ("settled",)
        )
    if run["cancelled"] or run["survivors"] != 0:
        how = "was cancelled" if run["cancelled"] else f"has {quote(run['survivors'])} survivors"
        out.add(rules.RUN, f"the run {how}", ("run",))
    if settled["outcome"] == "confirmed" and not settled["preconditionsHeld"]:
        out.add(rules.CONTROL_FAILED, "it is confirmed, but its preconditions did not hold", ("settled",))
    if receipt["oracle"]["class"] not in shape.CLASSES:
        out.add(rules.UNKNOWN_ORACLE, f"the class is {quote(receipt['oracle']['class'])}", ("oracle",))


def _check_companions(run: Json, receipt: Json, out: Findings, in_receipt: Findings) -> None:
    if run.get("recordId") is not None and run["recordId"] != receipt["recordId"]:
        message = f"the run names the record {quote(run['recordId'])}, but its receipt {quote(receipt['recordId'])}"
        out.add(rules.ENVELOPE, message, ("recordId",))
    named = receipt.get("reportDigest")
    if run.get("report") is None:
        if named is not None:
            in_receipt.add(rules.REPORT_ABSENT, "the run's report was not saved with it", ("reportDigest",))
    elif wrong := mismatch("reportDigest", rfc8785_digest(run["report"]), named):
        out.add(rules.REPORT_DIGEST, wrong, ("report",))


def _facts(outcome: Any, receipt: Json | None, report: Json | None) -> OracleRun:
    observed = dig(receipt, "observed")
    violated = observed["violatedAssertions"] if shape.OBSERVED.holds(observed) else None
    return {
        "outcome": dig_text(outcome),
        "receipt": dig(receipt, "receiptDigest"),
        "oracle": dig(receipt, "oracle", "class"),
        "hypothesis": dig(receipt, "request", "hypothesisId"),
        "commit": dig(receipt, "request", "commit"),
        "satisfied": dig(receipt, "settled", "satisfied"),
        "preconditions_held": dig(receipt, "settled", "preconditionsHeld"),
        "invariant": dig_text(report, "invariant", "key"),
        "violated": violated if violated is None or all(type(name) is str for name in violated) else None,
    }


def _report_outcome(facts: OracleRun, out: Findings) -> None:
    subject = facts["invariant"] or facts["hypothesis"]
    about = f" for {quote(subject)}" if subject else ""
    if facts["outcome"] == "confirmed":
        violated = f"; violated: {listing(map(quote, facts['violated']))}" if facts["violated"] else ""
        out.add(rules.CONFIRMED, f"the flaw is confirmed{about}{violated}", ())
    elif facts["outcome"] != "refuted":
        out.add(rules.UNDECIDED, f"the outcome{about} is {quote(facts['outcome'])}", ())
