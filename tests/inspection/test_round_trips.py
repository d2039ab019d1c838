"""What auditctl writes is met by the evidence that it was made from, at any size and under any name."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness import NOW, SIGNED, posix_only, save
from tests.producers import claude_code, journal, seal

ODD = ["plain", "re\u0301sume\u0301", "r\xe9sum\xe9 2", "a b\\c", "new\nline", "-dash", "*[x]?", "日本語", "a,b", "'\""]
KEYS = "--signing-key", "desk.key", "--output"


def with_tools(names, seed=0, agent="a"):
    run = journal.Journal(agent, seed)
    for name in names:
        run.call(name)
    return run.end().data()


@posix_only
@settings(max_examples=20)
@given(st.lists(st.sampled_from(ODD), min_size=1, max_size=3, unique=True), st.sampled_from([0, 1, 105]))
def test_evidence_meets_its_own_baseline_policy_checkpoint_and_seal(auditctl, names, size):
    shutil.rmtree("in", ignore_errors=True)
    shutil.rmtree("made", ignore_errors=True)
    os.mkdir("made")
    for seed, name in enumerate(names):
        tools = [f"{name}{number}" for number in range(0 if seed else size)]
        save(f"in/{name}/{name}.jsonl", with_tools(tools, seed, name))
        save(f"in/{name}/agent.jsonl", claude_code.Session(seed).call("Write", {"file_path": name}).data())
    save("desk.key", seal.private(seal.P256))
    common = "in", *SIGNED, "--allow", "trust/unsigned", "--strict"
    strict = "--policy", save("strict.toml", "version = 1\n[journal]\nallow_tools = []\n")
    auditctl.json("inspect", *common, *strict, "--output", "made/baseline")
    auditctl("policy", "init", *common, "--transcripts", "--output", "made/policy")
    auditctl("journal", "checkpoint", *common, "--output", "made/checkpoint")
    auditctl("seal", *common, "--transcripts", *KEYS, "made/seal")
    for demand in (
        (*strict, "--baseline", "made/baseline"),
        ("--policy", "made/policy"),
        ("--checkpoint", "made/checkpoint"),
        ("--seal", "made/seal", "--seal-key", save("desk.pub", seal.public(seal.P256))),
    ):
        ran = auditctl("inspect", *common, *demand)
        assert ran.code == 0, ran.out + ran.err


def test_a_baseline_covers_no_more_findings_than_it_counted(auditctl):
    path = save("run.jsonl", with_tools(f"tool{number}" for number in range(120)))
    lenient = save("lenient.toml", 'version = 1\n[journal]\nallow_tools = ["tool11?"]\n')
    auditctl.json("inspect", path, *SIGNED, "--policy", lenient, "--output", "baseline")
    strict = save("strict.toml", "version = 1\n[journal]\nallow_tools = []\n")
    codes = [
        auditctl("inspect", path, *SIGNED, "--policy", one, "--baseline", "baseline").code for one in (lenient, strict)
    ]
    assert codes == [0, 2]


@pytest.mark.parametrize("name", ["january.seal", "january", "january.sigstore.json"])
def test_an_earlier_seal_in_the_folder_is_no_gap(auditctl, name):
    save("in/run.jsonl", journal.completed().data())
    save("desk.key", seal.private(seal.P256))
    for made in (f"in/{name}", "in/february"):
        assert auditctl("seal", "in", *SIGNED, "--strict", *KEYS, made).code == 0
    check = "inspect", "in", *SIGNED, "--seal", "in/february", "--seal-key", save("pub", seal.public(seal.P256))
    assert "seal/uncovered" not in auditctl.json(*check).codes
    save("in/notes.seal", {"not": "a seal"})
    assert "seal/uncovered" in auditctl.json(*check).codes


def test_a_seal_records_each_excuse(auditctl):
    save("in/crashed.jsonl", journal.interrupted().data())
    save("in/done.jsonl", journal.completed().data())
    auditctl.json("inspect", "in", *SIGNED, "--output", "baseline")
    auditctl("seal", "in", *SIGNED, "--baseline", "baseline", "--statement", "--output", "statement")
    statement = json.loads(Path("statement").read_text())
    crashed, done = (subject["annotations"] for subject in statement["subject"])
    assert (crashed["verdict"], crashed["waived"]) == ("pass", ["journal/no-end", "journal/unknown-effect"])
    assert ("waived" in done, len(statement["predicate"]["baseline_sha256"])) == (False, 64)


@pytest.mark.parametrize(("modified", "code"), [(1_780_000_000, 0), (1_800_010_000, 2)])
@pytest.mark.parametrize("command", ["runs", "calls", "journal list"])
def test_an_empty_journal_goes_by_the_time_of_its_file(auditctl, command, modified, code):
    journal.completed().write(Path("in"))
    empty = journal.Journal(seed=9).write(Path("in"))
    empty.write_bytes(b"")
    os.utime(empty, (modified, modified))
    assert auditctl(*command.split(), "in", *SIGNED, *NOW, "--since", "12h").code == code


@pytest.mark.parametrize(("flags", "code", "kept"), [((), 2, 2), (("--allow", "journal/missing"), 0, 1)])
def test_rolling_a_checkpoint_past_a_deleted_journal_says_so(auditctl, flags, code, kept):
    journal.completed().write(Path("in"))
    deleted = journal.completed(1).write(Path("in"))
    auditctl("journal", "checkpoint", "in", *SIGNED, "--output", "seen")
    deleted.unlink()
    ran = auditctl("journal", "checkpoint", "in", *SIGNED, "--checkpoint", "seen", "--output", "seen", *flags)
    assert (ran.code, len(json.loads(Path("seen").read_text())["journals"])) == (code, kept)
    assert ("1 journal is gone" in ran.err, "give it as --checkpoint" in ran.err) == (True, False)
