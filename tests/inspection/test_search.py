"""Directories and archives of a project."""

import gzip
import io
import os
import shutil
import tarfile

import pytest

from tests.harness import FIXTURES, SIGNED, posix_only, save
from tests.producers import journal
from tests.producers.package import zipped

RUN = journal.completed()
NAME = f"project/.symbiont/governed/{RUN.file_name}"


def tarred(*members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members:
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return buffer.getvalue()


def paths(ran):
    return [(result["path"], result["verdict"]) for result in ran.report["results"]]


@posix_only
def test_a_search_opens_only_what_may_be_evidence(auditctl, tmp_path):
    save("in/.hidden/run.JSONL.gz", gzip.compress(RUN.data()))
    for name, content in {"package.json": "{}", "notes.txt": "{", "._run.jsonl": "\0", "torn.json": "{"}.items():
        save(f"in/{name}", content)
    os.mkfifo("in/pipe.json")
    os.symlink(FIXTURES, "in/elsewhere")
    ran = auditctl.json("inspect", "in", *SIGNED)
    assert (ran.code, paths(ran)) == (4, [("in/.hidden/run.JSONL.gz", "pass"), ("in/torn.json", "unreadable")])
    assert ran.report["skipped"] == 4
    assert auditctl("inspect", "in", *SIGNED, "--exclude", "*torn*").code == 0
    assert auditctl("inspect", "in", *SIGNED, "--exclude", "*torn*", "--kind", "journal").code == 4


def test_inspecting_nothing_does_not_pass(auditctl):
    save("in/package.json", "{}")
    assert auditctl.json("inspect", "in").codes == ["input/nothing"]
    assert auditctl.json("inspect", "--files-from", save("list.txt", "\n")).codes == ["input/nothing"]
    assert auditctl.json("inspect", "in", "--exclude", "*").codes == ["input/nothing"]


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\0"])
def test_a_list_of_paths_keeps_its_order(auditctl, separator):
    save("b run.jsonl", RUN.data())
    ran = auditctl.json(
        "inspect", "--files-from", save("list", separator.join(["b run.jsonl", "a.jsonl", ""])), *SIGNED
    )
    assert paths(ran) == [("b run.jsonl", "pass"), ("a.jsonl", "unreadable")]


def test_an_unsigned_file_cannot_stand_in_for_a_signed_one(auditctl):
    shutil.copy(FIXTURES / "projection.json", "run.jsonl")
    shutil.copy(FIXTURES / "projection.json", "history.json")
    assert auditctl("inspect", "run.jsonl").code == 0
    for flags in (SIGNED, ("--policy", save("policy.toml", "version = 1\nrequire_signed = true"))):
        assert auditctl("inspect", "history.json", *flags).code == 3
        assert auditctl("inspect", "history.json", *flags, "--allow", "trust/unsigned").code == 0
    assert auditctl.json("inspect", "history.json", "--tenant", "a").codes[-2:] == [
        "trust/unsigned",
        "trust/unanswered",
    ]
    auditctl("trust", "add", "runtime", *SIGNED)
    assert [auditctl("inspect", name).code for name in ("run.jsonl", "history.json")] == [3, 0]


@pytest.mark.parametrize(
    "data",
    [
        zipped({NAME: RUN.data()}),
        zipped({NAME.replace("/", "\\"): RUN.data()}),
        tarred((NAME, RUN.data())),
        gzip.compress(tarred((f"./{NAME}", RUN.data()))),
    ],
    ids=["zip", "zip from Windows", "tar", "tgz"],
)
def test_an_archive_of_a_project_is_searched_in_memory(auditctl, data):
    ran = auditctl.json("inspect", save("archive", data), *SIGNED)
    assert (ran.code, paths(ran), os.listdir()) == (0, [(f"archive!/{NAME}", "pass")], ["archive"])


TAR = tarred((NAME, RUN.data()), ("other.json", b"{}"))


@pytest.mark.parametrize(
    ("code", "data"),
    [
        ("input/syntax", tarred((NAME, b"x"), (NAME, RUN.data()))),
        ("input/syntax", TAR.rstrip(b"\0") + bytes(510)),
        ("input/syntax", TAR + tarred((NAME, b"x"))),
        ("input/syntax", TAR.replace(b"other.json", b"OTHER.json")),
        ("input/syntax", zipped({NAME: RUN.data(), "inner.tar": TAR[:-9000]})),
        ("input/private-key", tarred((NAME, RUN.data()), ("project/audit-signing.key", bytes(32)))),
    ],
    ids=["two of a name", "no end", "data after the end", "bad header", "nested", "private key"],
)
def test_archives_that_could_hide_or_leak_something(auditctl, code, data):
    ran = auditctl.json("inspect", save("archive.tar", data), *SIGNED, "--strict")
    assert (code in ran.codes, ran.code) == (True, 2 if code == "input/private-key" else 4)
