"""Checks one capsule. Every fault that can be judged is reported, and the challenge runs only if there is none."""

from __future__ import annotations

from typing import NamedTuple

from auditctl.config.context import Context, Json, Outcome
from auditctl.evidence.source import Source
from auditctl.kinds.capsule import form, rules
from auditctl.kinds.capsule.challenge import run_challenge
from auditctl.kinds.capsule.consistency import check_consistency
from auditctl.kinds.capsule.facts import capsule_facts
from auditctl.kinds.capsule.gate import gate
from auditctl.kinds.capsule.shape import VERSIONS
from auditctl.kinds.capsule.signature import Signed, check_signature
from auditctl.kinds.shared.documents import note_mark
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity
from auditctl.validators.quoting import quote


class Validated(NamedTuple):
    capsule: Json
    signed: Signed
    sound: bool


def check_capsule(source: Source, context: Context, out: Findings) -> Outcome:
    return challenge(validate(source, context, out), context, out)


def validate(source: Source, context: Context, out: Findings) -> Validated:
    parsed = source.json().strict()
    capsule = parsed.value
    version = VERSIONS.get(capsule["schema_version"])
    if version is None:
        message = f"expected {' or '.join(VERSIONS)}, found {quote(capsule['schema_version'])}"
        raise Unreadable(rules.UNSUPPORTED_VERSION, message)
    note_mark(parsed.mark, rules.ENCODING, out)
    if not form.is_strict(parsed, out):
        return Validated(capsule, Signed(Authenticity.FAILED), sound=False)
    form.check_shape(capsule, version, out)
    form.check_reasoning(capsule, out)
    check_consistency(capsule, version, context.trust, out)
    return Validated(capsule, check_signature(capsule, context.trust, out), sound=not out.errors)


def challenge(own: Validated, context: Context, out: Findings, newer: Validated | None = None) -> Outcome:
    """`newer` stands in for the live project."""
    capsule, signed, sound = own
    result = None
    if sound:
        compared = newer.capsule if newer and _is_comparable(own, newer, out) else None
        result = run_challenge(capsule, compared, out)
        gate(capsule["created_at"], context, out)
    return Outcome(capsule_facts(capsule, signed, result), signed.authenticity, signed.signer)


def _is_comparable(own: Validated, newer: Validated, out: Findings) -> bool:
    reused = (
        own.signed.fingerprint == newer.signed.fingerprint and own.signed.message_sha256 != newer.signed.message_sha256
    )
    if reused or not newer.sound:
        return False
    for key in ("tenant_id", "project_id"):
        if own.capsule[key] != newer.capsule[key]:
            message = f"its {key} is {quote(own.capsule[key])}, but the other's is {quote(newer.capsule[key])}"
            out.add(rules.AGAINST_IDENTITY, message, (key,))
            return False
    if newer.capsule["created_at"] < own.capsule["created_at"]:
        message = f"it is of {own.capsule['created_at']}, but the other is of {newer.capsule['created_at']}"
        out.add(rules.AGAINST_OLDER, message, ("created_at",))
    return True
