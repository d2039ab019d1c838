"""The JSON Schema of the report."""

from collections.abc import Iterable, Mapping
from typing import Any

from auditctl.model.report import MATCH, SCHEMA, Authenticity, Level, Origin, Verdict
from auditctl.model.typeschema import schema_of
from auditctl.validators.pointers import Json


def _object(description: str, *, optional: Iterable[str] = (), **members: dict[str, Any]) -> dict[str, Any]:
    required = [name for name in members if name not in optional]
    return {"description": description, "type": "object", "required": required, "properties": members}


def _nullable(kind: str, description: str, **more: Any) -> dict[str, Any]:
    return {"description": description, "type": [kind, "null"], **more}


def _digest(description: str) -> dict[str, Any]:
    return _nullable("string", description, pattern="^[0-9a-f]{64}$")


def _array(description: str, item: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "type": "array", "items": item}


def _added_members() -> dict[str, Any]:
    """Return the members that not every report has, because 0.1.0 or most commands do not write them."""
    text = {"type": "string"}
    reason = {"enum": ["unknown-kind", "link", "compression", "sidecar"]}
    skipped = _object(
        "A skipped file. It has a kind if that was not asked for.",
        optional=["kind"],
        path=text,
        reason=reason,
        kind=text,
    )
    return {
        "not_inspected": _array("The first 1,000 of the skipped files, by path.", skipped),
        "unused": _array(
            "The waivers, --exclude globs and deny entries that matched nothing.",
            _object("An entry, and the setting that has it.", what=text, entry=text),
        ),
        "causes": _array(
            "Each code and subject among the findings that are neither notes nor waived, worst first.",
            _object(
                "A cause, and how many results have it.",
                code=text,
                subject={"type": ["string", "null"]},
                level={"enum": [level.value for level in Level]},
                results={"type": "integer", "minimum": 1},
            ),
        ),
        "differences": _nullable(
            "array",
            "The answer of `diff`. It is null if either file is invalid or unreadable.",
            items=_object("What differs, and its value in each file.", what=text, a={}, b={}),
        ),
        "seal": _object(
            "How the evidence held to the seal, if there was one.",
            sha256=_digest("The SHA-256 of the seal's file."),
            signer=_nullable("string", "The name, in the trust file, of the key that verified it."),
            sealed_at=_nullable("string", "The time by the signer's clock. It is null if the seal is not sound."),
            **{name: {"type": "integer"} for name in ("subjects", "unchanged", "grown", "changed", "missing")},
            verified={"description": "A trusted key in good standing signed it.", "type": "boolean"},
            key_id=_digest("The SHA-256 of that key's DER form."),
        )
        | {"type": ["object", "null"]},
        "baseline_sha256": _digest("The SHA-256 of the baseline, if there was one."),
        "strict": {"description": "Whether --strict was given.", "type": "boolean"},
        "max_risk": {"description": "The value of --max-risk.", "enum": ["none", "low", "medium", "high", None]},
    }


def _facts_by_kind(kinds: Mapping[str, object], definitions: dict[str, Json]) -> list[Json]:
    no_facts = {"description": "A file that is too damaged to be read has no facts.", "propertyNames": {"const": MATCH}}
    return [
        {
            "if": {"properties": {"kind": {"const": name}}},
            "then": {"properties": {"facts": {"anyOf": [schema_of(facts_type, definitions), no_facts]}}},
        }
        for name, facts_type in kinds.items()
    ]


def report_schema(kinds: Mapping[str, object], answers: Mapping[str, object]) -> dict[str, Any]:
    """Return the JSON Schema of a report, given the types of each kind's facts and of the commands' answers."""
    verdict = {"enum": [verdict.value for verdict in Verdict]}
    location = _object(
        "Where the finding is.",
        line=_nullable("integer", "Counted from 1, in the file as stored.", minimum=1),
        pointer=_nullable("string", "An RFC 6901 pointer.", pattern="^(/|$)"),
        member=_nullable("string", "A file inside an archive or directory, or beside a journal."),
    )
    finding = _object(
        "One thing that was found. `auditctl explain CODE` says more.",
        optional=["advice", "subject", "baselined", "waiver", "run_id", "turn", "origin", "follow_up"],
        code={"type": "string", "pattern": "^[a-z]+/[a-z0-9-]+$"},
        level={"enum": [level.value for level in Level]},
        waived={"description": "A waived finding does not count toward the verdict.", "type": "boolean"},
        baselined={"description": "It is waived because the baseline has it.", "type": "boolean"},
        waiver=_nullable(
            "object",
            "The `reason` of the waiver or the resolution that covers it, when that `expires`, and `by` whom and on "
            "which `date` it was given.",
            properties={
                "reason": {"type": "string"},
                **{name: {"type": ["string", "null"]} for name in ("expires", "by", "date")},
            },
            required=["reason", "expires"],
        ),
        subject=_nullable("string", "The thing that it is about, such as a tool or a host."),
        message={"type": "string"},
        advice={"description": "What to do next.", "type": "string"},
        location=location,
        run_id={"description": "The run that it is about, in a file that can hold several.", "type": "string"},
        turn={"description": "The turn of a package that it is about.", "type": "integer"},
        origin={"description": "A circumstance that explains it.", "enum": [origin.value for origin in Origin]},
        follow_up=_object(
            "The command that ends the advice, and the words that lead up to it.",
            lead={"type": "string"},
            command={"type": "string"},
        ),
    )
    result = _object(
        "One file or directory, or the inspection as a whole. `--format jsonl` prints one a line.",
        path={"type": "string"},
        kind=_nullable("string", "Null where no kind was recognised.", examples=list(kinds)),
        verdict=verdict,
        authenticity={"enum": [authenticity.value for authenticity in Authenticity]},
        signer=_nullable("string", "The name, in the trust file, of the key that verified it."),
        sha256=_digest("The SHA-256 of the file's content, after decompression."),
        omitted={
            "description": "For each code, how many findings past the first 100 are not listed.",
            "type": "object",
            "additionalProperties": {"type": "integer", "minimum": 1},
        },
        findings={"type": "array", "items": {"$ref": "#/$defs/finding"}},
        facts={"description": "What the evidence says. Its members depend on the kind.", "type": "object"},
    )
    facts: dict[str, Json] = {}
    result["allOf"] = _facts_by_kind(kinds, facts)
    shard = _object(
        "The share that --shard took.",
        optional=["empty", "unanswered", "results"],
        unanswered=_array("The identity flags that no file of this share answered.", {"type": "string"}),
        results=_nullable("integer", "How many results the share has."),
        index={"type": "integer", "minimum": 1},
        count={"type": "integer", "minimum": 1},
        paths_sha256={"description": "A digest of the whole list that was shared out.", "type": "string"},
        empty={
            "description": "Directories in which this share met no evidence.",
            "type": "array",
            "items": {"type": "string"},
        },
    )
    added = _added_members() | {name: schema_of(declared, facts) for name, declared in answers.items()}
    report = _object(
        "Later releases may add members.",
        optional=added,
        **added,
        schema={"const": SCHEMA},
        verdict=verdict,
        skipped={"description": "How many files a search met and did not inspect.", "type": "integer", "minimum": 0},
        shard={"oneOf": [{"type": "null"}, shard]},
        policy_sha256=_digest("The SHA-256 of the policy, if there was one."),
        checkpoint_sha256=_digest("The SHA-256 of the checkpoint, if there was one."),
        results={"type": "array", "items": {"$ref": "#/$defs/result"}},
    )
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "auditctl report"}
    return head | report | {"$defs": {"result": result, "finding": finding, **facts}}
