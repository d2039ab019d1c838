"""Who vouches for a document. Keys come from the caller: `key_id` is outside the signed bytes, and only a label."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, TypedDict

from auditctl.config.trust.keys import Algorithm, Trust
from auditctl.kinds.base import Signing
from auditctl.kinds.shared.engine.form import STAMP
from auditctl.kinds.shared.engine.rules import EngineRules
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity, Result
from auditctl.text.quoting import named
from auditctl.text.wording import count
from auditctl.validators import signatures
from auditctl.validators.canonical import rfc8785
from auditctl.validators.digests import sha256_hex, without
from auditctl.validators.pointers import Json, dig_text
from auditctl.validators.shapes import ANY, DIGEST, HEX_256, NOT_BLANK, Array, closed


class EngineSignature(TypedDict):
    """How a document is signed. The last three members let `merge` hold it to keys, and see that one signed twice."""

    algorithm: str | None
    key_id: Annotated[str | None, "A label outside the signed bytes. It proves nothing."]
    fingerprint: Annotated[str | None, "The fingerprint of a Lamport key, as computed from the key."]
    message_sha256: Annotated[str | None, "The digest of what a Lamport key signed."]
    verified_by: Annotated[str | None, "The id of the trusted key that verified it. An id gives no secret away."]


HMAC, LAMPORT = "hmac-sha256", "lamport-sha256/1"
_SHAPES = {
    HMAC: closed(key_id=NOT_BLANK, algorithm=ANY, value=HEX_256),
    LAMPORT: closed(
        key_id=NOT_BLANK,
        algorithm=ANY,
        fingerprint=DIGEST,
        public_key=Array(Array(HEX_256, 2, 2), 256, 256),
        value=Array(HEX_256, 256, 256),
    ),
}


class Signed(NamedTuple):
    """What a signature shows. The fingerprint and the digest are set only for a Lamport signature."""

    authenticity: Authenticity = Authenticity.FAILED
    signer: str | None = None
    fingerprint: str | None = None
    message_sha256: str | None = None
    verified_by: str | None = None


def check_signature(document: Json, dated_by: str, trust: Trust, rules: EngineRules, out: Findings) -> Signed:
    """Verify a document's signature against the trusted keys. `dated_by` is the member that holds its date."""
    out = out.within("signature")
    if "signature" not in document:
        out.add(rules.signature_missing, "there is no member 'signature'", ())
    elif is_well_formed(document["signature"], rules, out):
        return _verify(document, dated_by, trust, rules, out)
    return Signed()


def is_well_formed(signature: Any, rules: EngineRules, out: Findings) -> bool:
    """Report a signature that does not have the form of either algorithm, and return True if it has."""
    if type(signature) is not dict:
        out.add(rules.signature_shape, "expected an object", ())
        return False
    shape = _SHAPES.get(dig_text(signature, "algorithm") or "")
    if shape is None:
        found = named(signature.get("algorithm"))
        out.add(rules.algorithm, f"expected the algorithm {HMAC} or {LAMPORT}, found {found}", ())
        return False
    return out.add_faults(rules.signature_shape, shape.faults(signature))


def _verify(document: Json, dated_by: str, trust: Trust, rules: EngineRules, out: Findings) -> Signed:
    signature, message, before = document["signature"], rfc8785(without(document, "signature")), out.errors
    algorithm: Algorithm = "hmac" if signature["algorithm"] == HMAC else "lamport"
    keys, signed = trust.candidates(algorithm), Signed()
    if algorithm == "hmac":
        value = bytes.fromhex(signature["value"])
        key = next((key for key in keys if signatures.hmac_holds(key.material, message, value)), None)
        secrets = "the given secret" if len(keys) == 1 else f"any of the {count(len(keys), 'given secret')}"
        distrust = rules.signature, f"the HMAC does not match the content under {secrets}"
    else:
        fingerprint, holds = _check_lamport(signature, message, rules, out)
        signed = Signed(
            fingerprint=f"sha256:{fingerprint.hex()}", message_sha256=sha256_hex(message) if holds else None
        )
        key = next((key for key in keys if key.material == fingerprint), None)
        distrust = rules.untrusted_key, f"its key's fingerprint, sha256:{fingerprint.hex()[:16]}..., is not trusted"
    if algorithm == "hmac" and (gap := trust.gap_in_secrets(key)):
        out.add(rules.no_key, gap, (), advice="Restore that file, or take its entry out of the trust file.")
        key = None
    elif key is None and trust.has_key(algorithm):
        out.add(*distrust, ())
    elif key is None:
        what = "HMAC secret" if algorithm == "hmac" else "Lamport fingerprint"
        out.add(rules.no_key, f"no {what} was given, so nothing shows who made this {rules.noun}", ())
    if out.errors > before:
        return signed
    if key is None:
        return signed._replace(authenticity=Authenticity.NO_KEY)
    key.judge(document[dated_by] if STAMP.holds(document.get(dated_by)) else None, out)
    return signed._replace(authenticity=Authenticity.VERIFIED, signer=key.name, verified_by=key.id)


def _check_lamport(signature: Json, message: bytes, rules: EngineRules, out: Findings) -> tuple[bytes, bool]:
    """Take the steps that need no key. Return the fingerprint as computed, and whether that key signed the message."""
    public_key = [list(map(bytes.fromhex, pair)) for pair in signature["public_key"]]
    fingerprint = signatures.lamport_fingerprint(public_key)
    if signature["fingerprint"] != f"sha256:{fingerprint.hex()}":
        out.add(rules.fingerprint, "the fingerprint is not that of the public key beside it", ("fingerprint",))
    holds = signatures.lamport_holds(public_key, message, list(map(bytes.fromhex, signature["value"])))
    if not holds:
        out.add(rules.signature, "the Lamport signature does not match the content", ())
    return fingerprint, holds


def signature_facts(signature: Any, signed: Signed) -> EngineSignature | None:
    """Return the fact `signature`."""
    if type(signature) is not dict:
        return None
    return {
        "algorithm": dig_text(signature, "algorithm"),
        "key_id": dig_text(signature, "key_id"),
        "fingerprint": signed.fingerprint,
        "message_sha256": signed.message_sha256,
        "verified_by": signed.verified_by,
    }


def signing_of(facts: Mapping[str, object], dated_by: str, rules: EngineRules) -> Signing | None:
    """Say who signed a stored result."""
    if not facts:
        return None
    identities = {
        "--tenant": (rules.tenant, dig_text(facts, "tenant_id")),
        "--project": (rules.project, dig_text(facts, "project_id")),
    }
    dated = dig_text(facts, dated_by)
    if fingerprint := dig_text(facts, "signature", "fingerprint"):
        return Signing("lamport", fingerprint.removeprefix("sha256:"), dated, rules.untrusted_key, identities)
    return Signing("hmac", dig_text(facts, "signature", "verified_by"), dated, rules.signature, identities)


def voucher(signature: EngineSignature | None, result: Result) -> str:
    """Say for people who vouches for a document."""
    if signature is None or result.authenticity is Authenticity.FAILED:
        return "nobody: its signature cannot be relied on"
    by_secret = signature["algorithm"] == HMAC
    if result.authenticity is Authenticity.NO_KEY:
        return f"nobody yet: no {'HMAC secret' if by_secret else 'Lamport fingerprint'} was given"
    name = f" '{result.signer}'" if result.signer else ""
    if by_secret:
        return f"a holder of the HMAC secret{name}; whoever can verify can also sign"
    return f"the holder of the one-time Lamport key{name} {(signature['fingerprint'] or '')[:23]}..."
