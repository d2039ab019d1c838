"""Keeps the bytes that were appended to a sealed file from lifting a breach that the sealed bytes show."""

from auditctl.config.context import Context
from auditctl.evidence.memory import from_bytes
from auditctl.evidence.source import take
from auditctl.inspection.search import Target
from auditctl.inspection.single import examine_as
from auditctl.kinds.registry import KINDS, require_rule
from auditctl.model import sealrules
from auditctl.model.amendments import Amendments
from auditctl.model.errors import Unreadable
from auditctl.model.report import Finding
from auditctl.seals.inventory import Basis
from auditctl.seals.statement import Subject
from auditctl.validators.digests import sha256_hex

# A run that was sealed while it went on had these only because its end was still to come.
_OF_AN_UNFINISHED_RUN = {("policy/status", "incomplete"), ("policy/status", "unknown_effects")}


def keep_sealed_breaches(basis: Basis, subject: Subject, context: Context, out: Amendments) -> None:
    """Judge the sealed start of an unsigned file by itself, and report each breach that the whole file lacks."""
    result = basis.results[0]
    detector = KINDS[result.kind or ""]
    has_demands = context.policy.sections or context.options.max_risk or context.needs.flags_high_risks
    if detector.signed or not has_demands:
        return
    try:
        with basis.target.source.unwitnessed().stream(inflate=False) as stream:
            data = take(stream, subject.size)
    except Unreadable:
        data = b""
    if sha256_hex(data) != subject.sha256:
        out.on(result).add(sealrules.CHANGED, "its sealed bytes changed while it was being inspected")
        return
    sealed = examine_as(Target(from_bytes(result.path, data)), detector, detector.kind, context).result
    known = {(finding.code, finding.subject, finding.run_id) for finding in result.findings}
    lifted = [
        one for one in sealed.findings if _is_lasting_breach(one) and (one.code, one.subject, one.run_id) not in known
    ]
    # What is added replaces the findings of the same code, so those are added again.
    kept = [one for one in result.findings if one.code in {finding.code for finding in lifted}]
    for finding in (*kept, *lifted):
        message = finding.message if finding in kept else f"in the bytes that were sealed, {finding.message}"
        about = out.on(result).about_run(finding.run_id)
        about.add(require_rule(finding.code), message, line=finding.location.line, subject=finding.subject)


def _is_lasting_breach(finding: Finding) -> bool:
    is_breach = finding.code.startswith("policy/") and finding.code != "policy/age" and not finding.waived
    return is_breach and (finding.code, finding.subject) not in _OF_AN_UNFINISHED_RUN
