"""Making seals, holding evidence to them, and both directions with cosign."""

import base64
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditctl import inspect
from auditctl.evidence.disk import OnDisk
from tests.harness import FIXTURES, NOW, SIGNED, needs, save
from tests.producers import fixtures, journal, package, portfolio, routing, seal
from tests.producers.common import pretty, sha

VERIFY = "--seal", "seal.json", "--seal-key", "desk.pub"
RUN = journal.completed()
GOVERNED = f"tree/p/.symbiont/governed/{RUN.file_name}"


def make_tree():
    RUN.write(Path("tree/p"))
    journal.completed(1).write(Path("tree/p"))
    save(RUN.companion(Path("tree/p"), "jsonl"), RUN.claim(result=True))
    save("tree/p/.symbiont/governed/audit-signing.key", bytes(32))
    save("tree/old.zip", package.zipped({journal.completed(2).file_name: journal.completed(2).data()}))
    fixtures.write_all(Path("tree/unpacked"), package.sealed(package.session()))
    fixtures.write_all(Path("tree/backend"), portfolio.backend(portfolio.verified("billing")))
    save("tree/routing.json", pretty(routing.decision()))
    save("desk.key", seal.private(seal.ED25519))
    save("desk.pub", seal.public(seal.ED25519))


FLAGS = *SIGNED, *NOW, "--allow", "package/unpacked"
SEAL = "seal", "tree", *FLAGS, "--signing-key", "desk.key", "--output"


@pytest.fixture
def sealed(auditctl):
    make_tree()
    assert auditctl(*SEAL, "seal.json").code == 3  # the unsigned kinds have nobody to vouch for them yet


def statement(path="seal.json"):
    return json.loads(base64.b64decode(json.loads(Path(path).read_bytes())["dsseEnvelope"]["payload"]))


def test_a_seal_lists_every_file_but_the_private_key_and_vouches_for_unsigned_kinds(auditctl, sealed):
    files = {
        path.relative_to("tree").as_posix(): sha(path.read_bytes())
        for path in Path("tree").rglob("*")
        if path.is_file()
    }
    del files["p/.symbiont/governed/audit-signing.key"]
    assert [(one["name"], one["digest"]["sha256"]) for one in statement()["subject"]] == sorted(files.items())
    shutil.move("tree", "moved")
    ran = auditctl.json("inspect", "./moved/", *FLAGS, *VERIFY, "--strict")
    assert (ran.code, {result["authenticity"] for result in ran.report["results"]}) == (0, {"sealed", "verified"})
    assert inspect("moved", public_keys=journal.KEY, seal="seal.json", seal_keys="desk.pub").seal.unchanged == len(
        files
    )
    save("report.json", ran.out)
    assert auditctl.json("merge", "report.json", *SIGNED).report["seal"] == ran.report["seal"]
    for form in ("table", "markdown", "html", "junit", "github", "sarif"):
        assert f"{len(files)} files unchanged" in auditctl("inspect", "moved", *FLAGS, *VERIFY, "--format", form).flat


def swap(path, other):
    contents = path.read_bytes(), other.read_bytes()
    path.write_bytes(contents[1])
    other.write_bytes(contents[0])


def link(path, _):
    path.symlink_to(path.rename("elsewhere").absolute())


CHANGES = {
    "edited": lambda path, _: path.write_bytes(path.read_bytes()[:-1] + b"\x01"),
    "cut": lambda path, _: path.write_bytes(path.read_bytes()[:-1]),
    "grown": lambda path, _: path.write_bytes(path.read_bytes() + b"\n"),
    "deleted": lambda path, _: path.unlink(),
    "added": lambda path, other: shutil.copy(other, path.with_name("new" + other.suffix)),
    "added, of no kind": lambda path, _: path.with_name("notes.txt").write_text("a"),
    "renamed": lambda path, _: path.rename(f"{path}.1"),
    "swapped": swap,
    "linked": link,
}


@settings(max_examples=80)
@given(st.sampled_from(list(CHANGES)), st.data())
def test_no_change_passes_under_strict(auditctl, change, data):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        make_tree()
        auditctl(*SEAL, "seal.json")
        files = [Path("tree", subject["name"]) for subject in statement()["subject"]]
        path = data.draw(st.sampled_from(files))
        CHANGES[change](
            path, data.draw(st.sampled_from([one for one in files if one.read_bytes() != path.read_bytes()]))
        )
        ran = auditctl.json("inspect", "tree", *FLAGS, *VERIFY, "--strict")
        assert (ran.code in (1, 2, 3, 4), any(code.startswith("seal/") for code in ran.codes)) == (True, True)


def test_a_chain_takes_growth_and_refuses_loss_and_forgery(auditctl):
    make_tree()
    save(GOVERNED, b"".join(RUN.lines()[:9]))
    claim = save(RUN.companion(Path("tree/p"), "jsonl"), RUN.claim())
    auditctl(*SEAL, "seal.json")
    save(GOVERNED, RUN.data())
    save(claim, RUN.claim(result=True))
    ran = auditctl.json(*SEAL, "next.json", *VERIFY)
    assert (ran.code, ran.report["seal"]["grown"]) == (0, 2)
    payload = base64.b64decode(json.loads(Path("seal.json").read_bytes())["dsseEnvelope"]["payload"])
    assert statement("next.json")["predicate"]["previous"] == sha(payload)
    assert auditctl(*SEAL, "forged.json", "--seal", "seal.json").code == 3
    os.unlink("tree/routing.json")
    assert auditctl(*SEAL, "lost.json", *VERIFY).code == 1
    assert not any(map(os.path.exists, ("forged.json", "lost.json")))


def test_changed_line_ends_are_named(auditctl, sealed):
    save("tree/routing.json", Path("tree/routing.json").read_bytes().replace(b"\n", b"\r\n"))
    assert "only its line ends differ" in auditctl("inspect", "tree", *FLAGS, *VERIFY).flat


def test_a_file_is_read_once_so_its_digest_is_of_what_was_inspected(auditctl, monkeypatch):
    make_tree()
    opened, real = Counter(), OnDisk._open
    monkeypatch.setattr(OnDisk, "_open", lambda source: opened.update([source.path]) or real(source))
    auditctl("inspect", "tree", *FLAGS, "--jobs", 1)
    plain = opened.copy()
    opened.clear()
    auditctl(*SEAL, "seal.json", "--jobs", 1)
    assert [path for path in opened if opened[path] > max(plain[path], 1)] == []
    assert opened[GOVERNED] == opened["tree/old.zip"] == 1


@pytest.mark.parametrize("form", ["PKCS8", "OpenSSH"])
@pytest.mark.parametrize("key", [seal.ED25519, seal.P256], ids=["ed25519", "p256"])
def test_a_key_with_a_passphrase(auditctl, monkeypatch, key, form):
    save("key", seal.private(key, form, b"open sesame"))
    command = "seal", FIXTURES / "routing.json", "--signing-key", "key", "--output", "seal.json"
    assert "AUDITCTL_PASSPHRASE" in auditctl(*command).err
    monkeypatch.setenv("AUDITCTL_PASSPHRASE", "wrong sesame")
    ran = auditctl(*command)
    assert (ran.code, "sesame" in ran.err, os.path.exists("seal.json")) == (64, False, False)
    monkeypatch.setenv("AUDITCTL_PASSPHRASE", "open sesame")
    assert [auditctl(*command).code for _ in range(2)] == [0, 64]  # the second would replace the first
    auditctl("trust", "add", "desk", "--seal-key", save("key.pub", seal.public(key, "OpenSSH")))
    assert auditctl.json("inspect", FIXTURES / "routing.json", "--seal", "seal.json").result["signer"] == "desk"


def test_a_runtime_cannot_witness_itself(auditctl):
    save("key", seal.private(journal.SECRET))
    for keys in ((), SIGNED, ("--public-key", journal.OTHER_KEY)):
        ran = auditctl("seal", FIXTURES / "family", *keys, "--signing-key", "key", "--output", "seal.json")
        assert (ran.code, "witness itself" in ran.err, os.path.exists("seal.json")) == (64, True, False)


def cosign(*arguments):
    # A proxy that is not there makes any use of the network fail.
    offline = {"COSIGN_PASSWORD": "", "HTTPS_PROXY": "http://cosign.invalid", "NO_PROXY": "", "no_proxy": ""}
    return subprocess.run(["cosign", *arguments], env=os.environ | offline, capture_output=True, text=True)


@needs("cosign")
@pytest.mark.parametrize("key", [seal.ED25519, seal.P256], ids=["ed25519", "p256"])
def test_cosign_verifies_our_seals(auditctl, key):
    make_tree()
    save("desk.key", seal.private(key))
    auditctl(*SEAL, "seal.json")
    verify = (
        "verify-blob-attestation",
        "--bundle",
        "seal.json",
        "--type",
        "urn:auditctl:seal:v1",
        "--insecure-ignore-tlog",
    )
    done = cosign(*verify, "--key", save("desk.pub", seal.public(key)), "tree/routing.json")
    assert done.returncode == 0, done.stderr
    assert cosign(*verify, "--key", "desk.pub", save("tree/routing.json", "[]")).returncode != 0


@needs("cosign")
def test_we_verify_what_cosign_signs(auditctl):
    make_tree()
    auditctl("seal", "tree", *FLAGS, "--statement", "--output", "statement.json")
    assert cosign("generate-key-pair").returncode == 0
    flags = "--type", "urn:auditctl:seal:v1", "--use-signing-config=false", "--tlog-upload=false"
    done = cosign(
        "attest-blob", "--statement", "statement.json", "--key", "cosign.key", "--bundle", "seal.json", *flags
    )
    assert done.returncode == 0, done.stderr
    assert auditctl("inspect", "tree", *FLAGS, "--seal", "seal.json", "--seal-key", "cosign.pub", "--strict").code == 0


@pytest.mark.parametrize("how", ["a directory", "excluded"])
def test_a_sealed_file_that_is_no_longer_read_is_missing(auditctl, sealed, how):
    name, flags = "old.zip", ("--exclude", f"*{journal.completed(2).file_name}")
    if how == "a directory":
        name, flags = "routing.json", ()
        os.remove("tree/routing.json")
        os.mkdir("tree/routing.json")
    findings = auditctl.json("inspect", "tree", *FLAGS, *VERIFY, *flags).report["results"][-1]["findings"]
    assert [(one["code"], one["location"]["member"]) for one in findings] == [("seal/missing", name)]


def test_one_file_of_a_sealed_tree_says_that_the_others_went_unchecked(auditctl, sealed):
    assert "seal/partial" in auditctl.json("inspect", "tree/routing.json", *VERIFY).codes
    assert "seal/partial" not in auditctl.json("inspect", "tree", *FLAGS, *VERIFY).codes


def test_a_seal_without_transcripts_does_not_ask_for_them(auditctl, sealed):
    save("tree/session.jsonl", (FIXTURES / "agent-run.jsonl").read_bytes())
    ran = auditctl.json("inspect", "tree", *FLAGS, *VERIFY)
    assert "transcript" not in [result["kind"] for result in ran.report["results"]]


def test_standard_input_cannot_be_held_to_a_seal(auditctl, sealed):
    ran = auditctl("inspect", "-", *VERIFY)
    assert (ran.code, "not of standard input" in ran.err) == (64, True)
