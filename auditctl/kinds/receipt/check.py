"""Checks a receipt, a run, or a list of results."""

from __future__ import annotations

from auditctl.config.context import Context, Json, Outcome
from auditctl.evidence.source import Source
from auditctl.kinds import marks
from auditctl.kinds.receipt import rules
from auditctl.kinds.receipt.runs import check_run
from auditctl.kinds.shared.documents import check_members, check_secrets, note_mark
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.validators.quoting import quote
from auditctl.validators.secrets import withhold_json

MOST_RUNS = 200_000  # more than a file within the size limit can hold with their receipts


def check_receipt(source: Source, context: Context, out: Findings) -> Outcome:
    parsed = source.json().strict()
    document, form = parsed.value, marks.receipt_form(parsed.value)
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
    return Outcome(withhold_json({"form": form, "runs": runs}))


def _check_results(items: list[Json], out: Findings) -> list[Json]:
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
