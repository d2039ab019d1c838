"""A capsule's shape, and hidden reasoning. No finding points into, or quotes, such reasoning."""

from __future__ import annotations

from auditctl.kinds.capsule import rules, shape
from auditctl.kinds.shared.engine.form import rule_for
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Json, Path, containers, dig, dig_text

HIDDEN = frozenset(
    ("chain_of_thought", "hidden_reasoning", "reasoning_trace", "internal_monologue", "scratchpad", "thinking")
)
_BY_TAG = {"packet-version": rules.PACKET_VERSION, "packet-scope": rules.PACKET_SCOPE}


def short_of_reasoning(path: Path) -> Path:
    """Cut a path after the first member that is named for hidden reasoning."""
    return next((path[: index + 1] for index, step in enumerate(path) if step in HIDDEN), path)


def check_shape(capsule: Json, version: int, out: Findings) -> None:
    """Report each member that is missing, unknown or malformed, and each repeated id."""
    for fault in shape.capsule(version).faults(capsule):
        if fault.problem != "value" or HIDDEN.isdisjoint(fault.path):
            own = _BY_TAG.get(fault.shape.tag) if fault.problem == "value" else None
            out.add_fault(own or rule_for(fault, rules.ENGINE), fault)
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
