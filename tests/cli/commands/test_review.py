"""`journal review` makes what the runtime signs, and the resolution then settles the run."""

import json
import shlex
from pathlib import Path

import pytest

from tests.harness import SIGNED, linux_only, save
from tests.producers import journal
from tests.producers.common import sha

SHOP = Path("shop")
FOUND = "--outcome", "no_effects", "--rationale", "The shop has no such refund.", "--effects-stopped"


@pytest.fixture
def run():
    run = journal.interrupted()
    run.write(SHOP)
    save(run.companion(SHOP, "jsonl"), run.claim())
    journal.completed().write(SHOP)
    return run


@pytest.fixture
def review(auditctl, run):
    evidence = "--evidence", save("shop.log", b"no refund"), save("ticket.txt", b"closed")
    return lambda *flags: auditctl("journal", "review", SHOP, "--run", run.run_id[:8], *evidence, *flags)


def test_the_review_becomes_a_resolution_that_settles_the_run(auditctl, run, review):
    before = sorted(SHOP.rglob("*"))
    ran = review(*FOUND, *SIGNED)
    assert (ran.code, sorted(SHOP.rglob("*")), "accept_reconciled" in ran.err) == (0, before, True)
    assert f"symbi invocation reconcile --scope cli:demo --id {run.invocation['id']} --review FILE" in ran.err
    assert ran.report["evidence"] == [
        {"reference": "shop.log", "sha256": sha(b"no refund")},
        {"reference": "ticket.txt", "sha256": sha(b"closed")},
    ]
    save(run.companion(SHOP, "resolved.json"), run.resolution(review=ran.report))
    policy = save("policy.toml", "version = 1\n[journal]\naccept_reconciled = true\n")
    status = auditctl("status", SHOP, *SIGNED, "--policy", policy, "--since", "2020-01-01")
    assert (status.code, "resolved it as no_effects: The shop has no such refund." in status.flat) == (0, True)
    assert "has a resolution already" in review(*FOUND, *SIGNED).err


def test_a_saved_review_is_named_in_the_command_and_replaces_no_file(review):
    ran = review(*FOUND, *SIGNED, "--output", "my review.json")
    assert json.loads(Path(shlex.split(ran.err.splitlines()[1])[-1]).read_text())["outcome"] == "no_effects"
    assert review(*FOUND, *SIGNED, "--output", "my review.json").code == 64


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        (FOUND, 3, "the verdict is unproven"),
        ((*FOUND, "--public-key", journal.OTHER_KEY), 1, "the verdict is invalid"),
        ((*FOUND[:-1], *SIGNED), 64, "give --effects-stopped"),
        (("--outcome", "fine", *FOUND[2:], *SIGNED), 64, "--outcome takes one of"),
        ((*FOUND[:3], " ", FOUND[4], *SIGNED), 64, "--rationale must say"),
        ((*FOUND, *SIGNED, "--evidence", "absent.log"), 64, "cannot read the evidence absent.log"),
        ((*FOUND, *SIGNED, *map(str, range(31))), 64, "at most 32"),
    ],
)
def test_a_refusal_prints_no_review(review, flags, code, said):
    ran = review(*flags)
    assert (ran.code, ran.out, said in ran.err) == (code, "", True)


def test_a_journal_without_its_claim_is_refused(run, review):
    run.companion(SHOP, "jsonl").unlink()
    ran = review(*FOUND, *SIGNED)
    assert (ran.code, "claim is not beside it" in ran.err) == (64, True)


@linux_only
def test_a_run_that_is_still_held_is_refused(run, review):
    import fcntl

    with run.companion(SHOP, "jsonl").open() as claim:
        fcntl.flock(claim, fcntl.LOCK_EX)
        assert "still holds this run" in review(*FOUND, *SIGNED).err
