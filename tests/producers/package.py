"""Writes Session packages."""

import io
import zipfile

from tests.producers.common import NOON, compact, sha
from tests.producers.projection import ROOT, History

PRIVATE = "PRIVATE-TEXT"
TABLE = b"dose,response\n1,0.5\n"
TIMEOUT = {
    "reason": "llm_stream_timeout",
    "error": {"type": "ReadError", "detail": {"call": {"duration_ms": 614_000, "last_delta_ms": 14_000}}},
}


def _turn(number, ending):
    """`ending` is a reason, the whole result, or None for a turn that is still going."""
    began, turn_id = NOON + (number - 1) * 30_000, f"turn-{number}"
    groups = [
        {"kind": "user", "events": [], "created_at": began},
        {
            "kind": "code",
            "events": [],
            "created_at": began + 2000,
            "usage": {"input_tokens": 900, "output_tokens": 120},
        },
    ]
    if ending:
        result = {"reason": ending} if isinstance(ending, str) else ending
        groups.append(
            {"kind": "terminal", "events": [{"type": "ended", "result": result}], "created_at": began + 21_000}
        )
    scope = {"root_frame_id": ROOT, "branch_id": ROOT, "turn_id": turn_id}
    return [{"group_id": f"{group['kind']}-{turn_id}", **scope, **group} for group in groups]


def session(history=None, endings=("submitted",)):
    """Its members by name: a JSON value, or bytes."""
    listing = {"version": 1, "entries": [{"path": "fit.csv", "blob": sha(TABLE), "size": len(TABLE)}], "skipped": []}
    tree = sha(listing)
    version = {"version_id": "version-1", "filename": "fit.csv", "available": True, "producing_cell_id": "cell-1"}
    version |= {"snapshot_sha256": sha(TABLE), "checksum": sha(TABLE), "size_bytes": len(TABLE)}
    delivered = {"artifacts": [{"version_id": "version-1", "sha256": sha(TABLE)}]}
    delivery = {"delivery_id": "delivery-1", "message_id": "message-1", "branch_id": ROOT, "manifest": delivered}
    fork = {"parent_branch_id": ROOT, "base_checkpoint_id": "checkpoint-1", "head_checkpoint_id": "checkpoint-2"}
    return {
        "session.json": {
            "schema_version": 1,
            "source": {"project_id": "project-1", "root_frame_id": ROOT},
            "messages": [{"message_id": "message-1", "content": PRIVATE, "created_at": NOON + 5}],
        },
        "ledger.json": {
            "groups": [group for number, ending in enumerate(endings, 1) for group in _turn(number, ending)],
            "execution_attempts": [],
        },
        "notebook.json": {"cells": [{"producing_cell_id": "cell-1", "code": PRIVATE, "error": None}]},
        "snapshots.json": {
            "branches": [{"branch_id": ROOT, "head_checkpoint_id": "checkpoint-1"}, {"branch_id": "fork", **fork}],
            "checkpoints": [
                {"checkpoint_id": "checkpoint-1", "branch_id": ROOT, "workspace_tree_id": tree},
                {"checkpoint_id": "checkpoint-2", "branch_id": "fork", "parent_checkpoint_id": "checkpoint-1"},
            ],
            "operations": [],
            "recovery_journal": [],
            "workspace": {"active_branch_id": ROOT, "active_source_tree_id": tree, "tree_map": {tree: tree}},
        },
        "artifacts.json": {
            "artifacts": [
                {
                    "artifact_id": "artifact-1",
                    "filename": "fit.csv",
                    "latest_version_id": "version-1",
                    "versions": [version],
                }
            ],
            "completion_deliveries": [
                {**delivery, "content_sha256": sha(PRIVATE.encode()), "manifest_sha256": sha(delivered)}
            ],
        },
        "environment.json": {"generations": [], "artifact_environment_snapshots": []},
        "lineage.json": {"edges": []},
        "plans.json": {"plans": []},
        "review.json": {"annotations": [], "auto_mode": (history or History()).exported()},
        "memory.json": {"memories": []},
        "permissions.json": {"project": [], "conversation": []},
        "capabilities.json": {"states": []},
        "runtime/environment.json": {
            "openai4s": {"version": "0.3.1"},
            "llm": {"provider": "example", "model": "example-model", "timeout_s": 600},
        },
        f"artifact-data/{sha(TABLE)}": TABLE,
        f"workspace/blobs/{sha(TABLE)}": TABLE,
        f"workspace/trees/{tree}.json": {"tree_id": tree, **listing},
    }


def sealed(members):
    """The members as bytes, with their manifest."""
    files = {name: value if isinstance(value, bytes) else compact(value) for name, value in members.items()}
    rows = [{"path": name, "size": len(data), "sha256": sha(data)} for name, data in files.items()]
    manifest = {"format": "openai4s.session", "schema_version": 1, "files": rows}
    return {**files, "manifest.json": compact({**manifest, "manifest_sha256": sha(manifest)})}


def zipped(files, method=zipfile.ZIP_STORED):
    """`files` maps names or ZipInfos to bytes. Stored entries give the same bytes on every machine."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name) if isinstance(name, str) else name, data, method)
    return buffer.getvalue()
