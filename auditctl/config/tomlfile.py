"""What the trust file and the policy share: TOML in which any mistake is a usage error that names the key."""

from datetime import date
from typing import Any

from auditctl.evidence.settings import setting_text
from auditctl.model.errors import UsageError
from auditctl.text.quoting import quote
from auditctl.text.wording import suggestion
from auditctl.validators.shapes import Fault, OneOf, Record, Scalar, Shape

VERSION = Scalar("1", "type(x) is int and x == 1")
MOMENT = Scalar("a date or time without quotes, such as 2027-01-31", "isinstance(x, {})", date)


def parse_toml(data: bytes, what: str) -> dict[str, Any]:
    """Parse a settings file as TOML. `what` names the file in any error."""
    import tomllib

    text = setting_text(data, what)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{what} is not valid TOML: {error}") from None
    except ValueError:
        raise UsageError(f"{what} has a number that is too long") from None


def require(shape: Shape, document: dict[str, Any], what: str, homes: dict[str, str] | None = None) -> None:
    """Raise UsageError unless a document has its shape. `homes` says where a misplaced key belongs."""
    faults = sorted(shape.faults(document), key=lambda fault: fault.problem != "unknown")
    if faults:
        raise UsageError(f"{what}: {_describe(faults[0], homes or {})}")


def _describe(fault: Fault, homes: dict[str, str]) -> str:
    key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in fault.path).lstrip(".")
    if fault.problem == "missing":
        return f"'{key}' is missing; it must be {fault.shape.expected}"
    if fault.problem == "unknown" and isinstance(fault.shape, Record):
        name = str(fault.path[-1])
        if name in homes:
            return f"unknown key '{key}'. It belongs {homes[name]}."
        hint = suggestion(name, fault.shape.members) or f" The keys here are {', '.join(fault.shape.members)}."
        return f"unknown key '{key}'.{hint}"
    if isinstance(fault.shape, OneOf) and isinstance(fault.found, str):
        hint = suggestion(fault.found, fault.shape.values)
        return f"'{key}' must be {fault.shape.expected}, not {quote(fault.found)}.{hint}"
    return f"'{key}' must be {fault.shape.expected.replace('an object', 'a table')}"
