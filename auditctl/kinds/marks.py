"""The cheap tests by which each kind is recognised. They import no kind."""

from __future__ import annotations

import re
from typing import Any

from auditctl.evidence import limits
from auditctl.evidence.jsontext import first_value, parse_json
from auditctl.evidence.source import Form, Source
from auditctl.model.errors import Unreadable
from auditctl.validators.pointers import dig, dig_text
from auditctl.validators.shapes import ABSENT

PACKAGE_FORMAT = "openai4s.session"
SECURITY = "agentic-security/"
BACKEND_MARKER = ".agentic-security-backend.json"
BACKEND_STORE = "portfolio-store.json"
BACKEND_LEDGER = "portfolio-store.json.ledger.json"

_UUID = "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"
_JOURNAL_NAME = re.compile(rf"({_UUID})(?:\.({_UUID}))?\.jsonl(?:\.gz)?")
_COMPANION_NAME = re.compile(r"([0-9a-f]{64})\.(jsonl|resolved\.json|publication\.json)(?:\.gz)?")


def _folder_name(source: Source) -> str:
    folder = source.parent()
    return folder.name.lower() if folder else ""


def name_identity(name: str) -> tuple[str, str | None] | None:
    """The agent and run in AGENT.RUN.jsonl, or the agent in AGENT.jsonl."""
    match = _JOURNAL_NAME.fullmatch(name.lower())
    return (match[1], match[2]) if match else None


def journal_name(source: Source) -> tuple[str, str | None] | None:
    """A name without a run is a journal's only in the directory `governed`."""
    identity = name_identity(source.name)
    return identity if identity and (identity[1] or _folder_name(source) == "governed") else None


def is_journal_path(path: str) -> bool:
    folder, _, name = path.lower().rpartition("/")
    identity = name_identity(name)
    return bool(identity and (identity[1] or folder.rpartition("/")[2] == "governed"))


def companion_name(source: Source) -> tuple[str, str] | None:
    """The hash and the ending of a journal's companion."""
    match = _COMPANION_NAME.fullmatch(source.name.lower())
    return (match[1], match[2]) if match and _folder_name(source) == "invocations" else None


def has_journal_content(head: bytes) -> bool:
    """`head` is UTF-8."""
    start = b'{"payload":{"entry":'
    if head.startswith(start) or (start in head and re.search(rb"(?m)^[ \t\r]*+" + re.escape(start), head)):
        return True
    if b'"previous_hash"' not in head:
        return False
    payload = dig(first_value(head.decode("utf-8", "replace")), "payload")
    return type(payload) is dict and "entry" in payload and "previous_hash" in payload


def first_line_value(head: bytes) -> Any:
    """The JSON value on the first line that is not blank, or else ABSENT. `head` is UTF-8."""
    line = head.lstrip().partition(b"\n")[0].strip()
    try:
        return ABSENT if line in (b"{", b"[") else parse_json(line).value
    except Unreadable:
        return ABSENT


def is_package_directory(entries: dict[str, Source]) -> bool:
    if "session.json" in entries and "ledger.json" in entries:
        return True
    manifest = entries.get("manifest.json")
    if manifest is None or manifest.form is not Form.FILE:
        return False
    try:
        return bool(dig(manifest.json(limits.FILE_BYTES).value, "format") == PACKAGE_FORMAT)
    except Unreadable:
        return False  # the search meets the file again, and reports it
    finally:
        manifest.release()


def is_backend_directory(entries: dict[str, Source]) -> bool:
    return BACKEND_MARKER in entries or BACKEND_STORE in entries


def is_bare_projection(value: Any) -> bool:
    return type(value) is dict and "runs" in value and "events" in value


def is_projection(value: Any) -> bool:
    return is_bare_projection(value) or is_bare_projection(dig(value, "auto_mode"))


def is_capsule(value: Any) -> bool:
    return (dig_text(value, "schema_version") or "").startswith("cce.capsule.")


def is_catalog(value: Any) -> bool:
    return type(value) is dict and "listActions" in value


def security_schema(value: Any, *names: str) -> str | None:
    """The `schema` of an agentic-security object, without its prefix."""
    schema = dig_text(value, *names, "schema") or ""
    return schema.removeprefix(SECURITY) if schema.startswith(SECURITY) else None


def portfolio_form(value: Any) -> str | None:
    forms = {"portfolio-state-export": "export", "portfolio-store": "store", "retention-log": "retention-log"}
    return forms.get(security_schema(value) or "")


def receipt_form(value: Any) -> str | None:
    if type(value) is list:
        return "results" if value and all(map(_is_invariant_result, value)) else None
    if security_schema(value) == "oracle-receipt":
        return "receipt"
    if type(value) is not dict or "schema" in value or "receipt" not in value:
        return None
    marked = security_schema(value, "receipt") == "oracle-receipt"
    return "run" if marked or security_schema(value, "record") == "verification-record" else None


def _is_invariant_result(item: Any) -> bool:
    runs = dig(item, "result", "results")
    return dig_text(item, "invariantId") is not None and type(runs) is list and all(type(run) is dict for run in runs)


def routing_form(value: Any) -> str | None:
    if type(value) is dict and "schema" not in value:
        return "route" if security_schema(value, "decision") == "routing-decision" else None
    return {"routing-receipt-chain": "chain", "routing-decision": "decision"}.get(security_schema(value) or "")
