"""Checks one run of an oracle: its receipt, and that its report, its record and all else agree with that."""

from collections.abc import Iterator
from typing import Annotated, Any, TypedDict

from auditctl.kinds.receipt import rules, shape
from auditctl.kinds.shared.agentic_security import schema_name
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import listing
from auditctl.validators.canonical import same_json
from auditctl.validators.digests import mismatch, rfc8785_digest, seal_without, short_digest
from auditctl.validators.pointers import Json, Path, dig, dig_text


class OracleRun(TypedDict):
    """One run of an oracle, which tests a hypothesis about a flaw."""

    outcome: Annotated[str | None, "Confirmed or refuted. Any other outcome is undecided."]
    receipt: Annotated[str | None, "The digest that its receipt records."]
    oracle: Annotated[str | None, "The class of the oracle."]
    hypothesis: str | None
    commit: str | None
    satisfied: bool | None
    preconditions_held: bool | None
    invariant: str | None
    violated: Annotated[list[str] | None, "The ids of the assertions that were violated."]


class ReceiptFacts(TypedDict):
    """The facts of a file of oracle receipts."""

    form: Annotated[str | None, "One of receipt, run and results."]
    runs: Annotated[list[OracleRun], "Each run in the file."]


def check_report(report: Any, out: Findings) -> Json | None:
    """Check a business-state report, and return it if it has its shape."""
    if report is None or not out.add_faults(rules.REPORT, shape.REPORT.faults(report)):
        return None
    for at, problem in _contradictions(report):
        out.add(rules.REPORT, problem, at)
    shaped: Json = report
    return shaped


def _contradictions(report: Json) -> Iterator[tuple[Path, str]]:
    for index, assertion in enumerate(report["assertions"]):
        if assertion["violated"] != bool(assertion["ops"]):
            yield (
                ("assertions", index),
                "an assertion names operations exactly when it is violated, and this one does not",
            )
        if assertion["phase"] == "control" and not assertion["violated"]:
            yield ("assertions", index), "a control assertion is listed only when it is violated, and this one is not"
    violated = any(assertion["phase"] == "control" for assertion in report["assertions"])
    if report["preconditions"].get("controlClean") is violated:
        listed = "a" if violated else "no"
        yield (
            ("preconditions", "controlClean"),
            f"controlClean is {quote(violated)}, but {listed} control assertion is listed",
        )


def check_observed(receipt: Json, report: Json | None, out: Findings) -> None:
    """Report where a receipt's observation differs from its report, or its settlement from its observation."""
    observed = receipt["observed"]
    judged = type(observed) is dict and "preconditions" in observed
    if judged and not out.add_faults(rules.OBSERVED, shape.OBSERVED.faults(observed, ("observed",))):
        return
    expected = {} if receipt.get("reportDigest") is None else {"reportDigest": receipt["reportDigest"]}
    if report is not None:
        assertions = report["assertions"]
        expected |= {
            "preconditions": report["preconditions"],
            "assertions": len(assertions),
            "violatedAssertions": [assertion["id"] for assertion in assertions if assertion["violated"]],
            "evidenceIds": [assertion["evidenceId"] for assertion in assertions],
        }
    for name, value in expected.items():
        if not same_json(dig(observed, name), value):
            out.add(rules.OBSERVED, f"observed.{name} is not that of the report", ("observed", name))
    settlement = _settlement(observed) if judged else (None, False)
    for name, value in zip(("satisfied", "preconditionsHeld"), settlement, strict=True):
        if receipt["settled"][name] is not value:
            message = f"{name} is {quote(receipt['settled'][name])}, but what was observed gives {quote(value)}"
            out.add(rules.SETTLEMENT, message, ("settled", name))


def _settlement(observed: Json) -> tuple[bool | None, bool]:
    preconditions = observed["preconditions"]
    held = all(preconditions[name] for name in shape.CONTROL)
    if not preconditions["deterministic"]:
        return None, False
    if observed["violatedAssertions"]:
        return True, held
    return (False, True) if held else (None, False)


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
