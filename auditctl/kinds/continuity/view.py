"""Describes a continuity receipt for people: whether the project was fit to go on, and what would make it so."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditctl.kinds.continuity import rules
from auditctl.kinds.shared.engine.form import shown_stamp
from auditctl.kinds.shared.engine.signature import voucher
from auditctl.model.report import Authenticity, Result, Verdict
from auditctl.model.views import Fields, Table, View, faults
from auditctl.text.wording import listing, shorten

if TYPE_CHECKING:
    from auditctl.kinds.continuity.schema import ContinuityFacts


_CONDITIONS = 8
_REMEDIES = {
    rules.LOG_BROKEN.code: "restore the store",
    rules.REVISION_UNKNOWN.code: "ingest a push",
    rules.CRITICAL_INVALIDATION.code: "resolve it",
    rules.APPROVAL_PENDING.code: "confirm or reject it",
    rules.AUTHORITY_CONFLICT.code: "decide between them",
    rules.PROOF_FAILED.code: "mend it, and verify again",
    rules.VERIFIER_GAP.code: "run cce-engine verify",
    rules.PACKET_STALE.code: "run cce-engine resume",
}


def view_receipt(facts: ContinuityFacts, result: Result) -> View:
    """Return the view of one receipt."""
    fields = Fields(
        [
            ("Project", facts["project_id"] and shorten(f"{facts['project_id']} (tenant {facts['tenant_id']})", 300)),
            ("Revision", shorten(" ".join(filter(None, (facts["tracked_ref"], facts["commit"]))), 300)),
            ("Passed", listing(dict.fromkeys(facts["passed"] or ()))),
            ("Created", shown_stamp(facts["generated_at"])),
            ("Vouched by", voucher(facts["signature"], result)),
        ]
    )
    unmet = facts["unmet"]
    if result.verdict is Verdict.INVALID or unmet is None:
        return View(f"not to be relied on; {faults(result)}", [fields])
    standing = "authentic; " if result.authenticity is Authenticity.VERIFIED else "no key; claims "
    place = f"{(facts['tracked_ref'] or '').removeprefix('refs/heads/')[:60]} {(facts['commit'] or '')[:7]}".strip()
    tally = f"{len(unmet)} of {_CONDITIONS} conditions unmet" if unmet else f"all {_CONDITIONS} conditions met"
    rows = [(one["predicate"].replace("_", " "), listing(one["behind"], 4), _REMEDIES[one["code"]]) for one in unmet]
    blocks = fields, Table("", ("Unmet condition", "Because of", "To pass"), rows)
    return View(
        f"{standing}{facts['decision']}{f' at {place}' if place else ''}: {tally}", blocks, troubled=bool(unmet)
    )
