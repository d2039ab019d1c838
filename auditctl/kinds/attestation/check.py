"""Checks one signed finding. Its free text is never interpreted or printed."""

from binascii import a2b_base64
from typing import Any, NamedTuple

from auditctl.config.context import Context
from auditctl.config.trust.keys import Key, Trust
from auditctl.evidence.source import Source
from auditctl.kinds.attestation import rules
from auditctl.kinds.attestation.detect import LABEL
from auditctl.kinds.base import Outcome
from auditctl.kinds.shared.documents import check_members, check_secrets, note_mark
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity
from auditctl.text.quoting import named, quote, token
from auditctl.validators.canonical import rfc8785, same_json
from auditctl.validators.digests import sha256_hex
from auditctl.validators.ed25519 import DER_PREFIX, verifier
from auditctl.validators.pointers import Json, Path, dig, dig_text
from auditctl.validators.shapes import ANY, COMMIT, HEX_256, OBJECT, STRING, Omissible, OneOf, Pattern, each, record

_SCHEMA = LABEL + "1"
_SIGNED = record(
    schema=ANY,
    **each(OBJECT, "finding evidence engine"),
    **each(STRING, "proves doesNotProve"),
    issuance=Omissible(record(issuer=OBJECT)),
)
_SIGNATURE = record(
    algorithm=OneOf("ed25519"),
    canonicalisation=OneOf(_SCHEMA),
    value=Pattern("64 bytes in padded base64", "[A-Za-z0-9+/]{85}[AQgw]=="),
)
TIERS = ("execution-proven", "proof-failed", "taint-proven", "unproven")


class Attestation(NamedTuple):
    """A checked finding, which may have any shape, and the key that verified it."""

    document: Json
    key: Key | None


def check_attestation(source: Source, context: Context, out: Findings) -> Outcome[Attestation]:
    """Check a finding's form, its signature and its issuer, and report what it says."""
    parsed = source.json().strict()
    document, trust = parsed.value, context.trust
    if document["schema"] != _SCHEMA:
        raise Unreadable(rules.UNSUPPORTED_VERSION, f"expected {_SCHEMA}, found {quote(document['schema'])}")
    note_mark(parsed.mark, rules.ENCODING, out)
    check_members(parsed, rules.DUPLICATE_KEY, out)
    _check_form(document, out)
    key = _check_signature(document, trust, out)
    if _SIGNED.members["issuance"].holds(document.get("issuance")):
        _check_issuance(document["issuance"], key, out)
    authenticity = Authenticity.FAILED if out.errors else Authenticity.VERIFIED if key else Authenticity.NO_KEY
    if key:
        key.judge(None, out)
        key.judge_undated(rules.UNDATED, context.now_ms, out)
    _report_claims(document, out)
    check_secrets(document, rules.SECRET, out)
    return Outcome(Attestation(document, key), authenticity, key.name if key else None)


def _check_form(document: Json, out: Findings) -> None:
    for fault in _SIGNED.faults(document):
        out.add_fault(rules.SHAPE, fault, fault.path[:1])
    extras: list[Path] = [(name,) for name in document if name not in (*_SIGNED.members, "signature")]
    if type(document.get("signature")) is dict:
        extras += [("signature", name) for name in document["signature"] if name not in _SIGNATURE.members]
    for path in extras:
        out.add(rules.EXTRA_MEMBER, f"the member {quote(path[-1])} is not signed, so anyone could have added it", path)


def _fingerprint(key: Key) -> str:
    return sha256_hex(DER_PREFIX + key.material)


def _check_signature(document: Json, trust: Trust, out: Findings) -> Key | None:
    """Return the first given key that verifies the finding, and report why there is none."""
    signature, keys = document.get("signature"), trust.candidates("ed25519")
    if signature is None:
        out.add(rules.SIGNATURE_MISSING, "there is no signature", ("signature",))
    elif not _SIGNATURE.holds(signature):
        out.add(rules.SIGNATURE_SHAPE, next(_SIGNATURE.faults(signature, ("signature",))).message, ("signature",))
    else:
        message = rfc8785({name: document[name] for name in _SIGNED.members if name in document})
        value = a2b_base64(signature["value"])
        if key := next((key for key in keys if verifier(key.material)(value, message)), None):
            return key
        if trust.has_key("ed25519"):
            _report_unverified(dig_text(document, "issuance", "issuer", "keyFingerprint"), keys, out)
    if not trust.has_key("ed25519"):
        out.add(rules.NO_KEY, "no key was given, so the signature was not checked")
    return None


def _report_unverified(claimed: str | None, keys: list[Key], out: Findings) -> None:
    if claimed is None:
        out.add(
            rules.SIGNATURE, "no given key verifies it: either it was edited, or another key signed it", ("signature",)
        )
    elif claimed in map(_fingerprint, keys):
        out.add(rules.SIGNATURE, "it names a given key, which does not verify it, so it was edited", ("signature",))
    else:
        out.add(
            rules.UNTRUSTED_KEY, f"it names the key {quote(claimed, 16)}, which was not given", ("issuance", "issuer")
        )


def _check_issuance(issuance: Json, key: Key | None, out: Findings) -> None:
    issuer = issuance["issuer"]
    claimed = dig_text(issuer, "keyFingerprint") or ""
    demands = {
        "trustBasis to be self-issued-local-key": issuance.get("trustBasis") == "self-issued-local-key",
        "independentlyCertified to be false": issuance.get("independentlyCertified") is False,
        "keyFingerprint to be that of the key that signed": claimed == _fingerprint(key)
        if key
        else HEX_256.holds(claimed),
        "the issuer's kind to be local-install": issuer.get("kind") == "local-install",
        "the issuer's id to be made from its fingerprint": issuer.get("id") == f"local-install:{claimed[:16]}",
    }
    if unmet := [demand for demand, holds in demands.items() if not holds]:
        out.add(rules.ISSUER, f"expected {', and '.join(unmet)}", ("issuance",))


def is_recorded(evidence: Any) -> bool:
    """Whether a finding records the run of an exploit that its tier speaks of."""
    run = dig(evidence, "proofEvidence")
    return dig(run, "ran") is True and same_json(run.get("tier"), evidence.get("proofTier"))


def _report_claims(document: Json, out: Findings) -> None:
    evidence, engine = document.get("evidence"), document.get("engine")
    tier, at = dig(evidence, "proofTier"), ("evidence", "proofTier")
    if tier in TIERS[:2] and not is_recorded(evidence):
        out.add(rules.PROOF_UNBACKED, f"its tier is {tier}, but it records no run with that outcome", at)
    elif tier == "execution-proven":
        weakness = token(dig(document, "finding", "cwe"))
        out.add(
            rules.PROVEN, "its tier is execution-proven, and the run of the exploit is recorded", at, subject=weakness
        )
    elif tier is not None and tier not in TIERS:
        out.add(rules.UNKNOWN_TIER, f"expected one of {', '.join(TIERS)}, found {named(tier)}", at)
    if type(engine) is dict and not COMMIT.holds(engine.get("commit")):
        out.add(rules.UNBOUND, "it names no commit", ("engine",))
