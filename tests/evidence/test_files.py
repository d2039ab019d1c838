"""Files as people save them, and input past a limit."""

import base64
import gzip
import json
import os

import pytest
from cryptography.hazmat.primitives import serialization
from hypothesis import given

from auditctl.evidence import jsontext
from tests.harness import FIXTURES, NOW, SIGNED, check, codes, linux_only, save, spawn
from tests.producers import journal
from tests.validators.test_canonical import VALUES

DOCUMENTS = ["projection", "capsule", "catalog", "portfolio", "receipts", "routing"]
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "one line": lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
    "padded": lambda text: f"\n\n {text}\t\n\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "utf-16le mark": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16be mark": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_is_the_same_however_it_was_saved(name, way):
    text = (FIXTURES / f"{name}.json").read_text()
    clean, saved = check(text), check(SAVED[way](text), "Copy of évidence (2).TXT")
    assert (saved.verdict, saved.kind) == (clean.verdict, clean.kind)
    assert codes(saved) - codes(clean) == ({"encoding"} if "mark" in way else set())


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (b"", "empty", "is empty"),
        (b" \r\n", "empty", "white space"),
        (b'{"runs": [', "syntax", "cut short"),
        (b'{"runs": [], "events": []} x', "syntax", "more text follows"),
        (b'```json\n{"runs": []}\n```', "syntax", "Markdown fence"),
        (b'{"runs": [],\n}', "syntax", "a comma has no value"),
        (journal.completed().data().replace(b"\n", b"\r"), "no-records", "CR alone"),
        (b"<!DOCTYPE html>", "syntax", "HTML"),
        (b"version https://git-lfs.github.com/spec/v1\n", "syntax", "Git LFS"),
        ('{"a": "é"}'.encode("latin-1"), "syntax", "not valid UTF-8"),
        ('{"a": 1}'.encode("utf-16-le"), "syntax", "UTF-16 without"),
        ('{"a": 1}'.encode("utf-32"), "syntax", "UTF-32"),
        (gzip.compress(b'{"runs": [], "events": []}')[:-9], "syntax", "gzip stream ends early"),
        (b'{"a": 1}', "unknown-kind", "no kind"),
        (b'{"capsule_id": "c", "path": "capsule.json"}', "unknown-kind", "migrate prepare"),
        (b'{"runs": [], "events": [], "listActions": []}', "ambiguous-kind", "projection or a catalog"),
        (b"[" * 513 + b"]" * 513, "limit", "512 levels"),
        (b"[" * 100_000, "limit", "512 levels"),
        (b'{"runs": [], "events": [], "n": ' + b"1" * 4301 + b"}", "limit", "4,300 digits"),
        (gzip.compress(b" " * (1 << 20)) * 64 + gzip.compress(b"1"), "limit", "64 MiB"),
        (journal.completed().data() + b"x" * (1 << 20) + b"\n", "limit", "1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_inspected_names_the_cause(content, code, cause):
    result = check(content)
    assert (result.verdict, codes(result)) == ("unreadable", {code if code == "no-records" else f"input/{code}"})
    assert cause in result.findings[0].message


def test_the_deepest_json_that_is_allowed_reaches_every_format(auditctl):
    run = journal.Journal()
    run.entries[0]["event"]["Started"]["execution_context"]["agent_definition"] = json.loads("[" * 500 + "]" * 500)
    save("run.jsonl", run.end().data())
    assert [spawn("inspect", "run.jsonl", *SIGNED, "--format", form).code for form in ("json", "table")] == [0, 0]


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize(
    "text", ['{"a":1,"a":2}', '{"a":{"b":1,"b":2}}', '{"a":1,"a":"\\u003a"}', '[{"\\u0061":1,"a":1}]']
)
def test_no_repeated_member_goes_unseen(monkeypatch, text, large):
    monkeypatch.setattr(jsontext, "_FAST_BYTES", 0 if large else 100)
    assert len(list(jsontext.parse_json(text.encode()).duplicates())) == 1


@given(VALUES)
def test_json_is_read_exactly(value):
    parsed = jsontext.parse_json(json.dumps([value, 2**70], indent=1).encode())
    assert (json.dumps(parsed.value), list(parsed.duplicates())) == (json.dumps([value, 2**70]), [])


def test_standard_input():
    assert spawn("inspect", "-", *SIGNED, input=gzip.compress(journal.completed().data())).code == 0
    assert spawn("inspect", "-", *NOW, input=(FIXTURES / "session.zip").read_bytes()).code == 2


@linux_only
def test_a_file_name_need_not_be_text(auditctl):
    save(os.fsdecode(b"caf\xe9.json"), (FIXTURES / "catalog.json").read_bytes())
    for form in ("table", "json", "sarif", "junit", "github", "markdown", "html"):
        assert auditctl("inspect", ".", "--format", form).code == 0


RAW = bytes.fromhex(journal.KEY)
PEM = journal.SECRET.public_key().public_bytes(
    serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
)
PRIVATE_PEM = journal.SECRET.private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
)


@pytest.mark.parametrize(
    ("content", "exit_code"),
    [
        (journal.KEY.upper().encode("utf-16"), 0),
        (f"{journal.KEY[:32]}\r\n{journal.KEY[32:]}\r\n".encode("utf-8-sig"), 0),
        (base64.b64encode(RAW), 0),
        (PEM.replace(b"\n", b"\r\n"), 0),
        (f"starting\nAudit public key: {journal.KEY}\n", 0),
        ({"audit": {"public_key": journal.KEY}}, 0),
        (f"public_key={journal.KEY}\npublic_key={journal.OTHER_KEY}\n", 64),
        (PRIVATE_PEM, 64),
        (journal.SECRET.private_bytes_raw(), 64),
        (journal.completed().data(), 64),
        ("0" * 64, 64),
        (b"", 64),
    ],
    ids=lambda value: str(value)[:20],
)
def test_key_files(auditctl, content, exit_code):
    ran = auditctl("inspect", FIXTURES / "run.jsonl", "--public-key", save("key", content))
    assert (ran.code, bool(ran.err)) == (exit_code, bool(exit_code))
