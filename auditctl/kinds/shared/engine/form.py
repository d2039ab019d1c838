"""The engine's strict JSON and its types. A shape's tag is the code of its faults."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from auditctl.config.trust.keys import Trust
from auditctl.evidence.jsontext import Parsed
from auditctl.kinds.shared.engine.rules import EngineRules
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.validators import times
from auditctl.validators.digests import mismatch, rfc8785_digest
from auditctl.validators.pointers import Json, Path, children, containers, dig_text
from auditctl.validators.shapes import DIGEST, Fault, Pattern, Shape, text_that


def _is_stamp(text: str) -> bool:
    has_form = re.fullmatch(rf"[1-9]\d{{3}}-\d\d-\d\dT{times.CLOCK}\.\d{{6}}Z", text, re.ASCII)
    return bool(has_form) and times.is_date(text[:10])


ID = Pattern("an id: 1 to 128 letters, digits or ._~-", "[A-Za-z0-9][A-Za-z0-9._~-]{0,127}", "identifier")
STAMP = text_that("a time in UTC with six fraction digits", _is_stamp, "timestamp")


def is_strict(parsed: Parsed, rules: EngineRules, out: Findings, visible: Callable[[Path], Path] = tuple) -> bool:
    """Report anything that two readers of the JSON could read differently. Return True if there is nothing.

    `visible` cuts a path short of any part of the document that must not be shown.
    """
    before = out.errors
    for path in parsed.duplicates():
        out.add(rules.duplicate_key, "a member appears more than once in its object", visible(path))
    for trail, container in containers(parsed.value):
        for step, value in children(container):
            if _has_noncharacter(step) or _has_noncharacter(value):
                message = "it holds half a surrogate pair, or a code point that Unicode reserves as a noncharacter"
                out.add(rules.unicode, message, visible((*trail, step)))
            if isinstance(value, int | float) and not _is_double(value):
                message = "expected a number that a double holds; this one overflows, or would be rounded"
                out.add(rules.number, message, visible((*trail, step)))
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


def rule_for(fault: Fault, rules: EngineRules) -> Rule:
    """Return the rule under which a fault of a shape is reported."""
    if fault.problem != "value":
        return rules.missing_field if fault.problem == "missing" else rules.unknown_field
    return {"identifier": rules.identifier, "timestamp": rules.timestamp}.get(fault.shape.tag, rules.value)


def check_shape(shape: Shape, document: Json, rules: EngineRules, out: Findings) -> bool:
    """Report each fault of a document's shape. Return True if every member that the format lists is sound."""
    is_usable = True
    for fault in shape.faults(document):
        rule = rule_for(fault, rules)
        out.add_fault(rule, fault, is_novelty=rule in (rules.unknown_field, rules.value))
        is_usable &= fault.problem == "unknown"
    return is_usable


def check_digest(rule: Rule, holder: Json, name: str, content: Any, out: Findings) -> None:
    """Report if the digest in a member is not that of the content. A malformed one is a fault of the shape."""
    if DIGEST.holds(holder.get(name)) and (wrong := mismatch(name, rfc8785_digest(content), holder[name])):
        out.add(rule, wrong, (name,))


def check_identity(holder: Any, trust: Trust, rules: EngineRules, out: Findings) -> None:
    """Report a tenant or project that is not the one which the caller demands."""
    for rule, key, wanted in ((rules.tenant, "tenant_id", trust.tenant), (rules.project, "project_id", trust.project)):
        found = dig_text(holder, key)
        if wanted is not None and found is not None and found != wanted:
            out.add(rule, f"expected the {key} {quote(wanted)}, found {quote(found)}", (key,))


def shown_stamp(stamp: str | None) -> str | None:
    """Write one of the engine's times for people, to the second."""
    return stamp and stamp[:19].replace("T", " ") + " UTC"


def texts(value: Any) -> list[str] | None:
    """Return a list of strings for the facts, or None if a damaged document has anything else there."""
    return value if type(value) is list and all(type(item) is str for item in value) else None


def length(value: Any) -> int | None:
    """Return the length of an array for the facts, or None if a damaged document has anything else there."""
    return len(value) if type(value) is list else None
