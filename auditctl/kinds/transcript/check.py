"""Reads one transcript, and reports what keeps it from showing all that its runs did."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.config.needs import Keep
from auditctl.evidence import limits
from auditctl.evidence.jsonlines import JsonLines
from auditctl.evidence.source import Source
from auditctl.evidence.text import to_utf8
from auditctl.kinds.transcript import rules
from auditctl.kinds.transcript.builder import Notes, Records, RunBuilder
from auditctl.kinds.transcript.detect import LARGEST, Layout, is_document, layout_of
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.runs.model import Run, grouped
from auditctl.text.vendors import vendor_tokens
from auditctl.text.wording import count, tally

_MOST_SECRETS = 10_000
# In JSON, a token can follow an escape such as \n. After any other such character it is part of a longer word.
_INSIDE_A_WORD = re.compile(r"(?<!\\)[\w+-]\Z", re.ASCII)


class Transcript(NamedTuple):
    """The runs of one file, and the line and the shape of each secret in it."""

    runs: Sequence[Run]
    version: str | None
    secrets: Sequence[tuple[int, str]]
    counts_only: bool  # its commands were not all parsed


def check_transcript(source: Source, context: Context, out: Findings) -> Transcript:
    """Read a transcript. Its findings are added only afterwards, since a baseline knows them by the file's digest."""
    options, demands = context.options, context.policy.sections.get("transcript", {})
    notes = Notes(context.needs.keep is Keep.COUNTS and not demands and not options.details, options.show_arguments)
    secrets = _Secrets()
    watch = secrets.search if demands.get("deny_secrets") or not context.needs.only_runs else None
    head = to_utf8(source.head(), "replace")[0]
    layout, lines = layout_of(head), JsonLines(source.pieces(LARGEST), watch)
    if is_document(head):
        document = source.json().value
        if watch:
            watch(to_utf8(source.read(limits.FILE_BYTES))[0], 1)
        items = document if type(document) is list else [document]
        notes.nameless_calls += [None for item in items if type(item) is not dict]
        builders = _read([(None, item) for item in items if type(item) is dict], layout, notes)
    else:
        builders = _read(lines, layout, notes)
    if not builders and not lines.bad_lines and lines.cut_line is None:
        raise Unreadable(general.UNKNOWN_KIND, "OpenTelemetry data in which no span is an agent's")
    has_gaps = bool(lines.bad_lines or notes.nameless_calls)
    runs = [builder.build(source.sha256() or source.path, lines.cut_line is not None, has_gaps) for builder in builders]

    for line in lines.bad_lines:
        out.add(rules.RECORD, "this line is not a JSON object", line=line)
    for place in notes.nameless_calls:
        out.add(rules.RECORD, "a call lacks the name of its tool, or is not an object", line=place)
    if lines.cut_line is not None:
        out.add(rules.FRAGMENT, "the file ends in the middle of this line", line=lines.cut_line)
    for builder, run in zip(builders, runs, strict=True):
        _report_run(builder, run, out.about_run(run.id))
    for line, shape in secrets.found:
        out.add(rules.SECRET, f"this line holds what looks like {shape}", line=line, subject=shape)
    version = next((builder.version for builder in builders if builder.version), None)
    return Transcript(runs, version, list(secrets.found), notes.counts_only)


def _read(records: Records, layout: Layout | None, notes: Notes) -> list[RunBuilder]:
    if layout == "spans":
        from auditctl.kinds.transcript.otlp import read_spans

        return read_spans(records, notes)
    if layout in ("rollout", "exec"):
        from auditctl.kinds.transcript import codex

        return (codex.read_rollout if layout == "rollout" else codex.read_exec_events)(records, notes)
    from auditctl.kinds.transcript.claude_code import read_claude_code

    return read_claude_code(records, notes, is_stream=layout == "stream")


def _report_run(builder: RunBuilder, run: Run, out: Findings) -> None:
    if builder.lacks_end:
        out.add(rules.NO_END, "no result follows the last event of this run", line=run.last_line)
    for call in run.calls:
        if call.outcome == "unknown" and call.access != "read":
            out.add(
                rules.UNKNOWN_EFFECT, f"a call of {call.tool} has no recorded result", line=call.line, subject=call.tool
            )
    if run.status == "stopped":
        out.add(
            rules.STOPPED,
            f"the last turn ended in {builder.stopped_by}",
            line=run.last_line,
            subject=builder.stopped_by,
        )
    for tool, calls in grouped((call for call in run.calls if call.denied_by), lambda call: call.tool).items():
        who = tally(Counter("by a person" if call.denied_by == "user" else "by a rule" for call in calls))
        message = f"{count(len(calls), 'call')} of {tool} {'was' if len(calls) == 1 else 'were'} denied: {who}"
        out.add(rules.DENIED, message, line=calls[0].line, subject=tool)


class _Secrets:
    """The private keys and vendors' tokens in a file. No other shape counts, since assignments are all over code."""

    def __init__(self) -> None:
        self.found: dict[tuple[int, str], None] = {}

    def search(self, block: bytes, first_line: int) -> None:
        text = block.decode("latin-1")
        line, counted = first_line, 0
        for start, shape in sorted((match.start(), shape) for shape, match in vendor_tokens(text)):
            if len(self.found) < _MOST_SECRETS and not _INSIDE_A_WORD.search(text, max(start - 2, 0), start):
                line += text.count("\n", counted, start)
                counted = start
                self.found[line, shape] = None
