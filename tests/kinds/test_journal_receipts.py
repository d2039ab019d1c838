"""The receipt of a publication is verified like a resolution, and is never passed over."""

from pathlib import Path

import pytest

from tests.harness import SIGNED, save
from tests.producers import journal

PROJECT = Path("project")
RUN = journal.Journal().think().prepare_file()


@pytest.fixture(autouse=True)
def project(alone):
    RUN.write(PROJECT)
    save(RUN.companion(PROJECT, "jsonl"), RUN.claim())


def test_a_sound_receipt_is_a_note_and_settles_nothing(auditctl):
    RUN.receipt(PROJECT)
    ran = auditctl.json("inspect", PROJECT, *SIGNED)
    assert (ran.code, len(ran.report["results"]), ran.facts["status"]) == (2, 1, "incomplete")
    assert "journal/file-recovered" in ran.codes


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"secret": journal.OTHER_SECRET}, "not made by the trusted key"),
        ({"prefix": b"symbi-invocation-resolution:v1\n"}, "not made by the trusted key"),
        ({"publication": RUN.intent | {"bytes": 2}}, "another publication"),
        ({"snapshot": RUN.snapshot() | {"journal_sha256": "0" * 64}}, "the journal is not the one"),
        ({"snapshot": RUN.snapshot() | {"scope": "other"}}, "another scope"),
        ({"version": 2}, "version"),
    ],
)
def test_any_other_is_an_error(auditctl, changes, reason):
    RUN.receipt(PROJECT, **changes)
    ran = auditctl.json("inspect", PROJECT, *SIGNED)
    (finding,) = (one for one in ran.result["findings"] if one["code"] == "journal/publication")
    assert (ran.code, reason in finding["message"]) == (1, True)


def test_a_receipt_of_no_publication_is_reported(auditctl):
    path = RUN.receipt(PROJECT)
    stray = path.rename(path.with_name("0" * 64 + ".publication.json"))
    last = auditctl.json("inspect", PROJECT, *SIGNED).report["results"][-1]
    assert (last["path"], last["findings"][0]["code"]) == (stray.as_posix(), "journal/missing")
