"""What a parent and its child must agree on."""

import pytest

from tests.harness import SIGNED
from tests.producers import journal
from tests.producers.common import DROP, edited, uid

DELEGATION = "/0/event/Started/execution_context/delegation"


def tree(auditctl, tmp_path, parent, child, *flags):
    for member in (parent, child):
        path = tmp_path / ".symbiont/governed" / member.file_name
        if not path.exists():
            member.write(tmp_path)
    return auditctl.json("journal", "tree", parent.write(tmp_path), *SIGNED, *flags)


def pair():
    parent = journal.Journal("planner")
    child = parent.delegate("writer").end()
    return parent.end(), child


@pytest.mark.parametrize(
    "edits",
    [
        {DELEGATION: DROP},
        {f"{DELEGATION}/parent_agent_id": uid("other")},
        {f"{DELEGATION}/parent_audit/run_id": uid("other")},
        {f"{DELEGATION}/call_id": "another call"},
        {"/2/event/Terminated/reason": "Timeout"},
        {"/2": DROP},
    ],
    ids=str,
)
def test_a_child_that_contradicts_its_parent(auditctl, tmp_path, edits):
    parent, child = pair()
    child.entries = edited(child.entries, edits)
    ran = tree(auditctl, tmp_path, parent, child)
    assert [(found["code"], found["location"]["line"]) for found in ran.result["findings"]] == [("journal/family", 3)]


def test_a_child_that_another_trusted_key_signed(auditctl, tmp_path):
    parent, child = pair()
    child.write(tmp_path).write_bytes(child.data(journal.OTHER_SECRET))
    assert "journal/family" in tree(auditctl, tmp_path, parent, child, "--public-key", journal.OTHER_KEY).codes


def test_an_emptied_child_was_not_completed(auditctl, tmp_path):
    parent, child = pair()
    child.write(tmp_path).write_bytes(b"")
    assert tree(auditctl, tmp_path, parent, child).codes == ["journal/family", "journal/empty"]


def test_a_child_may_fail_if_its_parent_says_so_and_may_omit_the_link(auditctl, tmp_path):
    parent, child = pair()
    parent.entries = edited(parent.entries, {"/3/event/DelegationFinished/reason": "Timeout"})
    child.entries = edited(child.entries, {"/2/event/Terminated/reason": "Timeout", f"{DELEGATION}/parent_audit": None})
    assert tree(auditctl, tmp_path, parent, child).codes == ["journal/unknown-effect", "journal/stopped"]


def test_a_tampered_grandchild_is_reached_and_blamed_alone(auditctl, tmp_path):
    parent = journal.Journal("planner")
    child = parent.delegate("writer")
    grandchild = child.delegate("checker").end()
    grandchild.write(tmp_path).write_bytes(grandchild.data().replace(b"Completed", b"Timeout"))
    ran = tree(auditctl, tmp_path, parent.end(), child.end(), "--run-id", parent.run_id)
    assert (ran.code, ran.codes, len(ran.report["results"])) == (1, ["journal/signature"], 3)
