"""How agentic-security labels its files. Portfolios, receipts and routing decisions all follow this convention."""

from typing import Any

from auditctl.validators.pointers import dig_text

PRODUCER = "agentic-security"
SCHEMA_PREFIX = "agentic-security/"


def schema_name(value: Any, *names: str) -> str | None:
    """Return the `schema` of an agentic-security object without its prefix. `names` lead to a nested object."""
    schema = dig_text(value, *names, "schema") or ""
    return schema.removeprefix(SCHEMA_PREFIX) if schema.startswith(SCHEMA_PREFIX) else None
