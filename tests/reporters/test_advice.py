"""What people read leads with the one cause, and its advice fits what is known."""

from pathlib import Path

import pytest

from tests.harness import A_SECRET, FIXTURES, NOW, SIGNED, linux_only, save
from tests.producers import capsule, journal, package, projection
from tests.producers.common import edited

SHOP = Path("shop")


def test_one_crash_is_one_cause_that_names_its_file_and_json_keeps_every_finding(auditctl):
    files = FIXTURES / "interrupted.jsonl", FIXTURES / "run.jsonl"
    causes = auditctl("inspect", *files, *SIGNED, *NOW).out.partition("Verdict")[0]
    assert (causes.count("Next:"), "With it:" in causes, "interrupted.jsonl" in causes) == (1, True, True)
    assert len(auditctl.json("inspect", *files, *SIGNED, *NOW).result["findings"]) == 3
    assert auditctl("inspect", *files, *SIGNED, *NOW, "--format", "github").out.count("::error") == 1


def test_an_annotation_gives_the_long_path_once(auditctl):
    path = journal.interrupted().write(SHOP)
    assert auditctl("inspect", SHOP, *SIGNED, "--format", "github").out.count(path.name) == 1


def test_a_refused_credential_is_the_headline(auditctl):
    run = (
        journal.Journal().think(0, 0, "unknown").end({"Error": {"message": "The provider answered (401 Unauthorized)"}})
    )
    headline = auditctl("inspect", run.write(SHOP), *SIGNED).flat.partition("shop/")[0]
    assert ("the provider refused the credential (HTTP 401)" in headline, "token" in headline) == (True, False)


def test_advice_does_not_ask_for_a_setting_that_is_set(auditctl):
    run = journal.interrupted()
    path = run.write(SHOP)
    save(run.companion(SHOP, "jsonl"), run.claim())
    save(run.companion(SHOP, "resolved.json"), run.resolution())
    policy = save("policy.toml", "version = 1\n[journal]\naccept_reconciled = true\n")
    assert "accept_reconciled" in auditctl("inspect", path, *SIGNED).out
    assert "accept_reconciled" not in auditctl("inspect", path, *SIGNED, "--policy", policy).out


@linux_only
def test_advice_knows_whether_the_runtime_holds_the_run(auditctl):
    import fcntl

    run = journal.interrupted()
    path = run.write(SHOP)
    with save(run.companion(SHOP, "jsonl"), run.claim()).open() as claim:
        fcntl.flock(claim, fcntl.LOCK_EX)
        held = auditctl.json("inspect", path, *SIGNED).out
    free = auditctl.json("inspect", path, *SIGNED).out
    assert ("still working on this run" in held, "No process holds" in free) == (True, True)
    assert "See whether the run is still going" not in held + free


@pytest.mark.parametrize(("reason", "blames_policy"), [("terminal approval denied", False), ("no rule", True)])
def test_a_call_that_a_person_refused_is_not_blamed_on_the_policy(auditctl, reason, blames_policy):
    path = journal.Journal().think().deny("refund", reason).end().write(SHOP)
    (finding,) = auditctl.json("inspect", path, *SIGNED).result["findings"]
    assert ("policy" in finding["advice"]) == blames_policy


def test_advice_about_a_policy_names_the_key_and_the_command(auditctl):
    said = auditctl("inspect", FIXTURES / "run.jsonl", *SIGNED, "--policy", FIXTURES / "policy.toml").flat
    assert "`auditctl policy update` adds it to allow_tools" in said


def test_what_a_run_was_held_to_stands_at_the_top(auditctl):
    auditctl("inspect", FIXTURES / "fleet", *SIGNED, "--format", "json", "--output", "baseline.json")
    first, second = auditctl("inspect", FIXTURES / "fleet", *SIGNED, "--baseline", "baseline.json").out.split("\n")[:2]
    assert (first.startswith("PASS  0 new, 10 known"), second.startswith("Baseline")) == (True, True)


def test_a_reply_comes_before_the_hand_off_and_leads_with_a_credential(auditctl):
    members = package.session(None, ("submitted", package.TIMEOUT))
    path = save("ticket.zip", package.zipped(package.sealed({**members, "notes.txt": f"key {A_SECRET}".encode()})))
    reply, _, hand_off = auditctl("inspect", path, "--format", "markdown").out.partition("---")
    assert (reply.startswith("### First, replace a credential"), "auditctl" in reply) == (True, False)
    assert all(text in hand_off for text in ("SHA-256", "Failing turn"))


def test_a_capsule_shows_and_compares_what_it_hands_over(auditctl):
    key = "--hmac-key-file", FIXTURES / "capsule.key"
    plain, shown = (auditctl("inspect", FIXTURES / "capsule.json", *key, *flag).out for flag in ((), ["--show-text"]))
    assert ("Objective" in plain, "Objective" in shown) == (False, True)
    later = edited(capsule.content(), {"/resume_packet/mission/objective": "Close the books."})
    files = save("a.json", capsule.signed(capsule.content())), save("b.json", capsule.signed(later))
    differences = auditctl.json("diff", *files, *key, "--show-text").report["differences"]
    assert differences == [{"what": "objective", "a": "", "b": "Close the books."}]


def test_a_package_whose_turns_all_succeeded_is_not_counted_as_a_failure(auditctl):
    for name, history, ending in (("a", projection.stuck(), "submitted"), ("b", None, "max_turns")):
        save(f"tickets/{name}.zip", package.zipped(package.sealed(package.session(history, [ending]))))
    allowed = "--allow", "projection/run-open", "--allow", "projection/repair-unknown"
    headline = auditctl("inspect", "tickets", *allowed).flat
    assert "2 packages: 1 with an Auto Mode issue, 1 with a failure" in headline
