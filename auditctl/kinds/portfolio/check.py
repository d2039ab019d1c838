"""Checks an export, a store or a retention log. Every fault is reported, but none in a part that failed its shape."""

from __future__ import annotations

from auditctl.config.context import Context, Json, Outcome
from auditctl.evidence import limits
from auditctl.evidence.source import Source
from auditctl.evidence.text import to_utf8
from auditctl.kinds import marks
from auditctl.kinds.portfolio import rules, shape
from auditctl.kinds.portfolio.backend import STORE_BYTES, check_backend
from auditctl.kinds.portfolio.ledger import check_ledger
from auditctl.kinds.portfolio.retention import check_retention, entries_of_file
from auditctl.kinds.portfolio.store import check_store, store_facts
from auditctl.kinds.shared.documents import check_members, check_secrets, note_mark
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.validators.digests import mismatch, seal_without
from auditctl.validators.pointers import dig_text
from auditctl.validators.quoting import quote
from auditctl.validators.secrets import withhold_json
from auditctl.validators.shapes import ARRAY, NUMBER, record

__all__ = ["check_backend", "check_portfolio"]

_EXPORT = record(exportedAtMs=NUMBER, retentionLog=ARRAY)


def check_portfolio(source: Source, context: Context, out: Findings) -> Outcome:
    facts = dict.fromkeys(("form", "now", "digest", "exported_at", "store", "ledger", "retention"))
    facts["now"] = context.now_ms
    if marks.portfolio_form(marks.first_line_value(to_utf8(source.head(), "replace")[0])) == "retention-log":
        facts |= _check_log(source, out)
    else:
        facts |= _check_document(source, context, out)
    return Outcome(withhold_json(facts))


def _check_log(source: Source, out: Findings) -> Json:
    try:
        data, mark = to_utf8(source.read(limits.FILE_BYTES))
    except UnicodeDecodeError:
        raise Unreadable(general.SYNTAX, "it has a UTF-16 byte-order mark, but is not UTF-16") from None
    note_mark(mark, rules.ENCODING, out)
    return {"form": "retention-log", "retention": check_retention(entries_of_file(data, out))}


def _check_document(source: Source, context: Context, out: Findings) -> Json:
    form = marks.portfolio_form(source.json().value)
    if form == "retention-log":
        message = "this entry of a retention log is spread over several lines"
        raise Unreadable(general.SYNTAX, message, advice="Get the log as the scanner wrote it, with one entry a line.")
    parsed = source.json(STORE_BYTES if form == "store" else limits.FILE_BYTES).strict()
    document = parsed.value
    if not shape.VERSION.holds(document.get("version")):
        raise Unreadable(rules.UNSUPPORTED_VERSION, f"expected the version 1, found {quote(document.get('version'))}")
    note_mark(parsed.mark, rules.ENCODING, out)
    check_members(parsed, rules.DUPLICATE_KEY, out)
    check_secrets(document, rules.EXPORT_SECRET if form == "export" else rules.SECRET, out)
    if form == "export":
        return {"form": form, **_check_export(document, context, out)}
    return {"form": form, "store": store_facts(check_store(document, context.now_ms, out), context.now_ms)}


def _check_export(export: Json, context: Context, out: Findings) -> Json:
    if wrong := mismatch("digest", seal_without(export, "digest"), export.get("digest")):
        out.add(rules.DIGEST, wrong, ("digest",))
    out.add_faults(rules.EXPORT_SHAPE, _EXPORT.faults(export))
    exported_at = export["exportedAtMs"] if NUMBER.holds(export.get("exportedAtMs")) else None
    now_ms = context.now_ms if context.now_given or exported_at is None else exported_at
    given, log = export.get("store"), export.get("retentionLog")
    if type(given) is dict and (export.get("synthetic") is True) != (given.get("synthetic") is True):
        out.add(rules.EXPORT_SHAPE, "only one of the export and its store is marked synthetic", ("synthetic",))
    store = check_store(given, now_ms, out.within("store"))
    entries = (
        (entry, out.within("retentionLog", index)) for index, entry in enumerate(log if type(log) is list else ())
    )
    return {
        "now": now_ms,
        "digest": dig_text(export, "digest"),
        "exported_at": exported_at,
        "store": store_facts(store, now_ms),
        "ledger": check_ledger(export.get("ledger"), store, out.within("ledger")),
        "retention": check_retention(entries) if type(log) is list else None,
    }
