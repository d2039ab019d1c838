"""Describes oracle runs for people: confirmed flaws first, and then what is undecided."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from auditctl.model.report import Result, Verdict
from auditctl.model.views import View, faults, first_rows, unexplained
from auditctl.text.wording import count, listing, tally

if TYPE_CHECKING:
    from auditctl.kinds.receipt.schema import OracleRun, ReceiptFacts


_MEANINGS: dict[str | None, str] = {"confirmed": "FLAW CONFIRMED", "refuted": "refuted"}


def view_receipt(facts: ReceiptFacts, result: Result) -> View:
    """Return the view of a file of receipts."""
    if result.verdict is Verdict.INVALID:
        return View(f"not consistent; {faults(result)}")
    runs = sorted(facts["runs"], key=lambda run: (run["outcome"] != "confirmed", run["outcome"] == "refuted"))
    outcomes = Counter(str(run["outcome"]) if run["outcome"] in _MEANINGS else "undecided" for run in runs)
    summary = count(len(runs), "oracle run")
    if runs:
        summary += f": {tally(outcomes)}"
    all_refuted = outcomes["refuted"] == len(runs)
    troubles = unexplained(result) if all_refuted else []
    table = first_rows("", ("Outcome", "Invariant or hypothesis", "Oracle", "Commit"), [_row(run) for run in runs])
    return View("; ".join(("consistent", summary, *troubles)), [table], troubled=not all_refuted or bool(troubles))


def _row(run: OracleRun) -> tuple[str, ...]:
    outcome = _MEANINGS.get(run["outcome"], f"undecided ({run['outcome'] or 'none'})")
    subject = run["invariant"] or run["hypothesis"] or "not recorded"
    if run["violated"]:
        subject += f", violating {listing(run['violated'])}"
    return outcome, subject, run["oracle"] or "", (run["commit"] or "")[:8]
