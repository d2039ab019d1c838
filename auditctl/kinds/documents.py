"""What every kind that is a JSON document makes of the way it was saved."""

from __future__ import annotations

from auditctl.evidence.jsontext import Parsed
from auditctl.findings import Findings
from auditctl.rules import Rule
from auditctl.validators.secrets import quote


def note_mark(parsed: Parsed, rule: Rule, out: Findings) -> None:
    if parsed.mark:
        out.add(rule, f"it starts with a {parsed.mark} byte-order mark")


def has_unique_members(parsed: Parsed, rule: Rule, out: Findings) -> bool:
    unique = True
    for path in parsed.duplicates():
        unique = False
        out.add(rule, f"the member {quote(path[-1])} appears more than once in its object", path)
    return unique
