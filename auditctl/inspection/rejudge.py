"""Holds a stored result to the keys, identities and waivers of a `merge`, as far as its facts allow."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from auditctl.config.context import Context
from auditctl.config.trust.keys import Key, Trust, with_standing
from auditctl.inspection.examine import check_downgrade
from auditctl.kinds.base import CrossChecked, Signed, Signing
from auditctl.kinds.registry import KINDS
from auditctl.model import rules
from auditctl.model.findings import Findings
from auditctl.model.report import ASKED_FOR, Authenticity, Finding, Location, Result, Verdict
from auditctl.model.rules import is_waivable
from auditctl.model.seals import SealOutcome
from auditctl.text.quoting import quote


def rejudge(result: Result, context: Context) -> Result:
    """Return a stored result as this run's settings would have had it. Its verdict improves only by a waiver."""
    detector = KINDS.get(result.kind or "")
    result = replace(result, strict=result.strict or context.options.strict)
    if detector is None:
        return _with_findings(result, result.findings, context)
    out = Findings()
    is_vouched_for = detector.signed or result.authenticity is Authenticity.SEALED
    if not is_vouched_for and result.verdict is not Verdict.UNREADABLE:
        check_downgrade(result.path.rpartition("/")[2], result.facts.get(ASKED_FOR) is True, context, out)
    kind = detector.kind
    if isinstance(kind, Signed) and (signing := kind.signing(result.facts)):
        _check_identities(signing, context.trust, out)
        if result.authenticity is Authenticity.VERIFIED and not _check_key(signing, result.signer, context, out):
            result = replace(result, authenticity=Authenticity.FAILED, signer=None)
    remade = {rule.code for rule in kind.whole_set_rules} if isinstance(kind, CrossChecked) else set()
    findings = [finding for finding in result.findings if finding.code not in remade]
    findings += [finding for finding in out.listed if not result.has(finding.code)]
    omitted = {code: number for code, number in result.omitted.items() if code not in remade}
    return _with_findings(replace(result, omitted=omitted), findings, context)


def _with_findings(result: Result, findings: Sequence[Finding], context: Context) -> Result:
    sieve = context.sieve(result.path)

    def sieved(finding: Finding) -> Finding:
        if sieve and is_waivable(finding.code, finding.level) and sieve(finding.code, finding.subject, Location):
            return replace(finding, waived=True)
        return finding

    return replace(result, findings=tuple(map(sieved, findings)))


def _check_identities(signing: Signing, trust: Trust, out: Findings) -> None:
    for flag, wanted in trust.identities.items():
        if flag in signing.identities:
            rule, found = signing.identities[flag]
            if found != wanted:
                out.add(rule, f"{flag} asks for {quote(wanted)}, and the stored report has {quote(found)}")


def _check_key(signing: Signing, signer: str | None, context: Context, out: Findings) -> bool:
    """Report a signer that is revoked, retired or not among the caller's keys. Return False for the last of these."""
    key_id, trust = signing.key_id, context.trust
    if key_id is None:  # 0.1.0 recorded only the name of a secret
        named = (key for key in trust.stored if key.name == signer and key.algorithm == signing.algorithm)
        key_id = next((key.id or next(iter(key.earlier_ids), None) for key in named), None)
    if key_id is None:
        if trust.keys_named:
            message = "the stored report does not say which key verified this, so it cannot be held to the given ones"
            out.add(rules.UNANSWERED, message, advice="Inspect the evidence again with this release.")
        return True
    standing = with_standing(Key(signing.algorithm, b""), key_id, trust.stored)
    with suppress(ValueError, OverflowError):  # a date that cannot be parsed is reported by the kind itself
        standing.judge(signing.dated, out)
    if signing.undated:
        standing.judge_undated(signing.undated, context.now_ms, out)
    if not trust.keys_named or standing.revoked or any(key.id == key_id for key in trust.candidates(signing.algorithm)):
        return True
    out.add(signing.untrusted, f"it was verified under the key {key_id[:16]}..., which is not one of those given here")
    return False


def check_seal_key(seal: SealOutcome, trust: Trust, out: Findings) -> bool:
    """Report if the trust file revokes or has retired the key of a stored seal, and return True if it does neither."""
    with suppress(ValueError, OverflowError):
        with_standing(Key("seal", b""), seal.key_id or "", trust.stored).judge(seal.sealed_at, out)
    return not out.errors
