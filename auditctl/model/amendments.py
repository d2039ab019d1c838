"""Collects the findings that only several results show together."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity, HeldTo, Result, Unused
from auditctl.model.rules import UNSIGNED


class Amendments:
    """Findings to add to results that are already complete, and findings about the inspection as a whole."""

    def __init__(self, collector: Callable[[str, str | None], Findings]) -> None:
        """`collector` makes the collector for a path, given the digest under which a baseline may know it."""
        self._collector = collector
        # A Result holds dictionaries, so it cannot be a key itself.
        self._by_result: dict[int, Findings] = {}
        self._distrusted: set[int] = set()
        self.by_file: dict[tuple[str, str | None], Findings] = {}
        self._vouched: dict[int, str | None] = {}  # the signer of the seal, for each result that one vouches for
        self.all_results: Sequence[Result] = ()  # of every kind, for a check that spans kinds
        self.unused: list[Unused] = []
        self.held_to: list[HeldTo] = []

    def on(self, result: Result) -> Findings:
        """Return the collector for one result. What is added replaces its findings of the same code and run."""
        if id(result) not in self._by_result:
            self._by_result[id(result)] = self._collector(result.path, result.sha256)
        return self._by_result[id(result)]

    def on_file(self, path: str, sha256: str | None) -> Findings:
        """Return the collector for a file that the inspection was held to, such as the policy."""
        if (path, sha256) not in self.by_file:
            self.by_file[path, sha256] = self._collector(path, None)
        return self.by_file[path, sha256]

    def distrust(self, result: Result) -> None:
        """Record that the result's signature can no longer be relied on."""
        self._distrusted.add(id(result))

    def vouch(self, result: Result, signer: str | None) -> None:
        """Record that a verified seal covers every file of a result of an unsigned kind."""
        self._vouched[id(result)] = signer

    def applied_to(self, result: Result) -> Result:
        """Return a result with all that was collected for it."""
        key = id(result)
        if key in self._distrusted:
            result = replace(result, authenticity=Authenticity.FAILED, signer=None)
        elif key in self._vouched:
            signed = tuple(finding for finding in result.findings if finding.code != UNSIGNED.code)
            result = replace(result, authenticity=Authenticity.SEALED, signer=self._vouched[key], findings=signed)
        added = self._by_result.get(key)
        if added is None or not added.listed:
            return result
        # A share may have made such a finding already, from fewer files than the whole set has.
        remade = {(finding.code, finding.run_id) for finding in added.listed}
        kept = (finding for finding in result.findings if (finding.code, finding.run_id) not in remade)
        return replace(result, findings=(*kept, *added.listed), omitted=result.omitted | added.omitted)
