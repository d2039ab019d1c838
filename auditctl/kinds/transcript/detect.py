"""Recognises transcripts by their content, after every other kind."""

import re
from itertools import islice
from typing import Literal

from auditctl.evidence import limits
from auditctl.evidence.jsontext import first_line_value, first_value
from auditctl.evidence.source import Source
from auditctl.kinds.detector import Detector, FileRules, Signs

LARGEST = 2048 * limits.MIB
Layout = Literal["session", "stream", "rollout", "exec", "spans"]
_MOST_LINES_TRIED = 2000
_STREAM_EVENTS = ("system", "assistant", "user", "result", "stream_event")
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "permission-mode", "mode", "last-prompt")


def layout_of(head: bytes) -> Layout | None:
    """Say which layout a file has, by the first record in its first bytes that shows one."""
    is_cut = len(head) >= limits.HEAD_BYTES // 2
    if is_document(head):
        return _layout_of_record(first_value(head.decode("utf-8", "replace")), False) or _layout_of_start(head)
    for line in islice(re.finditer(rb"\{[^\n]*+", head), _MOST_LINES_TRIED):
        layout = _layout_of_record(first_line_value(line[0]), is_cut)
        if layout is None and is_cut and line.end() == len(head):
            layout = _layout_of_start(line[0])
        if layout and not head[head.rfind(b"\n", 0, line.start()) + 1 : line.start()].strip():
            return layout
    return None


def is_document(head: bytes) -> bool:
    """Whether a file is one JSON array, or one object over many lines, and not an object on each line."""
    return re.match(rb"\s*+(?:\[\s*+\{|\{[ \t\r]*+\n)", head) is not None


def _layout_of_record(record: object, is_cut: bool) -> Layout | None:
    if not isinstance(record, dict):
        return None
    kind = record.get("type")
    # A session can start with more bookkeeping than the first bytes hold.
    if ("parentUuid" in record and "sessionId" in record) or (is_cut and kind in _BOOKKEEPING):
        return "session"
    if "session_id" in record and kind in _STREAM_EVENTS:
        return "stream"
    if kind in ("session_meta", "turn_context", "response_item") and "payload" in record:
        return "rollout"
    if kind is None and record.keys() >= {"id", "timestamp", "instructions"}:
        return "rollout"
    if kind == "thread.started" and "thread_id" in record:
        return "exec"
    return "spans" if record.keys() & {"resourceSpans", "resourceLogs", "resourceMetrics"} else None


def _layout_of_start(text: bytes) -> Layout | None:
    """Recognise a first record that is too long to be parsed here."""
    start = re.match(rb'\s*+\{\s*+"(parentUuid|resource(?:Spans|Logs|Metrics))"\s*+:', text)
    if start is None:
        return None
    return "session" if start[1] == b"parentUuid" else "spans"


def _claims(source: Source, head: bytes) -> bool:
    layout = layout_of(head)
    if layout != "spans":
        return layout is not None
    from auditctl.evidence.jsonlines import as_utf8

    # Traces are a transcript only if they are of an agent, and the first such span can be anywhere.
    wanted, before = {b'"resourceSpans"', b'"gen_ai.'}, b""
    for piece in as_utf8(source.pieces(LARGEST, is_last=False)):
        wanted = {mark for mark in wanted if mark not in piece and mark not in before + piece[:20]}
        if not wanted:
            return True
        before = piece[-20:]
    return False


def _may_grow(name: str) -> bool:
    return True


TRANSCRIPT = Detector(
    name="transcript",
    producer="Claude Code, Codex, OpenTelemetry",
    implementation="auditctl.kinds.transcript.kind:TranscriptKind",
    facts_type="auditctl.kinds.transcript.schema:TranscriptFacts",
    signs=Signs(last_resort=_claims),
    files=FileRules(may_grow=_may_grow),
    runtimes=("claude-code", "codex", "otlp"),
    how_to_ask="--transcripts reads transcripts too, and `auditctl runs` lists their runs.",
)
