"""Recognises capsules, and the files that are often mistaken for one."""

from typing import Any

from auditctl.kinds.detector import Foreign, Signs, Traces
from auditctl.kinds.shared.engine.detection import engine_detector, version_of
from auditctl.validators.pointers import dig, dig_text


def _claims_json(value: Any) -> bool:
    return version_of(value).startswith("cce.capsule.")


def _near_miss(value: Any) -> Foreign | None:
    if _claims_json(dig(value, "capsule")):
        return Foreign("an import request that wraps a capsule", "Inspect the value of its member 'capsule'.")
    if dig_text(value, "capsule_id") and dig_text(value, "path"):
        return Foreign("the output of `cce-engine migrate prepare`", "Inspect the file that its member 'path' names.")
    if version_of(value).startswith("cce.resume."):
        return Foreign("a bare resume packet", "Export a capsule with `cce-engine migrate prepare`.")
    return None


CAPSULE = engine_detector(
    name="capsule",
    implementation="auditctl.kinds.capsule.kind:CapsuleKind",
    facts_type="auditctl.kinds.capsule.schema:CapsuleFacts",
    signs=Signs(json=_claims_json, near_miss=_near_miss),
    traces=Traces(({"capsule_id", "resume_packet"}, {"observable_state", "resume_packet"}), ("cce.capsule.",)),
)
