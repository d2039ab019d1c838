"""Checks an export, a store or a retention log. Every fault is reported, but none in a part that failed its shape."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from auditctl.config.context import Context
from auditctl.evidence import limits
from auditctl.evidence.jsontext import first_line_value
from auditctl.evidence.source import Source
from auditctl.evidence.text import to_utf8
from auditctl.kinds.portfolio import rules, shape
from auditctl.kinds.portfolio.backend import STORE_BYTES, check_ledger_file
from auditctl.kinds.portfolio.detect import LEDGER_ENDING, portfolio_form
from auditctl.kinds.portfolio.ledger import check_ledger
from auditctl.kinds.portfolio.retention import check_retention, entries_of_file
from auditctl.kinds.portfolio.store import check_store, store_facts
from auditctl.kinds.shared.documents import check_members, check_secrets, note_mark
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators.digests import mismatch, seal_without
from auditctl.validators.pointers import Json, dig_text
from auditctl.validators.shapes import ARRAY, NUMBER, record

if TYPE_CHECKING:
    from auditctl.kinds.portfolio.schema import PortfolioFacts, RetentionFacts


_EXPORT = record(exportedAtMs=NUMBER, retentionLog=ARRAY)


def check_portfolio(source: Source, context: Context, out: Findings) -> PortfolioFacts:
    """Check a file of portfolio state, and return its facts."""
    facts: PortfolioFacts = {
        "form": None,
        "now": context.now_ms,
        "digest": None,
        "exported_at": None,
        "store": None,
        "ledger": None,
        "retention": None,
    }
    head = to_utf8(source.head(), "replace")[0]
    # A document on one line was parsed when it was recognised.
    first_line = first_line_value(head) if b"\n" in head.strip() else source.json().value
    if portfolio_form(first_line) == "retention-log":
        facts["form"] = "retention-log"
        facts["retention"] = _check_log(source, out)
        return facts
    facts["form"] = form = portfolio_form(source.json().value)
    document = _read_document(source, form, out)
    if form == "export":
        return _check_export(document, context, out)
    store = check_store(document, context.now_ms, out)
    facts["store"] = store_facts(store, context.now_ms)
    if context.searched and (folder := source.parent()):
        name = source.name + LEDGER_ENDING
        facts["ledger"] = check_ledger_file(folder.child(name), name, store, out)
    return facts


def _check_log(source: Source, out: Findings) -> RetentionFacts:
    try:
        data, mark = to_utf8(source.read(limits.FILE_BYTES))
    except UnicodeDecodeError:
        raise Unreadable(general.SYNTAX, "it has a UTF-16 byte-order mark, but is not UTF-16") from None
    note_mark(mark, rules.ENCODING, out)
    return check_retention(entries_of_file(data, out))


def _read_document(source: Source, form: str | None, out: Findings) -> Any:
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
    return document


def _check_export(export: Json, context: Context, out: Findings) -> PortfolioFacts:
    if wrong := mismatch("digest", seal_without(export, "digest"), export.get("digest")):
        out.add(rules.DIGEST, wrong, ("digest",))
    out.add_faults(rules.EXPORT_SHAPE, _EXPORT.faults(export))
    exported_at = export["exportedAtMs"] if NUMBER.holds(export.get("exportedAtMs")) else None
    # Every lease in an old export has run out by today, so an export is judged at its own time.
    now_ms = exported_at if exported_at is not None and context.options.now is None else context.now_ms
    given, log = export.get("store"), export.get("retentionLog")
    if type(given) is dict and (export.get("synthetic") is True) != (given.get("synthetic") is True):
        out.add(rules.EXPORT_SHAPE, "only one of the export and its store is marked synthetic", ("synthetic",))
    store = check_store(given, now_ms, out.within("store"))
    entries = (
        (entry, out.within("retentionLog", index)) for index, entry in enumerate(log if type(log) is list else ())
    )
    return {
        "form": "export",
        "now": now_ms,
        "digest": dig_text(export, "digest"),
        "exported_at": exported_at,
        "store": store_facts(store, now_ms),
        "ledger": check_ledger(export.get("ledger"), store, out.within("ledger")),
        "retention": check_retention(entries) if type(log) is list else None,
    }
