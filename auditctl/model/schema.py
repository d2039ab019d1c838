"""The JSON Schema of the report."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from auditctl.model.report import SCHEMA, Authenticity, Level, Verdict


def _object(description: str, *, optional: Iterable[str] = (), **members: dict[str, Any]) -> dict[str, Any]:
    required = [name for name in members if name not in optional]
    return {"description": description, "type": "object", "required": required, "properties": members}


def _nullable(kind: str, description: str, **more: Any) -> dict[str, Any]:
    return {"description": description, "type": [kind, "null"], **more}


def _digest(description: str) -> dict[str, Any]:
    return _nullable("string", description, pattern="^[0-9a-f]{64}$")


def report_schema(kinds: Iterable[str]) -> dict[str, Any]:
    verdict = {"enum": [verdict.value for verdict in Verdict]}
    location = _object(
        "Where the finding is.",
        line=_nullable("integer", "Counted from 1, in the file as stored.", minimum=1),
        pointer=_nullable("string", "An RFC 6901 pointer.", pattern="^(/|$)"),
        member=_nullable("string", "A file inside an archive or directory, or beside a journal."),
    )
    finding = _object(
        "One thing that was found. `auditctl explain CODE` says more.",
        optional=["advice"],
        code={"type": "string", "pattern": "^[a-z]+/[a-z0-9-]+$"},
        level={"enum": [level.value for level in Level]},
        waived={"description": "A waived finding does not count toward the verdict.", "type": "boolean"},
        message={"type": "string"},
        advice={"description": "What to do next.", "type": "string"},
        location=location,
    )
    result = _object(
        "One file or directory, or the run as a whole. `--format jsonl` prints one a line.",
        path={"type": "string"},
        kind=_nullable("string", "Null where no kind was recognised.", examples=list(kinds)),
        verdict=verdict,
        authenticity={"enum": [authenticity.value for authenticity in Authenticity]},
        signer=_nullable("string", "The name, in the trust file, of the key that verified it."),
        sha256=_digest("Of the content, after gzip."),
        omitted={
            "description": "For each code, how many findings past the first 100 are not listed.",
            "type": "object",
            "additionalProperties": {"type": "integer", "minimum": 1},
        },
        findings={"type": "array", "items": {"$ref": "#/$defs/finding"}},
        facts={"description": "What the evidence says; see auditctl-report(5).", "type": "object"},
    )
    shard = _object(
        "The share that --shard took.",
        optional=["empty"],
        index={"type": "integer", "minimum": 1},
        count={"type": "integer", "minimum": 1},
        paths_sha256={"description": "A digest of the whole list that was shared out.", "type": "string"},
        empty={
            "description": "Directories in which this share met no evidence.",
            "type": "array",
            "items": {"type": "string"},
        },
    )
    report = _object(
        "Later releases may add members.",
        schema={"const": SCHEMA},
        verdict=verdict,
        skipped={"description": "Files of no known kind that a search met.", "type": "integer", "minimum": 0},
        shard={"oneOf": [{"type": "null"}, shard]},
        policy_sha256=_digest("Of the file given with --policy."),
        checkpoint_sha256=_digest("Of the file given with --checkpoint."),
        results={"type": "array", "items": {"$ref": "#/$defs/result"}},
    )
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "auditctl report"}
    return head | report | {"$defs": {"result": result, "finding": finding}}
