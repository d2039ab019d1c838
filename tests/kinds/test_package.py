import json
import os
import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditctl.kinds.package import check as package_check
from auditctl.kinds.package.credentials import find_credential
from auditctl.kinds.package.runtime import exception_type
from tests.harness import A_SECRET, any_edit, assert_found, cases, check, codes, linux_only, posix_only, save
from tests.producers import package, projection
from tests.producers.common import DROP, NOON, compact, edited, sha
from tests.producers.fixtures import write_all
from tests.producers.package import PRIVATE, TABLE, sealed, zipped

MEMBERS = package.session(projection.repaired())
FILES = sealed(MEMBERS)
TREE = next(name for name in MEMBERS if name.startswith("workspace/trees"))
ENDING = "/ledger.json/groups/2/events/0/result"
VERSION = "/artifacts.json/artifacts/0/versions/0"


def resealed(edits):
    return check(zipped(sealed(edited(MEMBERS, edits))), timeline=True)


def runtime(name, content):
    return {f"/runtime~1{name}.json": content}


def with_workspace(*entries):
    listing = {"version": 1, "entries": list(entries), "skipped": []}
    tree = sha(listing)
    files = {f"/workspace~1trees~1{tree}.json": {"tree_id": tree, **listing}, f"/workspace~1blobs~1{sha(b'')}": b""}
    return {"/snapshots.json/workspace/tree_map/other": tree, **files}


def test_a_sound_package_passes_with_its_facts():
    result = check(zipped(FILES, zipfile.ZIP_DEFLATED))
    assert (result.verdict, codes(result)) == ("pass", {"projection/verified-unproven"})
    (turn,) = result.facts["turns"]
    assert (turn["outcome"], turn["duration_ms"], turn["tail_gap_ms"], turn["auto_runs"]) == (
        "submitted",
        21_000,
        19_000,
        ["run-1"],
    )
    assert (turn["tokens"], result.facts["auto_mode"]["references_closed"]) == ({"input": 900, "output": 120}, True)


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0xA1FF << 16
    return entry


def encrypted(data):
    position = data.index(b"PK\x01\x02") + 8
    return data[:position] + b"\x01" + data[position + 1 :]


@pytest.mark.parametrize(
    ("code", "place", "data"),
    [
        ("zip-entry", "../x#", zipped({**FILES, "../x": b""})),
        ("zip-entry", "folder/#", zipped({**FILES, "folder/": b""})),
        ("zip-entry", "link#", zipped({**FILES, link("link"): b"/etc"})),
        ("zip-entry", "session.json#", encrypted(zipped(FILES))),
        ("zip-entry", "session.json#", zipped(FILES, zipfile.ZIP_BZIP2)),
        ("zip-duplicate", "./Plans.json#", zipped({**FILES, "./Plans.json": b"{}"})),
        ("zip-corrupt", "lineage.json#", zipped(FILES).replace(b'{"edges"', b'{"EDGES"')),
        ("manifest", "manifest.json#", zipped(edited(FILES, {"/manifest.json": DROP}))),
        (
            "manifest-digest",
            "manifest.json#",
            zipped(edited(FILES, {"/manifest.json": lambda data: data.replace(b'"size":', b'"size":1', 1)})),
        ),
        ("member-digest", "plans.json#", zipped({**FILES, "plans.json": b'{"plans":{}}'})),
        ("member-missing", "plans.json#", zipped(edited(FILES, {"/plans.json": DROP}))),
        ("member-unlisted", "notes.txt#", zipped({**FILES, "notes.txt": b""})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_of_the_archive_and_manifest(code, place, data):
    result = check(data)
    assert_found(result, code, place)
    assert result.verdict == "invalid"


@cases(
    [
        ("member-missing", "plans.json#", {"/plans.json": DROP}),
        ("document", "plans.json#", {"/plans.json": b"{"}),
        ("document", "ledger.json#/groups/0/events", {"/ledger.json/groups/0/events": DROP}),
        ("document", "review.json#/auto_mode", {"/review.json/auto_mode/schema_version": 2}),
        ("bounds", "permissions.json#", {"/permissions.json": {"project": [{}] * 20_000, "conversation": [{}] * 5001}}),
        ("identity", "ledger.json#/groups/1", {"/ledger.json/groups/1/group_id": "user-turn-1"}),
        ("identity", "notebook.json#/cells/0", {"/notebook.json/cells/0/producing_cell_id": "c" * 513}),
        ("secret", "notes.txt#", {"/notes.txt": A_SECRET.encode()}),
        ("reference", "artifacts.json#/artifacts/0/versions/0", {f"{VERSION}/producing_cell_id": "gone"}),
        ("reference", "session.json#/source", {"/session.json/source/active_branch_id": "gone"}),
        ("reference", "review.json#/annotations/0", {"/review.json/annotations/-": {}}),
        ("reference", "snapshots.json#/checkpoints/0", {"/snapshots.json/checkpoints/0/workspace_tree_id": "gone"}),
        ("foreign-record", "ledger.json#/groups/0", {"/ledger.json/groups/0/root_frame_id": "other"}),
        ("branch-graph", "snapshots.json#/branches/1", {"/snapshots.json/branches/1/parent_branch_id": "fork"}),
        ("branch-graph", "snapshots.json#/branches/1", {"/snapshots.json/checkpoints/1/parent_checkpoint_id": None}),
        ("branch-graph", "snapshots.json#/branches/0", {"/snapshots.json/branches/0/head_checkpoint_id": None}),
        ("artifact", "artifacts.json#", {f"/artifact-data~1{sha(TABLE)}": TABLE.upper()}),
        ("artifact", "artifacts.json#", {f"{VERSION}/size_bytes": float(len(TABLE))}),
        ("artifact", "artifacts.json#", {f"{VERSION}/available": False}),
        ("workspace", TREE, {f"/{TREE.replace('/', '~1')}/skipped": ["x"]}),
        (
            "workspace",
            "workspace/trees/",
            with_workspace({"path": "a/../../b", "blob": sha(TABLE), "size": len(TABLE)}),
        ),
        ("delivery", "artifacts.json#/completion_deliveries/0", {"/session.json/messages/0/content": "other"}),
        ("auto-cursor", "snapshots.json#/checkpoints/0", {"/snapshots.json/checkpoints/0/auto_event_cursor": 14}),
        (
            "projection/audit-mismatch",
            "review.json#/auto_mode/review_runs/0",
            {"/review.json/auto_mode/review_runs/0/verdict": "pass"},
        ),
        (
            "projection/external-reference",
            "review.json#/auto_mode/findings/0",
            {"/review.json/auto_mode/findings/0/cell_ids": ["gone"]},
        ),
        (
            "projection/external-reference",
            "review.json#/auto_mode/repair_runs/0",
            {"/ledger.json/groups/1/turn_id": "other"},
        ),
    ]
)
def test_an_edit_that_was_sealed_again_is_invalid(code, place, edits):
    result = resealed(edits)
    assert_found(result, code, place)
    assert result.verdict == "invalid"
    assert A_SECRET[:12] not in str(result)


def tool_events(event_type, member, value):
    edits = {"/ledger.json/groups/1/events": [{"type": event_type, member: value}] * 3}
    return {**edits, "/ledger.json/groups/1/kind": "native_tools"}


@cases(
    [
        ("turn-open", "has not ended", {"/ledger.json/groups/2": DROP}),
        ("stream-failure", "silent for 600 s; llm.timeout_s is 600", {ENDING: package.TIMEOUT}),
        ("turn-stalled", "same_action", {ENDING: {"reason": "no_progress", "progress_reason": "same_action"}}),
        ("turn-cancelled", "turn 1", {ENDING: {"reason": "cancelled"}}),
        ("turn-failed", "HTTP 429", {ENDING: {"reason": "error", "error": {"detail": {"status": 429}}}}),
        ("turn-failed", "with unknown", {ENDING: {"reason": f"free {PRIVATE}"}}),
        (
            "turn-failed",
            sha(b"req-1")[:12],
            {ENDING: {"reason": "error"}, "/session.json/messages/0/metadata": {"failure": {"request_id": "req-1"}}},
        ),
        ("malformed-calls", "3 malformed", tool_events("proposed", "canonical_arguments", {"parse_error": PRIVATE})),
        ("tool-errors", "3 grep", tool_events("result", "result", {"name": "grep", "is_error": True})),
        ("output-truncated", "3 length", tool_events("model_call", "result", {"finish_reason": "length"})),
        ("model-slow", "3 retried", tool_events("model_call", "result", {"attempts": 2})),
        ("long-gap", "5 min", {"/ledger.json/groups/2/created_at": NOON + 302_000}),
        ("cell-errors", "1 KeyError", {"/notebook.json/cells/0/error": f"Traceback:\nKeyError: {PRIVATE}"}),
        (
            "recovery-failed",
            "partial (replay)",
            {"/snapshots.json/recovery_journal/-": {"branch_id": "fork", "status": "partial", "phase": "replay"}},
        ),
        (
            "kernel-ended",
            "crashed (oom)",
            runtime("frames", {"child_generations": [{"state": "crashed", "ended_reason": "oom"}]}),
        ),
        ("children-failed", "stopped", runtime("frames", {"delegation": {"children": [{"status": "stopped"}]}})),
        ("children-failed", "1 open", runtime("frames", {"child_ledgers": [{"groups": [{"kind": "user"}]}]})),
        ("host-call-failures", "fetch failed 2", runtime("host_calls", {"totals": [{"method": "fetch", "failed": 2}]})),
        (
            "steps-running",
            "1 search",
            runtime("activity", {"frames": [{"steps": [{"status": "running", "kind": "search"}]}]}),
        ),
        ("compute-jobs", "timed_out", runtime("compute_jobs", {"jobs": [{"status": "timed_out"}]})),
        (
            "permission-refused",
            "bash (denied)",
            runtime("permissions", {"requests": [{"state": "denied", "tool": "bash"}]}),
        ),
        ("posture", "not streamed", runtime("environment", {"llm": {"stream": False}})),
        (
            "evidence-omitted",
            "cut short",
            runtime("collection", {"sections": {"frames": {"status": "ok", "truncated": True}}}),
        ),
        ("stale-diagnosis", "counted 1", runtime("diagnosis", {"counts": {"failed_turns": 1}})),
        ("not-importable", "empty file", with_workspace({"path": "a", "blob": sha(b""), "size": 0})),
    ]
)
def test_triage_says_what_went_wrong_without_content(code, place, edits):
    result = resealed(edits)
    (finding,) = (found for found in result.findings if found.code == f"package/{code}")
    assert place in finding.message
    assert result.verdict == ("attention" if code in ("turn-open", "stale-diagnosis") else "pass")
    assert PRIVATE not in str(result)


def test_failed_turns_do_not_read_as_good_news(auditctl):
    path = save("session.zip", zipped(sealed(package.session(endings=("error", package.TIMEOUT)))))
    assert auditctl("inspect", path).out.startswith("PASS  intact; 2 of 2 turns failed: ")
    assert auditctl("inspect", path, "--strict").code == 2


def with_manifest(**members):
    return zipped({**FILES, "manifest.json": compact(json.loads(FILES["manifest.json"]) | members)})


def declaring(size):
    data = zipped(FILES)
    position = data.index(b"PK\x01\x02") + 20
    return data[:position] + struct.pack("<II", size, size) + data[position + 8 :]


@pytest.mark.parametrize(
    ("code", "cause", "data"),
    [
        ("input/syntax", "cut short", zipped(FILES)[:-100]),
        ("input/limit", "200 times", zipped({**FILES, "zeros": bytes(10**6)}, zipfile.ZIP_DEFLATED)),
        ("input/limit", "4,096 entries", zipped({**FILES, **{str(number): b"" for number in range(4096)}})),
        ("input/limit", "64 MiB", declaring((64 << 20) + 1)),
        ("unsupported-version", "found 2", with_manifest(schema_version=2)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_inspected_names_its_cause(code, cause, data):
    result = check(data)
    assert (result.verdict, codes(result)) == ("unreadable", {code})
    assert cause in result.findings[0].message


def test_a_key_outside_the_manifests_digest_is_noted():
    assert "manifest-extra" in codes(check(with_manifest(verified=True)), "warning")


@posix_only
def test_an_unpacked_package_has_the_same_rules(auditctl, tmp_path):
    folder = write_all(tmp_path / "download", {**FILES, ".DS_Store": b"x"})
    ran = auditctl.json("inspect", ".")
    assert (ran.code, len(ran.report["results"]), ran.codes[0]) == (0, 1, "package/unpacked")
    (folder / "link").symlink_to(folder / "plans.json")
    assert "package/zip-entry" in auditctl.json("inspect", folder).codes


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("-----BEGIN RSA PRIVATE KEY-----\nx\n-----END RSA PRIVATE KEY-----", True),
        ("-----BEGIN RSA PRIVATE KEY-----", False),
        ("BEARER\tabcdefgh", True),
        ("forbearer abcdefgh", False),
        ("hf_abcdefgh", True),
        ("task-abcdefgh", False),
        ("MY_TOKEN_2 = x", True),
        ("MY_TOKEN=[REDACTED] next", False),
        ("MY_TOKEN=[REDACTED]x", True),
        ("设置TOKEN=x", False),
        ('{"db_password": null}', True),
        ('{"apiKey":"[REDACTED]"}', False),
        ('{"input_tokens": 9}', False),
        ("token" * 200_000 + "=", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_credentials(text, found):
    assert bool(find_credential(text.encode())) == found


@pytest.mark.parametrize(
    ("error", "name"),
    [
        ("a\n  requests.exceptions.ReadTimeout: x\n\n", "ReadTimeout"),
        ("Error: x", "error"),
        ("KeyError\n" + "x\n" * 6, "error"),
    ],
)
def test_exception_types(error, name):
    assert exception_type(error) == name


TROUBLED = package.session(projection.stuck(), (package.TIMEOUT,))


@given(any_edit(TROUBLED))
def test_no_edit_of_a_member_shows_content(members):
    assert PRIVATE not in str(check(zipped(sealed(members)), timeline=True))


ARCHIVE = zipped(FILES, zipfile.ZIP_DEFLATED)


@given(st.integers(0, len(ARCHIVE) - 1), st.integers(1, 255))
def test_a_changed_byte_of_the_archive_is_refused_or_changes_nothing(position, difference):
    result = check(ARCHIVE[:position] + bytes([ARCHIVE[position] ^ difference]) + ARCHIVE[position + 1 :])
    assert result.verdict in ("invalid", "unreadable") or result.facts == check(ARCHIVE).facts


@linux_only
@pytest.mark.parametrize("helper_dies", [False, True])
@pytest.mark.parametrize("note", ["nothing to hide", "api_key=made-up-value"])
def test_looking_for_credentials_on_another_core_changes_no_result(monkeypatch, note, helper_dies):
    data = package.zipped(package.sealed(edited(package.session(), {"/session.json/note": note})))
    alone = check(data)
    assert ("secret" in codes(alone)) == ("api_key" in note)
    monkeypatch.setattr(package_check, "_WORTH_A_HELPER", 0)
    if helper_dies:
        monkeypatch.setattr(package_check, "has_no_credential", lambda entries: os._exit(0))
    assert check(data, jobs=2) == alone
