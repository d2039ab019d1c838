"""Asks questions of an action catalog."""

from dataclasses import replace

from auditctl.inspection.search import Target
from auditctl.inspection.single import Session
from auditctl.inspection.whole import Inspection, complete
from auditctl.kinds.base import Difference, Model
from auditctl.kinds.catalog.coverage import coverage
from auditctl.kinds.catalog.detect import CATALOG
from auditctl.kinds.catalog.permits import Request, permits
from auditctl.kinds.catalog.queries import (
    EXCLUSIONS,
    OLD_CATALOG,
    OPENAPI,
    Asked,
    Question,
    SideInput,
    diff,
    list_actions,
)
from auditctl.model.report import UNSOUND, Result


class CatalogQuestion:
    """One question about a catalog, which is asked only if all its other inputs are sound."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._unsound: list[Result] = []

    def actions(self, catalog: str, category: str | None, agent_safe: bool | None) -> Inspection:
        """List the actions, and who may use each one."""
        return self._ask(catalog, lambda loaded, out: list_actions(loaded, category, agent_safe, out))

    def permits(self, catalog: str, asked: Request | str, exclusions: str | None) -> Inspection:
        """Say whether an agent may make a request, or use an action."""
        excluded = self._load(exclusions, EXCLUSIONS)
        return self._ask(catalog, lambda loaded, out: permits(loaded, asked, excluded, out))

    def coverage(self, catalog: str, openapi: str, exclusions: str | None) -> Inspection:
        """Compare the catalog with the routes of an OpenAPI document."""
        routes, excluded = self._load(openapi, OPENAPI), self._load(exclusions, EXCLUSIONS)
        return self._ask(
            catalog, lambda loaded, out: None if routes is None else coverage(loaded, routes, excluded, out)
        )

    def diff(self, old: str | Target, new: str | Target) -> Inspection:
        """Say how what an agent can reach has changed."""
        before = self._load(old, OLD_CATALOG)
        return self._ask(new, lambda after, out: None if before is None else diff(before, after, out))

    def _load(self, path: str | Target | None, side_input: SideInput[Model]) -> Model | None:
        """Load an input other than the catalog, if it was given. If it is not sound, keep its result."""
        if path is None:
            return None
        result, model = self._session.read(path, side_input.detector, side_input)
        if model is None:
            self._unsound.append(replace(result, kind=result.kind or side_input.detector.name))
        return model

    def _ask(self, path: str | Target, question: Question) -> Inspection:
        """Return the answer about the catalog, or else the results of the inputs that are not sound."""
        result, answered = self._session.read(path, CATALOG, Asked(question))
        result = replace(result, kind=result.kind or CATALOG.name)
        if answered is None:
            self._unsound.append(result)
        self._unsound.sort(key=lambda unsound: self._session.paths.index(unsound.path))
        return complete(self._unsound or [result], self._session.context)


def differences_in(compared: Inspection) -> list[Difference] | None:
    """Return the answer of `CatalogQuestion.diff` as a list of differences, if both catalogs were sound."""
    if compared.verdict in UNSOUND:
        return None
    return [
        Difference(what, names, []) if what in ("removed", "narrowed") else Difference(what, [], names)
        for what, names in compared.results[0].facts.items()
        if names
    ]
