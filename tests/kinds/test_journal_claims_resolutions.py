"""The claim and the resolution beside a journal, one rule at a time."""

import json

import pytest

from tests.harness import SIGNED, save
from tests.producers import journal
from tests.producers.common import DROP, compact, digest, edited, uid

RUN, STOPPED = journal.Journal().end(), journal.Journal("stopped")
CLAIM = [json.loads(line) for line in RUN.claim(result=True).splitlines()]


def lines(values):
    return b"".join(compact(value) + b"\n" for value in values)


def with_claim(auditctl, tmp_path, claim, run=RUN):
    run.companion(tmp_path, "jsonl").write_bytes(claim)
    return auditctl.json("inspect", run.write(tmp_path), *SIGNED)


EDITS = [
    {"/0/kind": "audit"},
    {"/0/version": 0},
    {"/0/version": 3},
    {"/0/version": 2},
    {"/0/admission": {}},
    {"/0/request_hash": "another"},
    {"/0/scope": "another"},
    {"/0/agent_id": uid("other")},
    {"/0/run_id": uid("other")},
    {"/1/reference/run_id": uid("other")},
    {"/1/reference/path": f"/srv/{uid('a')}.{uid('b')}.jsonl"},
    {"/1/reference": DROP},
    {"/2/payload": DROP},
    {"/2": []},
    {"/-": CLAIM[2]},
]
UNSOUND_CLAIMS = {
    **{str(edits): lines(edited(CLAIM, edits)) for edits in EDITS},
    "empty": b"",
    "only its first line": lines(CLAIM[:1]),
    "not JSON": lines(CLAIM[:2]) + b"text\n",
    "a repeated member": lines(CLAIM).replace(b'"kind":"result"', b'"kind":"claim","kind":"result"'),
    "half a surrogate pair": lines(CLAIM).replace(journal.PRIVATE.encode(), b"\\ud800"),
}


@pytest.mark.parametrize("name", UNSOUND_CLAIMS)
def test_an_unsound_claim_makes_the_journal_invalid(auditctl, tmp_path, name):
    ran = with_claim(auditctl, tmp_path, UNSOUND_CLAIMS[name])
    assert (ran.codes, ran.facts["invocation"]["status"]) == (["journal/claim"], "unavailable")


@pytest.mark.parametrize(
    ("status", "claim"),
    [
        ("recorded", lines(CLAIM)),
        ("recorded", lines(CLAIM)[:-1]),
        ("unresolved", lines(CLAIM[:2])),
        ("unresolved", lines(CLAIM)[:-5]),
        ("unresolved", lines(CLAIM) + b'{"kind'),
    ],
    ids=["whole", "no last line end", "no result", "a torn result", "a torn line after it"],
)
def test_a_sound_claim_gives_the_state_of_the_invocation(auditctl, tmp_path, status, claim):
    ran = with_claim(auditctl, tmp_path, claim)
    assert (ran.code, ran.facts["invocation"]["status"]) == (0, status)


def test_a_claim_past_its_limit_is_not_passed_over(auditctl, tmp_path):
    assert with_claim(auditctl, tmp_path, lines(CLAIM) + b" " * (2 << 20)).codes == ["input/limit"]


def test_an_emptied_journal_is_found_out_by_its_claim(auditctl, tmp_path):
    RUN.companion(tmp_path, "jsonl").write_bytes(lines(CLAIM)[:-1])
    RUN.write(tmp_path).write_bytes(b"")
    assert "journal/claim-result" in auditctl.json("inspect", ".", *SIGNED).codes


@pytest.mark.parametrize("claim", [b"", b"text\n", lines(edited(CLAIM, {"/0/run_id": "x"}))], ids=repr)
def test_a_garbled_claim_without_a_journal_is_reported(auditctl, tmp_path, claim):
    RUN.companion(tmp_path, "jsonl").write_bytes(claim)
    assert auditctl.json("inspect", ".", *SIGNED).codes == ["journal/missing"]


def resolution(edits):
    """A resolution with some edits, hashed and signed again with the real key."""
    payload = json.loads(STOPPED.resolution())["payload"]
    payload = edited(payload, edits)
    if "/review/snapshot_hash" not in edits:
        payload["review"]["snapshot_hash"] = digest(payload["snapshot"])
    signature = journal.SECRET.sign(b"symbi-invocation-resolution:v1\n" + compact(payload))
    return compact({"payload": payload, "signature": signature.hex()})


def resolved(auditctl, tmp_path, data, *flags):
    STOPPED.companion(tmp_path, "jsonl").write_bytes(STOPPED.claim())
    STOPPED.companion(tmp_path, "resolved.json").write_bytes(data)
    policy = save("policy.toml", "version = 1\n[journal]\naccept_reconciled = true\n")
    return auditctl.json("inspect", STOPPED.write(tmp_path), "--policy", policy, *flags)


SNAPSHOT = ["scope", "id", "request_hash", "agent_id", "claim_sha256", "journal_sha256", "audit"]


@pytest.mark.parametrize(
    "edits",
    [
        *({f"/snapshot/{name}": "another"} for name in SNAPSHOT),
        {"/review/snapshot_hash": digest("another")},
        {"/version": 2},
        {"/review/effects_stopped": False},
        {"/review/rationale": " "},
        {"/review/evidence": []},
        {"/review/evidence": lambda evidence: evidence * 33},
    ],
    ids=lambda edits: next(iter(edits)),
)
def test_a_signed_resolution_that_is_not_sound_settles_nothing(auditctl, tmp_path, edits):
    ran = resolved(auditctl, tmp_path, resolution(edits), *SIGNED)
    assert (ran.code, ran.codes) == (1, ["journal/resolution", "journal/no-end"])


def test_a_resolution_needs_json_a_claim_and_a_key(auditctl, tmp_path):
    assert resolved(auditctl, tmp_path, resolution({}), *SIGNED).code == 0
    assert resolved(auditctl, tmp_path, b"[]", *SIGNED).code == 1
    unchecked = resolved(auditctl, tmp_path, resolution({}))
    assert (unchecked.code, any(found["waived"] for found in unchecked.result["findings"])) == (3, False)
    STOPPED.companion(tmp_path, "jsonl").unlink()
    assert auditctl("inspect", STOPPED.write(tmp_path), *SIGNED).code == 1
