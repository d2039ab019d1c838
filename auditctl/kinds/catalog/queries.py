"""The checks with which the `catalog` commands load their inputs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Checker, Gated, Model, Outcome
from auditctl.kinds.catalog.coverage import load_operations
from auditctl.kinds.catalog.detect import CATALOG
from auditctl.kinds.catalog.exclusions import load_exclusions
from auditctl.kinds.catalog.form import load_catalog
from auditctl.kinds.catalog.gate import gate
from auditctl.kinds.catalog.model import Catalog
from auditctl.kinds.detector import Detector
from auditctl.model.findings import Findings

if TYPE_CHECKING:
    from auditctl.kinds.catalog.schema import AnswerFacts


Question = Callable[[Catalog, Findings], "AnswerFacts | None"]  # None if another input was not sound


class _Subject(NamedTuple):
    """The sound catalog that a question is about, and the collector for what the answer finds."""

    catalog: Catalog
    out: Findings


class Asked(Checker[_Subject], Gated[_Subject]):
    """Loads a catalog and asks it a question. The answer takes the place of the catalog's usual facts."""

    def __init__(self, question: Question) -> None:
        self._question = question

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[_Subject]:
        catalog = load_catalog(source, out)
        if catalog is None:
            return Outcome(None)
        return Outcome(_Subject(catalog, out))

    def gate(self, model: _Subject, demands: Demands, context: Context, out: Findings) -> None:
        gate(model.catalog, demands, out)

    def facts(self, model: _Subject, options: Options) -> Mapping[str, object]:
        return self._question(model.catalog, model.out) or {}


class SideInput(Checker[Model]):
    """Loads an input that a question needs, but is not about."""

    is_side_input = True

    def __init__(self, detector: Detector, load: Callable[[Source, Findings], Model | None]) -> None:
        self.detector = detector
        self._load = load

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Model]:
        return Outcome(self._load(source, out))


def _not_evidence(name: str) -> Detector:
    """Give a name in the report to an input that is no kind of evidence."""
    return Detector(name, CATALOG.producer, CATALOG.implementation, CATALOG.facts_type)


OLD_CATALOG = SideInput(CATALOG, load_catalog)
OPENAPI = SideInput(_not_evidence("openapi"), load_operations)
EXCLUSIONS = SideInput(_not_evidence("catalog-exclusions"), load_exclusions)
