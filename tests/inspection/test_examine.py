"""What stands between a kind's findings and the verdict: the demand for a signature, waivers, and failures."""

from datetime import date

import pytest

from auditctl.config.policy import Policy, Waiver
from auditctl.config.trust.keys import Trust
from auditctl.evidence.memory import from_bytes
from auditctl.inspection.examine import examine
from auditctl.kinds.base import Checker, Outcome
from auditctl.kinds.registry import KINDS, find_rule
from auditctl.model import rules
from auditctl.model.errors import Failure
from auditctl.model.findings import Enough
from auditctl.model.report import Authenticity
from tests.harness import TRUST, context


def examined(checker, name="a.json", kind="catalog", trust=None, **settings):
    return examine(from_bytes(name, b""), KINDS[kind], checker, context(trust or Trust(), **settings)).result


class Finds(Checker):
    """A check that reports some rules, and then returns or raises. It has no gate."""

    def __init__(self, *found, then=None, outcome=None):
        self.found, self.then, self.outcome = found, then, outcome or Outcome("a model")

    def check(self, source, context, out):
        for rule in self.found:
            out.add(rule, "")
        if self.then:
            raise self.then
        return self.outcome

    def facts(self, model, context):
        return {}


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
    assert examined(Finds(), **settings).verdict == verdict


def test_a_waiver_lifts_one_code_for_its_paths():
    check = Finds(find_rule("policy/age"), find_rule("policy/tool"))
    policy = Policy(waivers=(Waiver("policy/age", "a.*", "known", date(1970, 1, 1)),))
    for waived, settings in (
        ([False, True], {"allow": frozenset(["policy/tool"])}),
        ([True, False], {"policy": policy}),
        ([False, False], {"policy": policy, "name": "b.json"}),
    ):
        findings = sorted(examined(check, **settings).findings, key=lambda found: found.code)
        assert [found.waived for found in findings] == waived


@pytest.mark.parametrize(
    ("error", "code"), [(Enough(), "trust/revoked"), (MemoryError(), "input/limit"), (KeyError(), "input/internal")]
)
def test_a_check_that_ends_early_never_passes(error, code):
    result = examined(Finds(rules.REVOKED, then=error), kind="capsule")
    assert ([found.code for found in result.findings], result.authenticity) == ([code], "no-key")


def test_a_failure_of_the_run_is_no_finding():
    with pytest.raises(Failure):
        examined(Finds(then=Failure()))


def test_only_verified_evidence_has_a_signer():
    signers = [examined(Finds(outcome=Outcome("a model", state, "runtime"))).signer for state in Authenticity]
    assert signers == ["runtime", None, None, None, None]


def test_a_kind_that_forgets_its_gate_or_its_finding_cannot_pass():
    policy = Policy(sections={"catalog": {"user_only": ["*"]}})
    for result in (examined(Finds(), policy=policy), examined(Finds(outcome=Outcome(None)))):
        assert [found.code for found in result.findings] == ["input/internal"]
