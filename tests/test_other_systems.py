"""What differs on Windows and macOS. Most of it is simulated, so that it is tested on every system."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from auditctl.config import files
from auditctl.evidence import disk, paths
from tests.harness import FIXTURES, SIGNED, save, spawn
from tests.producers import fixtures, journal, seal


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(paths, "IS_WINDOWS", True)


@pytest.fixture
def not_linux(monkeypatch):
    monkeypatch.setattr(disk, "sys", type("sys", (), {"platform": "darwin"}))


def reported(ran):
    return [result["path"] for result in ran.report["results"]]


def test_paths_are_reported_with_slashes_and_globs_may_have_either_separator(auditctl, windows):
    for name in ("a/b/one.json", "a/c/two.json"):
        save(name, (FIXTURES / "routing.json").read_bytes())
    assert reported(auditctl.json("inspect", "a\\b", "a\\c\\two.json")) == ["a/b/one.json", "a/c/two.json"]
    assert reported(auditctl.json("inspect", "a", "--exclude", "a\\c\\*")) == ["a/b/one.json"]


def test_wildcards_are_expanded_in_paths_but_not_in_flags(auditctl, windows):
    for name in ("[q]/.one.json", "[q]/two.json", "[q]/deep/three.json"):
        save(name, (FIXTURES / "routing.json").read_bytes())
    assert reported(auditctl.json("inspect", "[q]/*.json")) == ["[q]/.one.json", "[q]/two.json"]
    assert reported(auditctl.json("inspect", "[q]", "--exclude", "*/t*.json")) == ["[q]/.one.json"]
    assert auditctl.json("inspect", "[q]/*.json", "[q]/*.zip").codes[-1] == "input/missing"


@pytest.mark.parametrize("name", ["audit-signing.key", "AUDIT-SIGNING.KEY", ".cce/secrets/signing.key"])
def test_no_output_replaces_a_private_key(auditctl, windows, name):
    key = save(f"project/{name}", b"k" * 32)
    assert auditctl("inspect", FIXTURES / "routing.json", "--output", key).code == 64
    assert key.read_bytes() == b"k" * 32


@pytest.mark.parametrize("other", ["CAF\u00c9.TXT", "cafe\u0301.txt"])
def test_two_spellings_of_one_name_are_one_output(auditctl, monkeypatch, other):
    monkeypatch.setattr(paths, "IGNORES_CASE", True)
    assert (
        auditctl("inspect", FIXTURES / "routing.json", "--output", "caf\u00e9.txt", "--report", f"json={other}").code
        == 64
    )


def test_another_spelling_cannot_put_a_report_into_a_backend(auditctl, monkeypatch):
    monkeypatch.setattr(paths, "IGNORES_CASE", True)
    shutil.copytree(FIXTURES / "backend", "state")
    os.makedirs("state/LEASES", exist_ok=True)
    ran = auditctl("inspect", "state", "--output", "state/LEASES/report.json")
    assert (ran.code, "would change the backend" in ran.err) == (64, True)


def test_a_seal_survives_a_copy_that_stores_accents_apart(auditctl):
    data = fixtures.files()["routing.json"]
    save("here/caf\u00e9.json", data), save("there/cafe\u0301.json", data)
    assert auditctl("seal", "here", "--signing-key", save("key", seal.private(seal.ED25519)), "--output", "s").code == 0
    assert auditctl("inspect", "there", "--seal", "s", "--seal-key", save("pub", seal.public(seal.ED25519))).code == 0


@pytest.mark.parametrize(("refusals", "code"), [(2, 0), (9, 64)])
def test_a_file_that_is_in_use_is_tried_again_and_never_spoilt(auditctl, windows, monkeypatch, refusals, code):
    answers, replace = [PermissionError()] * refusals, os.replace

    def in_use(new, old):
        if answers:
            raise answers.pop()
        replace(new, old)

    monkeypatch.setattr(os, "replace", in_use)
    monkeypatch.setattr(files, "_PATIENCE", (0, 0, 0))
    report = save("out/report.txt", "earlier")
    ran = auditctl("inspect", FIXTURES / "routing.json", "--output", report)
    assert (ran.code, report.read_text() == "earlier", "has it open" in ran.err) == (code, bool(code), bool(code))
    assert os.listdir("out") == ["report.txt"]


def test_storage_never_passes_where_it_cannot_be_checked(auditctl, not_linux, tmp_path):
    (finding,) = auditctl.json("inspect", journal.Journal().end().write(tmp_path), *SIGNED, "--storage").result[
        "findings"
    ]
    assert (finding["code"], "could not be checked" in finding["message"]) == ("journal/storage", True)


def test_an_unfinished_run_says_that_its_lock_could_not_be_checked(auditctl, not_linux, tmp_path):
    run = journal.interrupted()
    run.companion(tmp_path, "jsonl").write_bytes(run.claim())
    assert "still holds it could not be checked" in auditctl("inspect", run.write(tmp_path), *SIGNED).flat


def test_standard_input_and_output_keep_every_byte():
    ran = spawn("inspect", "-", "--format", "json", input=(FIXTURES / "session.zip").read_bytes())
    assert (json.loads(ran.out)["results"][0]["kind"], ran.code, "\r" in ran.out) == ("package", 2, False)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace an open file")
def test_a_file_that_is_really_open_is_left_as_it_was(auditctl):
    with open(save("report.txt", "earlier")):
        assert auditctl("inspect", FIXTURES / "routing.json", "--output", "report.txt").code == 64
    assert Path("report.txt").read_text() == "earlier"
