"""Counts what a retry would repeat, and says so. An operator acts on this line, so in doubt it never reassures."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from auditctl.kinds.journal import rules
from auditctl.kinds.journal.replay.calls import READING_METHODS, Attempt
from auditctl.kinds.journal.replay.history import History
from auditctl.kinds.journal.results import facts_of
from auditctl.model.report import UNSOUND, Authenticity, Result
from auditctl.runs.model import Role
from auditctl.text.masking import mask, mask_url
from auditctl.text.wording import count, short_request

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import Retry


_MOST_NAMED = 3


def retry_facts(run: History) -> Retry:
    """Count a run's calls by their access, each once."""
    retry: Retry = {
        "writes": 0,
        "reads": 0,
        "unknown": 0,
        "delegations": 0,
        "complete": not run.calls.unlisted,
        "first_writes": [],
    }
    writes: dict[str, None] = {}
    for call in sorted(run.calls.all, key=lambda call: call.role is Role.RESPONSE):
        # Nothing says what a call was meant to do if no decision about it was recorded.
        access = call.access if call.is_decided or call.role is Role.RESPONSE else "unknown"
        if access == "write":
            retry["writes"] += 1
            if len(writes) < _MOST_NAMED:
                writes[_describe(call)] = None
        elif access == "read":
            retry["reads"] += 1
        elif access == "unknown":
            retry["unknown"] += 1
            retry["delegations"] += call.start is not None and call.role is Role.DELEGATION
        if call.is_allowed and not call.is_recorded and call.role is not Role.RESPONSE:
            retry["complete"] = False
    retry["first_writes"] = list(writes)
    return retry


def _describe(call: Attempt) -> str:
    if call.role is Role.RESPONSE:
        return "delivering the answer"
    for effect in call.effects:
        if effect.method is None:
            return mask(f"the file {effect.label}", most=100)
        if effect.method.upper() not in READING_METHODS:
            return mask(short_request(effect.method, mask(mask_url(effect.url or ""))), most=100)
    return mask(call.tool or "an unnamed tool", most=100)


def retry_line(results: Sequence[Result], whole_family: bool = False) -> str:
    """Say what a retry of these journals would repeat. In a whole family, children count by their own calls."""
    runs = [facts for result in results if (facts := facts_of(result))]
    writes = sum(run["retry"]["writes"] for run in runs)
    reads = sum(run["retry"]["reads"] for run in runs)
    unknown = sum(run["retry"]["unknown"] for run in runs)
    absent = 0
    if whole_family:
        present = {run["run_id"] for run in runs}
        absent = sum(child["run_id"] not in present for run in runs for child in run["children"])
        unknown += absent - sum(run["retry"]["delegations"] for run in runs)
    parts = []
    if writes:
        named = dict.fromkeys(text for run in runs for text in run["retry"]["first_writes"])
        parts.append(f"{count(writes, 'write')} ({', '.join(islice(named, _MOST_NAMED))})")
    if reads:
        parts.append(count(reads, "read"))
    if unknown > 0:
        parts.append(f"{count(unknown, 'call')} that could do anything")
    repeated = " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
    doubt = next(filter(None, map(_doubt, results)), "a relative's journal is missing" if absent else None)
    if doubt:
        what = f"it would repeat at least {repeated}" if repeated else "it may have made a call that is not recorded"
        return f"not known to be safe: {doubt}; {what}"
    is_proven = all(result.authenticity is Authenticity.VERIFIED for result in results)
    caveat = "" if is_proven else ", by a record that is not authenticated"
    if repeated:
        return f"would repeat {repeated}{caveat}"
    return "safe: no side effects" if is_proven else f"no side effects{caveat}"


def _doubt(result: Result) -> str | None:
    """Say why a journal may not show all that its run did."""
    facts = facts_of(result)
    if result.has(rules.ROLLBACK.code):
        return "the checkpoint shows that the journal was cut or rewritten"
    if facts is None or result.verdict in UNSOUND:
        return "a journal has an error" if result.kind else "evidence is missing or cannot be read"
    if facts["status"] == "incomplete" or result.has(rules.CHANGED.code):
        return "the run has not ended" if facts["terminal"] is None else "the record is not whole"
    if facts["side_effects"] == "unknown" or not facts["retry"]["complete"]:
        return "an outcome is unknown"
    if result.has(rules.MISSING.code, rules.LINK.code):
        return "a relative's journal is missing"
    return None
