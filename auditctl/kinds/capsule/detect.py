"""Recognises capsules, and the files that are often mistaken for one."""

from __future__ import annotations

from typing import Any

from auditctl.kinds.base import Foreign, Kind
from auditctl.kinds.shared.engine.detection import EngineDetector, version_of
from auditctl.validators.pointers import dig, dig_text


class _CapsuleDetector(EngineDetector):
    name = "capsule"
    peculiar = ({"capsule_id", "resume_packet"}, {"observable_state", "resume_packet"})
    labels = ("cce.capsule.",)

    def load(self) -> Kind[Any, Any]:
        from auditctl.kinds.capsule.kind import CapsuleKind

        return CapsuleKind()

    def claims_json(self, value: Any) -> bool:
        return version_of(value).startswith("cce.capsule.")

    def near_miss(self, value: Any) -> Foreign | None:
        if self.claims_json(dig(value, "capsule")):
            return Foreign("an import request that wraps a capsule", "Inspect the value of its member 'capsule'.")
        if dig_text(value, "capsule_id") and dig_text(value, "path"):
            return Foreign(
                "the output of `cce-engine migrate prepare`", "Inspect the file that its member 'path' names."
            )
        if version_of(value).startswith("cce.resume."):
            return Foreign("a bare resume packet", "Export a capsule with `cce-engine migrate prepare`.")
        return None


CAPSULE = _CapsuleDetector()
