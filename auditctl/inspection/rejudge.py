"""Holds a stored result to the keys, identities, waivers and clock of a `merge`, as far as its facts allow."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from auditctl.config.age import AGE, gate_age
from auditctl.config.context import Context
from auditctl.config.globs import path_matches
from auditctl.config.policy import Waiver
from auditctl.config.trust.keys import Key, Trust, with_standing
from auditctl.config.trust.store import named_path
from auditctl.inspection.examine import check_downgrade
from auditctl.kinds.base import Aging, CrossChecked, Signed, Signing
from auditctl.kinds.registry import KINDS
from auditctl.model import rules, sealrules
from auditctl.model.findings import Findings
from auditctl.model.report import ASKED_FOR, UNSOUND, Authenticity, Finding, Result, Verdict
from auditctl.model.rules import is_waivable
from auditctl.model.seals import SealOutcome
from auditctl.text.masking import MASKED
from auditctl.text.quoting import quote


def rejudge(result: Result, context: Context) -> Result:
    """Return a stored result as this inspection's settings would have had it. Its verdict improves only by a waiver."""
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
    section = context.policy.sections.get(detector.section_name)
    if isinstance(kind, Aging) and section and result.facts and result.verdict not in UNSOUND:
        for time, demands, at, line in kind.datings(result, section):
            gate_age(time, demands, context.now_ms, out.within(line=line), at)
        is_still_old = any(finding.code == AGE.code for finding in out.listed)
        if not is_still_old or not any(finding.waived for finding in result.findings if finding.code == AGE.code):
            remade.add(AGE.code)
    findings = [finding for finding in result.findings if finding.code not in remade]
    kept = {finding.code for finding in findings}
    findings += [finding for finding in out.listed if finding.code not in kept]
    omitted = {code: number for code, number in result.omitted.items() if code not in remade}
    return _with_findings(replace(result, omitted=omitted), findings, context)


def _with_findings(result: Result, findings: Sequence[Finding], context: Context) -> Result:
    """Let no expired waiver waive, and apply whatever excuses this inspection has."""
    find_exemption = context.exemptions(result.path, result.sha256 if result.kind else None)
    expired = [waiver for waiver in context.policy.waivers if waiver.expired(context.now_ms)]

    def judged(finding: Finding) -> Finding:
        subject = finding.subject
        if finding.waived and not finding.baselined and any(_rests_on(finding, one, result) for one in expired):
            finding = replace(finding, waived=False, waiver=None)
            # It stands for the omitted findings too, whose subjects are not known.
            subject = None if finding.code in result.omitted else subject
        if find_exemption is None or finding.waived or not is_waivable(finding.code, finding.level):
            return finding
        exemption = find_exemption(finding.code, subject, lambda: finding.location)
        if exemption is None:
            return finding
        return replace(finding, waived=True, baselined=exemption.by_baseline, waiver=exemption.by_waiver)

    return replace(result, findings=tuple(map(judged, findings)))


def _rests_on(finding: Finding, waiver: Waiver, result: Result) -> bool:
    """Whether it may be this waiver that lifted a finding, or one of the same code that the result omits."""
    if finding.code != waiver.code:
        return False
    is_in_scope = path_matches(result.path, waiver.path) and waiver.sha256 in (None, result.sha256)
    if is_in_scope and finding.code in result.omitted:
        return True
    if finding.waiver is not None:
        return finding.waiver.expires == waiver.excuse.expires
    # A report of 0.2.0 does not say what waived a finding, and a masked path or subject could be any.
    is_masked = MASKED in result.path or MASKED in (finding.subject or "")
    return is_masked or (is_in_scope and waiver.fits(finding.code, finding.subject, result.sha256))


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


def check_seal_key(seal: SealOutcome, context: Context, out: Findings) -> bool:
    """Report if the key of a stored seal does not count under this inspection's keys, and return True if it does."""
    options, trust = context.options, context.trust
    with suppress(ValueError, OverflowError):
        with_standing(Key("seal", b""), seal.key_id or "", trust.stored).judge(seal.sealed_at, out)
    are_named = options.seal_keys or options.signers or named_path(options.trust)
    if are_named and all(key.id != seal.key_id for key in trust.candidates("seal")):
        rule = sealrules.SIGNATURE if trust.has_key("seal") else sealrules.NO_KEY
        message = f"the seal was verified under the key {(seal.key_id or '')[:16]}..., which is not one of those given"
        out.add(rule, message, advice="If you trust that key, give it with --seal-key or in the trust file.")
        return False
    return not out.errors
