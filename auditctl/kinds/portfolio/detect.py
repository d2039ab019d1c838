"""Recognises portfolio state, and the backend directories that keep it."""

import re
from collections.abc import Mapping
from typing import Any

from auditctl.config.options import Options
from auditctl.evidence.source import Source
from auditctl.kinds.detector import Detector, FileRules, Foreign, Signs, Traces
from auditctl.kinds.shared.agentic_security import PRODUCER, SCHEMA_PREFIX, schema_name
from auditctl.model.errors import Unreadable
from auditctl.validators.pointers import dig

MARKER_FILE = ".agentic-security-backend.json"
STORE_FILE = "portfolio-store.json"
LEDGER_ENDING = ".ledger.json"
LEDGER_FILE = "portfolio-store.json.ledger.json"
_PECULIAR = ({"exportedAtMs", "store"},)
_FORMS = {"portfolio-state-export": "export", "portfolio-store": "store", "retention-log": "retention-log"}


def portfolio_form(value: Any) -> str | None:
    """Say whether a value is an export, a store or an entry of a retention log."""
    return _FORMS.get(schema_name(value) or "")


def _claims_first_line(value: Any) -> bool:
    return portfolio_form(value) == "retention-log"


def _claims_json(value: Any) -> bool:
    return portfolio_form(value) is not None


def _resembles(value: Any) -> bool:
    # A plan has a planId too, but its units are a list.
    return Traces(_PECULIAR).are_in(value) or (type(dig(value, "units")) is dict and "planId" in value)


def _is_companion(source: Source) -> bool:
    if not source.name.endswith(LEDGER_ENDING) or (folder := source.parent()) is None:
        return False
    store = folder.child(source.name.removesuffix(LEDGER_ENDING))
    try:
        return store is not None and _is_store(store.unwitnessed())
    except (Unreadable, MemoryError):
        return False  # the search meets the store too, and reports it
    finally:
        if store:
            store.release()


def _is_store(file: Source) -> bool:
    """The scanner writes the schema first. A file that starts so is parsed only by its own check."""
    if re.match(rb'\{\s*"schema":\s*"agentic-security/portfolio-store"', file.survey(0, 100)[1]):
        return True
    return portfolio_form(file.json().value) == "store"


def _claims_all(options: Options) -> bool:
    return options.backend is not None


def _claims_directory(entries: Mapping[str, Source]) -> bool:
    return MARKER_FILE in entries or STORE_FILE in entries


def _near_miss(value: Any) -> Foreign | None:
    if schema_name(value) in ("portfolio-ledger", "portfolio-backend-marker"):
        return Foreign("one part of a portfolio backend", "Inspect the directory that holds it.")
    return None


def _reads_member(member: str) -> bool:
    folder, _, name = member.rpartition("/")
    if folder == "leases":
        return name.endswith(".json")
    return member.removesuffix("/") in (MARKER_FILE, STORE_FILE, LEDGER_FILE)


def _guards_member(member: str) -> bool:
    return _reads_member(member) or member.partition("/")[0] in ("leases", ".locks", STORE_FILE + ".lock")


def _is_never_sealed(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return name.endswith(".json.lock") or (folder.rpartition("/")[2] == ".locks" and name.endswith(".lock"))


PORTFOLIO = Detector(
    name="portfolio",
    producer=PRODUCER,
    implementation="auditctl.kinds.portfolio.kind:PortfolioKind",
    facts_type="auditctl.kinds.portfolio.schema:PortfolioFacts",
    signs=Signs(first_line=_claims_first_line, json=_claims_json),
    traces=Traces(_PECULIAR, tuple(SCHEMA_PREFIX + name for name in _FORMS), json=_resembles),
    files=FileRules(is_companion=_is_companion, companion_checker="auditctl.kinds.portfolio.kind:LedgerCompanion"),
    withholds_secrets=True,
)


BACKEND = Detector(
    name="backend",
    producer=PRODUCER,
    implementation="auditctl.kinds.portfolio.kind:BackendKind",
    facts_type="auditctl.kinds.portfolio.schema:BackendFacts",
    signs=Signs(options=_claims_all, directory=_claims_directory, near_miss=_near_miss),
    files=FileRules(reads_member=_reads_member, guards_member=_guards_member, is_never_sealed=_is_never_sealed),
    withholds_secrets=True,
)
