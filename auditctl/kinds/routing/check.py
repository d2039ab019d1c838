"""Checks a decision, a route or a chain."""

from __future__ import annotations

from auditctl.config.context import Context, Outcome
from auditctl.evidence.source import Source
from auditctl.kinds import marks
from auditctl.kinds.routing import rules
from auditctl.kinds.routing.chain import check_chain
from auditctl.kinds.routing.decision import check_decision, check_route
from auditctl.kinds.shared.documents import check_members, check_secrets, note_mark
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.validators.quoting import quote
from auditctl.validators.secrets import withhold_json
from auditctl.validators.shapes import Pattern

_VERSION = Pattern("1.x.y", r"0*1\.\d+\.\d+")


def check_routing(source: Source, context: Context, out: Findings) -> Outcome:
    parsed = source.json().strict()
    document, form = parsed.value, marks.routing_form(parsed.value)
    versioned = document["decision"] if form == "route" else document
    if not _VERSION.holds(version := versioned.get("schemaVersion")):
        raise Unreadable(rules.UNSUPPORTED_VERSION, f"expected a schemaVersion of 1.x.y, found {quote(version)}")
    note_mark(parsed.mark, rules.ENCODING, out)
    check_members(parsed, rules.DUPLICATE_KEY, out)
    check_secrets(document, rules.SECRET, out)
    if form == "chain":
        facts = check_chain(document, out)
    else:
        facts = check_decision(versioned, out.within("decision") if form == "route" else out)
        if facts and form == "route":
            check_route(document, out)
    return Outcome(withhold_json({"form": form, **(facts or {})}))
