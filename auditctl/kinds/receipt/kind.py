"""The receipt kind. Its view puts confirmed flaws first, and then what is undecided."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind, Outcome
from auditctl.kinds.receipt import rules
from auditctl.kinds.receipt.check import check_run
from auditctl.kinds.receipt.detect import receipt_form
from auditctl.kinds.shared.documents import check_members, check_secrets, note_mark
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Result, Verdict
from auditctl.model.views import View, faults, first_rows, unexplained
from auditctl.text.quoting import quote
from auditctl.text.wording import count, listing, tally
from auditctl.validators.pointers import Json

if TYPE_CHECKING:
    from auditctl.kinds.receipt.check import OracleRun, ReceiptFacts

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
    table = first_rows(
        "", ("Outcome", "Invariant or hypothesis", "Oracle", "Commit"), [_row(run) for run in runs], "Runs"
    )
    return View("; ".join(("consistent", summary, *troubles)), [table], troubled=not all_refuted or bool(troubles))


def _row(run: OracleRun) -> tuple[str, ...]:
    outcome = _MEANINGS.get(run["outcome"], f"undecided ({run['outcome'] or 'none'})")
    subject = run["invariant"] or run["hypothesis"] or "not recorded"
    if run["violated"]:
        subject += f", violating {listing(run['violated'])}"
    return outcome, subject, run["oracle"] or "", (run["commit"] or "")[:8]


MOST_RUNS = 200_000  # more than a file within the size limit can hold with their receipts


class ReceiptKind(Kind["ReceiptFacts", "ReceiptFacts"]):
    """The receipts of oracle runs, in each of the forms in which callers save them."""

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[ReceiptFacts]:
        parsed = source.json().strict()
        document, form = parsed.value, receipt_form(parsed.value)
        note_mark(parsed.mark, rules.ENCODING, out)
        check_members(parsed, rules.DUPLICATE_KEY, out)
        check_secrets(document, rules.SECRET, out)
        out.add(rules.UNAUTHENTICATED, "nothing shows who issued this, or that anything ran")
        if form == "receipt":
            runs = [check_run({"receipt": document}, out, out)]
        elif form == "run":
            runs = [check_run(document, out, out.within("receipt"))]
        else:
            runs = _check_results(document, out)
        return Outcome({"form": form, "runs": runs})

    def facts(self, model: ReceiptFacts, context: Context) -> ReceiptFacts:
        return model

    def view(self, facts: ReceiptFacts, result: Result) -> View:
        return view_receipt(facts, result)


def _check_results(items: list[Json], out: Findings) -> list[OracleRun]:
    if sum(len(item["result"]["results"]) for item in items) > MOST_RUNS:
        raise Unreadable(general.LIMIT, f"it has more than {MOST_RUNS:,} runs")
    runs = []
    for index, item in enumerate(items):
        if not item["result"]["results"]:
            out.add(rules.UNDECIDED, f"the invariant {quote(item['invariantId'])} has no run", (index, "result"))
        for position, run in enumerate(item["result"]["results"]):
            inside = out.within(index, "result", "results", position)
            runs.append(check_run(run, inside, inside.within("receipt")))
    return runs
