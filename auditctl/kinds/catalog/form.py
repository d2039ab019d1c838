"""The errors of a catalog file. Only a file without any becomes a Catalog."""

from __future__ import annotations

from typing import Any

from auditctl.evidence.source import Source
from auditctl.kinds.catalog import rules, templates
from auditctl.kinds.catalog.model import MUTATING, SOCKET, Catalog
from auditctl.kinds.shared.documents import note_mark
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Path, dig_text
from auditctl.validators.shapes import ANY, ARRAY, STRING, Array, Omissible, OneOf, Pattern, Record, each, record

VERSION = "1.0"
TOP = record(sSchemaVersion=STRING, listActions=ARRAY)
ENTRY = record(
    **each(STRING, "sName sCategory sMethod sPath sDescription"), bAgentSafe=ANY, saQueryFields=Omissible(Array(STRING))
)
_NAME = Pattern("a letter or digit, then letters, digits or ._-", "[A-Za-z0-9][A-Za-z0-9._-]*")
_METHOD = OneOf("GET", "HEAD", *MUTATING, SOCKET)


def load_catalog(source: Source, out: Findings) -> Catalog | None:
    """Read a catalog and report its errors. Return None if it has any."""
    parsed = source.json().strict()
    document = parsed.value
    version = dig_text(document, "sSchemaVersion")
    if version not in (None, VERSION):
        raise Unreadable(rules.UNSUPPORTED_VERSION, f"expected the sSchemaVersion '{VERSION}', found {quote(version)}")
    note_mark(parsed.mark, rules.ENCODING, out)
    for path in parsed.duplicates():
        if len(path) == 1 or (len(path) == 3 and path[0] == "listActions"):
            out.add(rules.DUPLICATE_KEY, f"{quote(path[-1])} appears more than once; readers keep the last", path)
    _check_types(document, TOP, (), out)
    names: dict[str, int] = {}
    for index, entry in enumerate(document["listActions"] if type(document["listActions"]) is list else ()):
        at = "listActions", index
        _check_types(entry, ENTRY, at, out)
        if (name := dig_text(entry, "sName")) is not None:
            out.add_faults(rules.BAD_NAME, _NAME.faults(name, (*at, "sName")))
            if names.setdefault(name, index) != index:
                out.add(rules.DUPLICATE_NAME, f"entry {names[name]} has the name {quote(name)} too", (*at, "sName"))
        _check_route(dig_text(entry, "sMethod"), dig_text(entry, "sPath"), at, out)
    return None if out.errors else Catalog(document)


def _check_types(value: Any, shape: Record, at: Path, out: Findings) -> None:
    for fault in shape.faults(value, at):
        if fault.problem == "missing":
            out.add_fault(rules.MISSING_FIELD, fault, at)
        else:
            out.add_fault(rules.WRONG_TYPE, fault)


def _check_route(method: str | None, path: str | None, at: Path, out: Findings) -> None:
    if method is None:
        return
    is_known = out.add_faults(rules.BAD_METHOD, _METHOD.faults(method, (*at, "sMethod")))
    if not is_known or path is None:
        return
    problem = None
    if method != SOCKET:
        problem = templates.template_problem(path)
    elif not templates.is_token(path):
        problem = "a WS entry names a message: a letter, then letters, digits or _"
    if problem:
        out.add(rules.BAD_PATH, f"{quote(path)}: {problem}", (*at, "sPath"))
