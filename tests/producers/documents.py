"""A sound document of each kind, and how an edited copy of it becomes a file whose digests and signatures hold."""

import contextlib
import copy
import json

from tests.producers import (
    attestation,
    capsule,
    claude_code,
    codex,
    continuity,
    fixtures,
    gemini,
    journal,
    opencode,
    otlp,
    package,
    portfolio,
    projection,
    proof,
    team,
)
from tests.producers.common import compact
from tests.producers.transcripts import as_lines


def again(document, *steps):
    """Applies each sealing step that the edits have left possible."""
    for step in steps:
        with contextlib.suppress(TypeError, KeyError, AttributeError, IndexError):
            document = step(document)
    return document


def rechained(export):
    for unit in export["store"]["units"].values():
        unit["events"] = portfolio.chained(unit["events"])
    return {**export, "retentionLog": portfolio.chained(export["retentionLog"])}


def _journal(run):
    def as_file(entries):
        return b"".join(journal.chained({"entry": entry, "run_id": run.run_id, "version": 2} for entry in entries))

    return run.entries, as_file


def _resealed(document, *steps):
    return document, lambda edited: compact(again(copy.deepcopy(edited), *steps))


def _package(members):
    documents = {name: value for name, value in members.items() if not isinstance(value, bytes)}
    return documents, lambda edited: package.zipped(package.sealed({**members, **edited}))


DOCUMENTS = {
    "journal": _journal(journal.completed()),
    "journal-rarer-events": _journal(journal.with_rarer_events()),
    "journal-parent": _journal(journal.family()[0]),
    "transcript-session": (claude_code.mending()[0].records, as_lines),
    "transcript-stream": (claude_code.reckless().events(), as_lines),
    "transcript-rollout": (codex.mending().records, as_lines),
    "transcript-exec": (codex.exec_events("ls > a"), as_lines),
    "transcript-spans": ([otlp.answering().bash("ls > a").document()], as_lines),
    "transcript-open-inference": ([otlp.open_inference("ls > a")], as_lines),
    "transcript-logs": ([otlp.decisions(("a", "ls > a", "accept", "user_temporary"))], as_lines),
    **{
        f"transcript-{name}": (runtime().bash("ls > a").write("b").refused("rm c").records, as_lines)
        for name, runtime in team.NEWER_RUNTIMES.items()
    },
    "transcript-gemini-stream": (gemini.stream_events("ls > a"), as_lines),
    "transcript-opencode-stream": (opencode.Session().bash("ls > a").events(), as_lines),
    "package": _package(package.session()),
    "capsule": _resealed(capsule.content(), capsule.digested, capsule.with_hmac),
    "proof": _resealed(proof.content(), proof.signed),
    "continuity": _resealed(continuity.content(), continuity.signed),
    "attestation": _resealed(attestation.content("execution-proven"), attestation.signed),
    "projection": _resealed(projection.repaired().raw(), projection.resealed),
    "portfolio": _resealed(portfolio.export(portfolio.verified("billing")), rechained, portfolio.sealed),
    # The fixtures are edited as they stand, which reaches the members that no digest covers.
    **{
        name: (json.loads(data), compact)
        for name, data in fixtures.files().items()
        if name.endswith(".json") and "/" not in name
    },
}
