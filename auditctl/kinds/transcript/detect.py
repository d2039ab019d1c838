"""Recognises transcripts by their content, after every other kind."""

from auditctl.evidence.source import Source
from auditctl.kinds.detector import Detector, FileRules, Foreign, LocalFolder, Signs
from auditctl.kinds.transcript.runtimes import NAMES, all_runtimes
from auditctl.validators.pointers import dig_objects

_EXPORT_AGAIN = "Export the trace as OTLP/JSON, as the collector's file exporter or Jaeger's /api/v3 gives it."


def _claims(source: Source, head: bytes) -> bool:
    from auditctl.kinds.transcript.records import is_transcript

    return is_transcript(source, head)


def _other_trace(document: object) -> Foreign | None:
    """Name a format of traces that is not read."""
    if any("traceID" in trace and "spans" in trace for trace in dig_objects(document, "data")[:1]):
        return Foreign("a trace in Jaeger's own JSON, which auditctl does not read", _EXPORT_AGAIN)
    first = document[0] if type(document) is list and document else document
    if type(first) is dict and first.keys() >= {"traceId", "id"} and first.keys() & {"localEndpoint", "duration"}:
        return Foreign("a trace in Zipkin's JSON, which auditctl does not read", _EXPORT_AGAIN)
    if type(first) is dict and type(context := first.get("context")) is dict and "span_id" in context:
        return Foreign("spans as OpenTelemetry's console exporter prints them, which is not OTLP/JSON", _EXPORT_AGAIN)
    return None


def _may_grow(name: str) -> bool:
    return True


def _local_folders() -> list[LocalFolder]:
    return [folder for runtime in all_runtimes().values() for folder in runtime.folders]


TRANSCRIPT = Detector(
    name="transcript",
    producer="coding agents, OpenTelemetry",
    implementation="auditctl.kinds.transcript.kind:TranscriptKind",
    facts_type="auditctl.kinds.transcript.schema:TranscriptFacts",
    signs=Signs(last_resort=_claims, near_miss=_other_trace),
    files=FileRules(may_grow=_may_grow, local_folders=_local_folders),
    runtimes=NAMES,
    runtime_title=lambda name: all_runtimes()[name].title,
    answers_flags=("--max-risk",),
    how_to_ask="A key is loaded, so a search reads transcripts only with --transcripts. `auditctl runs` lists them.",
)
