"""The class business-state: the report, what the receipt observed of it, and how that was settled."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from auditctl.kinds.receipt import rules, shape
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators.canonical import same_json
from auditctl.validators.pointers import Json, Path, dig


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
