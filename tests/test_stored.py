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


@pytest.fixture
def agents():
    shutil.copytree(STORED / "0.3.0/agents", ".", dirs_exist_ok=True)


def stored_report(name):
    return json.loads(Path(name).read_bytes())


def test_a_policy_for_transcripts_and_its_waivers_give_the_same_findings(auditctl, agents):
    def findings(report):
        return {
            (result["path"], result["verdict"], found["code"], found["subject"], found["waived"])
            for result in report["results"]
            for found in result["findings"]
        }

    stored = findings(stored_report("inspect.json"))
    assert sum(waived for *_, waived in stored) == 2
    assert findings(auditctl.json("inspect", "evidence", "--policy", "policy.toml", *THEN).report) == stored
    assert findings(auditctl.json("merge", "inspect.json", "--policy", "policy.toml", *THEN).report) == stored


def test_a_report_on_transcripts_still_serves_as_a_baseline(auditctl, agents):
    assert auditctl("inspect", "evidence", "--policy", "policy.toml", *THEN).code == 2
    assert auditctl("inspect", "evidence", "--policy", "policy.toml", "--baseline", "inspect.json", *THEN).code == 0


def test_a_seal_over_transcripts_still_verifies_and_still_notices_a_change(auditctl, agents):
    command = "inspect", "evidence", "--seal", "ci.seal", "--seal-key", "ci.pub", "--strict"
    ran = auditctl.json(*command)
    assert (ran.code, ran.report["seal"]["unchanged"]) == (0, 5)
    path = Path("evidence/agent-run.jsonl")
    path.write_bytes(path.read_bytes().replace(b"--force", b"--quiet"))
    assert "seal/changed" in auditctl.json(*command).codes


@pytest.mark.parametrize("command", ["runs", "calls"])
def test_a_report_of_runs_or_calls_merges_with_every_fact(auditctl, agents, command):
    merged = auditctl.json("merge", f"{command}.json", *THEN).report["results"]
    stored = stored_report(f"{command}.json")["results"]
    assert {one["path"]: one["facts"] for one in merged} == {one["path"]: one["facts"] for one in stored}


@pytest.mark.parametrize("report", ["inspect.json", "runs.json", "calls.json"])
@pytest.mark.parametrize("form", ["table", "html", "markdown", "sarif", "junit", "github", "jsonl"])
def test_a_report_on_transcripts_can_be_shown_in_every_format(auditctl, agents, report, form):
    policy = ["--policy", "policy.toml"] * (report == "inspect.json")
    ran = auditctl("merge", report, *policy, *THEN, "--format", form)
    assert (ran.code, "Traceback" in ran.err) == (2 if policy else 0, False)


@pytest.mark.parametrize("command", ["runs", "calls"])
def test_a_list_still_has_every_row_and_member_and_each_column_in_its_place(auditctl, agents, command):
    rows, stored = auditctl.json(command, "evidence", *THEN).report[command], stored_report(f"{command}.json")[command]
    assert [(row["path"], row["run_id"], row.get("line")) for row in rows] == [
        (row["path"], row["run_id"], row.get("line")) for row in stored
    ]
    assert stored[0].keys() <= rows[0].keys()
    columns = Path(f"{command}.csv").read_text("utf-8").splitlines()[0].split(",")
    header = auditctl(command, "evidence", *THEN, "--format", "csv").out.splitlines()[0]
    assert header.split(",")[: len(columns)] == columns
