"""Everything that a check may know beyond the evidence itself."""

from __future__ import annotations

from typing import Any, NamedTuple

from auditctl.config.options import Options
from auditctl.config.policy import Policy
from auditctl.config.trust.keys import Trust


class SettingsFile(NamedTuple):
    """A file that a run is held to, such as a checkpoint. The kind that it belongs to parses its data."""

    path: str
    sha256: str
    data: bytes


class Context(NamedTuple):
    """The options of a run, together with the keys and the files that they name."""

    options: Options = Options()
    trust: Trust = Trust()
    policy: Policy = Policy()
    checkpoint: SettingsFile | None = None
    now_ms: float = 0
    # How many cores the present check may use. Inside a worker it is 1.
    jobs: int = 1
    # A cache for one run, in which a kind keeps what it has worked out about a directory.
    memo: dict[str, Any] | None = None
    # The file was found by a search or through a link, so its neighbours should be there too.
    searched: bool = False
    # The command itself names an unsigned kind, so keys in the environment do not demand a signature.
    unsigned_is_fine: bool = False

    @property
    def settings_paths(self) -> list[str]:
        """The paths of the files that configure this run, which its output must never replace."""
        options = self.options
        named = (*options.public_keys, *options.hmac_key_files, options.policy, options.checkpoint, options.files_from)
        return [*self.trust.files, *filter(None, named)]
