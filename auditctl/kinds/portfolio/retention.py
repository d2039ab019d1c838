"""The retention log: a chain in which each deletion follows its intent."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from auditctl.evidence.jsontext import parse_json
from auditctl.kinds.portfolio import rules, shape
from auditctl.kinds.shared.documents import check_members, check_secrets
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Enough, Findings
from auditctl.text.quoting import quote
from auditctl.validators.digests import Chain, seal_without
from auditctl.validators.pointers import Json

if TYPE_CHECKING:
    from auditctl.kinds.portfolio.schema import RetentionFacts


_MOST_TORN_LINES = 10_000  # each takes long to diagnose, and a file with more is no log
_MOST_ERRORS = 100_000
_TORN = Ellipsis  # stands for a line that is not JSON


def entries_of_file(data: bytes, out: Findings) -> Iterator[tuple[Any, Findings]]:
    """Yield the entry on each line of a log, with a collector whose findings are located at that line."""
    torn = 0
    for number, line in enumerate(io.BytesIO(data), 1):
        if line.isspace():
            continue
        there = out.within(line=number)
        try:
            parsed = parse_json(line).strict()
        except Unreadable as refusal:
            there.add(rules.RETENTION_CHAIN, refusal.message)
            torn += 1
            if torn > _MOST_TORN_LINES:
                raise Enough from None
            yield _TORN, there
        else:
            check_members(parsed, rules.DUPLICATE_KEY, there)
            check_secrets(parsed.value, rules.SECRET, there)
            yield parsed.value, there


def check_retention(entries: Iterable[tuple[Any, Findings]]) -> RetentionFacts:
    """Check the chain of entries, and return the log's facts. Each entry comes with a collector located at it."""
    chain = Chain("digest", seal_without, first=1, genesis=None)
    latest: dict[str, tuple[Json, Findings]] = {}
    number = deleted = 0
    for entry, out in entries:
        number += 1
        if number % 1000 == 0 and out.errors > _MOST_ERRORS:
            raise Enough
        problem = chain.add(None if entry is _TORN else entry)
        if problem and entry is not _TORN:
            out.add(rules.RETENTION_CHAIN, problem, ())
        if type(entry) is not dict or not out.add_faults(rules.RETENTION_ENTRY, shape.RETENTION_ENTRY.faults(entry)):
            continue
        if entry["type"] == "delete-intent":
            _check_period(entry, out)
        else:
            _check_intent(entry, latest.get(entry["recordId"], ({}, out))[0], out)
        deleted += entry["type"] == "deleted"
        latest[entry["recordId"]] = entry, out
    unresolved = [(entry, out) for entry, out in latest.values() if entry["type"] != "deleted"]
    for entry, out in unresolved:
        how = "failed" if entry["type"] == "delete-failed" else "was begun, and not recorded as done"
        out.add(rules.DELETION_UNRESOLVED, f"the deletion of {quote(entry['recordId'])} {how}", ())
    return {"entries": number, "deleted": deleted, "unresolved": len(unresolved)}


def _check_period(intent: Json, out: Findings) -> None:
    age, period, most = intent["ageDays"], intent["ttlDays"], shape.LONGEST_DAYS[intent["class"]]
    if not 0 <= period <= most:
        out.add(
            rules.RETENTION_POLICY, f"ttlDays is {quote(period)}; {intent['class']} allows 0 to {most}", ("ttlDays",)
        )
    elif age + 0.01 < period:
        out.add(rules.RETENTION_POLICY, f"it was {quote(age)} days old, and to be kept for {period}", ("ageDays",))


def _check_intent(entry: Json, previous: Json, out: Findings) -> None:
    if previous.get("type") != "delete-intent":
        out.add(rules.RETENTION_ENTRY, f"no intent to delete {quote(entry['recordId'])} comes before it", ())
    elif entry["type"] == "deleted" and entry["contentDigest"] != previous["contentDigest"]:
        out.add(rules.RETENTION_ENTRY, "what was deleted is not the content of the intent", ("contentDigest",))
