"""Reads and writes the in-toto Statement of a seal."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

import orjson

from auditctl.evidence import limits
from auditctl.evidence.jsontext import parse_json
from auditctl.model.errors import Unreadable
from auditctl.model.seals import SEAL_PREDICATE
from auditctl.text.quoting import quote
from auditctl.validators import times
from auditctl.validators.pointers import Json
from auditctl.validators.shapes import HEX_256, NOT_EMPTY, STRING, Array, Maybe, OneOf, each, integer, record, text_that
from auditctl.version import __version__

_TYPE = "https://in-toto.io/Statement/v1"


class Subject(NamedTuple):
    """One sealed file. Its name is relative to what was sealed. A companion has no kind or verdict."""

    name: str
    sha256: str
    size: int
    kind: str | None = None
    verdict: str | None = None
    waived: Sequence[str] = ()  # the codes of the findings without whose excuse the verdict would be worse


class Statement(NamedTuple):
    """What a seal says."""

    subjects: Sequence[Subject]
    sealed_at: str
    verdict: str
    policy_sha256: str | None = None
    previous: str | None = None  # the digest of the payload of the seal before it
    baseline_sha256: str | None = None
    waived: Sequence[str] = ()  # as for a subject, but with the findings about the whole inspection too


class Unsound(ValueError):
    """A payload is not the statement of a seal. The message says why."""


_SUBJECT = record(
    name=NOT_EMPTY,
    digest=record(sha256=HEX_256),
    annotations=record(size=integer(0), **each(Maybe(STRING), "kind verdict")),
)
_STATEMENT = record(
    _type=OneOf(_TYPE),
    predicateType=OneOf(SEAL_PREDICATE),
    subject=Array(_SUBJECT, 1),
    predicate=record(
        sealed_at=text_that("a date and time with Z or an offset", times.is_time),
        **each(STRING, "verifier verdict"),
        **each(Maybe(HEX_256), "policy_sha256 previous"),
    ),
)


def composed(name: str) -> str:
    """Return a name as names are compared. A file system may store an accent apart from its letter."""
    return name if name.isascii() else normalize("NFC", name)


def read_statement(payload: bytes) -> Statement:
    """Parse the payload of a seal, or raise Unsound."""
    try:
        parsed = parse_json(payload, limits.REPORT_BYTES).strict()
    except Unreadable as refusal:
        raise Unsound(f"its payload is {refusal.message}") from None
    if next(parsed.duplicates(), None) is not None:
        raise Unsound("it repeats a member, so two readers could see different files")
    for fault in _STATEMENT.faults(parsed.value):
        raise Unsound(fault.message)
    subjects = [_subject(item) for item in parsed.value["subject"]]
    ((name, times_listed),) = Counter(composed(subject.name) for subject in subjects).most_common(1)
    if times_listed > 1:
        raise Unsound(f"it lists {quote(name)} twice")
    predicate = parsed.value["predicate"]
    return Statement(
        subjects,
        predicate["sealed_at"],
        predicate["verdict"],
        predicate.get("policy_sha256"),
        predicate.get("previous"),
    )


def _subject(item: Json) -> Subject:
    notes = item["annotations"]
    return Subject(item["name"], item["digest"]["sha256"], notes["size"], notes.get("kind"), notes.get("verdict"))


def write_statement(statement: Statement) -> bytes:
    """Return the payload of a seal."""
    subjects = list(map(_as_json, sorted(statement.subjects)))
    predicate = {
        "sealed_at": statement.sealed_at,
        "verifier": f"auditctl {__version__}",
        "verdict": statement.verdict,
        "policy_sha256": statement.policy_sha256,
        "previous": statement.previous,
        "baseline_sha256": statement.baseline_sha256,
        **({"waived": statement.waived} if statement.waived else {}),
    }
    return orjson.dumps({"_type": _TYPE, "subject": subjects, "predicateType": SEAL_PREDICATE, "predicate": predicate})


def _as_json(subject: Subject) -> Json:
    notes: Json = {"size": subject.size, "kind": subject.kind, "verdict": subject.verdict}
    if subject.waived:
        notes["waived"] = subject.waived
    return {"name": subject.name, "digest": {"sha256": subject.sha256}, "annotations": notes}
