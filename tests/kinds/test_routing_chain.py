"""Each rule of a chain of routing receipts, on a chain that was linked again after the edit."""

import pytest

from tests.harness import check, codes
from tests.producers.common import DROP, edited
from tests.producers.routing import chain, linked

RECEIPTS = chain("shadow", "start", "observation", "window-complete", "activate", "rollback")["receipts"]


@pytest.mark.parametrize(
    ("code", "edits"),
    [
        ("shadow", {"/0/body/paidCalls": -1}),
        ("shadow", {"/0/body/proposed/status": "other"}),
        ("shadow", {"/0/body/proposed": {"status": "blocked", "model": "small", "via": None}}),
        ("canary", {"/1/body/policyCandidate": DROP}),
        ("canary", {"/2/body/event": "skip"}),
        ("canary", {"/2/body/state": "active"}),
        ("canary", {"/2/body/policyKnownGood": "another"}),
        ("canary", {"/5/body/code": "whim"}),
        ("canary", {"/5/body/state": "active"}),
    ],
    ids=str,
)
def test_a_receipt_that_breaks_a_rule(code, edits):
    assert codes(check(linked(edited(RECEIPTS, edits))), "error") == {code}


@pytest.mark.parametrize("edits", [{"/count": 5}, {"/byKind/canary": 0}, {"/headHash": "sha256:genesis"}], ids=str)
def test_each_part_of_the_summary_is_checked(edits):
    assert codes(check(edited(linked(RECEIPTS), edits)), "error") == {"summary"}


def test_a_receipt_that_is_no_object_is_one_fault():
    result = check(edited(chain("shadow"), {"/receipts/0": 7}))
    assert [found.code for found in result.findings].count("routing/chain") == 1


def test_blocked_proposals_are_counted():
    blocked = edited(RECEIPTS[0], {"/body/proposed": {"status": "blocked", "model": None, "via": None}})
    result = check(linked([RECEIPTS[0], RECEIPTS[0], blocked]))
    assert (result.verdict, result.facts["blocked_proposals"]) == ("pass", 1)
