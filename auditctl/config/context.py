"""Everything that a check may know beyond the evidence itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.config.needs import Needs
from auditctl.config.options import Options
from auditctl.config.policy import Policy
from auditctl.config.trust.keys import Trust
from auditctl.model.findings import Exemption, ExemptionFinder, Findings
from auditctl.model.report import Location

if TYPE_CHECKING:
    from auditctl.config.baseline import Baseline
    from auditctl.evidence.disk import Disk


class SettingsFile(NamedTuple):
    """A file that an inspection is held to, such as a checkpoint. The kind that it belongs to parses its data."""

    path: str
    sha256: str
    data: bytes


class Context(NamedTuple):
    """The options of an inspection, together with the keys and the files that they name."""

    options: Options = Options()
    trust: Trust = Trust()
    policy: Policy = Policy()
    checkpoint: SettingsFile | None = None
    now_ms: float = 0
    # How many cores the present check may use. Inside a worker it is 1.
    jobs: int = 1
    # A cache for an inspection, in which a kind keeps what it has worked out about a directory.
    memo: dict[str, Any] | None = None
    # The file was found by a search or through a link, so its neighbours should be there too.
    searched: bool = False
    # The command itself names an unsigned kind, so keys in the environment do not demand a signature.
    unsigned_is_fine: bool = False
    # The results are only printed, so those of a large inspection may be kept in a compact form.
    compact: bool = False
    # Makes the sources for the paths that the caller names.
    disk: Disk | None = None
    baseline: Baseline | None = None
    needs: Needs = Needs()

    @property
    def settings_paths(self) -> list[str]:
        """The paths of the files that configure this inspection, which its output must never replace."""
        return [*self.trust.files, *(path for path in self.options.settings_paths if path not in self.trust.files[:1])]

    def needing(self, **needs: Any) -> Context:
        """Return this context with some of its needs changed."""
        return self._replace(needs=self.needs._replace(**needs))

    def collector(self, path: str, digest: str | Callable[[], str | None] | None = None) -> Findings:
        """Return the collector for the findings of one path, which applies the waivers as they are added."""
        return Findings(self.exemptions(path, digest))

    def exemptions(self, path: str, digest: str | Callable[[], str | None] | None = None) -> ExemptionFinder | None:
        """Return the test of whether a finding on this path is excused, or None if none can be.

        `digest` is that of the evidence, or a function that gives it once the evidence has been read.
        """
        allowed, baseline = self.options.allow, self.baseline
        if not allowed and not self.policy.waivers and not baseline:
            return None
        waivers = [waiver for waiver in self.policy.waivers if waiver.covers(path, self.now_ms)]
        is_known = baseline.matcher() if baseline else None

        def find_exemption(code: str, subject: str | None, locate: Callable[[], Location]) -> Exemption | None:
            sha256 = digest() if callable(digest) else digest
            if is_known and sha256 and is_known(sha256, code, subject, locate):
                return Exemption(by_baseline=True)
            for waiver in waivers:
                if waiver.fits(code, subject, sha256):
                    return Exemption(by_waiver=waiver.excuse)
            return Exemption() if code in allowed else None

        return find_exemption
