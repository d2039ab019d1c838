"""However a tampered journal is wrapped, named or shared out, it is judged or it is named as not inspected."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import os
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditctl.evidence.archives import unpack_tar
from auditctl.evidence.disk import open_named
from tests.harness import FIXTURES, SIGNED, needs, posix_only, save
from tests.inspection.test_search import tarred
from tests.producers import journal
from tests.producers.common import without
from tests.producers.package import zipped

SOUND, VICTIM = journal.completed(0), journal.completed(1)
TAMPERED = VICTIM.data().replace(b"orders/1001", b"orders/1007")
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lambda data: lzma.compress(data, preset=0)}
STEPS = [*PACKERS, ".zst", ".1", "-20270116", "zip", "tar", "folder", "prefixed zip"]


def wrapped(name, data, step):
    if step in PACKERS:
        return name + step, PACKERS[step](data)
    if step == ".zst":
        return name + step, b"\x28\xb5\x2f\xfd" + data
    if step == "folder":
        return f"sub/{name}", data
    if step == "tar":
        return "job.tar", tarred((name, data))
    if step.endswith("zip"):
        archive = zipped({name: data})
        return "job.zip", archive + zipped({SOUND.file_name: SOUND.data()}) if "prefixed" in step else archive
    return name + step, data


@settings(max_examples=300)
@given(
    st.sampled_from([VICTIM.file_name, f".symbiont/governed/{VICTIM.file_name}", "run.jsonl", "RUN.JSONL"]),
    st.lists(st.sampled_from(STEPS), max_size=5),
    st.sampled_from([None, "file", "folder"]),
    st.integers(1, 3),
)
@posix_only
def test_a_tampered_journal_never_passes_unnamed(auditctl, name, steps, link, shares):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        SOUND.write(Path("tree/one"))
        data = TAMPERED
        for step in steps:
            name, data = wrapped(name, data, step)
        path = save(f"{'volume' if link else 'tree/two'}/{name}", data)
        if link == "folder":
            os.symlink(os.path.abspath("volume"), "tree/two")
        elif link:
            os.mkdir("tree/two")
            os.symlink(path.absolute(), f"tree/two/{path.name}")
        for index in range(1, shares + 1):
            auditctl.json("inspect", "tree", *SIGNED, "--shard", f"{index}/{shares}", "--output", f"{index}.json")
        merged = auditctl.json("merge", *(f"{index}.json" for index in range(1, shares + 1))).report
        whole = auditctl.json("inspect", "tree", *SIGNED).report
        assert (merged["verdict"], merged["not_inspected"]) == (whole["verdict"], whole["not_inspected"])
        if whole["verdict"] == "pass":
            assert [file["path"][:8] for file in whole["not_inspected"]] == ["tree/two"]
            assert "tree/two" in auditctl("inspect", "tree", *SIGNED).out


@pytest.mark.parametrize(
    "steps",
    [[".1"], ["-20270116", ".bz2"], [".xz"], ["tar", ".xz"], ["tar", ".gz", "zip"], ["zip", "tar", "zip"]],
    ids=str,
)
def test_these_wrappings_are_read(auditctl, steps):
    for data, verdict in ((VICTIM.data(), "pass"), (TAMPERED, "invalid")):
        name = VICTIM.file_name
        for step in steps:
            name, data = wrapped(name, data, step)
        save(f"tree/{name}", data)
        result = auditctl.json("inspect", "tree", *SIGNED).result
        assert (result["kind"], result["verdict"]) == ("journal", verdict)


def test_a_fourth_archive_is_past_the_limit(auditctl):
    name, data = VICTIM.file_name, VICTIM.data()
    for _ in range(4):
        name, data = wrapped(name, data, "zip")
    assert auditctl.json("inspect", save(name, data), *SIGNED).codes == ["input/limit"]


def test_rotated_relatives_and_claims_are_found(auditctl, tmp_path):
    parent, *children = journal.family()
    for member in (parent, *children):
        path = member.write(tmp_path / "p")
        path.rename(f"{path}.1")
    save(f"{parent.companion(tmp_path / 'p', 'jsonl')}.2.xz", lzma.compress(parent.claim(result=True)))
    ran = auditctl.json("inspect", "p", *SIGNED)
    assert (ran.codes, ran.facts["invocation"]["status"]) == ([], "recorded")


@needs("tar")
@pytest.mark.parametrize(
    "flags",
    [
        "--format=v7",
        "--format=oldgnu -V label",
        "--format=gnu -g snapshot",
        "--format=gnu --sparse",
        "--format=pax -V label",
        *(f"--format=pax --sparse --sparse-version={version}" for version in ("0.0", "0.1", "1.0")),
    ],
)
def test_every_dialect_of_gnu_tar_is_read(auditctl, flags):
    if b"GNU" not in subprocess.run(["tar", "--version"], capture_output=True).stdout:
        pytest.skip("this tar is not GNU's")
    save(f"p/{SOUND.file_name}", SOUND.data())
    with open("p/disk.img", "wb") as file:
        for piece in range(30):
            file.seek(piece * 65536)
            file.write(b"data")
    subprocess.run(["tar", *flags.split(), "-cf", "p.tar", "-C", "p", "."], check=True)
    assert auditctl("inspect", "p.tar", *SIGNED).code == 0
    unpacked = unpack_tar(open_named("p.tar"), keep=bool)
    assert unpacked.root.child("disk.img").read(1 << 22) == Path("p/disk.img").read_bytes()


def test_a_zip_entry_that_its_directory_hides_is_a_fault(auditctl):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(SOUND.file_name, SOUND.data())
        archive.writestr(VICTIM.file_name, TAMPERED)
        archive.filelist.pop()
    assert auditctl.json("inspect", save("p.zip", buffer.getvalue()), *SIGNED).codes == ["input/syntax"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS"),
        ("<html><h1>502 Bad Gateway</h1></html>\n", "error page"),
        ("404: Not Found", "error message"),
        ('{"message": "Bad credentials"}\n', "error reply"),
        (b"".join(b"[pod/a] " + line for line in SOUND.lines()), "log tool"),
        (json.dumps({"log": SOUND.lines()[0].decode(), "stream": "stdout"}) + "\n", "log tool"),
    ],
    ids=range(6),
)
def test_damage_in_transit_is_not_called_tampering(auditctl, content, cause):
    (finding,) = auditctl.json("inspect", save(SOUND.file_name, content), *SIGNED).result["findings"]
    assert (finding["code"], cause in finding["message"]) == ("input/damaged", True)


@pytest.mark.parametrize(
    ("name", "member"),
    [
        ("projection.json", "events"),
        ("capsule.json", "schema_version"),
        ("catalog.json", "listActions"),
        ("portfolio.json", "schema"),
        ("routing.json", "schema"),
    ],
)
def test_evidence_that_lost_its_label_is_not_skipped(auditctl, name, member):
    path = save(f"d/{name}", without(json.loads((FIXTURES / name).read_bytes()), member))
    assert "input/damaged" in auditctl.json("inspect", "d").codes
    assert auditctl.json("inspect", path).codes == ["input/unknown-kind"]


def test_clutter_changes_no_verdict(auditctl):
    SOUND.write(Path("p"))
    save("p/tsconfig.json", '{\n  // a comment\n  "url": "http://a//b", /* another */\n  "list": [1, 2,],\n}')
    save("p/app.json.1", "an old log line")
    save("p/source.tar.xz", lzma.compress(tarred(("vendor.zip", zipped({"torn.json": b"{"})))))
    save("p/photos.7z", b"7z\xbc\xaf\x27\x1c")
    save("p/._run.jsonl", b"\0")
    ran = auditctl.json("inspect", "p", *SIGNED, "--exclude", "./p/nothing/")
    reasons = [file["reason"] for file in ran.report["not_inspected"]]
    assert (ran.code, reasons) == (0, ["sidecar", "unknown-kind", "compression", "unknown-kind", "unknown-kind"])
    assert ran.report["unused"] == [{"what": "exclude", "entry": "./p/nothing/"}]
    save("p/capsule.json.1", (FIXTURES / "capsule.json").read_bytes()[:200])
    assert auditctl.json("inspect", "p", *SIGNED).codes[-1] == "input/syntax"
