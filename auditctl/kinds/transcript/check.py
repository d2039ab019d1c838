"""Reads one transcript, and reports what keeps it from showing all that its runs did."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.config.needs import Keep
from auditctl.evidence.source import Source
from auditctl.kinds.transcript import rules
from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.kinds.transcript.records import Records
from auditctl.kinds.transcript.runtime import Reader, Runtime
from auditctl.kinds.transcript.runtimes import runtime_of
from auditctl.kinds.transcript.secrets import Secrets
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.runs.model import Run, grouped
from auditctl.text.wording import count, tally
from auditctl.validators.pointers import Json

_MOST_SORTS = 1000


class Transcript(NamedTuple):
    """The runs of one file, and the line and the shape of each secret in it."""

    runs: Sequence[Run]
    version: str | None
    secrets: Sequence[tuple[int | None, str]]


def check_transcript(source: Source, context: Context, out: Findings) -> Transcript:
    """Read a transcript. Its findings are added only afterwards, since a baseline knows them by the file's digest."""
    demands = context.policy.sections.get("transcript", {})
    options, secrets = context.options, Secrets()
    only_counts = context.needs.only_runs and context.needs.keep in (Keep.COUNTS, Keep.RISKS) and not options.details
    notes = Notes(source.path, options.show_arguments, options.prices is not None, bool(demands) or not only_counts)
    records = Records(
        source, notes, secrets.search if demands.get("deny_secrets") or context.needs.looks_for_secrets else None
    )
    builders, runtime = _read(records, notes)
    if not builders and runtime and runtime.marks and not notes.gaps and records.cut_line is None:
        raise Unreadable(general.UNKNOWN_KIND, f"{runtime.title} data in which nothing is an agent's")
    key, is_cut = source.sha256() or source.path, records.cut_line is not None
    # A cut line is the last, so it is the runs that go on to the end of the file which may have lost it.
    last_line = max((builder.last_line or 0 for builder in builders), default=0)
    runs = [
        one.build(key, is_cut and (one.last_line or 0) >= last_line, bool(notes.gaps) or is_cut) for one in builders
    ]

    for line, message in notes.gaps:
        out.add(rules.RECORD, message, line=line)
    if records.cut_line is not None:
        out.add(rules.FRAGMENT, "the file ends in the middle of this line", line=records.cut_line)
    for builder, run in zip(builders, runs, strict=True):
        _report_run(builder, run, out.about_run(run.id))
    for line, shape in secrets.found:
        out.add(
            rules.SECRET, f"{'this line' if line else 'it'} holds what looks like {shape}", line=line, subject=shape
        )
    version = next((builder.version for builder in builders if builder.version), None)
    return Transcript(runs, version, list(secrets.found))


def _read(records: Records, notes: Notes) -> tuple[list[RunBuilder], Runtime | None]:
    """Give each record to its runtime's reader, since the output of several may have been appended to one file."""
    readers: dict[str, Reader] = {}
    early: list[tuple[int | None, Json]] = []  # the records before the first that any runtime claims
    unclaimed: set[tuple[str, ...]] = set()  # the sorts of record that none claims, by their type and their members
    runtime, reader = None, None
    for line, record in records:
        if not (runtime and runtime.recognises(record)) and (claimant := _claimant(record, unclaimed)):
            runtime = claimant
            reader = readers.get(runtime.title) or readers.setdefault(runtime.title, runtime.reader(notes))
            for earlier in early:
                reader.read(*earlier)
            early.clear()
        if reader:
            reader.read(line, record)
        else:
            early.append((line, record))
    return [run for one in readers.values() for run in one.finish()], runtime


def _claimant(record: Json, unclaimed: set[tuple[str, ...]]) -> Runtime | None:
    kind = record.get("type")
    if type(kind) is not str or "data" in record or "payload" in record:  # these may hold what a runtime looks for
        return runtime_of(record)
    sort = kind, *record
    claimant = None if sort in unclaimed else runtime_of(record)
    if claimant is None and len(unclaimed) < _MOST_SORTS:
        unclaimed.add(sort)
    return claimant


def _report_run(builder: RunBuilder, run: Run, out: Findings) -> None:
    if builder.lacks_end:
        out.add(rules.NO_END, "no result follows the last event of this run", line=run.last_line)
    for call in run.calls:
        if call.outcome == "unknown" and call.access != "read":
            message = f"a call of {call.tool} has no recorded result"
            out.add(rules.UNKNOWN_EFFECT, message, line=call.line, subject=call.tool)
    if run.status == "stopped":
        message = f"the last turn ended in {builder.stopped_by}"
        out.add(rules.STOPPED, message, line=run.last_line, subject=builder.stopped_by)
    for tool, calls in grouped((call for call in run.calls if call.denied_by), lambda call: call.tool).items():
        who = tally(Counter("by a person" if call.denied_by == "user" else "by a rule" for call in calls))
        message = f"{count(len(calls), 'call')} of {tool} {'was' if len(calls) == 1 else 'were'} denied: {who}"
        out.add(rules.DENIED, message, line=calls[0].line, subject=tool)
