"""Collects the findings that only several results show together."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from auditctl.model.findings import Findings
from auditctl.model.report import HeldTo, Result, Unused


class Amendments:
    """Findings to add to results that are already complete, and findings about the run as a whole."""

    def __init__(self, collector: Callable[[str, str | None], Findings]) -> None:
        """`collector` makes the collector for a path, given the digest under which a baseline may know it."""
        self._collector = collector
        # A Result holds dictionaries, so it cannot be a key itself.
        self._by_result: dict[int, Findings] = {}
        self._distrusted: set[int] = set()
        self.by_file: dict[tuple[str, str | None], Findings] = {}
        self.vouched: dict[int, str | None] = {}  # the signer of the seal, for each result that one vouches for
        self.all_results: Sequence[Result] = ()  # of every kind, for a check that spans kinds
        self.unused: list[Unused] = []
        self.held_to: list[HeldTo] = []

    def on(self, result: Result) -> Findings:
        """Return the collector for one result. What is added replaces the result's findings of the same code."""
        if id(result) not in self._by_result:
            self._by_result[id(result)] = self._collector(result.path, result.sha256)
        return self._by_result[id(result)]

    def on_file(self, path: str, sha256: str | None) -> Findings:
        """Return the collector for a file that the run was held to, such as the policy."""
        if (path, sha256) not in self.by_file:
            self.by_file[path, sha256] = self._collector(path, None)
        return self.by_file[path, sha256]

    def distrust(self, result: Result) -> None:
        """Record that the result's signature can no longer be relied on."""
        self._distrusted.add(id(result))

    def vouch(self, result: Result, signer: str | None) -> None:
        """Record that a verified seal covers every file of a result of an unsigned kind."""
        self.vouched[id(result)] = signer

    def findings_for(self, result: Result) -> Findings | None:
        """Return what was collected for a result, if anything was."""
        return self._by_result.get(id(result))

    def is_distrusted(self, result: Result) -> bool:
        """Whether `distrust` was called for this result."""
        return id(result) in self._distrusted
