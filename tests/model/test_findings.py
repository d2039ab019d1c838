import pytest

from auditctl.model import findings, rules
from auditctl.model.findings import Enough, Findings
from auditctl.model.report import Excuse, Location, Result
from auditctl.publish import publish_result
from auditctl.validators.shapes import NULL
from tests.harness import A_SECRET

ERROR, WARNING = rules.REVOKED, rules.PRIVATE_KEY


def test_a_part_locates_what_is_added_to_it():
    out = Findings()
    part = out.within("a", member="file", line=3).within(0)
    part.add(ERROR, "", ("b",))
    part.add(ERROR, "", line=4, member="leases/a")
    part.add_fault(ERROR, next(NULL.faults(1, ("c",))))
    part.add_fault(ERROR, next(NULL.faults(1, ("c",))), ())
    places = (3, "/a/0/b", "file"), (4, None, "leases/a"), (3, "/a/0/c", "file"), (3, "/a/0", "file")
    assert [finding.location for finding in out.listed] == [Location(*place) for place in places]
    assert out.errors == 4


def test_faults_are_never_taken_for_soundness():
    out = Findings()
    assert (out.add_faults(ERROR, NULL.faults(None)), out.add_faults(ERROR, NULL.faults(1))) == (True, False)
    assert [finding.message for finding in out.listed] == ["the value: expected null, found 1"]


def test_findings_keep_their_true_text_until_they_are_published():
    out = Findings()
    out.add(ERROR, A_SECRET, ("a", A_SECRET), advice=A_SECRET, subject=A_SECRET, member=A_SECRET)
    out.add(WARNING, "x" * 9980 + " " + A_SECRET)
    assert out.listed[0].subject == A_SECRET
    first, second = publish_result(Result("path", findings=tuple(out.listed))).findings
    assert (first.message, first.advice, first.subject) == ("[masked]",) * 3
    assert first.location == Location(None, "/a", "[masked]")
    assert (len(second.message), A_SECRET[:8] in out.listed[1].message) == (2000, False)


def test_a_waiver_lifts_its_own_code_alone():
    out = Findings()
    out.add(ERROR, "")
    out.add(WARNING, "")
    out.waive([WARNING.code], Excuse("known"))
    assert [finding.waived for finding in out.listed] == [False, True]


def test_only_errors_can_end_a_check_early(monkeypatch):
    """Any other finding might be followed by an error, which must still be found."""
    monkeypatch.setattr(findings, "MOST_FAULTS", 150)
    out = Findings()
    for number in range(249):
        out.add(WARNING if number < 100 else ERROR, "")
    assert out.omitted == {ERROR.code: 49}
    for _ in range(100):
        out.add(WARNING, "")
    with pytest.raises(Enough):
        out.add(ERROR, "")
    assert (out.errors, len(out.listed)) == (150, 200)
