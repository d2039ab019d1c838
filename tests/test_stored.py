"""Files that earlier releases wrote still open whole. Each folder under stored/ was written by that release."""

import json
import shutil
from pathlib import Path

import pytest

from tests.harness import ROOT, SIGNED

STORED = ROOT / "tests/stored"
HELD = "--trust", "trust.toml", "--policy", "policy.toml", "--checkpoint", "checkpoint.json"
THEN = "--now", "2027-01-16T00:00:00Z"
SHARES = "share-1.json", "share-2.json"


@pytest.fixture
def first_release():
    shutil.copytree(STORED / "0.1.0", ".", dirs_exist_ok=True)


def verdicts(results):
    return {result["path"]: (result["verdict"], result["signer"]) for result in results}


def stored_results():
    """Without the notes of what each share has left to `merge`."""
    results = [result for name in SHARES for result in json.loads(Path(name).read_bytes())["results"]]
    return [result for result in results if result["kind"]]


def test_a_trust_file_keeps_its_keys_and_their_standing(auditctl, first_release):
    before = Path("trust.toml").read_bytes()
    keys = auditctl.json("trust", "list", "--trust", "trust.toml").report["keys"]
    assert [(key["name"], key["algorithm"], key["revoked"], bool(key["not_after"])) for key in keys] == [
        ("runtime", "ed25519", False, True),
        ("engine", "hmac", False, False),
        ("stolen", "ed25519", True, False),
    ]
    assert auditctl("trust", "add", "once", "--fingerprint", "sha256:" + "a" * 64, "--trust", "trust.toml").code == 0
    assert Path("trust.toml").read_bytes().startswith(before)


def test_the_same_settings_give_the_same_verdicts(auditctl, first_release):
    ran = auditctl.json("inspect", "evidence", *HELD, *THEN)
    assert verdicts(ran.report["results"]) == verdicts(stored_results())
    assert "policy/tool" in ran.codes


def test_a_checkpoint_still_misses_each_journal(auditctl, first_release):
    for path in Path("evidence").glob("*.jsonl"):
        path.unlink()
    assert auditctl.json("inspect", "evidence", *HELD, *THEN).codes.count("journal/missing") == 4


def test_two_shares_merge_with_every_fact_and_finding(auditctl, first_release):
    merged = {result["path"]: result for result in auditctl.json("merge", *SHARES, *HELD).report["results"]}
    assert verdicts(merged.values()) == verdicts(stored_results())
    for old in stored_results():
        new = merged[old["path"]]
        assert new["facts"] == old["facts"]
        assert [{name: found[name] for name in old["findings"][0]} for found in new["findings"]] == old["findings"]


@pytest.mark.parametrize("form", ["table", "html", "markdown", "sarif", "junit", "github", "jsonl"])
def test_two_shares_can_be_shown_in_every_format(auditctl, first_release, form):
    ran = auditctl("merge", *SHARES, *HELD, "--format", form)
    assert (ran.code, "journal/no-end" in ran.out) == (2, True)


@pytest.mark.parametrize("key", ["ed25519", "p256"])
def test_a_seal_still_verifies_and_still_notices_a_change(auditctl, key):
    shutil.copytree(STORED / "0.2.0", ".", dirs_exist_ok=True)
    command = "inspect", "evidence", *SIGNED, "--seal", f"{key}.seal", "--seal-key", f"{key}.pub", "--strict"
    ran = auditctl.json(*command)
    assert (ran.code, ran.report["seal"]["unchanged"]) == (0, 2)
    with open("evidence/routing.json", "ab") as file:
        file.write(b" ")
    assert "seal/changed" in auditctl.json(*command).codes


def test_a_policy_with_a_waiver_and_a_report_with_a_transcript_keep_their_meaning(auditctl):
    shutil.copytree(STORED / "0.3.0", ".", dirs_exist_ok=True)
    flags = *SIGNED, "--policy", "policy.toml", "--now", "2027-01-16T00:00:00Z"

    def standing(report):
        def reasons(result):
            return [one["waiver"] and (one["waiver"]["reason"], one["waiver"]["expires"]) for one in result["findings"]]

        return [(one["kind"], one["verdict"], reasons(one)) for one in report["results"]]

    stored = standing(json.loads(Path("report.json").read_bytes()))
    assert [(kind, verdict) for kind, verdict, _ in stored] == [("transcript", "unproven"), ("journal", "pass")]
    assert standing(auditctl.json("inspect", "evidence", *flags).report) == stored
    assert standing(auditctl.json("merge", "report.json", *flags).report) == stored
