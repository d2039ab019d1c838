"""Reads a sound package for what went wrong in its session. No input makes this fail, and no content is shown."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from auditctl.kinds.package import turns
from auditctl.kinds.package.endings import report_turns
from auditctl.kinds.package.lenient import word
from auditctl.kinds.package.runtime import Runtime
from auditctl.kinds.package.session import Session
from auditctl.text.quoting import token
from auditctl.validators.pointers import Json

if TYPE_CHECKING:
    from auditctl.kinds.package.schema import PackageCounts, PackageFacts


def triage(session: Session, auto_runs: list[Json]) -> PackageFacts:
    """Report what went wrong in a session, and return its facts. The caller adds those of its Auto Mode history."""
    groups, runtime = session.records("groups"), Runtime(session)
    environment, document = runtime.environment, session.documents["session.json"]
    gathered = turns.gather(groups)
    turns.attach_failures(gathered, session.records("messages"))
    turns.attach_runs(gathered, auto_runs)
    counts: PackageCounts = {
        "members": len(session.members),
        "messages": len(session.records("messages")),
        "groups": len(groups),
        "cells": len(session.records("cells")),
        "branches": len(session.records("branches")),
        "checkpoints": len(session.records("checkpoints")),
        "artifacts": len(session.records("artifacts")),
        "versions": len(session.records("versions")),
        "turns": len(gathered),
        "failed_turns": sum(turn.facts["outcome"] not in (*turns.SUCCESSFUL, "cancelled") for turn in gathered),
    }
    report_turns(session, gathered, environment)
    runtime.report_model_calls(gathered)
    runtime.report_children()
    runtime.report_work()
    runtime.report_installation()
    runtime.report_diagnosis(counts)
    llm = environment.get("llm")
    return {
        "intact": True,
        "flavour": "share" if "share_view_schema_version" in document else "export",
        "producer_version": word(environment, "openai4s", "version"),
        "python_version": word(environment, "python", "version"),
        "platform": _platform(environment.get("platform")),
        "llm": {"provider": word(llm, "provider"), "model": word(llm, "model")} if type(llm) is dict else None,
        "root_frame_id": session.root,
        "project_id": document["source"]["project_id"],
        "active_branch_id": session.active_branch,
        "imported": any(group.get("kind") == "session_import" for group in groups),
        "counts": counts,
        "turns": [turn.facts for turn in gathered],
        "cell_errors": runtime.report_cells(),
        "kernel_states": runtime.report_kernels(),
        "host_call_failures": runtime.report_host_calls(),
        "auto_mode": None,
    }


def _platform(platform: Any) -> dict[str, str | bool | None] | None:
    if type(platform) is not dict:
        return None
    return {key: value if type(value) is bool else token(value) for key, value in platform.items() if token(key)}
