"""Recognises portfolio state, and the backend directories that keep it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from auditctl.config.options import Options
from auditctl.evidence.source import Source
from auditctl.kinds.base import Checker, Detector, Foreign, Kind
from auditctl.kinds.shared.agentic_security import PRODUCER, SCHEMA_PREFIX, schema_name
from auditctl.model.errors import Unreadable
from auditctl.validators.pointers import dig

MARKER_FILE = ".agentic-security-backend.json"
STORE_FILE = "portfolio-store.json"
LEDGER_ENDING = ".ledger.json"
LEDGER_FILE = "portfolio-store.json.ledger.json"
_FORMS = {"portfolio-state-export": "export", "portfolio-store": "store", "retention-log": "retention-log"}


def portfolio_form(value: Any) -> str | None:
    """Say whether a value is an export, a store or an entry of a retention log."""
    return _FORMS.get(schema_name(value) or "")


class _PortfolioDetector(Detector):
    name = "portfolio"
    producer = PRODUCER
    peculiar = ({"exportedAtMs", "store"},)
    labels = tuple(SCHEMA_PREFIX + name for name in _FORMS)

    def load(self) -> Kind[Any, Any]:
        from auditctl.kinds.portfolio.kind import PortfolioKind

        return PortfolioKind()

    def claims_first_line(self, value: Any) -> bool:
        return portfolio_form(value) == "retention-log"

    def claims_json(self, value: Any) -> bool:
        return portfolio_form(value) is not None

    def resembles(self, value: Any) -> bool:
        # A plan has a planId too, but its units are a list.
        return super().resembles(value) or (type(dig(value, "units")) is dict and "planId" in value)

    def is_companion(self, source: Source) -> bool:
        if not source.name.endswith(LEDGER_ENDING) or (folder := source.parent()) is None:
            return False
        store = folder.child(source.name.removesuffix(LEDGER_ENDING))
        try:
            return store is not None and portfolio_form(store.unwitnessed().json().value) == "store"
        except (Unreadable, MemoryError):
            return False  # the search meets the store too, and reports it
        finally:
            if store:
                store.release()

    def load_companion_checker(self) -> Checker[Any, Any]:
        from auditctl.kinds.portfolio.kind import LedgerCompanion

        return LedgerCompanion()


class _BackendDetector(Detector):
    name = "backend"
    producer = PRODUCER

    def load(self) -> Kind[Any, Any]:
        from auditctl.kinds.portfolio.kind import BackendKind

        return BackendKind()

    def claims_all(self, options: Options) -> bool:
        return options.backend is not None

    def claims_directory(self, entries: Mapping[str, Source]) -> bool:
        return MARKER_FILE in entries or STORE_FILE in entries

    def near_miss(self, value: Any) -> Foreign | None:
        if schema_name(value) in ("portfolio-ledger", "portfolio-backend-marker"):
            return Foreign("one part of a portfolio backend", "Inspect the directory that holds it.")
        return None

    def reads_member(self, member: str) -> bool:
        folder, _, name = member.rpartition("/")
        if folder == "leases":
            return name.endswith(".json")
        return member.removesuffix("/") in (MARKER_FILE, STORE_FILE, LEDGER_FILE)

    def guards_member(self, member: str) -> bool:
        return self.reads_member(member) or member.partition("/")[0] in ("leases", ".locks", STORE_FILE + ".lock")

    def is_never_sealed(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name.endswith(".json.lock") or (folder.rpartition("/")[2] == ".locks" and name.endswith(".lock"))


PORTFOLIO = _PortfolioDetector()
BACKEND = _BackendDetector()
