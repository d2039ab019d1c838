"""What stands between a kind's findings and the verdict: the demand for a signature, waivers, and failures."""

from datetime import date

import pytest

from auditctl.config.context import Context, Outcome
from auditctl.config.policy import Policy, Waiver
from auditctl.config.trust.keys import Trust
from auditctl.evidence.memory import from_bytes
from auditctl.inspection.examine import examine
from auditctl.kinds.registry import KINDS
from auditctl.model import rules
from auditctl.model.errors import Failure
from auditctl.model.findings import Enough
from auditctl.model.report import Authenticity
from tests.harness import TRUST


def examined(check, name="a.json", kind="catalog", **settings):
    return examine(from_bytes(name, b""), KINDS[kind], Context(**settings), check)


def finding(*found, then=None):
    def check(source, context, out):
        for rule in found:
            out.add(rule, "")
        if then:
            raise then
        return Outcome()

    return check


@pytest.mark.parametrize(
    ("verdict", "settings"),
    [
        ("pass", {"name": "a.jsonl"}),
        ("pass", {"trust": TRUST}),
        ("unproven", {"trust": TRUST, "name": "a.JSONL.gz"}),
        ("unproven", {"trust": Trust(explicit=True)}),
        ("pass", {"trust": Trust(explicit=True), "kind": "capsule"}),
        ("pass", {"trust": Trust(explicit=True), "unsigned_is_fine": True}),
        ("unproven", {"policy": Policy(require_signed=True), "unsigned_is_fine": True}),
    ],
)
def test_when_a_signature_is_demanded(verdict, settings):
    assert examined(finding(), **settings).verdict == verdict


def test_a_waiver_lifts_one_code_for_its_paths():
    check = finding(rules.POLICY_AGE, rules.POLICY_TOOL)
    policy = Policy(waivers=(Waiver("policy/age", "a.*", "known", date(1970, 1, 1)),))
    for waived, settings in (
        ([False, True], {"allow": frozenset(["policy/tool"])}),
        ([True, False], {"policy": policy}),
        ([False, False], {"policy": policy, "name": "b.json"}),
    ):
        assert [found.waived for found in examined(check, **settings).findings] == waived


@pytest.mark.parametrize(
    ("error", "code"), [(Enough(), "trust/revoked"), (MemoryError(), "input/limit"), (KeyError(), "input/internal")]
)
def test_a_check_that_ends_early_never_passes(error, code):
    result = examined(finding(rules.REVOKED, then=error), kind="capsule")
    assert ([found.code for found in result.findings], result.authenticity) == ([code], "no-key")


def test_a_failure_of_the_run_is_no_finding():
    with pytest.raises(Failure):
        examined(finding(then=Failure()))


def test_only_verified_evidence_has_a_signer():
    signers = [examined(lambda *_, state=state: Outcome({}, state, "runtime")).signer for state in Authenticity]
    assert signers == ["runtime", None, None, None]
