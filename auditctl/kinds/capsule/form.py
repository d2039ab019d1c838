"""A capsule's strict JSON, its shape, and hidden reasoning. No finding points into, or quotes, such reasoning."""

from __future__ import annotations

import math
import re
from functools import cache
from typing import Any

from auditctl.evidence.jsontext import Parsed
from auditctl.kinds.capsule import rules, shape
from auditctl.model.findings import Findings
from auditctl.validators.pointers import Json, Path, children, containers, dig, dig_text
from auditctl.validators.quoting import quote

HIDDEN = frozenset(
    ("chain_of_thought", "hidden_reasoning", "reasoning_trace", "internal_monologue", "scratchpad", "thinking")
)
_BY_PROBLEM = {"missing": rules.MISSING_FIELD, "unknown": rules.UNKNOWN_FIELD}
_BY_TAG = {
    "identifier": rules.IDENTIFIER,
    "timestamp": rules.TIMESTAMP,
    "packet-version": rules.PACKET_VERSION,
    "packet-scope": rules.PACKET_SCOPE,
}


def _short_of_reasoning(path: Path) -> Path:
    return next((path[: index + 1] for index, step in enumerate(path) if step in HIDDEN), path)


def is_strict(parsed: Parsed, out: Findings) -> bool:
    """Report anything that two readers of the JSON could read differently. Return True if there is nothing."""
    before = out.errors
    for path in parsed.duplicates():
        out.add(rules.DUPLICATE_KEY, "a member appears more than once in its object", _short_of_reasoning(path))
    for trail, container in containers(parsed.value):
        for step, value in children(container):
            if _has_noncharacter(step) or _has_noncharacter(value):
                message = "it holds half a surrogate pair, or a code point that Unicode reserves as a noncharacter"
                out.add(rules.UNICODE, message, _short_of_reasoning((*trail, step)))
            if isinstance(value, int | float) and not _is_double(value):
                message = "expected a number that a double holds; this one overflows, or would be rounded"
                out.add(rules.NUMBER, message, _short_of_reasoning((*trail, step)))
    return out.errors == before


def _has_noncharacter(value: Any) -> bool:
    return type(value) is str and not value.isascii() and bool(_noncharacters().search(value))


@cache
def _noncharacters() -> re.Pattern[str]:
    plane_ends = "".join(chr(plane << 16 | low) for plane in range(17) for low in (0xFFFE, 0xFFFF))
    return re.compile(f"[\ud800-\udfff\ufdd0-\ufdef{plane_ends}]")


def _is_double(value: float) -> bool:
    try:
        return math.isfinite(value) and float(value) == value
    except OverflowError:
        return False


def check_shape(capsule: Json, version: int, out: Findings) -> None:
    """Report each member that is missing, unknown or malformed, and each repeated id."""
    for fault in shape.capsule(version).faults(capsule):
        if fault.problem != "value" or HIDDEN.isdisjoint(fault.path):
            out.add_fault(_BY_PROBLEM.get(fault.problem) or _BY_TAG.get(fault.shape.tag, rules.VALUE), fault)
    for path, key in shape.UNIQUE.items():
        items, seen = dig(capsule, *path), set()
        for index, item in enumerate(items if type(items) is list else ()):
            identity = dig_text(item, key) if key else dig_text(item)
            if identity is not None and identity in seen:
                out.add(rules.DUPLICATE_ID, f"{quote(identity)} is in {path[-1]} twice", (*path, index))
            seen.add(identity)


def check_reasoning(capsule: Json, out: Findings) -> None:
    """Report each member that is named for hidden reasoning, at any depth."""
    for trail, container in containers(capsule):
        if type(container) is dict and not HIDDEN.isdisjoint(container) and HIDDEN.isdisjoint(trail):
            for name in filter(HIDDEN.__contains__, container):
                out.add(rules.HIDDEN_REASONING, f"it has a member named '{name}'", (*trail, name))
