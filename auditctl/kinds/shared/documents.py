"""Checks of a JSON document as a whole, which several kinds make under codes of their own."""

from typing import Any

from auditctl.evidence.jsontext import Parsed
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.validators.pointers import secrets_in


def note_mark(mark: str | None, rule: Rule, out: Findings) -> None:
    """Report a byte-order mark, if the file had one."""
    if mark:
        out.add(rule, f"it starts with a {mark} byte-order mark")


def check_members(parsed: Parsed, rule: Rule, out: Findings) -> None:
    """Report each member whose name occurs more than once in its object."""
    for path in parsed.duplicates():
        out.add(rule, "this member appears more than once in its object", path)


def check_secrets(value: Any, rule: Rule, out: Findings) -> None:
    """Report each string or member name that looks like a secret."""
    for path, shape in secrets_in(value):
        out.add(rule, f"it holds what looks like {shape}", path)
