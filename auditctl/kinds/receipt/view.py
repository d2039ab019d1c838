"""Oracle runs for people: confirmed flaws first, then what is undecided."""

from __future__ import annotations

from collections import Counter

from auditctl.model.report import Result, Verdict
from auditctl.model.views import View, faults, first_rows, unexplained
from auditctl.wording import count, listing, tally

_MEANINGS = {"confirmed": "FLAW CONFIRMED", "refuted": "refuted"}


def view_receipt(result: Result) -> View:
    if result.verdict is Verdict.INVALID:
        return View(f"not consistent; {faults(result)}")
    runs = sorted(result.facts["runs"], key=lambda run: (run["outcome"] != "confirmed", run["outcome"] == "refuted"))
    outcomes = Counter(run["outcome"] if run["outcome"] in _MEANINGS else "undecided" for run in runs)
    rows = [
        (
            _MEANINGS.get(run["outcome"], f"undecided ({run['outcome'] or 'none'})"),
            (run["invariant"] or run["hypothesis"] or "not recorded")
            + (f", violating {listing(run['violated'])}" if run["violated"] else ""),
            run["oracle"] or "",
            (run["commit"] or "")[:8],
        )
        for run in runs
    ]
    troubles = [] if outcomes["confirmed"] or outcomes["undecided"] else unexplained(result)
    headline = "; ".join(
        ("consistent", count(len(runs), "oracle run") + (f": {tally(outcomes)}" if runs else ""), *troubles)
    )
    table = first_rows("", ("Outcome", "Invariant or hypothesis", "Oracle", "Commit"), rows)
    return View(headline, [table], troubled=outcomes["refuted"] < len(runs) or bool(troubles))
